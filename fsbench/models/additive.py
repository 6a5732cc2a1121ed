"""Models whose margin is a sum of one contribution per feature."""

from abc import abstractmethod

import numpy as np
import scipy  # loads scipy.special on first use

from fsbench.core.dataset import Dataset
from fsbench.models.base import SplitScorer


class AdditiveScorer(SplitScorer):
    """Margins are (outputs, test rows): a value, a log relative risk, or logits.

    Two classes have one margin, the second class's log-odds. More classes have a logit each.
    Only the classes that have training rows count, and `labels` numbers those from 0.
    """

    def __init__(self, train: Dataset, test: Dataset) -> None:
        super().__init__(test)
        self.train, self.labels, self.present = train, train.y, np.arange(0)
        if train.classes:
            self.present, self.labels = np.unique(train.y, return_inverse=True)

    @abstractmethod
    def margins(self, features: np.ndarray) -> np.ndarray: ...

    @abstractmethod
    def explain(self, features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The margins, and each feature's contribution to them: (features, outputs, test rows)."""

    def fit_predict(self, features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return self.predictions(self.margins(features))

    def predictions(self, margins: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        probabilities = np.zeros((self.test.n_rows, self.test.n_classes))
        if not self.test.classes:
            return margins[0], probabilities
        probabilities[:, self.present] = scipy.special.softmax(self._logits(margins), axis=0).T
        return probabilities.argmax(axis=1), probabilities

    def losses(self, margins: np.ndarray) -> np.ndarray:
        """Each test row's log loss, squared error or Cox loss. A class with no training row costs nothing."""
        if not self.test.classes:
            return self.test.outcome.row_losses(margins[..., 0, :], np.empty((self.test.n_rows, 0)))
        is_own = self.present[:, None] == self.truth
        if len(self.present) == 2:
            losses = np.logaddexp(0, np.where(is_own[1], -margins[..., 0, :], margins[..., 0, :]))
        else:
            losses = scipy.special.logsumexp(margins, axis=-2) - np.where(is_own, margins, 0).sum(axis=-2)
        return np.where(is_own.any(axis=0), losses, 0)

    def prior_margins(self) -> np.ndarray:
        """The margins of a model with no feature: (outputs, 1)."""
        if not self.test.classes:
            return self.train.outcome.baseline(1)[0][None]
        logs = np.log(np.bincount(self.labels, self.train.weights))[:, None]
        return logs[1:] - logs[0] if len(logs) == 2 else logs

    def _logits(self, margins: np.ndarray) -> np.ndarray:
        return np.vstack([np.zeros_like(margins), margins]) if len(self.present) == 2 else margins
