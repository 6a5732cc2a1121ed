"""Which rows of a table are used, and their groups, times, weights and folds."""

import numpy as np

from fsbench.core.seeds import random_stream
from fsbench.core.weights import are_counts, effective_rows, without_unit
from fsbench.data.limits import MAX_MAGNITUDE
from fsbench.data.parsing.dates import date_order
from fsbench.data.parsing.raw_table import RawTable
from fsbench.errors import InputError
from fsbench.names import quoted

_ONLY_TRAINED_ON = ("-1", "train", "training")
_MOST_FOLDS = 1000  # unless they average two rows each
_ENOUGH_EFFECTIVE_ROWS = 100


def used_rows(
    table: RawTable, roles: dict[str, int], max_rows: int | None, strata: np.ndarray | None = None
) -> np.ndarray:
    """The rows with a target and a weight above 0, or a sample of them. Warnings count the other rows."""
    rows = np.arange(table.n_rows)
    for j in (roles[role] for role in ("target", "event") if role in roles):
        labelled = rows[~np.isnan(table.values[j][rows])]
        if len(labelled) < len(rows):
            table.warnings.append(
                f'{len(rows) - len(labelled):,} row(s) have no label in "{table.names[j]}", and are left out.'
            )
        rows = labelled
    if "weight" in roles:
        weighed = rows[_checked_weights(table, roles["weight"], rows) > 0]
        if len(weighed) < len(rows):
            table.warnings.append(
                f"{len(rows) - len(weighed):,} row(s) have a weight of 0, and are left out."
            )
        rows = weighed
    if max_rows and len(rows) > max_rows:
        table.notes.append(f"A sample of {max_rows:,} of its {len(rows):,} rows is used, as `max_rows` asks.")
        rows = rows[_sample(np.zeros(len(rows)) if strata is None else strata[rows], max_rows)]
    return rows


def _sample(strata: np.ndarray, size: int) -> np.ndarray:
    """Ascending positions, with each class at its share. The same whatever a study's seed."""
    shuffled = random_stream((0,), "max rows").permutation(len(strata))
    by_class = shuffled[np.argsort(strata[shuffled], kind="stable")]
    return np.sort(by_class[((np.arange(size) + 0.5) * len(strata) / size).astype(int)])


def row_weights(table: RawTable, j: int, rows: np.ndarray) -> np.ndarray:
    weights = without_unit(table.values[j][rows])
    meaning = "counts of repeated rows" if are_counts(weights) else "relative weights, scaled to a mean of 1"
    table.notes.append(f'Rows are weighted by "{table.names[j]}", read as {meaning}.')
    if (effective := effective_rows(weights)) < min(len(weights) / 5, _ENOUGH_EFFECTIVE_ROWS):
        table.warnings.append(
            f'A few rows hold most of the weight in "{table.names[j]}": the {len(weights):,} rows count as '
            f"about {effective:.0f}. Scores will be unreliable. Consider capping the largest weights."
        )
    return weights


def _checked_weights(table: RawTable, j: int, rows: np.ndarray) -> np.ndarray:
    name = table.names[j]
    if not table.make_numeric(j):
        raise InputError(table.problems.get(j, f'The weight column "{name}" holds text, not numbers.'))
    _refuse_missing(table, j, rows, "weight")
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
    _refuse_missing(table, j, rows, "group")
    found, codes = np.unique(table.values[j][rows], return_inverse=True)
    if len(found) < 2:
        raise InputError(
            f'The group column "{table.names[j]}" holds one group only, so none can be held out.'
        )
    return codes.astype(np.int64)


def fold_codes(table: RawTable, j: int, rows: np.ndarray, groups: np.ndarray | None) -> np.ndarray:
    """Each row's test fold, from 0. Rows marked -1 or "train" are never tested, and get the code -1."""
    name = table.names[j]
    table.make_nominal(j)
    _refuse_missing(table, j, rows, "fold")
    found, codes = np.unique(table.values[j][rows], return_inverse=True)
    labels = [table.levels[j][int(code)] for code in found]
    is_tested = np.array([label.casefold() not in _ONLY_TRAINED_ON for label in labels])
    if len(labels) < 2 or not is_tested.any():
        raise InputError(
            f'The fold column "{name}" holds only {quoted(labels)}, so it does not split the rows into '
            "training rows and test rows."
        )
    if is_tested.sum() > max(_MOST_FOLDS, len(rows) / 2):
        raise InputError(
            f'The fold column "{name}" holds {len(labels):,} distinct values, so it looks like an id. '
            "It should hold each row's test fold, such as 1 to 10."
        )
    folds = np.where(is_tested, is_tested.cumsum() - 1, -1)[codes]
    table.notes.append(f'"{name}" gives {is_tested.sum():,} test fold(s), and is not a feature.')
    if groups is not None:
        per_group = np.bincount(np.unique(np.c_[groups, folds], axis=0)[:, 0])
        if split := int((per_group > 1).sum()):
            table.warnings.append(
                f'"{name}" puts {split:,} group(s) in more than one fold, which makes scores too high.'
            )
    return folds.astype(np.int64)


def time_ranks(table: RawTable, j: int, rows: np.ndarray) -> np.ndarray:
    """The rank of each row's time, which is the same however the file spells it."""
    name = table.names[j]
    _refuse_missing(table, j, rows, "time")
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


def _refuse_missing(table: RawTable, j: int, rows: np.ndarray, role: str) -> None:
    if len(lacking := rows[np.isnan(table.values[j][rows])]):
        raise InputError(
            f'{len(lacking):,} row(s) have a missing value in the {role} column "{table.names[j]}", first in '
            f"{table.place(lacking[0])}. Fill them in."
        )
