"""Entropy, mutual information and contingency statistics of binned features, in bits.

The kernels with weights take the bins as entries; `unlisted` is the bin of each feature's other rows.
"""

import numpy as np

from fsbench.kernels.compiler import kernel


@kernel(interpretable=True)
def _n_log_n(n: int) -> np.ndarray:
    table = np.zeros(n + 1)
    for count in range(2, n + 1):
        table[count] = count * np.log2(count)
    return table


@kernel(interpretable=True)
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


@kernel(interpretable=True)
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


@kernel(interpretable=True)
def weighted_information_with(
    starts: np.ndarray,
    rows: np.ndarray,
    codes: np.ndarray,
    unlisted: np.ndarray,
    n_bins: np.ndarray,
    other: np.ndarray,
    n_other: int,
    weights: np.ndarray,
) -> np.ndarray:
    """`information_with`, in time that grows with the entries. It sums the same terms in the same order."""
    sizes, masses = np.zeros(n_other, np.int64), np.zeros(n_other)
    for row in range(len(other)):
        sizes[other[row]] += 1
        masses[other[row]] += weights[row]
    terms, total = np.array([_term(mass) for mass in masses]), masses.sum()
    other_term, found = terms.sum(), np.zeros(len(n_bins))
    # A feature's entries are chained by their row's value of `other`.
    heads, following = np.full(n_other, -1), np.empty(len(other), np.int64)
    for j in range(len(n_bins)):
        first = starts[j]
        for i in range(starts[j + 1] - first - 1, -1, -1):
            value = other[rows[first + i] if len(rows) else i]
            following[i], heads[value] = heads[value], i
        counts, totals, joint_term = np.zeros(n_bins[j]), np.zeros(n_bins[j]), 0.0
        for value in range(n_other):
            i, n_left, mass_left = heads[value], sizes[value], masses[value]
            if i < 0:
                joint_term += terms[value]
                totals[unlisted[j]] += mass_left
                continue
            while i >= 0:
                weight = weights[rows[first + i] if len(rows) else i]
                counts[codes[first + i]] += weight
                i, n_left, mass_left = following[i], n_left - 1, mass_left - weight
            if n_left:
                counts[unlisted[j]] += mass_left
            if n_left or n_bins[j] <= masses[value]:
                for code in range(n_bins[j]):
                    joint_term += _move(counts, totals, code)
            else:
                i = heads[value]
                while i >= 0:
                    joint_term += _move(counts, totals, codes[first + i])
                    i = following[i]
            heads[value] = -1
        own_term = 0.0
        for mass in totals:
            own_term += _term(mass)
        information = (joint_term - other_term + _term(total) - own_term) / total
        found[j] = information if information > 1e-13 else 0.0
    return found


@kernel(interpretable=True)
def _term(mass: float) -> float:
    return mass * np.log2(mass) if mass > 0 and mass != 1 else 0.0


@kernel(interpretable=True)
def _move(counts: np.ndarray, totals: np.ndarray, code: int) -> float:
    """Empty a cell into its bin's total, and return its term."""
    count, counts[code] = counts[code], 0.0
    totals[code] += count
    return _term(count)


@kernel(interpretable=True)
def contingency(
    starts: np.ndarray,
    rows: np.ndarray,
    codes: np.ndarray,
    unlisted: np.ndarray,
    n_bins: np.ndarray,
    y: np.ndarray,
    n_classes: int,
    weights: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Per feature: Pearson's χ², the bins in use, the rows in their bin's majority class, and the entropy."""
    chi_square, used, right, entropy = np.zeros((4, len(n_bins)))
    sizes, masses = np.zeros(n_classes, np.int64), np.zeros(n_classes)
    for row in range(len(y)):
        sizes[y[row]] += 1
        masses[y[row]] += weights[row]
    whole = masses.sum()
    for j in range(len(n_bins)):
        table, first, listed = np.zeros((n_bins[j], n_classes)), starts[j], starts[j + 1] - starts[j]
        for i in range(listed):
            row = rows[first + i] if len(rows) else i
            table[np.uint32(codes[np.uint64(first + i)]), np.uint64(y[row])] += weights[row]
        if listed < len(y):
            n_left = sizes.copy()
            for i in range(listed):
                n_left[y[rows[first + i]]] -= 1
            for c in range(n_classes):
                if n_left[c]:
                    table[unlisted[j], c] += masses[c] - table[:, c].sum()
        for counts in table:
            total = counts.sum()
            if total > 0:
                used[j] += 1
                right[j] += counts.max()
                entropy[j] -= total / whole * np.log2(total / whole)
                for c in range(n_classes):
                    expected = total * (masses[c] / whole)
                    if expected > 0:
                        chi_square[j] += (counts[c] - expected) ** 2 / expected
        if used[j] == 1:
            chi_square[j] = entropy[j] = 0.0
    return chi_square, used, right, entropy
