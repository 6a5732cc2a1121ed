"""Rankers from means and variances. A nominal column is scored whole."""

from typing import NamedTuple

import numpy as np

from fsbench.core.capabilities import ANY_TARGET
from fsbench.core.column_entries import dense_if_small, moments, row_counts
from fsbench.core.dataset import Dataset
from fsbench.selectors.base import parameters
from fsbench.selectors.filters.binning import numeric_blocks, ratio
from fsbench.selectors.problem import Problem
from fsbench.selectors.ranker import Ranker


class _Squares(NamedTuple):
    """Per feature, the sums of squares that its relation to the target does and does not account for."""

    explained: np.ndarray
    residual: np.ndarray
    n_fitted: np.ndarray | int  # means or coefficients


def _across_classes(rows: Dataset, y: np.ndarray, n_classes: int) -> _Squares:
    """Between the classes and within them. A nominal feature counts as its levels' indicators, pooled."""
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


def _of_quantity(rows: Dataset) -> _Squares:
    """The target's squares, under a line through a numeric feature or a mean per level of a nominal one."""
    weights, shifted = row_counts(rows), rows.y - rows.y[0]
    centred = shifted - np.average(shifted, weights=weights)
    means, squares = moments(rows.columns, np.zeros(rows.n_rows, np.int64), 1, rows)
    explained, n_fitted, weighted = np.zeros(rows.n_features), np.full(rows.n_features, 2), weights * centred
    for features, values in numeric_blocks(rows):
        # The target is centred, so the feature need not be; where it can be, large offsets round less.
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


def _squares(problem: Problem) -> _Squares:
    rows = dense_if_small(problem.rows)
    found = _across_classes(rows, rows.y, rows.n_classes) if rows.classes else _of_quantity(rows)
    found.explained[problem.rows.constant] = 0
    return found


@parameters
class _FromMoments(Ranker):
    serves = ANY_TARGET
    takes_weights = takes_sparse = True


@parameters
class Anova(_FromMoments):
    """The F statistic of a one-way ANOVA, or of a line through a quantity. A perfect fit's is kept finite."""

    name = "anova"
    source = "Fisher (1925)"

    def _score(self, problem: Problem) -> np.ndarray:
        explained, residual, n_fitted = _squares(problem)
        spare = row_counts(problem.rows).sum() - n_fitted
        freedom = np.maximum(spare, 1) / np.maximum(n_fitted - 1, 1)
        statistic = freedom * ratio(explained, np.maximum(residual, 1e-15 * explained))
        # A level for every row fits any quantity.
        return statistic if problem.rows.classes else np.where(spare > 0, statistic, 0)


@parameters
class Correlation(_FromMoments):
    """Pearson's |r| with a quantity or two classes; the correlation ratio η with more classes or levels."""

    name = "correlation"
    source = "Pearson (1905)"

    def _score(self, problem: Problem) -> np.ndarray:
        explained, residual, _ = _squares(problem)
        return np.sqrt(ratio(explained, explained + residual))


@parameters
class Variance(_FromMoments):
    """A column's variance in its own units, or its Gini impurity if nominal. The target plays no part."""

    name = "variance"

    def _score(self, problem: Problem) -> np.ndarray:
        rows = dense_if_small(problem.rows)
        between, within, _ = _across_classes(rows, rows.strata, max(rows.n_classes, 1))
        return (between + within) / row_counts(rows).sum()
