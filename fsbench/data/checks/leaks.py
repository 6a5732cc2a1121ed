"""Evidence that a column was computed from the target, or recorded after it.

A strong predictor is not a leak. The checks look for what measurement does not produce: a copy of the
target, a perfectly clean split, or values that are missing according to the outcome.
"""

import math

import numpy as np

from fsbench.core.dataset import Dataset, Notice
from fsbench.names import quoted

_FEWEST_ROWS = 8  # on either side of a contrast
_RANK_CORRELATION = 0.99
_MISSINGNESS_CORRELATION = 0.75
_NEGLIGIBLE_CHANCE = 1e-12
_TIGHT = 4.2  # the distance between two classes, over the sum of their standard deviations
_ROWS_BEYOND_DOUBT = 500


def leak_notice(names: list[str], evidence: str) -> Notice:
    which = quoted(names) if len(names) == 1 else f"each of {quoted(names, len(names))}"
    text = (
        f"Suspected leak in {which}: {evidence}. If it is recorded after the outcome, leave it out "
        "with `drop`."
    )
    return Notice("leak", text, tuple(names))


def leak_evidence(column: np.ndarray, nominal: bool, rows: Dataset) -> str | None:
    """What gives the target of `rows` away, as a clause about the column; or None.

    A survival target can be given away by its event, which is checked as a class, or by its time.
    """
    known = ~np.isnan(column)
    partly_missing = _FEWEST_ROWS <= known.sum() <= len(known) - _FEWEST_ROWS
    evidence = None
    if classes := rows.outcome.strata_names:
        codes = rows.strata
        evidence = _missingness_tells_class(known, codes, classes) if partly_missing else None
        evidence = evidence or _values_tell_class(column[known], codes[known], nominal)
    if not rows.classes:
        evidence = evidence or (_missingness_tells_number(known, rows.y) if partly_missing else None)
        evidence = evidence or _values_tell_number(column[known], rows.y[known], nominal)
    return evidence


def _missingness_tells_class(known: np.ndarray, y: np.ndarray, classes: tuple[str, ...]) -> str | None:
    sizes = np.bincount(y)
    filled = np.bincount(y[known], minlength=len(sizes))
    for label in np.flatnonzero((sizes >= _FEWEST_ROWS) & (sizes <= len(y) - _FEWEST_ROWS)):
        size, others = sizes[label], len(y) - sizes[label]
        inside, outside = size - filled[label], others - (filled.sum() - filled[label])
        difference = inside / size - outside / others
        correlation = difference * math.sqrt(size * others / (known.sum() * (~known).sum()))
        # Filled in for one class only, as a date of death is.
        one_sided = outside == others and filled[label] >= size / 10
        if abs(correlation) >= _MISSINGNESS_CORRELATION or (
            one_sided and (size / len(y)) ** filled[label] < _NEGLIGIBLE_CHANCE
        ):
            return (
                f'it is missing in {inside / size:.0%} of the rows of class "{classes[label]}", '
                f"and in {outside / others:.0%} of the others"
            )
    return None


def _missingness_tells_number(known: np.ndarray, y: np.ndarray) -> str | None:
    area = (_ranks(y)[known].mean() - (known.sum() - 1) / 2) / (~known).sum()
    if abs(area - 0.5) < 0.48:
        return None
    return f"it is missing where the target is {'lowest' if area > 0.5 else 'highest'}, and hardly elsewhere"


def _values_tell_class(values: np.ndarray, y: np.ndarray, nominal: bool) -> str | None:
    sizes = np.bincount(y, minlength=1)
    outside_largest = len(y) - sizes.max()
    if outside_largest < _FEWEST_ROWS:
        return None
    order = np.argsort(values)
    values, y = values[order], y[order]
    codes = np.cumsum(np.diff(values, prepend=values[0]) > 0)
    if codes[-1] >= (max(3 * len(sizes), min(len(y) / 20, 50)) if nominal else 3 * len(sizes)):
        if nominal:
            return None
        if np.count_nonzero(np.diff(y)) == np.count_nonzero(sizes) - 1 and not _could_be_measured(values, y):
            return (
                f"its values put all {len(y):,} rows in order of class, more sharply than a measurement would"
            )
        # One value may stand for "does not apply", as a refund of 0 does.
        codes = (codes == np.bincount(codes).argmax()).astype(np.int64)
    table = np.bincount(codes * len(sizes) + y, minlength=(codes.max() + 1) * len(sizes))
    right = table.reshape(-1, len(sizes)).max(axis=1).sum()
    if len(y) - right > 0.02 * outside_largest:
        return None
    return f"its value alone gives the class in {right:,} of {len(y):,} rows"


def _could_be_measured(values: np.ndarray, y: np.ndarray) -> bool:
    """Whether normal distributions, on a linear or a log scale, could by chance not overlap in these rows."""
    cuts = np.flatnonzero(np.diff(y)) + 1
    if len(y) - np.bincount(y).max() >= _ROWS_BEYOND_DOUBT or _distance(values, cuts) >= _TIGHT:
        return False
    scales = [values, np.log(values)] if values[0] > 0 else [values]
    overlap = math.erfc(max(_distance(scale, cuts) for scale in scales) / math.sqrt(2)) / 2
    return overlap * len(y) < 4


def _distance(values: np.ndarray, cuts: np.ndarray) -> float:
    """The distance between the means of the closest two parts, over the sum of their standard deviations."""
    parts = np.split(values, cuts)
    means, spreads = np.array([[part.mean(), part.std()] for part in parts]).T
    return float((np.diff(means) / np.maximum(spreads[1:] + spreads[:-1], 1e-100)).min())


def _values_tell_number(values: np.ndarray, y: np.ndarray, nominal: bool) -> str | None:
    if len(y) < 2 * _FEWEST_ROWS or np.ptp(values) == 0 or np.ptp(y) == 0:
        return None
    if not nominal:
        correlation = np.corrcoef(_ranks(values), _ranks(y))[0, 1]
        if abs(correlation) >= _RANK_CORRELATION:
            return f"it ranks the rows as the target does (rank correlation {correlation:.3f})"
    n_values = len(np.unique(values))
    if 3 <= n_values <= len(y) / _FEWEST_ROWS:
        changes = np.count_nonzero(np.diff(values[np.argsort(y)]))
        if changes == n_values - 1:
            return f"each of its {n_values:,} values stands for one band of the target"
    return None


def _ranks(values: np.ndarray) -> np.ndarray:
    """From 0, with ties averaged."""
    _, codes, counts = np.unique(values, return_inverse=True, return_counts=True)
    return (counts.cumsum() - (counts + 1) / 2)[codes]
