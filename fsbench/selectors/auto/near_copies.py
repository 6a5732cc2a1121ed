"""Finding the columns of a ranking that only repeat a better-ranked column."""

from typing import NamedTuple

import numpy as np

from fsbench.core.dataset import Dataset
from fsbench.core.encoding import MOST_INDICATORS
from fsbench.selectors.auto.row_budget import row_sample
from fsbench.selectors.boosted.base import constant_to_trees
from fsbench.selectors.problem import Problem

_NEAR_COPY = 0.95  # absolute Spearman correlation, correlation ratio or Cramér's V
_MOST_ROWS, _MOST_VECTORS = 3000, 1000


class DistinctOrder(NamedTuple):
    """All the candidates, best first: the distinct columns, then near copies, then constant columns."""

    order: np.ndarray
    n_distinct: int
    n_varying: int
    originals: np.ndarray  # for a near copy of another candidate, that candidate; for any other, itself

    @property
    def places(self) -> np.ndarray:
        """Each candidate's place in the order, or infinity if it is constant."""
        places = np.argsort(self.order)
        return np.where(places < self.n_varying, places, np.inf)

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
    originals = np.arange(data.n_features)
    if len(features) > 1:
        originals[features] = features[_originals(data.with_features(features).take(sample).dense())]
    is_copy = originals[data.candidates] != data.candidates
    is_last = (constant | is_copy)[order]
    demoted = order[is_last][np.argsort(constant[order[is_last]], kind="stable")]
    among_candidates = np.full(data.n_features, -1)
    among_candidates[data.candidates] = np.arange(len(order))
    repeated = among_candidates[originals[data.candidates]]
    return DistinctOrder(
        np.r_[order[~is_last], demoted],
        max(int((~is_last).sum()), 1),
        int((~constant).sum()),
        np.where(repeated < 0, np.arange(len(order)), repeated),
    )


def _originals(rows: Dataset) -> np.ndarray:
    """For each column, the first earlier column that it is a near copy of, or else its own position."""
    bases = [_basis(column, levels > 0) for column, levels in zip(rows.columns, rows.n_levels, strict=True)]
    shared = _squared_associations(bases, rows.n_levels > 0).clip(0, 1)
    is_close = shared >= _NEAR_COPY**2
    responses = rows.outcome.robust_responses()
    responses = responses - responses.mean(axis=1, keepdims=True)
    originals = np.arange(rows.n_features)
    for later in np.flatnonzero(np.tril(is_close, -1).any(axis=1)):
        earlier = np.flatnonzero(is_close[later, :later] & (originals[:later] == np.arange(later)))
        repeated = (j for j in earlier if _adds_nothing(bases[j], bases[later], shared[j, later], responses))
        originals[later] = next(repeated, later)
    return originals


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


def _adds_nothing(first: np.ndarray, second: np.ndarray, shared: float, responses: np.ndarray) -> bool:
    """Whether `second` raises a linear fit's R² by no more than chance, or the noise in a copy, could.

    `shared` is the two columns' squared association, and a noisy copy keeps that share of its original's R².
    Noise cannot explain slopes that oppose each other: they mean that the columns' difference predicts.
    """
    both, width = np.vstack([first, second]), len(first)
    moments, products = both @ responses.T, both @ both.T
    slopes = np.linalg.lstsq(products, moments, rcond=1e-10)[0]
    together, alone = (moments * slopes).sum(), (moments[:width] ** 2).sum()
    is_opposed = (slopes[:width] * (products[:width, width:] @ slopes[width:])).sum() < 0
    by_noise = 0 if is_opposed else (1 - shared) * together
    by_chance = (len(second) + 4 * np.sqrt(2 * len(second))) * (responses**2).sum() / responses.shape[1]
    return bool(together - alone <= by_noise + by_chance)
