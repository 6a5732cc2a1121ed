"""Naive Bayes as sums over a table of log-likelihoods, (features, classes, test rows)."""

import math

import numpy as np

from fsbench.kernels.compiler import kernel

# Entries are multiples of this, so that sums are exact and a tie does not depend on their order.
_GRAIN = 2.0**-36
_LOWEST = -1e9
_E1071_FLOOR = 0.001
_UNDERFLOW = 38.568


@kernel(error_model="numpy")
def likelihood_table(
    values: np.ndarray,
    means: np.ndarray,
    deviations: np.ndarray,
    level_starts: np.ndarray,
    level_logs: np.ndarray,
    as_e1071: bool,
) -> np.ndarray:
    """Each entry is relative to the best class. A class whose deviation is NaN is ruled out.

    A nominal feature has its (levels, classes) block in `level_logs`; a numeric one's start is -1.
    """
    n_features, n_rows = values.shape
    n_classes = means.shape[1]
    table, best = np.empty((n_features, n_classes, n_rows)), np.empty(n_rows)
    for j in range(n_features):
        best[:] = -1e300
        for c in range(n_classes):
            logs, deviation = table[j, c], deviations[j, c]
            if level_starts[j] >= 0:
                for i in range(n_rows):
                    logs[i] = level_logs[level_starts[j] + int(values[j, i]), c]
            elif math.isnan(deviation):
                logs[:] = -np.inf
            else:
                mean, height = means[j, c], -math.log(deviation * math.sqrt(2 * math.pi))
                for i in range(n_rows):
                    logs[i] = height - 0.5 * ((values[j, i] - mean) / deviation) ** 2
                for i in range(n_rows if as_e1071 else 0):
                    if logs[i] - height < -650:
                        logs[i] = _far_log_density(abs(values[j, i] - mean) / deviation, deviation)
            for i in range(n_rows):
                best[i] = max(best[i], logs[i])
        for c in range(n_classes):
            for i in range(n_rows):
                table[j, c, i] = np.rint(max(table[j, c, i] - best[i], _LOWEST) / _GRAIN) * _GRAIN
    return table


@kernel()
def _far_log_density(z: float, deviation: float) -> float:
    """e1071 forms the density first, and replaces one that underflows."""
    density = 0.0 if z > _UNDERFLOW else math.exp(-0.5 * z * z) * (1 / math.sqrt(2 * math.pi) / deviation)
    return math.log(density if density > 0 else _E1071_FLOOR)


@kernel()
def sum_subsets(
    table: np.ndarray,
    start: np.ndarray,
    subsets: np.ndarray,
    signs: np.ndarray,
    truth: np.ndarray,
    soft: bool,
) -> tuple[np.ndarray, np.ndarray]:
    """Add each subset's entries, times its sign, to `start` (classes, rows).

    Gives the winning classes or, if `soft`, the true classes' probabilities. The other array is empty.
    """
    n_classes, n_rows = start.shape
    predicted = np.zeros((0 if soft else len(subsets), n_rows), np.int32)
    own = np.empty((len(subsets) if soft else 0, n_rows))
    flat, origin = table.reshape(len(table), -1), start.ravel()
    total, best, mass = np.empty(len(origin)), np.empty(n_rows), np.empty(n_rows)
    for s in range(len(subsets)):
        subset, sign = subsets[s], signs[s]
        k = len(subset)
        while k and subset[k - 1] < 0:
            k -= 1
        for i in range(len(total)):
            total[i] = origin[i]
        for j in range(0, k - 3, 4):
            a, b, c, d = flat[subset[j]], flat[subset[j + 1]], flat[subset[j + 2]], flat[subset[j + 3]]
            for i in range(len(total)):
                total[i] += sign * (a[i] + b[i] + c[i] + d[i])
        for j in range(k - k % 4, k):
            a = flat[subset[j]]
            for i in range(len(total)):
                total[i] += sign * a[i]
        best[:] = -np.inf
        for label in range(n_classes):
            scores = total[label * n_rows : (label + 1) * n_rows]
            if not soft:
                winners = predicted[s]
                for i in range(n_rows):
                    winners[i] = label if scores[i] > best[i] else winners[i]
            for i in range(n_rows):
                best[i] = scores[i] if scores[i] > best[i] else best[i]
        if soft:
            mass[:] = 0.0
            for label in range(n_classes):
                scores = total[label * n_rows : (label + 1) * n_rows]
                for i in range(n_rows):
                    mass[i] += _decay(best[i] - scores[i])
            for i in range(n_rows):
                own[s, i] = _decay(best[i] - total[truth[i] * n_rows + i]) / mass[i]
    return predicted, own


@kernel(inline="always")
def _decay(distance: float) -> float:
    """exp(-distance) to 1e-10, in plain arithmetic, which vectorises where the library's exp does not."""
    x = (distance if distance < 40.0 else 40.0) * (-1 / 256)
    value = 1 + x * (1 + x * (1 / 2 + x * (1 / 6 + x * (1 / 24 + x * (1 / 120 + x * (1 / 720))))))
    for _ in range(8):
        value *= value
    return value
