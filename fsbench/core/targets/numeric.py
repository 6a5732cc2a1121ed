"""A numeric target (regression)."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy  # loads scipy.special on first use

from fsbench.core.targets.base import Target


@dataclass(frozen=True, eq=False)
class NumericTarget(Target):
    """`y` is float64. Folds are not stratified, since the test rows' values would then move the splits."""

    task = "regression"
    description, plural = "numbers", "numeric targets"
    default_metric = deployed_metric = smooth_metric = "r2"

    def baseline(self, n_rows: int) -> tuple[np.ndarray, np.ndarray]:
        return np.full(n_rows, np.average(self.y, weights=self.weights)), np.empty((n_rows, 0))

    def robust_responses(self) -> np.ndarray:
        """The normal scores of the ranks. Equal values share their middle rank."""
        _, codes, counts = np.unique(self.y, return_inverse=True, return_counts=True)
        return scipy.special.ndtri((counts.cumsum() - counts / 2) / len(self.y))[codes][None]

    def summary(self) -> dict[str, Any]:
        return {"target_variance": float(np.cov(self.y, aweights=self.weights, ddof=0))}

    def row_losses(self, predicted: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
        """The squared error."""
        return (predicted - self.y) ** 2
