"""Cox's partial likelihood with Breslow's rule for tied times, and ridge Cox regression.

A row of weight w counts as w rows. The kernels take each row's `stage`: the number of distinct event times
up to and including its own time. A row is at risk at the event times 1 to `stage`, and if it is an event,
it happens at the last of those.
"""

import math
from typing import NamedTuple

import numpy as np

from fsbench.kernels.compiler import kernel

# A log risk this far below the largest is raised to it, so that no risk set's squared sum underflows.
_LOWEST_LOG_RISK = -300.0
_MOST_NEWTON_STEPS, _MOST_HALVINGS = 100, 30
# Newton's method converges quadratically, so the step that promises less than this leaves about its square.
_LEAST_DECREMENT = 1e-8


class Derivatives(NamedTuple):
    loss: float  # the negative log partial likelihood
    gradient: np.ndarray  # of the loss, with respect to each row's log risk
    hessian: np.ndarray  # the diagonal, which is never negative


class PartialLikelihood:
    """The risk sets of some rows, found once, for evaluating many vectors of log risks in linear time."""

    def __init__(self, time: np.ndarray, events: np.ndarray, weights: np.ndarray | None = None) -> None:
        self.weights = np.ones(len(time)) if weights is None else np.array(weights, float)
        self.event_weights = self.weights * events
        self.stages = np.unique(time[events]).searchsorted(time, "right")
        self.deaths = np.bincount(self.stages, self.event_weights, 1)  # per stage; stage 0 has none

    def derivatives(self, log_risks: np.ndarray) -> Derivatives:
        risks, expected, at_risk, loss = self._evaluate(log_risks)
        squares = np.cumsum(self.deaths / at_risk**2)[self.stages]
        return Derivatives(loss, expected - self.event_weights, np.maximum(expected - risks**2 * squares, 0))

    def expected_events(self, log_risks: np.ndarray) -> tuple[float, np.ndarray]:
        """The loss, and each row's weighted number of events as expected under Breslow's baseline hazard."""
        _, expected, _, loss = self._evaluate(log_risks)
        return loss, expected

    def row_losses(self, log_risks: np.ndarray) -> np.ndarray:
        """Each row's part in the loss, before its weight, for log risks of shape (..., rows).

        The weighted sum is the loss less the lowest that any model could reach. A row is also charged for its
        place in the risk sets of others. These charges sum to zero, but they make the rows' losses close to
        independent, as a standard error or a bootstrap of the difference between two models assumes.
        """
        losses, seen = np.empty(np.shape(log_risks)), np.flatnonzero(self.event_weights)
        stages = self.stages[seen]
        for index in np.ndindex(losses.shape[:-1]):
            risks, expected, at_risk, _ = self._evaluate(log_risks[index])
            own = losses[index]
            own[:] = expected / self.weights
            own[seen] += np.log(at_risk[stages] / self.deaths[stages] * self.weights[seen] / risks[seen]) - 1
        return losses

    def _evaluate(self, log_risks: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, float]:
        risks, expected = np.empty((2, len(self.stages)))
        at_risk, scores = np.empty(len(self.deaths)), np.array(log_risks, float)
        rows = self.stages, self.weights, self.event_weights, self.deaths
        return risks, expected, at_risk, _likelihood(scores, *rows, risks, expected, at_risk)


@kernel(error_model="numpy")
def _likelihood(
    log_risks: np.ndarray,
    stages: np.ndarray,
    weights: np.ndarray,
    event_weights: np.ndarray,
    deaths: np.ndarray,
    risks: np.ndarray,
    expected: np.ndarray,
    at_risk: np.ndarray,
) -> float:
    """The loss. Fills each row's weighted risk and expected events, and each stage's summed risk."""
    top, loss = -math.inf, 0.0
    for i in range(len(stages)):
        top = log_risks[i] if log_risks[i] > top else top
    for stage in range(len(deaths)):
        at_risk[stage] = 0.0
    for i in range(len(stages)):
        shifted = log_risks[i] - top
        shifted = shifted if shifted > _LOWEST_LOG_RISK else _LOWEST_LOG_RISK
        risks[i] = weights[i] * math.exp(shifted)
        at_risk[stages[i]] += risks[i]
        loss -= event_weights[i] * shifted
    for stage in range(len(deaths) - 1, 0, -1):
        at_risk[stage - 1] += at_risk[stage]
        loss += deaths[stage] * math.log(at_risk[stage])
    hazards = np.empty(len(deaths))
    hazards[0] = 0.0
    for stage in range(1, len(deaths)):
        hazards[stage] = hazards[stage - 1] + deaths[stage] / at_risk[stage]
    for i in range(len(stages)):
        expected[i] = risks[i] * hazards[stages[i]]
    return loss


@kernel(fastmath={"reassoc", "contract"}, error_model="numpy")
def ridge_cox(
    design: np.ndarray,
    stages: np.ndarray,
    weights: np.ndarray,
    event_weights: np.ndarray,
    deaths: np.ndarray,
    penalty: float,
) -> np.ndarray:
    """The coefficients that minimise the loss plus penalty / 2 times their squared length.

    `design` is (columns, rows). Newton's method is used, and a step is halved until the objective falls.
    """
    k, n, n_stages = len(design), len(stages), len(deaths)
    slopes, step, gradient = np.empty(k), np.empty(k), np.empty(k)
    log_risks, risks, expected, scaled = np.empty(n), np.empty(n), np.empty(n), np.empty(n)
    at_risk, roots = np.empty(n_stages), np.empty(n_stages)
    means, lower = np.empty((k, n_stages)), np.empty((k, k))
    for j in range(k):
        slopes[j] = step[j] = 0.0
    objective = math.inf
    for _ in range(_MOST_NEWTON_STEPS):
        for _halving in range(_MOST_HALVINGS):
            trial = 0.0
            for i in range(n):
                log_risks[i] = 0.0
            for j in range(k):
                slope, values = slopes[j] + step[j], design[j]
                trial += penalty * slope * slope / 2
                for i in range(n):
                    log_risks[i] += slope * values[i]
            trial += _likelihood(log_risks, stages, weights, event_weights, deaths, risks, expected, at_risk)
            if trial <= objective:
                break
            for j in range(k):
                step[j] /= 2
        else:
            break  # only rounding is left to gain
        objective, decrement = trial, 0.0
        for stage in range(n_stages):
            roots[stage] = math.sqrt(deaths[stage]) / at_risk[stage]
        for j in range(k):
            # The Hessian is X' diag(expected) X - M M', where M has each risk set's mean times root deaths.
            slopes[j] += step[j]
            values, own, total = design[j], means[j], penalty * slopes[j]
            for stage in range(n_stages):
                own[stage] = 0.0
            for i in range(n):
                scaled[i] = expected[i] * values[i]
                total += scaled[i] - event_weights[i] * values[i]
            for i in range(n):
                own[stages[i]] += risks[i] * values[i]
            running = 0.0
            for stage in range(n_stages - 1, -1, -1):
                running += own[stage]
                own[stage] = running * roots[stage]
            for r in range(j + 1):  # row j of the Hessian, and at once of its Cholesky factor
                entry, others, other_means = 0.0, design[r], means[r]
                for i in range(n):
                    entry += scaled[i] * others[i]
                for stage in range(n_stages):
                    entry -= own[stage] * other_means[stage]
                for c in range(r):
                    entry -= lower[j, c] * lower[r, c]
                if r < j:
                    lower[j, r] = entry / lower[r, r]
                    total -= lower[j, r] * gradient[r]
                else:
                    lower[j, j] = math.sqrt(penalty + (entry if entry > 0 else 0.0))
            gradient[j] = total / lower[j, j]
            decrement += gradient[j] * gradient[j]
        for j in range(k - 1, -1, -1):
            step[j] = -gradient[j] / lower[j, j]
            for r in range(j):
                gradient[r] += step[j] * lower[j, r]
        if decrement < _LEAST_DECREMENT:
            for j in range(k):
                slopes[j] += step[j]
            break
    return slopes
