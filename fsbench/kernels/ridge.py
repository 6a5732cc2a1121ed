"""Ridge regression for many subsets, from one Gram matrix."""

import math

import numpy as np

from fsbench.kernels.compiler import kernel


@kernel(fastmath={"reassoc", "contract"}, error_model="numpy")
def ridge_predictions(
    subsets: np.ndarray,
    starts: np.ndarray,
    gram: np.ndarray,
    moments: np.ndarray,
    penalty: float,
    test: np.ndarray,
    widest: int,
) -> np.ndarray:
    """The centred prediction per subset and test row. `gram` is X'X and `moments` X'y, of centred values.

    Feature f has the encoded columns starts[f] to starts[f + 1]; no subset has more than `widest`.
    """
    predicted = np.zeros((len(subsets), test.shape[1]))
    columns, lower = np.empty(widest, np.uint64), np.empty((widest, widest))
    slopes, inverse = np.empty(widest), np.empty(widest)
    for s in range(len(subsets)):
        k = 0
        for feature in subsets[s]:
            if feature >= 0:
                for column in range(starts[feature], starts[feature + 1]):
                    columns[k] = column
                    k += 1
        for j in range(k):  # Cholesky column by column, so that the inner loop vectorises
            pivot, rest = gram[columns[j], columns[j]] + penalty, moments[columns[j]]
            for r in range(j):
                pivot -= lower[j, r] * lower[j, r]
                rest -= lower[j, r] * slopes[r]
            inverse[j] = 1 / math.sqrt(max(pivot, penalty))
            slopes[j] = rest * inverse[j]
            for i in range(np.uint64(j + 1), np.uint64(k)):
                entry = gram[columns[j], columns[i]]
                for r in range(j):
                    entry -= lower[i, r] * lower[j, r]
                lower[i, j] = entry * inverse[j]
        for j in range(k - 1, -1, -1):
            slope, values = slopes[j] * inverse[j], test[columns[j]]
            for r in range(j):
                slopes[r] -= slope * lower[j, r]
            for row in range(len(values)):
                predicted[s, row] += slope * values[row]
    return predicted
