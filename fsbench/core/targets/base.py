"""What every kind of target offers."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np

_CATEGORIES = 4  # with more, the chance information in a table of many cells outranks real information


@dataclass(frozen=True, eq=False)
class Target(ABC):
    """The target values of some rows.

    A model's output for the rows is always a pair: `predicted`, with one value per row, and `probabilities`,
    with one column per class. Targets without classes have no columns there.
    """

    task: ClassVar[str]  # the name in configs and results
    description: ClassVar[str]  # completes "the target is read as ..."
    plural: ClassVar[str]  # names several datasets' targets, as in a heading
    default_metric: ClassVar[str]  # of a study
    deployed_metric: ClassVar[str]  # by which `select` leads its answer
    # A metric that responds to small changes in the predictions. None means the true class's probability.
    smooth_metric: ClassVar[str | None]
    default_model: ClassVar[str | None] = None  # of a study; None leaves the choice to the table's shape
    stratified_by: ClassVar[str | None] = None  # what folds share out evenly, in a word or two
    strata_plural: ClassVar[str] = "classes"  # what messages call the strata

    y: np.ndarray
    weights: np.ndarray | None

    @property
    def strata(self) -> np.ndarray:
        """A code from 0 for each row. Splits share out each stratum evenly."""
        return np.zeros(len(self.y), np.int64)

    @property
    def strata_names(self) -> tuple[str, ...]:
        return ()

    @abstractmethod
    def baseline(self, n_rows: int) -> tuple[np.ndarray, np.ndarray]:
        """The output, for `n_rows` other rows, of a model that learns from these rows with no feature."""

    @abstractmethod
    def row_losses(self, predicted: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
        """Each row's loss, unweighted. Less is better."""

    def bounded_losses(self, predicted: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
        """As `row_losses`, but with the Brier score for classes, which no single wrong row can dominate."""
        return self.row_losses(predicted, probabilities)

    def responses(self) -> np.ndarray:
        """Numbers (outputs, rows) whose mean moves with any column that matters, for least-squares scans."""
        return self.for_filters().get("y", self.y)[None]

    def robust_responses(self) -> np.ndarray:
        """As `responses`, but so that no outlier dominates."""
        return self.responses()

    def for_users(self) -> np.ndarray:
        """`y` in the form that scikit-learn's estimators and scorers take."""
        return self.y

    def for_plugins(self) -> np.ndarray:
        """A copy of `y` for a user's selector, which gets classes as codes from 0."""
        return self.y.copy()

    def perfect_output(self) -> tuple[np.ndarray, np.ndarray]:
        """The output of a model that is right about every one of these rows."""
        return self.y, np.empty((len(self.y), 0))

    def as_columns(self) -> dict[str, np.ndarray]:
        """The values as a file would hold them, by role. The role "target" comes last."""
        return {"target": self.y}

    def summary(self) -> dict[str, Any]:
        """The fields of a study's DatasetRecord that only this kind of target has."""
        return {}

    def for_filters(self) -> dict[str, Any]:
        """The Dataset fields to replace so that filters see classes or numbers."""
        return {}

    def as_categories(self, counts: np.ndarray) -> tuple[np.ndarray, int]:
        """Codes from 0 and their number, for filters that count. A row stands for `counts` rows.

        Numbers are cut at their quartiles, and equal values share a code.
        """
        ranks = np.unique(self.y, return_inverse=True)[1]
        totals = np.bincount(ranks, counts)
        codes = ((totals.cumsum() - totals / 2) * _CATEGORIES / totals.sum()).astype(np.int64)
        return np.minimum(codes, _CATEGORIES - 1)[ranks], _CATEGORIES

    def in_unit_range(self) -> np.ndarray:
        """The values scaled to run from 0 to 1. Classes have no order, and give an empty array."""
        return (self.y - self.y.min()) / (np.ptp(self.y) or 1)

    def for_test_rows(self, test: Self) -> dict[str, Any]:
        """The Dataset fields that test rows need for their metrics, learnt from these training rows."""
        return {}

    def content(self) -> list[np.ndarray]:
        """The arrays that enter a dataset's checksum."""
        return [self.y]

    def confusion(self, predicted: np.ndarray) -> np.ndarray:
        """Rows are true classes, and columns are predicted classes. Without classes the matrix is empty."""
        return np.empty((0, 0))
