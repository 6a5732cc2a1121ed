"""What a metric offers."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from fsbench.core.dataset import CLASSIFICATION, Dataset


@dataclass(frozen=True)
class Metric:
    """A score of held-out rows. Undefined values are NaN.

    `measure` takes the test rows and a batch of predictions, (subsets, test rows). If the metric
    `needs_probabilities`, `measure` takes one subset's probabilities instead. `of` hides the difference.
    """

    name: str
    title: str
    measure: Callable[[Dataset, np.ndarray], np.ndarray | float]
    task: str | None = CLASSIFICATION  # None for a user's metric, which is tried on any target
    direction: int = 1  # -1 where less is better
    bounds: tuple[float, float] = (0.0, 1.0)
    needs_probabilities: bool = False
    if_undefined: float = 0.0  # stands in on an inner fold, for every subset alike
    meaning: str = ""  # completes "The score is AUC, which is ..."
    in_target_units: bool = False
    needs_positive: bool = False  # whether the value depends on which of two classes is the positive class
    needs_two_classes: bool = False
    is_users: bool = False  # whether it runs code that fsbench does not know

    def of(self, test: Dataset, predicted: np.ndarray, probabilities: np.ndarray) -> float:
        given = probabilities if self.needs_probabilities else predicted[None]
        return np.asarray(self.measure(test, given)).item()

    def value(self, test: Dataset, predicted: np.ndarray, probabilities: np.ndarray) -> float | None:
        """As `of`, with None where the metric is undefined."""
        found = self.of(test, predicted, probabilities)
        return found if math.isfinite(found) else None

    def serves(self, dataset: Dataset) -> bool:
        return self.task in (None, dataset.task) and (not self.needs_two_classes or dataset.n_classes == 2)

    @property
    def best_is_one(self) -> bool:
        """Whether 1 is a perfect score, so that one less the score is an error on a common scale."""
        return self.direction > 0 and self.bounds[1] == 1
