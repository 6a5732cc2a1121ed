"""The LightGBM that these selectors fit, whichever model then scores their subset."""

import numpy as np

from fsbench.core.capabilities import ANY_TARGET
from fsbench.core.dataset import Dataset
from fsbench.core.fold import Fold
from fsbench.core.seeds import integer_seed
from fsbench.models.boosting import Bins, BoostedTrees, BoostingScorer, Leaves, LightGBM, SizedLightGBM
from fsbench.selectors.base import BaseSelector, parameters
from fsbench.selectors.problem import Problem


@parameters
class Boosted(BaseSelector):
    serves, takes_weights, takes_sparse = ANY_TARGET, True, True

    trees: BoostedTrees = 100
    leaves: Leaves = 31
    bins: Bins = 255

    def _revision_on(self, dataset: Dataset) -> int:
        is_changed = self._model(dataset.n_rows).revision_on(dataset) > 1 or varies_by_missing(dataset).any()
        return max(self.revision, 2) if is_changed else self.revision

    def _model(self, n_rows: int) -> LightGBM:
        # With its usual 20 rows to a leaf, LightGBM could hardly split a table of under 100 rows.
        leaf_rows = min(LightGBM.leaf_rows, max(n_rows // 5, 1))
        return SizedLightGBM(trees=self.trees, leaves=self.leaves, leaf_rows=leaf_rows, bins=self.bins)

    def _scorer(self, fold: Fold, problem: Problem) -> BoostingScorer:
        view, seed = fold.native, integer_seed(problem.seed, "boosting")
        return BoostingScorer(self._model(fold.train.n_rows), view.train, view.test, seed)


def varies_by_missing(rows: Dataset) -> np.ndarray:
    """Which columns hold one value or none, as "yes" or a blank. Imputation makes these constant."""
    if rows.is_sparse:
        return np.zeros(rows.n_features, bool)
    has_one_value = np.fmin.reduce(rows.columns, axis=1) == np.fmax.reduce(rows.columns, axis=1)
    return has_one_value & np.isnan(rows.columns).any(axis=1)


def constant_to_trees(problem: Problem) -> np.ndarray:
    """Which candidates no tree can split."""
    return problem.rows.constant & ~varies_by_missing(problem.native_rows)
