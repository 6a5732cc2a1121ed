"""Linear discriminants for many subsets: one Cholesky factorisation each."""

import math

import numpy as np

from fsbench.kernels.compiler import kernel


@kernel(fastmath={"reassoc", "contract"}, error_model="numpy")
def discriminate(
    subsets: np.ndarray,
    starts: np.ndarray,
    covariance: np.ndarray,
    residuals: np.ndarray,
    ridge: float,
    means: np.ndarray,
    log_priors: np.ndarray,
    test: np.ndarray,
    truth: np.ndarray,
    widest: int,
    soft: bool,
) -> tuple[np.ndarray, np.ndarray]:
    """Per subset and test row the winning class and, if `soft`, the true class's probability.

    Feature f has the design columns starts[f] to starts[f + 1]; no subset has more than `widest`.
    With an empty `covariance`, its entries are the products of `residuals`, formed as they are needed.
    """
    n_classes, n_rows = means.shape[1], test.shape[1]
    predicted = np.zeros((len(subsets), n_rows), np.int32)
    own = np.empty((len(subsets) if soft else 0, n_rows))
    columns = np.empty(widest, np.uint64)
    lower, weights = np.zeros((widest + n_classes, widest + 4)), np.empty(widest)
    inverse = np.empty(widest)
    scores, best = np.empty((n_classes, n_rows)), np.empty(n_rows)
    for s in range(len(subsets)):
        k = 0
        for feature in subsets[s]:
            if feature >= 0:
                for column in range(starts[feature], starts[feature + 1]):
                    columns[k] = column
                    k += 1
        for i in range(k):
            for j in range(i + 1):
                if len(covariance):
                    lower[i, j] = covariance[columns[i], columns[j]]
                else:
                    total = 0.0
                    for r in range(residuals.shape[1]):
                        total += residuals[columns[i], r] * residuals[columns[j], r]
                    lower[i, j] = total
            lower[i, i] += ridge
            # The class means are appended as further rows, so the factorisation also solves for them.
            for c in range(n_classes):
                lower[k + c, i] = means[columns[i], c]
        _factorise(lower, k, k + n_classes, ridge, inverse)
        best[:] = -np.inf
        for c in range(n_classes):
            offset = log_priors[c]
            for j in range(k):
                weights[j] = lower[k + c, j]
                offset -= 0.5 * weights[j] ** 2
            for j in range(k - 1, -1, -1):
                weight = weights[j] = weights[j] * inverse[j]
                for i in range(j):
                    weights[i] -= weight * lower[j, i]
            _project(test, columns, weights, k, offset, scores[c])
            for i in range(n_rows):
                predicted[s, i] = c if scores[c, i] > best[i] else predicted[s, i]
                best[i] = scores[c, i] if scores[c, i] > best[i] else best[i]
        for i in range(n_rows if soft else 0):
            mass = 0.0
            for c in range(n_classes):
                mass += math.exp(scores[c, i] - best[i])
            own[s, i] = math.exp(scores[truth[i], i] - best[i]) / mass
    return predicted, own


@kernel(fastmath={"reassoc", "contract"}, error_model="numpy")
def _factorise(lower: np.ndarray, k: int, height: int, ridge: float, inverse: np.ndarray) -> None:
    """Cholesky in place, a column at a time and four rows at once."""
    for j in range(k):
        pivot = lower[j, j]
        for r in range(j):
            pivot -= lower[j, r] * lower[j, r]
        scale = inverse[j] = 1 / math.sqrt(max(pivot, ridge))
        whole = height - (height - j - 1) % 4
        for i in range(j + 1, whole, 4):
            row = np.uint64(i)
            second, third, fourth = row + np.uint64(1), row + np.uint64(2), row + np.uint64(3)
            a, b, c, d = lower[row, j], lower[second, j], lower[third, j], lower[fourth, j]
            for r in range(j):
                value = lower[j, r]
                a -= value * lower[row, r]
                b -= value * lower[second, r]
                c -= value * lower[third, r]
                d -= value * lower[fourth, r]
            lower[row, j], lower[second, j] = a * scale, b * scale
            lower[third, j], lower[fourth, j] = c * scale, d * scale
        for i in range(whole, height):
            a = lower[np.uint64(i), j]
            for r in range(j):
                a -= lower[j, r] * lower[np.uint64(i), r]
            lower[np.uint64(i), j] = a * scale


@kernel(fastmath={"contract"})
def _project(
    test: np.ndarray, columns: np.ndarray, weights: np.ndarray, k: int, offset: float, scores: np.ndarray
) -> None:
    scores[:] = offset
    for j in range(0, k - 3, 4):
        a, b, c, d = columns[j], columns[j + 1], columns[j + 2], columns[j + 3]
        wa, wb, wc, wd = weights[j], weights[j + 1], weights[j + 2], weights[j + 3]
        for i in range(len(scores)):
            scores[i] += wa * test[a, i] + wb * test[b, i] + wc * test[c, i] + wd * test[d, i]
    for j in range(k - k % 4, k):
        a, wa = columns[j], weights[j]
        for i in range(len(scores)):
            scores[i] += wa * test[a, i]
