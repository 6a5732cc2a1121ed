"""Analysis of variance, one feature at a time. A nominal feature is taken as a whole."""

from typing import NamedTuple

import numpy as np

from fsbench.core.column_entries import dense_if_small, moments, row_counts
from fsbench.core.dataset import Dataset
from fsbench.models.screening.columns import numeric_blocks, ratio


def f_statistics(rows: Dataset) -> np.ndarray:
    """Each feature's F statistic, always finite: of a one-way ANOVA, or of a univariate regression."""
    explained, residual, n_fitted = _squares(rows)
    residual_freedom = row_counts(rows).sum() - n_fitted
    freedom = np.maximum(residual_freedom, 1) / np.maximum(n_fitted - 1, 1)
    statistic = freedom * ratio(explained, np.maximum(residual, 1e-15 * explained))
    # A feature with a level for every row fits any numeric target perfectly, which is no evidence.
    return statistic if rows.classes else np.where(residual_freedom > 0, statistic, 0)


def correlation_ratios(rows: Dataset) -> np.ndarray:
    explained, residual, _ = _squares(rows)
    return np.sqrt(ratio(explained, explained + residual))


def variances(rows: Dataset) -> np.ndarray:
    """A numeric feature's variance, or a nominal feature's Gini impurity."""
    rows = dense_if_small(rows)
    between, within, _ = _across_classes(rows, rows.strata, max(rows.n_classes, 1))
    return (between + within) / row_counts(rows).sum()


class _Squares(NamedTuple):
    """Per feature, the sums of squares that its relation to the target does and does not account for."""

    explained: np.ndarray
    residual: np.ndarray
    n_fitted: np.ndarray | int  # means or coefficients


def _across_classes(rows: Dataset, y: np.ndarray, n_classes: int) -> _Squares:
    """The sums of squares between and within classes. A nominal feature's indicators are pooled."""
    weights = row_counts(rows)
    counts, total = np.bincount(y, weights, n_classes), weights.sum()
    means, squares = moments(rows.columns, y, n_classes, rows)
    offsets = means - means[:, y[0], None]
    between, within = (offsets - (offsets @ counts / total)[:, None]) ** 2 @ counts, squares.sum(axis=1)
    for j in np.flatnonzero(rows.n_levels):
        cells = y * rows.n_levels[j] + rows.columns[j].astype(np.int64)
        table = np.bincount(cells, weights, n_classes * rows.n_levels[j]).reshape(n_classes, -1)
        explained = ratio((table**2).sum(axis=1), counts).sum()
        between[j] = max(explained - (table.sum(axis=0) ** 2).sum() / total, 0)
        within[j] = max(total - explained, 0)
    return _Squares(between, within, int(np.count_nonzero(counts)))


def _of_numeric_target(rows: Dataset) -> _Squares:
    """The target's sums of squares, under a line for a numeric feature or level means for a nominal one."""
    weights, shifted = row_counts(rows), rows.y - rows.y[0]
    centred = shifted - np.average(shifted, weights=weights)
    means, squares = moments(rows.columns, np.zeros(rows.n_rows, np.int64), 1, rows)
    explained, n_fitted, weighted = np.zeros(rows.n_features), np.full(rows.n_features, 2), weights * centred
    for features, values in numeric_blocks(rows):
        # The target is centred, so a sparse feature need not be. Centring a dense one lessens rounding.
        products = (
            values @ weighted if rows.is_sparse else ((values - means[features]) * weighted).sum(axis=1)
        )
        explained[features] = ratio(products, squares[features, 0]) * products
    for j in np.flatnonzero(rows.n_levels):
        codes = rows.columns[j].astype(np.int64)
        counts = np.bincount(codes, weights)
        explained[j] = ratio(np.bincount(codes, weighted) ** 2, counts).sum()
        n_fitted[j] = np.count_nonzero(counts)
    return _Squares(explained, np.maximum(weighted @ centred - explained, 0), n_fitted)


def _squares(rows: Dataset) -> _Squares:
    table = dense_if_small(rows)
    found = _across_classes(table, rows.y, rows.n_classes) if rows.classes else _of_numeric_target(table)
    found.explained[rows.constant] = 0
    return found
