"""Whether a target is for classification or regression, and its values."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from fsbench.core.dataset import CLASSIFICATION, REGRESSION, Dataset, Notice
from fsbench.data.checks.warnings import lookalikes
from fsbench.data.limits import MAX_CLASSES, MAX_MAGNITUDE
from fsbench.data.parsing.raw_table import RawTable, plain_label
from fsbench.errors import InputError
from fsbench.names import composed, match_name, quoted, suggest

_FEW_LEVELS = 20
_MOST_CODES = 100
ONE_TARGET = (
    "fsbench selects for one target at a time, so run it once for each. For a time-to-event outcome, name "
    "the follow-up time as the target, and the other column as `event`."
)


def find_class(typed: str, classes: Sequence[str], target: str, noun: str = "class") -> str:
    """The class that `typed` means, whether it is spelt as in the file (1.0) or as fsbench prints it (1)."""
    cell = composed(typed.strip())
    label = next((form for form in (cell, plain_label(cell)) if form in classes), None)
    if label is None and not cell.lstrip("+-")[:1].isdigit():  # folding would make -1 and 1 one name
        label = match_name(cell, classes)
    if label is None:
        raise InputError(f'"{target}" has no {noun} "{typed}". {suggest(typed, classes)}')
    return label


def against_the_rest(dataset: Dataset, typed: str) -> Dataset:
    """The dataset with two classes, of which the second is the named one."""
    if not dataset.classes:
        raise InputError(
            f'`positive` names a class, but the target "{dataset.target}" is read as a number (regression). '
            "Leave it out, or set `task` to classification."
        )
    label = find_class(typed, dataset.classes, dataset.target)
    others = [other for other in dataset.classes if other != label]
    y = (dataset.y == dataset.classes.index(label)).astype(np.int64)
    return replace(dataset, y=y, classes=(others[0] if len(others) == 1 else f"not {label}", label))


def decide_task(table: RawTable, j: int, task: str | None, relabel: Mapping[str, str]) -> list[Notice]:
    """Leave column j nominal if it holds classes, and numeric for regression."""
    name = table.names[j]
    if task == REGRESSION:
        if relabel:
            raise InputError("`relabel` renames classes, and with `task: regression` there are none.")
        if not table.make_numeric(j):
            raise InputError(
                f'The target "{name}" holds text ({quoted(table.levels[j], 3)}), so it cannot be used for '
                "regression. Name another `target`, or leave `task` out."
            )
        return []
    values = table.values[j][~np.isnan(table.values[j])]
    distinct, sizes = np.unique(values, return_counts=True)
    guessed, numeric = task != CLASSIFICATION and not relabel, j not in table.levels
    if guessed and numeric and _looks_continuous(distinct, sizes):
        reason = (
            f"It has {len(distinct):,} distinct numbers; if they are classes, set `task` to classification."
        )
        could_be_classes = len(distinct) <= min(MAX_CLASSES, max(_FEW_LEVELS, len(values) / 2))
        return [Notice("note", reason, (name,))] if could_be_classes else []
    most = max(_FEW_LEVELS, len(values) / 2) if guessed and j not in table.declared else MAX_CLASSES
    if len(distinct) > min(most, MAX_CLASSES):
        likely = [table.names[other] for other, levels in table.levels.items() if 1 < len(levels) <= 30]
        raise InputError(
            f'The target "{name}" has {len(distinct):,} distinct values in {len(values):,} rows, so it looks '
            f"{'continuous' if numeric else 'like an id or free text'}. "
            f"Name another with `target`{f' (perhaps {quoted(likely, 3)})' if likely else ''}. "
            f"If these are classes, set `task`; there can be {MAX_CLASSES:,} classes at most."
        )
    table.make_nominal(j)
    if relabel:
        _relabel(table, j, relabel)
    if not (guessed and numeric and len(distinct) > 2):
        return []
    advice = "set `task` to regression."
    if len(distinct) > _FEW_LEVELS:
        return [
            Notice(
                "warning",
                f'The target "{name}" is taken as {len(distinct)} classes. If it is a numeric '
                f"target, {advice}",
            )
        ]
    return [Notice("note", f"If its numbers are measurements or counts, {advice}", (name,))]


def _looks_continuous(distinct: np.ndarray, sizes: np.ndarray) -> bool:
    count, n = len(distinct), sizes.sum()
    if (distinct != np.floor(distinct)).any():
        return bool(count > min(10, max(n / 2, 2)))
    if count <= _FEW_LEVELS:
        return bool(count > max(10, n / 2))
    # Many classes are numbered from 0 or 1 consecutively, and are of similar size. Counts and prices are not.
    numbered = distinct[0] in (0, 1) and distinct[-1] - distinct[0] == count - 1
    return not (numbered and count <= min(_MOST_CODES, n / 5) and sizes.min() >= sizes.mean() / 2)


def _relabel(table: RawTable, j: int, relabel: Mapping[str, str]) -> None:
    try:
        renamed = {find_class(old, table.levels[j], table.names[j]): new for old, new in relabel.items()}
    except InputError as error:
        raise InputError(f"`relabel`: {error}") from None
    table.set_text(j, [label and (renamed.get(label, label).strip() or None) for label in table.text(j)])


def target_values(table: RawTable, j: int, rows: np.ndarray) -> tuple[np.ndarray, tuple[str, ...]]:
    """`y` and `classes` of a Dataset of these rows."""
    name, values = table.names[j], table.values[j][rows]
    distinct, codes = np.unique(values, return_inverse=True)
    if not len(distinct):
        raise InputError(f'The target "{name}" holds no labels. Name another with `target`.')
    if j in table.levels:
        classes = tuple(table.levels[j][int(code)] for code in distinct)
        if len(classes) == 1:
            raise InputError(
                f'The target "{name}" holds one class only, "{classes[0]}": a constant leaves nothing to '
                "predict. Name another with `target`."
            )
        return codes.astype(np.int64), classes
    check_finite(name, distinct)
    if len(distinct) == 1:
        raise InputError(
            f'The target "{name}" is constant, {distinct[0]:g} in every row, '
            "which leaves nothing to predict. Name another with `target`."
        )
    return values, ()


def check_finite(name: str, values: np.ndarray) -> None:
    if (abs(values) > MAX_MAGNITUDE).any():
        raise InputError(
            f'The target "{name}" holds infinity, or a number past the limit of {MAX_MAGNITUDE:g}.'
        )


def label_warnings(name: str, classes: Sequence[str]) -> list[str]:
    return [
        f"{warning} If they are one class, merge them with `relabel`."
        for warning in lookalikes(name, classes)
    ]
