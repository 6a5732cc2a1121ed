"""Coordinate descent for the lasso, on a quadratic approximation of any loss."""

import math

import numpy as np

from fsbench.kernels.compiler import kernel

_MOST_SWEEPS = 200


@kernel(fastmath={"reassoc", "contract"}, error_model="numpy")
def descend(
    design: np.ndarray,
    slopes: np.ndarray,
    penalties: np.ndarray,
    gradient: np.ndarray,
    curvature: np.ndarray,
    tolerance: float,
) -> np.ndarray:
    """Minimise gradient @ d + curvature @ d**2 / 2 + penalties @ abs(slopes), and return d.

    d is the change in each row's margin that comes from changing `slopes`, in place, and an unpenalised
    intercept. `design` is (columns, rows). The sweeps end when no coordinate gains `tolerance`.
    """
    k, n = design.shape
    change, residual, means, spreads = np.empty(n), np.empty(n), np.empty(k), np.empty(k)
    total, intercept = 0.0, 0.0
    for i in range(n):
        total += curvature[i]
        intercept -= gradient[i]
    for i in range(n):
        change[i] = intercept / total
        residual[i] = -gradient[i] - curvature[i] * change[i]
    for j in range(k):  # moving along centred columns keeps the intercept at its optimum
        values, mean, spread = design[j], 0.0, 0.0
        for i in range(n):
            mean += curvature[i] * values[i]
        mean /= total
        for i in range(n):
            spread += curvature[i] * (values[i] - mean) ** 2
        means[j], spreads[j] = mean, spread
    for _ in range(_MOST_SWEEPS):
        is_settled = True
        for j in range(k):
            values, mean, pull = design[j], means[j], slopes[j] * spreads[j]
            for i in range(n):
                pull += residual[i] * values[i]
            excess = abs(pull) - penalties[j]
            slope = math.copysign(excess, pull) / spreads[j] if excess > 0 and spreads[j] > 0 else 0.0
            step = slope - slopes[j]
            if step != 0:
                slopes[j] = slope
                is_settled = is_settled and spreads[j] * step * step < tolerance
                for i in range(n):
                    moved = step * (values[i] - mean)
                    change[i] += moved
                    residual[i] -= curvature[i] * moved
        if is_settled:
            break
    return change
