"""ReliefF weights, in memory that grows with the rows and not with their square.

Distances are first taken in float32. Where their rounding leaves the nearest rows in doubt, Weka's rule is
replayed in float64.
"""

import numpy as np

from fsbench.kernels.compiler import kernel

# simd.py 99973dfe
from fsbench.kernels.simd import (
    WIDTH,
    add_lesser,
    add_mismatch,
    add_product,
    count_bits,
    lesser,
    load,
    lowest_bit,
    not_above,
    splat,
    store,
)

_QUERIES = 4  # sampled rows per step
_SHORTLIST = 64


@kernel()
def relieff_weights(
    values: np.ndarray,
    n_numeric: int,
    sizes: np.ndarray,
    target: np.ndarray,
    sampled: np.ndarray,
    neighbors: int,
) -> np.ndarray:
    """`values` is (rows, features), sorted by class; numeric features come first and lie in [0, 1].

    With a numeric `target`, also in [0, 1], the rows are one class, and the weights are RReliefF's.
    """
    n, width = values.shape
    firsts = np.cumsum(sizes) - sizes
    spans = (sizes + WIDTH - 1) // WIDTH * WIDTH  # each class is padded to whole tiles
    places, padded = np.cumsum(spans) - spans, spans.sum()
    tiles, sums = _pack(values, n_numeric, sizes, places, padded)
    rough, queries = _aligned(_QUERIES * padded), np.empty(_QUERIES * width, np.float32)
    close, masks = np.empty(padded, np.int64), np.empty(padded // WIDTH + 1, np.int64)
    minima, slots = _aligned(_SHORTLIST), np.empty(neighbors)
    own_sums, weights = np.empty(_QUERIES), np.zeros(width)
    if_changed, if_same, changed = np.zeros(width), np.zeros(width), 0.0
    for first in range(0, len(sampled), _QUERIES):
        for q in range(_QUERIES):
            row = sampled[min(first + q, len(sampled) - 1)]
            own_sums[q] = values[row, :n_numeric].sum()
            for j in range(width):
                queries[j * _QUERIES + q] = values[row, j]
        _rough_distances(tiles, sums, queries, n_numeric, width, rough)
        for q in range(min(_QUERIES, len(sampled) - first)):
            row = sampled[first + q]
            own = np.searchsorted(firsts, row, side="right") - 1
            rough[q * padded + places[own] + row - firsts[own]] = np.inf
            margin = (width + 8) * 2.0**-22 * (own_sums[q] + width / 2)
            for c in range(len(sizes)):
                start, count = q * padded + places[c], min(neighbors, sizes[c] - (c == own))
                if count == 0:
                    continue
                if not _plainly_nearest(rough, start, spans[c], count, margin, minima, masks, close):
                    distances = rough[start : start + sizes[c]]
                    _fill_slots(values, row, firsts[c], distances, margin - own_sums[q], slots[:count], close)
                factor = (-1.0 if c == own else sizes[c] / (n - sizes[own])) / count
                for i in range(count):
                    other = firsts[c] + close[i]
                    if len(target):
                        change = abs(target[row] - target[other])
                        _add_differences(values, row, other, change / count, if_changed)
                        _add_differences(values, row, other, (1 - change) / count, if_same)
                        changed += change / count
                    else:
                        _add_differences(values, row, other, factor, weights)
    if len(target):
        return if_changed / max(changed, 1e-300) - if_same / max(len(sampled) - changed, 1e-300)
    return weights / len(sampled)


@kernel(fastmath={"nnan", "nsz"})
def _add_differences(values: np.ndarray, row: int, other: int, factor: float, weights: np.ndarray) -> None:
    first, second = np.uint64(row), np.uint64(other)
    for j in range(len(weights)):
        difference = abs(values[first, j] - values[second, j])
        weights[j] += factor * (difference if difference < 1.0 else 1.0)


@kernel()
def _aligned(size: int) -> np.ndarray:
    room = np.zeros(size + WIDTH, np.float32)
    skip = -(np.int64(room.ctypes.data) // 4) % WIDTH
    return room[skip : skip + size]


@kernel()
def _pack(
    values: np.ndarray, n_numeric: int, sizes: np.ndarray, places: np.ndarray, padded: int
) -> tuple[np.ndarray, np.ndarray]:
    """The values as (tile, feature, row), and each row's numeric sum; infinite for the padding."""
    width, row = values.shape[1], 0
    tiles, sums = _aligned(padded * width), _aligned(padded)
    sums[:] = np.inf
    for c in range(len(sizes)):
        for place in range(places[c], places[c] + sizes[c]):
            for j in range(width):
                tiles[(place - place % WIDTH) * width + j * WIDTH + place % WIDTH] = values[row, j]
            sums[place] = values[row, :n_numeric].sum()
            row += 1
    return tiles, sums


@kernel()
def _rough_distances(
    tiles: np.ndarray, sums: np.ndarray, queries: np.ndarray, n_numeric: int, width: int, rough: np.ndarray
) -> None:
    """Distances less each query's own sum, by |a - b| = a + b - 2 min(a, b)."""
    padded, twice = len(sums), splat(-2.0)
    for start in range(0, padded, WIDTH):
        a = b = c = d = splat(0.0)
        for j in range(n_numeric):
            x = load(tiles, start * width + j * WIDTH)
            a = add_lesser(a, splat(queries[np.uint64(4 * j)]), x)
            b = add_lesser(b, splat(queries[np.uint64(4 * j + 1)]), x)
            c = add_lesser(c, splat(queries[np.uint64(4 * j + 2)]), x)
            d = add_lesser(d, splat(queries[np.uint64(4 * j + 3)]), x)
        x = load(sums, start)
        a, b = add_product(x, twice, a), add_product(x, twice, b)
        c, d = add_product(x, twice, c), add_product(x, twice, d)
        for j in range(n_numeric, width):
            x = load(tiles, start * width + j * WIDTH)
            a, b = add_mismatch(a, splat(queries[4 * j]), x), add_mismatch(b, splat(queries[4 * j + 1]), x)
            c, d = (
                add_mismatch(c, splat(queries[4 * j + 2]), x),
                add_mismatch(d, splat(queries[4 * j + 3]), x),
            )
        store(rough, start, a)
        store(rough, padded + start, b)
        store(rough, 2 * padded + start, c)
        store(rough, 3 * padded + start, d)


@kernel(inline="always")
def _plainly_nearest(
    rough: np.ndarray,
    start: int,
    span: int,
    count: int,
    margin: float,
    minima: np.ndarray,
    masks: np.ndarray,
    close: np.ndarray,
) -> bool:
    """Put the nearest rows in `close`, if the next one is farther than rounding can explain."""
    least = splat(np.inf)
    for tile in range(start, start + span, WIDTH):
        least = lesser(load(rough, tile), least)
    store(minima, 0, least)
    limit, found = _least_reached(minima, 1, count) + margin, 0
    if limit == np.inf:
        return False
    limits, hits = splat(limit), 0
    for tile in range(0, span, WIDTH):  # two passes, since a branch per tile would be mispredicted
        bits = not_above(load(rough, start + tile), limits)
        masks[np.uint64(hits)] = bits | tile << WIDTH
        hits += bits != 0
    for hit in range(hits):
        tile, bits = masks[hit] >> WIDTH, masks[hit] & (1 << WIDTH) - 1
        while bits:
            close[np.uint64(found)] = tile + lowest_bit(bits)
            found += 1
            bits &= bits - 1
    if found > _SHORTLIST:
        return False
    for lane in range(0, _SHORTLIST, WIDTH):
        store(minima, lane, splat(np.inf))
    for i in range(found):
        minima[i] = rough[np.uint64(start + close[i])]
    limit, kept = _least_reached(minima, (found + WIDTH - 1) // WIDTH, count) + margin, 0
    for i in range(found):
        close[np.uint64(kept)] = close[i]
        kept += minima[i] <= limit
    return kept == count


@kernel(inline="always")
def _least_reached(values: np.ndarray, n_vectors: int, count: int) -> float:
    """The count-th least of some whole vectors of values; infinite if they are too few."""
    bound = np.float32(np.inf)
    for i in range(n_vectors * WIDTH):
        value, reached = values[np.uint64(i)], 0
        for vector in range(n_vectors):
            reached += count_bits(not_above(load(values, vector * WIDTH), splat(value)))
        bound = min(bound, value if reached >= count else np.float32(np.inf))
    return np.float64(bound)


@kernel()
def _fill_slots(
    values: np.ndarray,
    row: int,
    first: int,
    rough: np.ndarray,
    slack: float,
    slots: np.ndarray,
    close: np.ndarray,
) -> None:
    """Weka's rule: rows fill the slots in order, then a strictly nearer row takes the first farthest slot."""
    filled, worst, limit = 0, 0, np.inf
    for i in range(len(rough)):
        if rough[i] > limit or first + i == row:
            continue
        distance = 0.0
        for j in range(values.shape[1]):
            distance += min(abs(values[row, j] - values[first + i, j]), 1.0)
        if filled < len(slots):
            slots[filled], close[filled] = distance, i
            filled += 1
        elif distance < slots[worst]:
            slots[worst], close[worst] = distance, i
        if filled == len(slots):
            worst = int(slots.argmax())
            limit = slots[worst] + slack
