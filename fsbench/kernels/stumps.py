"""Least-squares boosting on binned columns, one column per round, for the gain that each column brings."""

import numpy as np

from fsbench.kernels.compiler import kernel

BINS = 32
FEWEST_ROWS = 3  # on either side of a split
# A stump is the best of many splits, so it gains more on noise than a curve does.
STUMP_DISCOUNT = 0.6


@kernel()
def stump_gains(
    bins: np.ndarray,
    nominal: np.ndarray,
    curves: np.ndarray,
    targets: np.ndarray,
    weights: np.ndarray,
    offered: np.ndarray,
    rate: float,
) -> np.ndarray:
    """Per feature, the summed fall in squared error of the terms fitted on it, before shrinking.

    `bins` is uint8 (features, rows) and `targets` is (outputs, rows). Round r fits the best term of the
    features `offered[r]`. Term b is the stump that parts the bins up to b from the rest, or of a nominal
    feature bin b alone. The terms after those are the `curves`, (features, curves, bins). A stump's
    gain is discounted, both when terms are compared and in the sum.
    """
    total = weights.sum()
    residuals = np.empty_like(targets)  # times the weights; each output's always sum to 0
    for k in range(len(targets)):
        mean = 0.0
        for i in range(len(weights)):
            mean += targets[k, i] * weights[i] / total
        for i in range(len(weights)):
            residuals[k, i] = (targets[k, i] - mean) * weights[i]
    means, precisions = _term_moments(bins, nominal, curves, weights)
    gains, sums, squares = np.zeros(len(bins)), np.empty(means.shape[1]), np.empty(means.shape[1])
    for features in offered:
        best, feature, term = 0.0, -1, 0
        for j in features:
            squares[:] = 0.0
            for k in range(len(residuals)):
                _term_sums(bins[j], nominal[j], curves[j], residuals[k], sums)
                for t in range(len(sums)):
                    squares[t] += sums[t] * sums[t]
            for t in range(len(sums)):
                gain = squares[t] * precisions[j, t] * (STUMP_DISCOUNT if t < BINS else 1.0)
                if gain > best:
                    best, feature, term = gain, j, t
        if feature < 0:
            continue
        gains[feature] += best
        shape = _term_values(nominal[feature], curves[feature], term)
        for k in range(len(residuals)):
            _term_sums(bins[feature], nominal[feature], curves[feature], residuals[k], sums)
            step = rate * sums[term] * precisions[feature, term]
            for i in range(len(weights)):
                residuals[k, i] -= weights[i] * step * (shape[bins[feature, i]] - means[feature, term])
    return gains


@kernel()
def _term_moments(
    bins: np.ndarray, nominal: np.ndarray, curves: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Per feature and term: its mean, and 1 over its summed squared deviations, or 0 if it is unusable."""
    shape, total, ones = (len(bins), BINS + curves.shape[1]), weights.sum(), np.ones(len(weights))
    means, precisions, squared = np.empty(shape), np.zeros(shape), curves * curves
    sums, squares, counts = np.empty(shape[1]), np.empty(shape[1]), np.empty(shape[1])
    for j in range(len(bins)):
        _term_sums(bins[j], nominal[j], curves[j], weights, sums)
        _term_sums(bins[j], nominal[j], squared[j], weights, squares)
        _term_sums(bins[j], nominal[j], curves[j], ones, counts)
        splits = False
        for t in range(shape[1]):
            means[j, t] = sums[t] / total
            deviations = squares[t] - sums[t] * means[j, t]
            # A curve is usable where some stump is.
            usable = FEWEST_ROWS <= counts[t] <= len(weights) - FEWEST_ROWS if t < BINS else splits
            if usable and deviations > 1e-9 * total:
                precisions[j, t], splits = 1 / deviations, True
    return means, precisions


@kernel()
def _term_sums(
    column: np.ndarray, nominal: bool, curves: np.ndarray, values: np.ndarray, sums: np.ndarray
) -> None:
    """Fill `sums` with each term's dot product with `values`."""
    sums[:] = 0.0
    for i in range(len(column)):
        sums[column[i]] += values[i]
    for c in range(len(curves)):
        product = 0.0
        for b in range(BINS):
            product += curves[c, b] * sums[b]
        sums[BINS + c] = product
    if not nominal:
        for b in range(1, BINS):
            sums[b] += sums[b - 1]


@kernel()
def _term_values(nominal: bool, curves: np.ndarray, term: int) -> np.ndarray:
    """The term's value in each bin."""
    values = np.zeros(BINS)
    for b in range(BINS):
        if term >= BINS:
            values[b] = curves[term - BINS, b]
        elif b == term or (b < term and not nominal):
            values[b] = 1.0
    return values
