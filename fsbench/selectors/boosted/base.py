"""The LightGBM that these selectors fit, whichever model then scores their subset."""

import numpy as np

from fsbench.core.capabilities import ANY_TARGET
from fsbench.core.fold import Fold
from fsbench.core.seeds import integer_seed
from fsbench.models.boosting import Bins, BoostedTrees, BoostingScorer, Leaves, LightGBM
from fsbench.selectors.base import Selector, parameters
from fsbench.selectors.problem import Problem


@parameters
class Boosted(Selector):
    serves, takes_weights, takes_sparse = ANY_TARGET, True, True

    trees: BoostedTrees = 100
    leaves: Leaves = 31
    bins: Bins = 255

    def _scorer(self, fold: Fold, problem: Problem) -> BoostingScorer:
        # With its usual 20 rows to a leaf, LightGBM could hardly split under 100 rows, and all would score 0.
        leaf_rows, view = min(LightGBM.leaf_rows, max(fold.train.n_rows // 5, 1)), fold.native
        model = LightGBM(trees=self.trees, leaves=self.leaves, leaf_rows=leaf_rows, bins=self.bins)
        return model.prepare(view.train, view.test, integer_seed(problem.seed, "boosting"))


def gains(scorer: BoostingScorer, features: np.ndarray) -> np.ndarray:
    return scorer.fit(features).feature_importance("gain")
