"""Which of a table's columns can be features."""

from typing import Any

import numpy as np

from fsbench.core.dataset import Notice
from fsbench.data.checks.warnings import lookalikes
from fsbench.data.limits import MAX_MAGNITUDE
from fsbench.data.parsing.dates import DATE
from fsbench.data.parsing.raw_table import RawTable
from fsbench.errors import InputError
from fsbench.names import quoted


def usable_features(
    table: RawTable, candidates: list[int], categorical: set[int], kept: set[int], timed: bool
) -> tuple[list[int], list[Notice]]:
    """The features among `candidates`, and a notice of kind "unusable" per reason to leave others out."""
    features, left_out = [], dict[str, list[str]]()
    for j in candidates:
        if j in categorical:
            table.make_nominal(j)
        elif j in table.problems:
            raise InputError(table.problems[j])
        elif j not in kept and (content := table.unusable.get(j) or _unusable_text(table, j)):
            left_out.setdefault(content, []).append(table.names[j])
            continue
        elif j in table.remarks:
            table.warnings.append(table.remarks[j])
        if j in table.levels and j not in table.declared:
            table.warnings += lookalikes(table.names[j], table.levels[j])
        features.append(j)
    notices = [_left_out(content, names, timed) for content, names in left_out.items()]
    if not features:
        causes = [*table.warnings, *(notice.text for notice in notices)]
        raise InputError(" ".join(["No column is left to select from.", *causes]))
    return features, notices


def _left_out(content: str, names: list[str], timed: bool) -> Notice:
    text = (
        f"Left out {quoted(names, 30)}: {content}. Name a column under `categorical` to use it, "
        "or under `drop` to silence this warning."
    )
    if content == "dates" and not timed:
        text += " If the future is to be predicted from the past, name it as the `time`."
    return Notice("unusable", text, tuple(names))


def _unusable_text(table: RawTable, j: int) -> str | None:
    if j not in table.levels or j in table.declared or not (levels := table.levels[j]):
        return None
    n, sample = (~np.isnan(table.values[j])).sum(), levels[:: len(levels) // 200 + 1]
    if np.mean([bool(DATE.fullmatch(level)) for level in sample]) > 0.8:
        return "dates"
    if len(levels) > max(n / 4, 10) and np.mean([len(level.split()) for level in sample]) >= 3:
        return "free text"
    return "a different value in every row, as in an id" if len(levels) == n >= 10 else None


def check_magnitudes(columns: Any, names: tuple[str, ...]) -> None:
    if columns.min() >= -MAX_MAGNITUDE and columns.max() <= MAX_MAGNITUDE:
        return
    for j in np.flatnonzero((abs(columns) > MAX_MAGNITUDE).sum(axis=1)):
        raise InputError(
            f'Column "{names[j]}" holds infinity, or a number past the limit of {MAX_MAGNITUDE:g}. '
            "Correct it, or name the column under `drop`."
        )
