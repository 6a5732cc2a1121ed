"""The lasso path for any kind of target: least squares, logistic regression or Cox's model.

The method is glmnet's (Friedman, Hastie and Tibshirani 2010; Simon and others 2011): coordinate descent on
quadratic approximations, with warm starts along falling penalties. Every column is standardised, and so is
each level's indicator. More than two classes are fitted one against the rest.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from fsbench.core.column_entries import dense_if_small, row_counts
from fsbench.core.dataset import Dataset
from fsbench.core.encoding import Encoded, encode
from fsbench.kernels.lasso import descend
from fsbench.kernels.survival.cox import PartialLikelihood
from fsbench.models.screening.columns import ratio

# From each row's margin to the summed loss, and its gradient and curvature per row.
Loss = Callable[[np.ndarray], tuple[float, np.ndarray, np.ndarray]]

_PENALTY_RATIO = 0.85  # between neighbours on the path
_LOWEST_SHARE = 0.005  # of the penalty at which the first column enters
_MOST_ACTIVE_CELLS = 25_000_000  # the columns with a coefficient are copied densely
_MOST_APPROXIMATIONS, _MOST_HALVINGS, _NEW_COLUMNS = 100, 20, 20
_LEAST_CURVATURE = 1e-5  # of a logistic row, as in glmnet


class LassoFit(NamedTuple):
    """The solution at one penalty, per feature. A nominal feature's indicators are taken together."""

    penalty: float  # on the summed absolute coefficients, beside the summed loss
    sizes: np.ndarray  # summed absolute standardised coefficients
    gradients: np.ndarray  # the loss's largest absolute gradient, over the penalty; a feature enters at 1


def lasso_path(
    rows: Dataset, most: int | None = None, last_penalty: float | None = None, tolerance: float = 1e-6
) -> Iterator[LassoFit]:
    """The fits at falling penalties, until `most` features are in the model or `last_penalty` is reached.

    The loss is the negative log likelihood, or half the squared error of the standardised target.
    `tolerance` is the gain, relative to the loss's total curvature, at which a fit stops.
    """
    counts, encoded = row_counts(rows), _design(rows)
    spreads = _spreads(encoded.train, counts / counts.sum())
    solvers = [_Solver(encoded.train, spreads, loss, tolerance) for loss in _losses(rows, counts)]
    most = min(most or rows.n_features + 1, max(_MOST_ACTIVE_CELLS // rows.n_rows, 1))
    penalty = max((solver.gradients.max() for solver in solvers), default=0.0)
    lowest = last_penalty or _LOWEST_SHARE * penalty or 1.0
    while True:
        penalty = max(_PENALTY_RATIO * penalty, lowest)
        sizes, gradients = np.zeros((2, len(spreads)))
        for solver in solvers:
            solver.solve(penalty)
            sizes += abs(solver.slopes) * spreads
            gradients = np.maximum(gradients, solver.gradients / penalty)
        firsts = encoded.starts[:-1]
        fit = LassoFit(penalty, np.add.reduceat(sizes, firsts), np.maximum.reduceat(gradients, firsts))
        yield fit
        if penalty == lowest or np.count_nonzero(fit.sizes) >= most:
            return


def _design(rows: Dataset) -> Encoded:
    rows = dense_if_small(rows)
    return Encoded(rows.columns, None, np.arange(rows.n_features + 1)) if rows.is_sparse else encode(rows)


def _spreads(design: Any, shares: np.ndarray) -> np.ndarray:
    """Each column's standard deviation, or 0 if it is constant."""
    is_dense = isinstance(design, np.ndarray)
    squares = np.einsum("ji,ji,i->j", design, design, shares) if is_dense else design.power(2) @ shares
    variances = squares - (design @ shares) ** 2
    return np.sqrt(np.where(variances > 1e-12 * squares, variances, 0))


def _losses(rows: Dataset, counts: np.ndarray) -> list[Loss]:
    """One loss per model to fit; none if the target does not vary."""
    if rows.events is not None:
        return [partial(_cox, PartialLikelihood(rows.y, rows.events, counts))] if rows.events.any() else []
    if rows.y.min() == rows.y.max():
        return []
    if rows.classes:
        present = np.unique(rows.y)
        labels = present[1:] if len(present) == 2 else present
        return [partial(_logistic, rows.y == label, counts) for label in labels]
    centred = rows.y - np.average(rows.y, weights=counts)
    return [partial(_squares, centred / np.sqrt(np.average(centred**2, weights=counts)), counts)]


def _squares(y: np.ndarray, counts: np.ndarray, margins: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
    gradient = counts * (margins - y)
    return gradient @ (margins - y) / 2, gradient, counts


def _logistic(y: np.ndarray, counts: np.ndarray, margins: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
    # The class's log-odds are added, so that a margin of 0 is the intercept-only model.
    share = counts @ y / counts.sum()
    logits = margins + np.log(share / (1 - share))
    normalisers = np.logaddexp(0, logits)
    probabilities = np.exp(logits - normalisers)
    curvature = counts * np.maximum(probabilities * (1 - probabilities), _LEAST_CURVATURE)
    return counts @ (normalisers - y * logits), counts * (probabilities - y), curvature


def _cox(likelihood: PartialLikelihood, margins: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
    """The expected events bound the full Hessian from above, which its own diagonal does not."""
    loss, expected = likelihood.expected_events(margins)
    return loss, expected - likelihood.event_weights, expected


class _Solver:
    """One loss's solution, which each call of `solve` updates for a lower penalty."""

    def __init__(self, design: Any, spreads: np.ndarray, loss: Loss, tolerance: float) -> None:
        self._design, self._spreads, self._loss = design, spreads, loss
        self.slopes, self._margins = np.zeros(len(spreads)), np.zeros(design.shape[1])
        self._value, self._row_gradient, self._curvature = loss(self._margins)
        self._tolerance = tolerance * self._curvature.sum()
        self._update_gradients()

    def solve(self, penalty: float) -> None:
        """Fit the active columns, and add those that break the optimality conditions until none does."""
        working = np.flatnonzero(self.slopes)
        new = self._violators(working, penalty)
        while len(working := np.union1d(working, new)):
            self._fit(working, penalty * self._spreads[working])
            self._update_gradients()
            if not len(new := self._violators(working, penalty)):
                return

    def _violators(self, working: np.ndarray, penalty: float) -> np.ndarray:
        found = np.setdiff1d(np.flatnonzero(self.gradients > penalty), working, assume_unique=True)
        return found[np.argsort(-self.gradients[found], kind="stable")[: _NEW_COLUMNS + len(working)]]

    def _fit(self, working: np.ndarray, penalties: np.ndarray) -> None:
        block, slopes = self._design[working], self.slopes[working]
        block = np.ascontiguousarray(block if isinstance(block, np.ndarray) else block.toarray())
        for _ in range(_MOST_APPROXIMATIONS):
            before, proposed = self._value + penalties @ abs(slopes), slopes.copy()
            change = descend(block, proposed, penalties, self._row_gradient, self._curvature, self._tolerance)
            for _ in range(_MOST_HALVINGS):
                trial = self._loss(self._margins + change)
                if (gain := before - trial[0] - penalties @ abs(proposed)) > -self._tolerance:
                    break
                change, proposed = change / 2, (slopes + proposed) / 2
            slopes, self._margins = proposed, self._margins + change
            self._value, self._row_gradient, self._curvature = trial
            if gain < self._tolerance:
                break
        self.slopes[working] = slopes

    def _update_gradients(self) -> None:
        unscaled = abs(self._design @ self._row_gradient)
        self.gradients = ratio(unscaled, self._spreads)
