"""The score of each column in a Cox model with no coefficient, and its variance."""

import numpy as np

from fsbench.kernels.compiler import kernel


@kernel(interpretable=True)
def scores_and_variances(
    starts: np.ndarray,
    rows: np.ndarray,
    values: np.ndarray,
    counts: np.ndarray,
    expected: np.ndarray,
    residuals: np.ndarray,
    mean_weights: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """The columns come as `Entries`, with the rows ordered from the latest time to the earliest.

    A row's `mean_weights` is the sum of deaths / (rows at risk)² over the event times at which it is at risk.
    """
    scores, variances = np.empty(len(starts) - 1), np.empty(len(starts) - 1)
    for j in range(len(scores)):
        score, squares, squared_means, running = 0.0, 0.0, 0.0, 0.0
        for entry in range(starts[j], starts[j + 1]):
            i, value = rows[entry] if len(rows) else entry - starts[j], values[entry]
            score += residuals[i] * value
            squares += expected[i] * value * value
            # The row adds this much to the squared sum of every risk set that holds it.
            squared_means += mean_weights[i] * counts[i] * value * (2 * running + counts[i] * value)
            running += counts[i] * value
        scores[j] = score
        variances[j] = squares - squared_means if squares - squared_means > 1e-12 * squares else 0.0
    return scores, variances
