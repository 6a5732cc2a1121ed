"""Rankers by a column's importance in LightGBM. The columns in `always_keep` are in the model too."""

from collections.abc import Iterator
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from fsbench.core.dataset import Dataset
from fsbench.core.fold import Fold
from fsbench.core.splits import inner_splits
from fsbench.models.boosting import BoostingScorer, by_row
from fsbench.selectors.base import parameters
from fsbench.selectors.boosted.base import Boosted, varies_by_missing
from fsbench.selectors.problem import Problem
from fsbench.selectors.ranker import Ranker, Ranking

_CELLS_PER_BLOCK = 5_000_000


@parameters
class _Importance(Boosted, Ranker):
    def _rank(self, problem: Problem, count: int) -> Ranking:
        """Constant columns come last, but one that the trees split on its missing values is not constant."""
        order, scores = super()._rank(problem, count)
        if (scores[varies_by_missing(problem.native_rows)] > 0).any():
            order = order[np.argsort(-np.maximum(scores[order], 0), kind="stable")]
        return Ranking(order, scores)


@parameters
class Gain(_Importance):
    """The fall in training loss, summed over LightGBM's splits on the column."""

    name = "gain"
    source = "Friedman (2001); Ke et al. (2017)"

    def _score(self, problem: Problem) -> np.ndarray:
        data = problem.training.train
        scorer = self._scorer(problem.training, problem)
        return scorer.gains(scorer.fit(np.arange(data.n_features)))[data.candidates]


@parameters
class Shap(_Importance):
    """The mean absolute SHAP value on the training rows, as LightGBM computes it; summed over classes."""

    name = "shap"
    source = "Lundberg et al. (2020)"

    samples: Annotated[int | None, Field(ge=1, description="rows that are explained; none means all")] = 2000

    def _score(self, problem: Problem) -> np.ndarray:
        scorer = self._scorer(problem.training, problem)
        rows, features = scorer.train, np.arange(scorer.train.n_features)
        booster, totals = scorer.fit(features), np.zeros(rows.n_features)
        explained = np.sort(problem.random("shap").permutation(rows.n_rows)[: self.samples])
        for block in _dense_blocks(rows.take(explained)):
            values = booster.predict(by_row(block, features), pred_contrib=True, num_threads=1)
            sizes = abs(values).reshape(block.n_rows, -1, rows.n_features + 1).sum(axis=1)
            totals += block.row_weights @ sizes[:, :-1]
        return scorer.unit * totals[rows.candidates] / rows.row_weights[explained].sum()


def _dense_blocks(rows: Dataset) -> Iterator[Dataset]:
    step = max(_CELLS_PER_BLOCK // rows.n_features, 1)
    return (
        rows.take(np.arange(rows.n_rows)[start : start + step]).dense()
        for start in range(0, rows.n_rows, step)
    )


@parameters
class Permutation(_Importance):
    """The rise in LightGBM's loss on held-out rows when the column is shuffled."""

    name = "permutation"
    source = "Breiman (2001)"
    stochastic = True

    folds: Annotated[
        int, Field(ge=2, le=100, description="folds of the training rows, each held out in turn")
    ] = 5
    repeats: Annotated[int, Field(ge=1, le=1000, description="shuffles per column and fold")] = 3

    def _score(self, problem: Problem) -> np.ndarray:
        data, random = problem.training.train, problem.random("permutation")
        scorers = (
            self._scorer(Fold.cut(data, split), problem) for split in inner_splits(data, self.folds, random)
        )
        return np.mean([self._rises(scorer, random) for scorer in scorers], axis=0)[data.candidates]

    def _rises(self, scorer: BoostingScorer, random: np.random.Generator) -> np.ndarray:
        test = scorer.test
        features, rises = np.arange(test.n_features), np.zeros(test.n_features)
        booster, matrix = scorer.fit(features), by_row(test, features)

        def loss(rows: Any) -> float:
            return float(np.average(scorer.losses(scorer.margins_of(booster, rows)), weights=test.weights))

        intact = loss(matrix)
        for j in np.flatnonzero(booster.feature_importance()).tolist():  # an unused column changes nothing
            orders = (random.permutation(test.n_rows) for _ in range(self.repeats))
            rises[j] = np.mean([loss(_reordered(matrix, j, order)) for order in orders]) - intact
        return rises


def _reordered(matrix: Any, column: int, order: np.ndarray) -> Any:
    if isinstance(matrix, np.ndarray):
        changed = matrix.copy()
        changed[order, column] = matrix[:, column]
        return changed
    changed = matrix.tocoo(copy=True)
    changed.row[changed.col == column] = order[changed.row[changed.col == column]]
    return changed.tocsr()
