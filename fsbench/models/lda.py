"""Linear discriminant analysis."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fsbench.core.column_entries import moments
from fsbench.core.dataset import Dataset
from fsbench.core.encoding import encode
from fsbench.kernels.lda import discriminate
from fsbench.models.base import Model, SplitScorer, log_priors

_RIDGE = 1e-9  # on standardised columns: enough to make constant and collinear columns harmless
_WIDEST_KEPT_COVARIANCE = 2000
_WIDEST_COMPILED_SUBSET = 300  # LAPACK is quicker on wider subsets


@dataclass(frozen=True)
class LinearDiscriminant(Model):
    """One pooled covariance, and the class frequencies as priors. Nominal columns become indicators."""

    name = "lda"
    compiled = True
    takes_weights = True
    reach = (80, 10_000)

    def prepare(self, train: Dataset, test: Dataset, seed: int) -> SplitScorer:
        return _DiscriminantScorer(train, test)


class _DiscriminantScorer(SplitScorer):
    def __init__(self, train: Dataset, test: Dataset) -> None:
        super().__init__(test)
        encoded = encode(train, test)
        self._starts, self._owners, self._test = encoded.starts, encoded.owners, encoded.test
        self._widths = np.r_[np.diff(encoded.starts), 0]  # the padding, -1, has no columns
        self._priors = log_priors(train)
        self._means, _ = moments(encoded.train, train.y, train.n_classes, train)
        divisors = np.sqrt(train.row_weights.sum() / train.row_weights)
        self._residuals = np.ascontiguousarray((encoded.train - self._means[:, train.y]) / divisors)

    def fit_predict(self, features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        from scipy.special import softmax

        columns = np.flatnonzero(np.isin(self._owners, features))
        residuals, means = self._residuals[columns], self._means[columns]
        if len(columns) <= residuals.shape[1]:
            weights = np.linalg.solve(residuals @ residuals.T + _RIDGE * np.eye(len(columns)), means)
        else:  # the same solution, without a matrix of columns squared
            axes, lengths, _ = np.linalg.svd(residuals, full_matrices=False)
            along = axes.T @ means
            weights = axes @ (along / (lengths**2 + _RIDGE)[:, None]) + (means - axes @ along) / _RIDGE
        scores = self._test[columns].T @ weights - 0.5 * (means * weights).sum(axis=0) + self._priors
        return scores.argmax(axis=1), softmax(scores, axis=1)

    def predict(self, subsets: np.ndarray) -> np.ndarray:
        found = self._compiled(subsets, soft=False)
        return super().predict(subsets) if found is None else found

    def true_class_probability(self, subsets: np.ndarray) -> np.ndarray:
        found = self._compiled(subsets, soft=True)
        return super().true_class_probability(subsets) if found is None else found

    def _compiled(self, subsets: np.ndarray, soft: bool) -> np.ndarray | None:
        has_no_indicators = len(self._owners) == len(self._starts) - 1
        widest = subsets.shape[1] if has_no_indicators else int(self._widths[subsets].sum(axis=1).max())
        if widest > _WIDEST_COMPILED_SUBSET:
            return None
        model = self._covariance, self._residuals, _RIDGE, self._means, self._priors
        return discriminate(subsets, self._starts, *model, self._test, self.truth, widest, soft)[soft]

    @cached_property
    def _covariance(self) -> np.ndarray:
        too_wide = len(self._residuals) > _WIDEST_KEPT_COVARIANCE
        return np.empty((0, 0)) if too_wide else self._residuals @ self._residuals.T
