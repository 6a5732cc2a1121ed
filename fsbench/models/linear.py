"""Logistic regression for classes, ridge regression for numbers, and Cox regression for survival times."""

import warnings
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from fsbench.core.capabilities import ANY_TARGET
from fsbench.core.dataset import Dataset
from fsbench.core.encoding import Encoded, encode
from fsbench.kernels.ridge import ridge_predictions
from fsbench.models.additive import AdditiveScorer
from fsbench.models.base import Model
from fsbench.models.estimators import Cost
from fsbench.models.survival.cox import CoxScorer

_WIDEST_GRAM = 2000
_WIDEST_COMPILED_SUBSET = 200  # LAPACK is quicker on wider subsets
_MOSTLY_ZEROS = 0.1


@dataclass(frozen=True)
class Linear(Model):
    """Logistic, ridge or Cox regression, with an L2 penalty of 1 / C on standardised columns."""

    name = "linear"
    serves, takes_weights, takes_sparse = ANY_TARGET, True, True
    additive = True
    reach = (1000, 20_000)

    C: Cost = 1.0

    def prepare(self, train: Dataset, test: Dataset, seed: int) -> AdditiveScorer:
        # The share of zeros picks the solver, so a table gives the same result stored dense or sparse.
        filled = train.columns.count_nonzero() if train.is_sparse else np.count_nonzero(train.columns)
        is_sparse = filled < _MOSTLY_ZEROS * train.n_rows * train.n_features and not train.n_levels.any()
        encoded = _scaled_sparse(train, test) if is_sparse else _centred(train.dense(), test.dense())
        if train.events is not None:
            return CoxScorer(train, test, encoded, self.C)
        scorer = _LinearScorer if train.classes or is_sparse else _RidgeScorer
        return scorer(train, test, encoded, self.C)


def _centred(train: Dataset, test: Dataset) -> Encoded:
    """Standardised columns. Indicators are centred too, which only moves the intercept."""
    encoded = encode(train, test)
    means = np.average(encoded.train, axis=1, weights=train.weights)[:, None]
    return Encoded(encoded.train - means, encoded.test - means, encoded.starts)


def _scaled_sparse(train: Dataset, test: Dataset) -> Encoded:
    """Columns scaled to unit variance. They are not centred, which would fill in the zeros."""
    from scipy.sparse import csr_array, diags_array

    columns, shares = csr_array(train.columns), train.row_weights / train.row_weights.sum()
    variances = columns.power(2) @ shares - (columns @ shares) ** 2
    scales = diags_array(1 / np.sqrt(np.where(train.constant | (variances <= 0), np.inf, variances)))
    return Encoded(scales @ columns, scales @ csr_array(test.columns), np.arange(train.n_features + 1))


class _LinearScorer(AdditiveScorer):
    def __init__(self, train: Dataset, test: Dataset, encoded: Encoded, cost: float) -> None:
        super().__init__(train, test)
        self._encoded, self._cost = encoded, cost

    def margins(self, features: np.ndarray) -> np.ndarray:
        columns = self._encoded.columns_of(features)
        slopes, intercepts = self._solve(columns)
        return slopes @ self._encoded.test[columns] + intercepts[:, None]

    def explain(self, features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        columns = self._encoded.columns_of(features)
        (slopes, intercepts), test = self._solve(columns), self._encoded.test[columns]
        means = self._encoded.train[columns] @ self.train.row_weights / self.train.row_weights.sum()
        parts = slopes.T[:, :, None] * np.asarray(test - means[:, None])[:, None]
        firsts = np.searchsorted(columns, self._encoded.starts[features])
        return slopes @ test + intercepts[:, None], np.add.reduceat(parts, firsts)

    def _solve(self, columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Slopes (outputs, columns) and intercepts."""
        from sklearn.exceptions import ConvergenceWarning
        from sklearn.linear_model import LogisticRegression, Ridge

        if len(self.present) == 1:
            return np.zeros((1, len(columns))), np.zeros(1)
        model: Any = LogisticRegression(C=self._cost, max_iter=500)
        if not self.train.classes:
            model = Ridge(1 / self._cost, solver="lsqr", tol=1e-10)
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            model.fit(self._encoded.train[columns].T, self.labels, self.train.weights)
        return np.atleast_2d(model.coef_), np.atleast_1d(model.intercept_)


class _RidgeScorer(_LinearScorer):
    def __init__(self, train: Dataset, test: Dataset, encoded: Encoded, cost: float) -> None:
        super().__init__(train, test, encoded, cost)
        roots, self._mean = np.sqrt(train.row_weights), np.average(train.y, weights=train.weights)
        self._weighted, self._target = encoded.train * roots, (train.y - self._mean) * roots
        self._moments = self._weighted @ self._target
        self._widths = np.r_[np.diff(encoded.starts), 0]  # the padding, -1, has no columns

    def predict(self, subsets: np.ndarray) -> np.ndarray:
        widest = int(self._widths[subsets].sum(axis=1).max())
        if widest > _WIDEST_COMPILED_SUBSET or len(self._weighted) > _WIDEST_GRAM:
            return super().predict(subsets)
        encoded, system = self._encoded, (self._gram, self._moments, 1 / self._cost)
        return self._mean + ridge_predictions(subsets, encoded.starts, *system, encoded.test, widest)

    @cached_property
    def _gram(self) -> np.ndarray:
        return self._weighted @ self._weighted.T

    def _solve(self, columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        X, penalty = self._weighted[columns], np.eye(min(len(columns), self.train.n_rows)) / self._cost
        if len(columns) <= self.train.n_rows:
            slopes = np.linalg.solve(X @ X.T + penalty, self._moments[columns])
        else:  # the same solution, without a matrix of columns squared
            slopes = X @ np.linalg.solve(X.T @ X + penalty, self._target)
        return slopes[None], np.array([self._mean])
