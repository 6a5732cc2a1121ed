"""Linear discriminant analysis."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import softmax

from fsbench.kernels.lda import discriminate
from fsbench.kernels.moments import class_moments
from fsbench.models.scorer import Classifier, SplitScorer, log_priors
from fsbench.prepare.design import design_matrix
from fsbench.prepare.rows import Rows

_RIDGE = 1e-9  # on standardised columns: enough to make constant and collinear ones harmless
_WIDEST_KEPT_COVARIANCE = 2000
_WIDEST_COMPILED_SUBSET = 300  # LAPACK is quicker beyond


@dataclass(frozen=True)
class LinearDiscriminant(Classifier):
    """One pooled covariance, and the class frequencies as priors. Nominal columns become indicators."""

    name = "lda"
    compiled = True

    def prepare(self, train: Rows, test: Rows, seed: int) -> SplitScorer:
        return _DiscriminantScorer(train, test)


class _DiscriminantScorer(SplitScorer):
    def __init__(self, train: Rows, test: Rows) -> None:
        super().__init__(test)
        design = design_matrix(train, test)
        self._starts, self._owners, self._test = design.starts, design.owners, design.test
        self._widths = np.r_[np.diff(design.starts), 0]  # the padding, -1, has none
        self._priors = log_priors(train)
        self._means, _ = class_moments(design.train, train.y, train.n_classes)

        self._residuals = np.ascontiguousarray(
            (design.train - self._means[:, train.y]) / np.sqrt(train.n_rows)
        )

    def classify(self, features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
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
        plain = len(self._owners) == len(self._starts) - 1
        widest = subsets.shape[1] if plain else int(self._widths[subsets].sum(axis=1).max())
        if widest > _WIDEST_COMPILED_SUBSET:
            return None
        model = self._covariance, self._residuals, _RIDGE, self._means, self._priors
        return discriminate(subsets, self._starts, *model, self._test, self.truth, widest, soft)[soft]

    @cached_property
    def _covariance(self) -> np.ndarray:
        too_wide = len(self._residuals) > _WIDEST_KEPT_COVARIANCE
        return np.empty((0, 0)) if too_wide else self._residuals @ self._residuals.T
