"""Cutting sorted numeric features by class: Fayyad and Irani's MDL rule, and Holte's buckets.

Each rule has two ways in. One takes dense rows and the orders that sort them. The other takes weighted
entries, and lumps a feature's unlisted zeros into one heavy row per class.
"""

import numpy as np

from fsbench.kernels.compiler import kernel

# Entropies are summed as integers, so that equal cuts tie exactly whatever was summed before them.
_UNIT = 2.0**30
_ROUNDING = 16


@kernel(interpretable=True)
def mdl_bins(
    columns: np.ndarray, orders: np.ndarray, y: np.ndarray, n_classes: int, count_rows: bool
) -> tuple[np.ndarray, np.ndarray]:
    """Each value's bin, and each feature's number of bins.

    A cut is charged for one choice among the segment's rows, or else among its distinct values.
    """
    n = len(y)
    table = np.zeros(n + 1, np.int64)
    for count in range(2, n + 1):
        table[count] = round(count * np.log2(count) * _UNIT)
    codes, n_bins = np.empty(columns.shape, np.int32), np.empty(len(columns), np.int64)
    labels, rises, sides = np.empty(n, np.uint32), np.zeros(n, np.bool_), np.empty((2, n_classes), np.int64)
    for j in range(len(columns)):
        order, previous = orders[j], -np.inf
        for i in range(n):
            value = columns[j, order[i]]
            labels[i], rises[i], previous = y[order[i]], value > previous, value
        edges = _bin_edges(labels, rises, None, table, _UNIT, sides, count_rows)
        n_bins[j] = len(edges) - 1
        for code in range(n_bins[j]):
            for i in range(edges[code], edges[code + 1]):
                codes[j, order[i]] = code
    return codes, n_bins


@kernel(interpretable=True)
def weighted_mdl_bins(
    starts: np.ndarray,
    rows: np.ndarray,
    values: np.ndarray,
    y: np.ndarray,
    n_classes: int,
    weights: np.ndarray,
    count_rows: bool,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each entry's bin, each feature's number of bins, and the bin of its zeros."""
    codes, n_bins = np.empty(len(values), np.int32), np.empty(len(starts) - 1, np.int64)
    unlisted, sides, classes = (
        np.zeros_like(n_bins),
        np.empty((2, n_classes)),
        _classes(y, n_classes, weights),
    )
    unit = min(_UNIT, 2.0**52 / weights.sum())  # huge weights must not overflow the sums
    for j in range(len(n_bins)):
        own = slice(starts[j], starts[j + 1])
        ordered, labels, masses = _in_order(rows[own], values[own], y, weights, classes)
        rises = np.ones(len(ordered), np.bool_)
        for i in range(1, len(ordered)):
            rises[i] = ordered[i] > ordered[i - 1]
        edges = _bin_edges(labels, rises, masses, n_bins[:0], unit, sides, count_rows)
        floors = np.array([ordered[edge] for edge in edges[1:-1]])
        for entry in range(starts[j], starts[j + 1]):
            codes[entry] = np.searchsorted(floors, values[entry], side="right")
        n_bins[j], unlisted[j] = len(floors) + 1, np.searchsorted(floors, 0.0, side="right")
    return codes, n_bins, unlisted


@kernel(interpretable=True)
def _classes(y: np.ndarray, n_classes: int, weights: np.ndarray) -> np.ndarray:
    """The number of rows in each class, above their weight."""
    found = np.zeros((2, n_classes))
    for row in range(len(y)):
        found[0, y[row]] += 1
        found[1, y[row]] += weights[row]
    return found


@kernel(interpretable=True)
def _in_order(
    rows: np.ndarray, values: np.ndarray, y: np.ndarray, weights: np.ndarray, classes: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """One feature's ascending values, with their classes and weights."""
    left, count, room = classes.copy(), len(values), len(values) + classes.shape[1]
    items, labels, masses = np.zeros(room), np.empty(room, np.uint32), np.empty(room)
    for i in range(count):
        row = rows[i] if len(rows) else i
        items[i], labels[i], masses[i] = values[i], y[row], weights[row]
        left[0, y[row]] -= 1
        left[1, y[row]] -= weights[row]
    for c in range(classes.shape[1]):
        if left[0, c]:
            labels[count], masses[count] = c, max(left[1, c], 0.0)
            count += 1
    order = np.argsort(items[:count], kind="mergesort")
    return items[order], labels[order], masses[order]


@kernel(interpretable=True)
def _bin_edges(
    labels: np.ndarray,
    rises: np.ndarray,
    masses: np.ndarray | None,
    table: np.ndarray,
    unit: float,
    sides: np.ndarray,
    count_rows: bool,
) -> list[int]:
    """The position at which each bin starts, and the end."""
    edges, ends = [0], [len(labels)]
    while ends:
        cut = _accepted_cut(labels, rises, masses, edges[-1], ends[-1], table, unit, sides, count_rows)
        if cut:
            ends.append(cut)
        else:
            edges.append(ends.pop())
    return edges


@kernel(interpretable=True)
def _accepted_cut(
    labels: np.ndarray,
    rises: np.ndarray,
    masses: np.ndarray | None,
    start: int,
    end: int,
    table: np.ndarray,
    unit: float,
    sides: np.ndarray,
    count_rows: bool,
) -> int:
    """The first position above the segment's best cut, or 0 if that does not pay for itself."""
    left, right = sides[0], sides[1]
    left[:] = 0
    n = _tally(labels, masses, start, end, right)
    whole, classes = _entropy(right, n)
    inside = 0
    for count in right:
        inside += _term(count, masses, table, unit)
    least, cut, candidates, passed = _term(n, masses, table, unit) - inside, 0, 0, left[0]
    for i in range(start + 1, end):
        label, mass = labels[np.uint64(i - 1)], _mass(masses, i - 1)
        below, above = left[label], right[label]
        inside += _term(below + mass, masses, table, unit) - _term(below, masses, table, unit)
        inside += _term(above - mass, masses, table, unit) - _term(above, masses, table, unit)
        left[label], right[label], passed = below + mass, above - mass, passed + mass
        cost = _term(passed, masses, table, unit) + _term(n - passed, masses, table, unit) - inside
        open_here = rises[np.uint64(i)]
        candidates += open_here
        if open_here & (cost < least - _ROUNDING):
            least, cut = cost, i
    if cut == 0:
        return 0
    n_low, n_high = _tally(labels, masses, start, cut, left), _tally(labels, masses, cut, end, right)
    low, low_classes = _entropy(left, n_low)
    high, high_classes = _entropy(right, n_high)
    gain = whole - (n_low * low + n_high * high) / n
    coding = classes * np.log2(3.0) + np.log2(1 - 2 * 3.0**-classes)  # log2(3^k - 2), without overflow
    price = np.log2(max(n - 1, 1) if count_rows else candidates) + coding
    return cut if gain * n > price - classes * whole + low_classes * low + high_classes * high else 0


# numba compiles the test for None away, so that rows without weights are counted in integers.
@kernel(interpretable=True)
def _mass(masses: np.ndarray | None, i: int) -> float:
    if masses is None:
        return 1
    return masses[i]


@kernel(interpretable=True)
def _term(count: float, masses: np.ndarray | None, table: np.ndarray, unit: float) -> int:
    """count × log2(count), in units."""
    if masses is None:
        return table[np.uint64(count)]
    return round(count * np.log2(count) * unit) if count > 0 else 0


@kernel(interpretable=True)
def _tally(labels: np.ndarray, masses: np.ndarray | None, start: int, end: int, counts: np.ndarray) -> float:
    counts[:] = 0
    for i in range(start, end):
        counts[labels[np.uint64(i)]] += _mass(masses, i)
    return counts.sum()


@kernel(interpretable=True)
def _entropy(counts: np.ndarray, n: float) -> tuple[float, int]:
    """In bits, with the number of classes present."""
    entropy, present = 0.0, 0
    for count in counts:
        if count:
            entropy -= count / n * np.log2(count / n)
            present += 1
    return entropy, present


@kernel(interpretable=True)
def one_rule_hits(
    columns: np.ndarray, orders: np.ndarray, y: np.ndarray, n_classes: int, least_bucket: int
) -> np.ndarray:
    """The rows that each feature's one-level rule gets right."""
    hits, tallies = np.zeros(len(columns)), np.zeros((2, n_classes), np.int64)
    for j in range(len(columns)):
        hits[j] = _one_rule(columns[j][orders[j]], y[orders[j]], None, tallies, least_bucket)
    return hits


@kernel(interpretable=True)
def weighted_one_rule_hits(
    starts: np.ndarray,
    rows: np.ndarray,
    values: np.ndarray,
    y: np.ndarray,
    n_classes: int,
    weights: np.ndarray,
    least_bucket: int,
) -> np.ndarray:
    hits, tallies, classes = (
        np.zeros(len(starts) - 1),
        np.zeros((2, n_classes)),
        _classes(y, n_classes, weights),
    )
    for j in range(len(hits)):
        own = slice(starts[j], starts[j + 1])
        ordered, labels, masses = _in_order(rows[own], values[own], y, weights, classes)
        hits[j] = _one_rule(ordered, labels, masses, tallies, least_bucket)
    return hits


@kernel(interpretable=True)
def _one_rule(
    ordered: np.ndarray, labels: np.ndarray, masses: np.ndarray | None, tallies: np.ndarray, least_bucket: int
) -> float:
    bucket, group = tallies[0], tallies[1]
    bucket[:] = 0
    hits, leader, start = 0.0, 0, 0
    while start < len(ordered):
        end, favourite = start, int(labels[start])
        while end < len(ordered) and ordered[end] == ordered[start]:
            favourite = _count(group, labels[end], _mass(masses, end), favourite)
            end += 1
        if favourite != leader and bucket[leader] >= least_bucket:
            hits += bucket[leader]
            bucket[:] = 0
        for i in range(start, end):
            leader, group[labels[i]] = _count(bucket, labels[i], _mass(masses, i), leader), 0
        start = end
    return hits + bucket[leader]


@kernel(interpretable=True, inline="always")
def _count(counts: np.ndarray, label: int, mass: float, leader: int) -> int:
    """Add a row, and return the majority class; the first class wins a tie."""
    counts[label] += mass
    ahead = counts[label] - counts[leader]
    return label if ahead > 0 or (ahead == 0 and label < leader) else leader
