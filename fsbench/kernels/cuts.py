"""Cutting sorted numeric features by class: Fayyad and Irani's MDL rule, and Holte's buckets."""

import numpy as np
from numba import njit

# Entropies are summed as integers, so that equal cuts tie exactly whatever was summed before them.
_UNIT = 2.0**30
_ROUNDING = 16


@njit(cache=True, nogil=True)
def mdl_bins(
    columns: np.ndarray, orders: np.ndarray, y: np.ndarray, n_classes: int, count_rows: bool
) -> tuple[np.ndarray, np.ndarray]:
    """Each value's bin, and each feature's number of bins. `orders` sorts each feature.

    A cut is charged for one choice among the segment's rows, or else among its distinct values.
    """
    n = len(y)
    table = np.zeros(n + 1, np.int64)
    for count in range(2, n + 1):
        table[count] = round(count * np.log2(count) * _UNIT)
    codes, n_bins = np.empty(columns.shape, np.int32), np.empty(len(columns), np.int64)
    labels, rises = np.empty(n, np.uint32), np.zeros(n, np.bool_)
    left, right = np.empty(n_classes, np.int64), np.empty(n_classes, np.int64)
    for j in range(len(columns)):
        order, previous = orders[j], -np.inf
        for i in range(n):
            value = columns[j, order[i]]
            labels[i], rises[i], previous = y[order[i]], value > previous, value
        segments, n_bins[j] = [(0, n)], 0
        while segments:
            start, end = segments.pop()
            cut = _accepted_cut(labels[start:end], rises[start:end], table, left, right, count_rows)
            if cut:
                segments.append((start + cut, end))
                segments.append((start, start + cut))
            else:
                for i in range(start, end):
                    codes[j, order[i]] = n_bins[j]
                n_bins[j] += 1
    return codes, n_bins


@njit(cache=True, nogil=True)
def _accepted_cut(
    labels: np.ndarray,
    rises: np.ndarray,
    table: np.ndarray,
    left: np.ndarray,
    right: np.ndarray,
    count_rows: bool,
) -> int:
    """The number of rows below the best cut, or 0 if it does not pay for itself."""
    n = len(labels)
    left[:], right[:] = 0, 0
    for label in labels:
        right[label] += 1
    whole, classes = _entropy(right, n)
    inside = 0
    for count in right:
        inside += table[count]
    least, cut, candidates = table[n] - inside, 0, 0
    for i in range(1, n):
        label = labels[np.uint64(i - 1)]
        below, above = np.uint64(left[label]), np.uint64(right[label] - 1)
        inside += table[below + np.uint64(1)] - table[below] + table[above] - table[above + np.uint64(1)]
        left[label] += 1
        right[label] -= 1
        cost, open_here = table[np.uint64(i)] + table[np.uint64(n - i)] - inside, rises[np.uint64(i)]
        candidates += open_here
        if open_here & (cost < least - _ROUNDING):
            least, cut = cost, i
    if cut == 0:
        return 0
    for label in labels[cut : n - 1]:
        left[label] -= 1
        right[label] += 1
    low, low_classes = _entropy(left, cut)
    high, high_classes = _entropy(right, n - cut)
    gain = whole - (cut * low + (n - cut) * high) / n
    coding = classes * np.log2(3.0) + np.log2(1 - 2 * 3.0**-classes)  # log2(3^k - 2), without overflow
    price = np.log2(n - 1 if count_rows else candidates) + coding
    return cut if gain * n > price - classes * whole + low_classes * low + high_classes * high else 0


@njit(cache=True, nogil=True)
def _entropy(counts: np.ndarray, n: int) -> tuple[float, int]:
    """In bits, with the number of classes present."""
    entropy, present = 0.0, 0
    for count in counts:
        if count:
            entropy -= count / n * np.log2(count / n)
            present += 1
    return entropy, present


@njit(cache=True, nogil=True)
def one_rule_hits(
    columns: np.ndarray, orders: np.ndarray, y: np.ndarray, n_classes: int, least_bucket: int
) -> np.ndarray:
    """The rows that each feature's one-level rule gets right."""
    hits, n = np.zeros(len(columns)), len(y)
    bucket, group = np.zeros(n_classes, np.int64), np.zeros(n_classes, np.int64)
    for j in range(len(columns)):
        order, leader, start = orders[j], 0, 0
        bucket[:] = 0
        while start < n:
            end, favourite = start, y[order[start]]
            while end < n and columns[j, order[end]] == columns[j, order[start]]:
                favourite = _count(group, y[order[end]], favourite)
                end += 1
            if favourite != leader and bucket[leader] >= least_bucket:
                hits[j] += bucket[leader]
                bucket[:] = 0
            for row in order[start:end]:
                leader, group[y[row]] = _count(bucket, y[row], leader), 0
            start = end
        hits[j] += bucket[leader]
    return hits


@njit(cache=True, nogil=True, inline="always")
def _count(counts: np.ndarray, label: int, leader: int) -> int:
    """Add a row, and return the majority class; the first class wins a tie."""
    counts[label] += 1
    ahead = counts[label] - counts[leader]
    return label if ahead > 0 or (ahead == 0 and label < leader) else leader
