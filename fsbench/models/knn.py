"""k nearest neighbours."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from pydantic import Field

from fsbench.kernels.knn import neighbour_votes
from fsbench.kernels.lanes import WIDEST
from fsbench.models.scorer import Classifier, SplitScorer
from fsbench.prepare.design import centre_and_spread
from fsbench.prepare.rows import Rows


@dataclass(frozen=True)
class NearestNeighbours(Classifier):
    """Euclidean distance; unequal nominal values are 1 apart.

    A distance tie goes to the earlier row, and a vote tie to the first class.
    """

    name = "knn"
    compiled = True

    neighbors: Annotated[int, Field(ge=1, description="rows that vote")] = 5
    scale: Annotated[bool, Field(description="divide numeric columns by their training deviation")] = True

    def prepare(self, train: Rows, test: Rows, seed: int) -> SplitScorer:
        return _NeighbourScorer(train, test, min(self.neighbors, train.n_rows), self.scale)


class _NeighbourScorer(SplitScorer):
    def __init__(self, train: Rows, test: Rows, neighbors: int, scale: bool) -> None:
        super().__init__(test)
        centre, spread = centre_and_spread(train)
        weights = 1 / spread if scale else np.ones(train.n_features)
        rough_train = np.zeros((train.n_features, -(-train.n_rows // WIDEST) * WIDEST), np.float32)
        with np.errstate(over="ignore"):  # the kernel measures such rows exactly
            rough_train[:, : train.n_rows] = (train.columns - centre[:, None]) * weights[:, None]
            rough_test = ((test.columns - centre[:, None]) * weights[:, None]).astype(np.float32)
        arrays = train.columns, test.columns, rough_train, rough_test, weights, train.n_levels > 0
        self._split = (*arrays, train.y, test.y, train.n_classes, neighbors)

    def classify(self, features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        predicted, _, shares = neighbour_votes(features.astype(np.int32).reshape(1, -1), *self._split)
        return predicted[0], shares

    def predict(self, subsets: np.ndarray) -> np.ndarray:
        return neighbour_votes(subsets, *self._split)[0]

    def true_class_probability(self, subsets: np.ndarray) -> np.ndarray:
        return neighbour_votes(subsets, *self._split)[1]
