"""Recursive feature elimination, with the size chosen by cross-validation."""

from collections.abc import Iterator
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from fsbench.models.boosting import BoostingScorer, by_row
from fsbench.selectors.base import SizedSelector, parameters
from fsbench.selectors.boosted.base import Boosted, constant_to_trees
from fsbench.selectors.problem import Problem, Selection
from fsbench.selectors.ranker import TieRule, tie_order


@parameters
class RFECV(Boosted, SizedSelector):
    """Refit LightGBM, each time dropping the columns of least gain, down to the size that scores best.

    Each inner fold eliminates for itself, and the smallest of the best sizes wins, as in scikit-learn.
    """

    name = "rfecv"
    source = "Guyon, Weston, Barnhill and Vapnik (2002)"
    follows_k = False
    wraps_model = True  # for the metric and the inner folds

    k: Annotated[Any, Field(description="auto, or a count or share to keep")] = "auto"
    step: Annotated[
        float, Field(gt=0, description="columns dropped per fit: a count, or below 1 a share of those left")
    ] = 0.2
    ties: TieRule = "seeded"

    def _planned_proposals(self, n_features: int, k: int | None) -> int:
        return len(self._sizes(n_features, k or 1))

    def _select(self, problem: Problem, k: int | None) -> Selection:
        n_features, fitness, evaluations = len(problem.training.train.candidates), None, None
        if k is None:
            inner, sizes = problem.validation, self._sizes(n_features, 1)
            per_split = [
                [inner.measure_one(scorer, *found) for found in self._predictions(scorer, sizes, problem)]
                for scorer in (self._scorer(fold, problem) for fold in inner.folds())
            ]
            means = np.mean(per_split, axis=0).round(12)
            k, fitness, evaluations = sizes[np.flatnonzero(means == means.max())[-1]], means.max(), len(sizes)
        *_, (ranked, _, _) = self._eliminate(
            self._scorer(problem.training, problem), self._sizes(n_features, k), problem
        )
        return Selection(ranked, None, fitness, evaluations)

    def _sizes(self, largest: int, smallest: int) -> list[int]:
        sizes = [largest]
        while sizes[-1] > smallest:
            dropped = int(self.step if self.step >= 1 else max(self.step * sizes[-1], 1))
            sizes.append(max(sizes[-1] - dropped, smallest))
        return sizes

    def _predictions(
        self, scorer: BoostingScorer, sizes: list[int], problem: Problem
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        for _, features, booster in self._eliminate(scorer, sizes, problem):
            yield scorer.predictions(scorer.margins_of(booster, by_row(scorer.test, features)))

    def _eliminate(
        self, scorer: BoostingScorer, sizes: list[int], problem: Problem
    ) -> Iterator[tuple[np.ndarray, np.ndarray, Any]]:
        """At each size: the candidates left, best first; the features of the fit; and its booster."""
        data, ties = scorer.train, tie_order(problem, self.ties)
        ranked, constant = np.arange(len(data.candidates)), constant_to_trees(problem)
        for size in sizes:
            left = np.sort(ranked[:size])
            features = np.r_[data.candidates[left], data.kept]
            booster = scorer.fit(features)
            ranked = left[np.lexsort((ties[left], -scorer.gains(booster)[:size], constant[left]))]
            yield ranked, features, booster
