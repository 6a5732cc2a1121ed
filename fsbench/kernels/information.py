"""Entropy, mutual information and contingency statistics of binned features, in bits."""

import numpy as np
from numba import njit


@njit(cache=True, nogil=True)
def _n_log_n(n: int) -> np.ndarray:
    table = np.zeros(n + 1)
    for count in range(2, n + 1):
        table[count] = count * np.log2(count)
    return table


@njit(cache=True, nogil=True)
def entropies(codes: np.ndarray, n_bins: np.ndarray) -> np.ndarray:
    found, n = np.zeros(len(codes)), codes.shape[1]
    for j in range(len(codes)):
        counts = np.zeros(n_bins[j], np.int64)
        for code in codes[j]:
            counts[code] += 1
        for count in counts:
            if 0 < count < n:
                found[j] -= count / n * np.log2(count / n)
    return found


@njit(cache=True, nogil=True)
def information_with(codes: np.ndarray, n_bins: np.ndarray, other: np.ndarray, n_other: int) -> np.ndarray:
    """I(feature; other) for every feature.

    Rows are visited one value of `other` at a time, so two columns of many levels need no joint table.
    """
    n = len(other)
    table, ends = _n_log_n(n), np.zeros(n_other + 1, np.int64)
    for value in other:
        ends[value + 1] += 1
    other_term = table[ends].sum()
    ends = np.cumsum(ends)
    members, places = np.empty(n, np.uint32), ends.copy()
    for i in range(n):
        members[places[other[i]]] = i
        places[other[i]] += 1
    found = np.zeros(len(codes))
    for j in range(len(codes)):
        counts, totals = np.zeros(n_bins[j], np.int64), np.zeros(n_bins[j], np.int64)
        column, joint_term = codes[j], 0.0
        for value in range(n_other):
            rows = members[ends[value] : ends[value + 1]]
            for row in rows:
                counts[np.uint32(column[row])] += 1
            few_bins = len(counts) <= len(rows)
            for i in range(len(counts) if few_bins else len(rows)):
                code = i if few_bins else column[rows[i]]
                joint_term += table[counts[code]]
                totals[code] += counts[code]
                counts[code] = 0
        information = (joint_term - other_term + table[n] - table[totals].sum()) / n
        found[j] = information if information > 1e-13 else 0.0
    return found


@njit(cache=True, nogil=True)
def contingency(
    codes: np.ndarray, n_bins: np.ndarray, y: np.ndarray, n_classes: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Per feature: Pearson's χ², the bins that hold rows, and the rows in their bin's majority class."""
    chi_square, used, right = np.zeros(len(codes)), np.zeros(len(codes)), np.zeros(len(codes))
    shares = np.bincount(y, minlength=n_classes) / len(y)
    for j in range(len(codes)):
        table = np.zeros((n_bins[j], n_classes), np.int64)
        for i in range(len(y)):
            table[codes[j, i], y[i]] += 1
        for counts in table:
            total = counts.sum()
            used[j] += total > 0
            right[j] += counts.max()
            for c in range(n_classes):
                expected = total * shares[c]
                if expected > 0 and total < len(y):
                    chi_square[j] += (counts[c] - expected) ** 2 / expected
    return chi_square, used, right
