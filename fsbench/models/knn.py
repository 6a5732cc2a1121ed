"""k nearest neighbours."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from pydantic import Field

from fsbench.core.capabilities import CLASSES_OR_NUMBERS
from fsbench.core.dataset import Dataset
from fsbench.core.encoding import centre_and_spread
from fsbench.models.base import Model, SplitScorer


@dataclass(frozen=True)
class NearestNeighbours(Model):
    """Euclidean distance; unequal nominal values are 1 apart.

    A distance tie goes to the earlier row, and a vote tie to the first class.
    A numeric target is predicted by the neighbours' mean.
    """

    name = "knn"
    serves = CLASSES_OR_NUMBERS
    compiled = True

    neighbors: Annotated[int, Field(ge=1, description="rows that vote")] = 5
    scale: Annotated[bool, Field(description="divide numeric columns by their training deviation")] = True

    def prepare(self, train: Dataset, test: Dataset, seed: int) -> SplitScorer:
        return _NeighbourScorer(train, test, min(self.neighbors, train.n_rows), self.scale)


class _NeighbourScorer(SplitScorer):
    def __init__(self, train: Dataset, test: Dataset, neighbors: int, scale: bool) -> None:
        from fsbench.kernels.knn import neighbour_votes  # loads numba

        super().__init__(test)
        self._votes = neighbour_votes
        centre, spread = centre_and_spread(train)
        weights = 1 / spread if scale else np.ones(train.n_features)
        values, codes, truth = np.empty(0), train.y, test.y
        if not train.classes:
            values, codes = np.unique(train.y, return_inverse=True)
            truth = np.zeros(test.n_rows, np.int64)
        train_side = train.columns, _rough_copy(train, centre, weights), codes
        test_side = test.columns, _rough_copy(test, centre, weights), truth
        self._split = (
            train_side,
            test_side,
            weights,
            train.n_levels > 0,
            train.n_classes,
            values,
            neighbors,
        )

    def fit_predict(self, features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        winners, means, shares = self._votes(features.astype(np.int32).reshape(1, -1), *self._split)
        return winners[0] if self.test.classes else means[0], shares

    def predict(self, subsets: np.ndarray) -> np.ndarray:
        winners, means, _ = self._votes(subsets, *self._split)
        return winners if self.test.classes else means

    def true_class_probability(self, subsets: np.ndarray) -> np.ndarray:
        return self._votes(subsets, *self._split)[1]


def _rough_copy(rows: Dataset, centre: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The centred, scaled float32 copy on which the kernel approximates distances."""
    from fsbench.kernels.simd import WIDEST

    rough = np.zeros((rows.n_features, -(-rows.n_rows // WIDEST) * WIDEST), np.float32)
    with np.errstate(over="ignore"):  # the kernel measures such rows exactly
        rough[:, : rows.n_rows] = (rows.columns - centre[:, None]) * weights[:, None]
    return rough
