"""Evidence that one column was made from the target, or filled in after it.

A strong predictor is no leak. The tests look for what measuring does not give: a copy, a clean cut, a gap
that follows the outcome.
"""

import math

import numpy as np

from fsbench.core.dataset import Dataset

_FEWEST_ROWS = 8  # on either side of a contrast
_RANK_CORRELATION = 0.99
_GAP_CORRELATION = 0.75
_LUCK = 1e-12
_TIGHT = 4.2  # the distance of two classes, over the sum of their spreads
_ROWS_BEYOND_DOUBT = 500


def leak_evidence(column: np.ndarray, nominal: bool, rows: Dataset) -> str | None:
    """What gives the target of `rows` away, as a clause about the column; or None."""
    known = ~np.isnan(column)
    gapped = _FEWEST_ROWS <= known.sum() <= len(known) - _FEWEST_ROWS
    if rows.classes:
        in_gaps = _gaps_tell_class(known, rows) if gapped else None
        return in_gaps or _values_tell_class(column[known], rows.y[known], nominal)
    in_gaps = _gaps_tell_quantity(known, rows.y) if gapped else None
    return in_gaps or _values_tell_quantity(column[known], rows.y[known], nominal)


def _gaps_tell_class(known: np.ndarray, rows: Dataset) -> str | None:
    sizes = np.bincount(rows.y)
    filled = np.bincount(rows.y[known], minlength=len(sizes))
    for label in np.flatnonzero((sizes >= _FEWEST_ROWS) & (sizes <= rows.n_rows - _FEWEST_ROWS)):
        size, others = sizes[label], rows.n_rows - sizes[label]
        inside, outside = size - filled[label], others - (filled.sum() - filled[label])
        difference = inside / size - outside / others
        correlation = difference * math.sqrt(size * others / (known.sum() * (~known).sum()))
        # Filled in for one class only, as a date of death is.
        one_sided = outside == others and filled[label] >= size / 10
        if abs(correlation) >= _GAP_CORRELATION or (
            one_sided and (size / rows.n_rows) ** filled[label] < _LUCK
        ):
            return (
                f'it is missing in {inside / size:.0%} of the rows of class "{rows.classes[label]}", '
                f"and in {outside / others:.0%} of the others"
            )
    return None


def _gaps_tell_quantity(known: np.ndarray, y: np.ndarray) -> str | None:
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
    """Whether two bell curves, on a plain or a log scale, might by luck not overlap in so few rows."""
    cuts = np.flatnonzero(np.diff(y)) + 1
    if len(y) - np.bincount(y).max() >= _ROWS_BEYOND_DOUBT or _distance(values, cuts) >= _TIGHT:
        return False
    scales = [values, np.log(values)] if values[0] > 0 else [values]
    overlap = math.erfc(max(_distance(scale, cuts) for scale in scales) / math.sqrt(2)) / 2
    return overlap * len(y) < 4


def _distance(values: np.ndarray, cuts: np.ndarray) -> float:
    """Of the closest neighbours among the parts, over the sum of their spreads."""
    parts = np.split(values, cuts)
    means, spreads = np.array([[part.mean(), part.std()] for part in parts]).T
    return float((np.diff(means) / np.maximum(spreads[1:] + spreads[:-1], 1e-100)).min())


def _values_tell_quantity(values: np.ndarray, y: np.ndarray, nominal: bool) -> str | None:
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
