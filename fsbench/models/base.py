"""What a model offers: prepare a split once, then score many subsets of its features."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar

import numpy as np

from fsbench.core.capabilities import Abilities
from fsbench.core.dataset import Dataset
from fsbench.core.fold import Fold


class SplitScorer(ABC):
    """A model on one split.

    A batch of subsets is an int32 array in C order, a subset per row: ascending features, padded with -1.
    No subset is empty.
    """

    def __init__(self, test: Dataset) -> None:
        self.test, self.truth = test, test.y
        # Plain JSON about the last fit of a user's model: `tuned` holds the parameters that it chose, and
        # `input` says how its columns had to be encoded.
        self.details: dict[str, Any] = {}

    @abstractmethod
    def fit_predict(self, features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """One subset's predictions (test rows,) and probabilities (test rows, classes or 0)."""

    def predict(self, subsets: np.ndarray) -> np.ndarray:
        """Predicted classes, values or log risks, (subsets, test rows)."""
        return np.array([self.fit_predict(subset[subset >= 0])[0] for subset in subsets])

    def true_class_probability(self, subsets: np.ndarray) -> np.ndarray:
        """The probability given to each test row's own class, (subsets, test rows)."""
        rows = np.arange(len(self.truth))
        return np.array([self.fit_predict(subset[subset >= 0])[1][rows, self.truth] for subset in subsets])

    def predict_toggled(self, base: np.ndarray, toggles: np.ndarray) -> np.ndarray:
        """`predict` for `base` with each of `toggles` added, or removed if it is there already."""
        return self.predict(toggled_subsets(base, toggles))

    def true_class_probability_toggled(self, base: np.ndarray, toggles: np.ndarray) -> np.ndarray:
        """`true_class_probability` for the same subsets as `predict_toggled`."""
        return self.true_class_probability(toggled_subsets(base, toggles))


class Model(Abilities, ABC):
    """Subclasses are frozen dataclasses whose annotated fields are the config's parameters."""

    name: ClassVar[str]
    revision: ClassVar[int] = 1  # raise it when results change, so that stored ones are recomputed
    compiled: ClassVar[bool] = False  # whether subsets are scored without refitting scikit-learn
    additive: ClassVar[bool] = False  # whether its scorers are AdditiveScorers
    reach: ClassVar[tuple[int, int]] = (40, 3000)  # the columns and rows that `auto` can afford to search
    is_users: ClassVar[bool] = False  # whether it is the user's own estimator, and so may be costly

    def unread_columns(self, dataset: Dataset) -> list[str]:
        """The features that the model's own settings keep from it, so that selecting them gains nothing."""
        return []

    def revision_on(self, dataset: Dataset) -> int:
        """The revision on one table, for a change that altered the results of some tables only."""
        return self.revision

    def view(self, fold: Fold) -> Fold:
        """The form of the rows that `prepare` takes."""
        return fold.imputed

    def for_search(self, n_rows: int) -> "Model":
        """A cheaper form of this model, which `auto` fits many times on a table of `n_rows`."""
        return self

    def scorer(self, view: Fold, seed: int) -> SplitScorer:
        view = view if self.takes_sparse else view.dense
        return self.prepare(view.train, view.test, seed)

    @abstractmethod
    def prepare(self, train: Dataset, test: Dataset, seed: int) -> SplitScorer: ...


def log_priors(train: Dataset) -> np.ndarray:
    """The logs of the class frequencies. A class with no row gets so low a value that it never wins."""
    counts = np.bincount(train.y, train.weights, train.n_classes)
    return np.where(counts > 0, np.log(np.where(counts > 0, counts, 1) / counts.sum()), -1e300)


def toggled_subsets(base: np.ndarray, toggles: np.ndarray) -> np.ndarray:
    """The batch in which each subset differs from `base` by one of `toggles`."""
    absent = np.iinfo(np.int32).max
    subsets = np.empty((len(toggles), len(base) + 1), np.int32)
    subsets[:, :-1], subsets[:, -1] = base, toggles
    subsets[(subsets == toggles[:, None]) & np.isin(toggles, base)[:, None]] = absent
    subsets.sort(axis=1)
    subsets[subsets == absent] = -1
    return subsets
