"""Finding the columns of a ranking that only repeat a better-ranked column."""

from typing import NamedTuple

import numpy as np

from fsbench.core.dataset import Dataset
from fsbench.core.encoding import MOST_INDICATORS
from fsbench.selectors.auto.row_budget import row_sample
from fsbench.selectors.boosted.base import constant_to_trees
from fsbench.selectors.problem import Problem

NEAR_COPY = 0.95  # absolute Spearman correlation, correlation ratio or Cramér's V
_MOST_ROWS, _MOST_VECTORS = 3000, 1000


class DistinctOrder(NamedTuple):
    """All the candidates, best first. Near copies and constant columns follow the first `n_distinct`."""

    order: np.ndarray
    n_distinct: int

    @property
    def distinct(self) -> np.ndarray:
        return self.order[: self.n_distinct]


def copies_last(problem: Problem, order: np.ndarray) -> DistinctOrder:
    """Move to the end each near copy of a better-ranked or always-kept column.

    Two closely associated columns are not copies if their difference predicts the target, as it does for
    neighbouring channels of a spectrum. Of a very wide table only the best-ranked columns are compared.
    """
    data, constant = problem.training.train, constant_to_trees(problem)
    features = problem.constraints.placed(order[~constant[order]])
    widths = np.clip(data.n_levels[features], 1, MOST_INDICATORS)
    features = features[widths.cumsum() <= _MOST_VECTORS]
    sample = np.flatnonzero(row_sample(data, _MOST_ROWS, problem.random("near copies")))
    is_copy = np.zeros(data.n_features, bool)
    if len(features) > 1:
        is_copy[features] = _repeats_earlier(data.with_features(features).take(sample).dense())
    is_last = (constant | is_copy[data.candidates])[order]
    demoted = order[is_last][np.argsort(constant[order[is_last]], kind="stable")]
    return DistinctOrder(np.r_[order[~is_last], demoted], max(int((~is_last).sum()), 1))


def _repeats_earlier(rows: Dataset) -> np.ndarray:
    bases = [_basis(column, levels > 0) for column, levels in zip(rows.columns, rows.n_levels, strict=True)]
    is_close = _squared_associations(bases, rows.n_levels > 0) >= NEAR_COPY**2
    responses = rows.outcome.robust_responses()
    responses = responses - responses.mean(axis=1, keepdims=True)
    repeats = np.zeros(rows.n_features, bool)
    for later in np.flatnonzero(np.tril(is_close, -1).any(axis=1)):
        earlier = np.flatnonzero(is_close[later, :later] & ~repeats[:later])
        repeats[later] = any(_adds_nothing(bases[j], bases[later], responses) for j in earlier)
    return repeats


def _basis(column: np.ndarray, is_nominal: bool) -> np.ndarray:
    """Orthonormal rows: the centred ranks of a numeric column, or an indicator per common level."""
    if is_nominal:
        _, codes, counts = np.unique(column, return_inverse=True, return_counts=True)
        common = np.argsort(-counts, kind="stable")[:MOST_INDICATORS]
        return (codes == common[:, None]) / np.sqrt(counts[common, None])
    known, ranks = ~np.isnan(column), np.zeros(len(column))
    _, codes, counts = np.unique(column[known], return_inverse=True, return_counts=True)
    ranks[known] = (counts.cumsum() - counts / 2 - known.sum() / 2)[codes]
    return ranks[None] / (np.linalg.norm(ranks) or 1)


def _squared_associations(bases: list[np.ndarray], is_nominal: np.ndarray) -> np.ndarray:
    """For every pair at once, the mean squared canonical correlation, less what chance would give."""
    widths, vectors = np.array([len(basis) for basis in bases]), np.vstack(bases)
    starts = widths.cumsum() - widths
    sums = np.add.reduceat(np.add.reduceat((vectors @ vectors.T) ** 2, starts), starts, axis=1)
    sums -= np.outer(is_nominal, is_nominal)  # any two sets of indicators share the constant
    freedom = np.maximum(widths - is_nominal, 1)
    by_chance = np.maximum.outer(freedom, freedom) / vectors.shape[1]
    return (sums / np.minimum.outer(freedom, freedom) - by_chance) / np.maximum(1 - by_chance, 1e-9)


def _adds_nothing(first: np.ndarray, second: np.ndarray, responses: np.ndarray) -> bool:
    """Whether `second` raises a linear fit's R² by no more than chance, or the noise in a copy, could."""
    both = np.vstack([first, second])
    moments = both @ responses.T
    together = (moments * np.linalg.lstsq(both @ both.T, moments, rcond=1e-10)[0]).sum()
    alone = (moments[: len(first)] ** 2).sum()
    by_chance = (len(second) + 4 * np.sqrt(2 * len(second))) * (responses**2).sum() / responses.shape[1]
    return bool(together - alone <= (1 - NEAR_COPY) * together + by_chance)
