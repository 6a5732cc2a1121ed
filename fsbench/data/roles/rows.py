"""Which rows of a table are used, and their groups, times and weights."""

import numpy as np

from fsbench.core.seeds import random_stream
from fsbench.data.limits import MAX_MAGNITUDE
from fsbench.data.parsing.dates import date_order
from fsbench.data.parsing.raw_table import RawTable
from fsbench.errors import InputError


def used_rows(table: RawTable, target: int, weight: int | None, max_rows: int | None) -> np.ndarray:
    """The rows with a label and a weight above 0, or a sample of them. The table is told of the others."""
    rows = np.flatnonzero(~np.isnan(table.values[target]))
    if len(rows) < table.n_rows:
        table.warnings.append(
            f'{table.n_rows - len(rows):,} row(s) have no label in "{table.names[target]}", and are left out.'
        )
    if weight is not None:
        weighed = rows[_weights(table, weight, rows) > 0]
        if len(weighed) < len(rows):
            table.warnings.append(
                f"{len(rows) - len(weighed):,} row(s) have a weight of 0, and are left out."
            )
        rows = weighed
    if max_rows and len(rows) > max_rows:
        table.notes.append(f"A sample of {max_rows:,} of its {len(rows):,} rows is used, as `max_rows` asks.")
        strata = table.values[target][rows] if target in table.levels else np.zeros(len(rows))
        rows = rows[_sample(strata, max_rows)]
    return rows


def _sample(strata: np.ndarray, size: int) -> np.ndarray:
    """Ascending positions, with each class at its share. The same whatever a study's seed."""
    shuffled = random_stream((0,), "max rows").permutation(len(strata))
    by_class = shuffled[np.argsort(strata[shuffled], kind="stable")]
    return np.sort(by_class[((np.arange(size) + 0.5) * len(strata) / size).astype(int)])


def _weights(table: RawTable, j: int, rows: np.ndarray) -> np.ndarray:
    name = table.names[j]
    if not table.make_numeric(j):
        raise InputError(table.problems.get(j, f'The weight column "{name}" holds text, not numbers.'))
    _refuse_gaps(table, j, rows, "weight")
    weights = table.values[j][rows]
    if len(wrong := np.flatnonzero((weights < 0) | (weights > MAX_MAGNITUDE))):
        raise InputError(
            f'The weight column "{name}" holds {weights[wrong[0]]:g} in {table.place(rows[wrong[0]])}. '
            f"A weight cannot be negative, or above {MAX_MAGNITUDE:g}."
        )
    if len(rows) and not weights.any():
        raise InputError(f'Every weight in "{name}" is zero, which leaves no row.')
    return weights


def group_codes(table: RawTable, j: int, rows: np.ndarray) -> np.ndarray:
    table.make_nominal(j)
    _refuse_gaps(table, j, rows, "group")
    found, codes = np.unique(table.values[j][rows], return_inverse=True)
    if len(found) < 2:
        raise InputError(
            f'The group column "{table.names[j]}" holds one group only, so none can be held out.'
        )
    return codes.astype(np.int64)


def time_ranks(table: RawTable, j: int, rows: np.ndarray) -> np.ndarray:
    """The rank of each row's time, which is the same however the file spells it."""
    name = table.names[j]
    _refuse_gaps(table, j, rows, "time")
    numeric = table.make_numeric(j)
    found, ranks = np.unique(table.values[j][rows], return_inverse=True)
    if not numeric:
        if j in table.problems:
            raise InputError(table.problems[j])
        texts = [table.levels[j][int(code)] for code in found]
        try:
            order, first = date_order(texts)
        except InputError as error:
            raise InputError(f'The time column "{name}": {error}') from None
        if len(wrong := np.flatnonzero(np.isnan(order[ranks]))):
            raise InputError(
                f'The time column "{name}" holds "{texts[ranks[wrong[0]]][:60]}" '
                f"in {table.place(rows[wrong[0]])}, "
                "which is no date like the others. Write dates as YYYY-MM-DD, or use numbers."
            )
        if first:
            table.choices.append(f"dates: {first} first")
        ranks = (order - 1)[ranks]
    if not ranks.any():
        raise InputError(f'The time column "{name}" holds one time only, so no row follows another.')
    table.notes.append(
        f'"{name}" holds {int(ranks.max()) + 1:,} times. '
        "Every split trains on the past, and tests on what follows."
    )
    return ranks.astype(float)


def _refuse_gaps(table: RawTable, j: int, rows: np.ndarray, role: str) -> None:
    if len(gaps := rows[np.isnan(table.values[j][rows])]):
        raise InputError(
            f'{len(gaps):,} row(s) have no value in the {role} column "{table.names[j]}": the first that is '
            f"missing is in {table.place(gaps[0])}. Fill them in."
        )
