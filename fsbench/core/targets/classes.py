"""A target of class labels (classification)."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fsbench.core.labels import typed_labels
from fsbench.core.targets.base import Target


@dataclass(frozen=True, eq=False)
class ClassTarget(Target):
    """`y` holds int64 codes into `classes`. Of two classes, the second is the positive class."""

    task = "classification"
    description = plural = "classes"
    default_metric, deployed_metric, smooth_metric = "accuracy", "auc", None
    default_model = "nb"
    stratified_by = "class"

    classes: tuple[str, ...]

    @property
    def strata(self) -> np.ndarray:
        return self.y

    @property
    def strata_names(self) -> tuple[str, ...]:
        return self.classes

    @cached_property
    def labels(self) -> np.ndarray:
        """Each class as the user's own code knows it: a number, a Boolean or text."""
        return typed_labels(self.classes)

    def baseline(self, n_rows: int) -> tuple[np.ndarray, np.ndarray]:
        total = len(self.y) if self.weights is None else self.weights.sum()
        shares = np.bincount(self.y, self.weights, len(self.classes)) / total
        return np.full(n_rows, shares.argmax()), np.tile(shares, (n_rows, 1))

    def row_losses(self, predicted: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
        """The log loss."""
        of_true_class = probabilities[np.arange(len(self.y)), self.y]
        return -np.log(np.maximum(of_true_class, np.finfo(float).eps))

    def bounded_losses(self, predicted: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
        return ((probabilities - np.eye(len(self.classes))[self.y]) ** 2).sum(axis=1)

    def responses(self) -> np.ndarray:
        """An indicator per class that has rows. Two classes need only one."""
        present = np.unique(self.y)
        return (self.y == present[-1 if len(present) == 2 else 0 :, None]).astype(float)

    def perfect_output(self) -> tuple[np.ndarray, np.ndarray]:
        return self.y, np.eye(len(self.classes))[self.y]

    def as_columns(self) -> dict[str, np.ndarray]:
        return {"target": np.array(self.classes)[self.y]}

    def for_users(self) -> np.ndarray:
        return self.labels[self.y]

    def as_categories(self, counts: np.ndarray) -> tuple[np.ndarray, int]:
        return self.y, len(self.classes)

    def in_unit_range(self) -> np.ndarray:
        return np.empty(0)

    def confusion(self, predicted: np.ndarray) -> np.ndarray:
        count = len(self.classes)
        return np.bincount(self.y * count + predicted, self.weights, count * count).reshape(count, count)
