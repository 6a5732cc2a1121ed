"""Reading a later table in the columns and level codes of an earlier one."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from fsbench.core.dataset import Dataset, Levels, Notice
from fsbench.data.parsing.numbers import numbers_in
from fsbench.data.parsing.raw_table import RawTable
from fsbench.errors import InputError
from fsbench.names import fold_name, quoted


def find_columns(table: RawTable, names: Sequence[str]) -> dict[str, int]:
    """The position of each name that the table has, exactly or else apart from case, dashes and spaces."""
    exact, wanted = {name: j for j, name in enumerate(table.names)}, set(names)
    found = {name: exact[name] for name in names if name in exact}
    if len(found) < len(wanted):
        spare: dict[str, list[int]] = {}
        for name in exact.keys() - wanted:
            spare.setdefault(fold_name(name), []).append(exact[name])
        for name in names:
            if name not in found and len(alike := spare.pop(fold_name(name), [])) == 1:
                found[name] = alike[0]
    return found


def aligned_features(
    table: RawTable, names: Sequence[str], levels: Levels, rows: np.ndarray, sparse: bool = False
) -> Dataset:
    """Those rows of the named columns, with a target of zeros.

    New levels are appended to the given ones. An absent column is all missing (all zeros if `sparse`), and
    text in a numeric column is missing. Notices of the kinds "absent" and "text" name such columns.
    """
    positions = find_columns(table, names)
    # A libsvm file has no column for a feature that is zero in every row.
    absent = [] if table.sparse else [name for name in names if name not in positions]
    notices = [Notice("absent", f'There is no column "{name}".', (name,)) for name in absent]
    if sparse:
        columns = _sparse_columns(table, [positions.get(name) for name in names], rows, notices)
        return Dataset(columns, np.zeros(len(rows)), tuple(names), tuple(levels), (), notices=tuple(notices))
    columns, extended = np.full((len(names), len(rows)), 0 if table.sparse else np.nan, float), list(levels)
    for feature, name in enumerate(names):
        if name not in positions:
            continue
        if (known_levels := levels[feature]) is None:
            columns[feature] = _numbers(table, positions[name], name, notices)[rows]
        else:
            codes, extended[feature] = level_codes(table, positions[name], known_levels)
            columns[feature] = codes[rows]
    return Dataset(columns, np.zeros(len(rows)), tuple(names), tuple(extended), (), notices=tuple(notices))


def level_codes(table: RawTable, j: int, levels: Sequence[str]) -> tuple[np.ndarray, tuple[str, ...]]:
    """Column j as codes into `levels`, and those levels followed by any new ones.

    Spellings that programs choose and users do not are matched: 1.0 with 1, TRUE with True, and a no-break
    space with a space.
    """
    column = table.column(j)  # a Dataset may share the table's memory, so only a copy is recoded
    column.make_nominal(0)
    codes = {level: code for code, level in enumerate(levels)}
    by_form = {_plain_form(level): code for level, code in codes.items()}
    by_number = {number: code for code, number in enumerate(_as_floats(levels)) if not np.isnan(number)}
    extended, per_level = list(levels), []
    for level, number in zip(column.levels[0], _as_floats(column.levels[0]), strict=True):
        code = codes.get(level, by_number.get(number, by_form.get(_plain_form(level), len(extended))))
        if code == len(extended):
            extended.append(level)
        per_level.append(code)
    return column.by_level(0, np.array(per_level, float)), tuple(extended)


def _plain_form(level: str) -> str:
    return level.lower() if level.lower() in ("true", "false") else " ".join(level.split())


def _as_floats(labels: Sequence[str]) -> list[float]:
    """Each label's number, or NaN. A long code has no number, since a float would merge it with others."""
    short = pd.Series([label if len(label) <= 15 else None for label in labels], dtype=object)
    return pd.to_numeric(short, errors="coerce").astype(float).tolist()


def _numbers(table: RawTable, j: int, name: str, notices: list[Notice]) -> np.ndarray:
    values, texts = table.values[j], list[str]()
    if j in table.levels:
        numbers, texts = numbers_in(table.levels[j], table.decimal)
        values = table.by_level(j, numbers)
    if np.isinf(values).any():
        values, texts = np.where(np.isinf(values), np.nan, values), [*texts, "infinity"]
    if texts:
        text = f'"{name}" holds {quoted(texts, 3)}, where the training table has numbers.'
        notices.append(Notice("text", text, (name,)))
    return values


def _sparse_columns(
    table: RawTable, positions: list[int | None], rows: np.ndarray, notices: list[Notice]
) -> Any:
    from scipy.sparse import csr_array

    present = {feature: j for feature, j in enumerate(positions) if j is not None}
    if not present:
        return csr_array((len(positions), len(rows)))
    for j in table.levels.keys() & present.values():
        table.values[j] = _numbers(table, j, table.names[j], notices)
        del table.levels[j]
    block = csr_array(table.block(list(present.values()), rows))
    if not np.isfinite(block.data).all():
        raise InputError(
            "It has missing or infinite values, where the training table is sparse and has none."
        )
    placement = csr_array(
        (np.ones(len(present)), (list(present), np.arange(len(present)))), (len(positions), len(present))
    )
    return (placement @ block).sorted_indices()
