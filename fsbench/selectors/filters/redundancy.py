"""Filters that size their own subset from symmetrical uncertainty (SU) on MDL bins."""

from collections.abc import Callable
from functools import lru_cache
from typing import Annotated

import numpy as np
from pydantic import Field

from fsbench.models.screening.columns import ratio
from fsbench.selectors.base import BaseSelector, parameters
from fsbench.selectors.filters.binning import Bins, class_uncertainty, supervised_bins
from fsbench.selectors.problem import Problem, Selection
from fsbench.selectors.ranker import TieRule, order_by_score

_LEAST_GAIN = 1e-5


def _uncertainty_rows(bins: Bins) -> Callable[[int], np.ndarray]:
    """A function from a feature to its SU with every feature."""
    spread, varied = bins.entropies(), np.flatnonzero(bins.n_bins > 1)
    varied_bins = bins.only(varied)

    def row(feature: int) -> np.ndarray:
        information = np.zeros(len(spread))
        information[varied] = varied_bins.information_with(bins.of(feature))
        return ratio(2 * information, spread + spread[feature])

    return row


@parameters
class FCBF(BaseSelector):
    """In descending order of SU with the class, drop each column with at least as much SU with a kept one."""

    name = "fcbf"
    source = "Yu and Liu (2003)"
    takes_weights = takes_sparse = True

    threshold: Annotated[
        float, Field(ge=0, le=1, description="the SU with the class that a column must exceed")
    ] = 0
    ties: TieRule = "seeded"

    def _select(self, problem: Problem, k: int | None) -> Selection:
        bins = supervised_bins(problem.rows)
        relevance, with_others = class_uncertainty(bins, problem.rows), _uncertainty_rows(bins)
        order = order_by_score(relevance, problem, self.ties)
        kept, waiting = [order[0]], order[1:][relevance[order[1:]] > self.threshold]
        while len(waiting := waiting[with_others(kept[-1])[waiting] < relevance[waiting] - 1e-12]):
            kept, waiting = [*kept, waiting[0]], waiting[1:]
        return Selection(np.array(kept), relevance)


@parameters
class CFS(BaseSelector):
    """Best-first search for columns with high SU with the class and low SU with each other, as in Weka."""

    name = "cfs"
    source = "Hall (1999)"
    takes_weights = takes_sparse = True

    locally_predictive: Annotated[
        bool, Field(description="then add columns closer to the class than to any kept column")
    ] = True
    patience: Annotated[
        int, Field(ge=1, description="expansions without improvement that end the search")
    ] = 5

    def _select(self, problem: Problem, k: int | None) -> Selection:
        bins = supervised_bins(problem.rows)
        scores, exact = class_uncertainty(bins, problem.rows), _uncertainty_rows(bins)
        relevance = scores.astype(np.float32).astype(float)  # Weka keeps single precision

        @lru_cache(maxsize=max(50_000_000 // len(scores), 1))
        def redundancy(feature: int) -> np.ndarray:
            row = exact(feature).astype(np.float32)
            return np.where(row < 1e-6, np.float32(1), row)

        kept = list(self._best_first(relevance, redundancy))
        order = order_by_score(relevance, problem, "column")
        if self.locally_predictive and kept:
            closest = np.max([redundancy(member) for member in kept], axis=0)
            for feature in order:
                if feature not in kept and closest[feature] <= relevance[feature]:
                    kept.append(feature)
                    closest = np.maximum(closest, redundancy(feature))
        return Selection(order[np.isin(order, kept)] if kept else order[:1], scores)

    def _best_first(self, relevance: np.ndarray, redundancy: Callable[[int], np.ndarray]) -> tuple[int, ...]:
        best: tuple[int, ...] = ()
        queue, best_merit, stale = [(0.0, best)], 0.0, 0
        while queue and stale < self.patience:
            subset = queue.pop(0)[1]
            absent, shared, within = np.delete(np.arange(len(relevance)), subset), relevance * 0, 0.0
            for member in subset:
                within += shared[member]
                shared += redundancy(member)
            total_relevance = relevance[list(subset)].sum() + relevance[absent]
            merits = total_relevance / np.sqrt(len(subset) + 1 + 2 * (within + shared[absent]))
            stale += 1
            for i in np.flatnonzero(merits > best_merit):
                if merits[i] - best_merit > _LEAST_GAIN:
                    best, best_merit, stale = (*subset, absent[i]), merits[i], 0
            leading = np.argsort(-merits, kind="stable")[: self.patience]
            queue += [(merits[i], tuple(sorted((*subset, absent[i])))) for i in leading]
            queue = sorted(queue, key=lambda entry: -entry[0])[: self.patience]
        return best
