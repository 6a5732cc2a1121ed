"""Cox's proportional hazards model with a ridge penalty, and Breslow's rule for tied times."""

from typing import Any

import numpy as np

from fsbench.core.dataset import Dataset
from fsbench.core.encoding import Encoded
from fsbench.kernels.survival.cox import PartialLikelihood, ridge_cox
from fsbench.models.additive import AdditiveScorer

# A Newton step costs columns² × rows. Past both of these limits, L-BFGS is quicker.
_FEW_COLUMNS, _MOST_NEWTON_WORK = 40, 20_000_000


class CoxScorer(AdditiveScorer):
    """The margin is the log relative risk. `encoded` may be sparse, and `cost` is one over the penalty."""

    def __init__(self, train: Dataset, test: Dataset, encoded: Encoded, cost: float) -> None:
        super().__init__(train, test)
        assert train.events is not None
        self._encoded, self._penalty = encoded, 1 / cost
        self._likelihood = PartialLikelihood(train.y, train.events, train.weights)

    def margins(self, features: np.ndarray) -> np.ndarray:
        columns = self._encoded.columns_of(features)
        return (self.coefficients(columns) @ self._encoded.test[columns])[None]

    def explain(self, features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        columns = self._encoded.columns_of(features)
        slopes, test = self.coefficients(columns), self._encoded.test[columns]
        means = self._encoded.train[columns] @ self.train.row_weights / self.train.row_weights.sum()
        parts = slopes[:, None] * np.asarray(test - means[:, None])
        firsts = np.searchsorted(columns, self._encoded.starts[features])
        return (slopes @ test)[None], np.add.reduceat(parts, firsts)[:, None]

    def coefficients(self, columns: np.ndarray) -> np.ndarray:
        """Of the model on these encoded columns."""
        design = self._encoded.train[columns]
        n_columns, n_rows = design.shape
        if n_columns <= n_rows or not isinstance(design, np.ndarray):
            return self._fit(design)
        # The penalty keeps the solution in the span of the rows, which has fewer dimensions.
        squares, vectors = np.linalg.eigh(design.T @ design)
        spanning = squares > 1e-12 * max(squares[-1], 1)
        roots, vectors = np.sqrt(squares[spanning]), vectors[:, spanning]
        return design @ (vectors @ (self._fit((vectors * roots).T) / roots))

    def _fit(self, design: Any) -> np.ndarray:
        n_columns, n_rows = design.shape
        if n_columns > _FEW_COLUMNS and n_columns**2 * n_rows > _MOST_NEWTON_WORK:
            return self._fit_wide(design)
        design = np.ascontiguousarray(design if isinstance(design, np.ndarray) else design.toarray())
        rows = self._likelihood
        return ridge_cox(design, rows.stages, rows.weights, rows.event_weights, rows.deaths, self._penalty)

    def _fit_wide(self, design: Any) -> np.ndarray:
        from scipy.optimize import minimize

        # Scaling each column by its curvature at the start makes the problem well conditioned.
        expected = self._likelihood.expected_events(np.zeros(design.shape[1]))[1]
        scales = 1 / np.sqrt((design * design) @ expected + self._penalty)

        def objective(scaled: np.ndarray) -> tuple[float, np.ndarray]:
            slopes = scales * scaled
            loss, expected = self._likelihood.expected_events(slopes @ design)
            gradient = design @ (expected - self._likelihood.event_weights) + self._penalty * slopes
            return loss + self._penalty * slopes @ slopes / 2, scales * gradient

        options = {"gtol": 1e-7, "ftol": 1e-15, "maxiter": 1000}
        start = np.zeros(design.shape[0])
        return scales * minimize(objective, start, jac=True, method="L-BFGS-B", options=options).x
