"""ReliefF weights, in memory that grows with the rows and not with their square.

Distances are first taken in float32. Where their rounding leaves the nearest rows in doubt, Weka's rule is
replayed in float64.
"""

import numpy as np
from numba import njit

# lanes.py a70455ad
from fsbench.kernels.lanes import (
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

TILE = 2 * WIDTH  # rows per step
_QUERIES = 4  # sampled rows per step
_SHORTLIST = 4 * WIDTH


@njit(cache=True, nogil=True)
def relieff_weights(
    values: np.ndarray, n_numeric: int, sizes: np.ndarray, sampled: np.ndarray, neighbors: int
) -> np.ndarray:
    """`values` is (rows, features), sorted by class; numeric features come first and lie in [0, 1]."""
    n, width = values.shape
    firsts = np.cumsum(sizes) - sizes
    spans = (sizes + TILE - 1) // TILE * TILE  # each class is padded to whole tiles
    places, padded = np.cumsum(spans) - spans, spans.sum()
    tiles, sums = _pack(values, n_numeric, sizes, places, padded)
    rough, queries = _aligned(_QUERIES * padded), np.empty(_QUERIES * width, np.float32)
    close, masks = np.empty(padded, np.int64), np.empty(padded // TILE + 1, np.int64)
    minima, slots = _aligned(_SHORTLIST), np.empty(neighbors)
    own_sums, weights = np.empty(_QUERIES), np.zeros(width)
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
                    for j in range(width):
                        weights[j] += factor * min(abs(values[row, j] - values[other, j]), 1.0)
    return weights / len(sampled)


@njit(cache=True, nogil=True)
def _aligned(size: int) -> np.ndarray:
    room = np.zeros(size + WIDTH, np.float32)
    skip = -(np.int64(room.ctypes.data) // 4) % WIDTH
    return room[skip : skip + size]


@njit(cache=True, nogil=True)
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
                tiles[(place - place % TILE) * width + j * TILE + place % TILE] = values[row, j]
            sums[place] = values[row, :n_numeric].sum()
            row += 1
    return tiles, sums


@njit(cache=True, nogil=True)
def _rough_distances(
    tiles: np.ndarray, sums: np.ndarray, queries: np.ndarray, n_numeric: int, width: int, rough: np.ndarray
) -> None:
    """Distances less each query's own sum, by |a - b| = a + b - 2 min(a, b)."""
    padded, twice = len(sums), splat(-2.0)
    for start in range(0, padded, TILE):
        a0 = b0 = c0 = d0 = a1 = b1 = c1 = d1 = splat(0.0)
        for j in range(n_numeric):
            x0, x1 = load(tiles, start * width + j * TILE), load(tiles, start * width + j * TILE + WIDTH)
            a, b = splat(queries[np.uint64(4 * j)]), splat(queries[np.uint64(4 * j + 1)])
            c, d = splat(queries[np.uint64(4 * j + 2)]), splat(queries[np.uint64(4 * j + 3)])
            a0, a1 = add_lesser(a0, a, x0), add_lesser(a1, a, x1)
            b0, b1 = add_lesser(b0, b, x0), add_lesser(b1, b, x1)
            c0, c1 = add_lesser(c0, c, x0), add_lesser(c1, c, x1)
            d0, d1 = add_lesser(d0, d, x0), add_lesser(d1, d, x1)
        x0, x1 = load(sums, start), load(sums, start + WIDTH)
        a0, a1 = add_product(x0, twice, a0), add_product(x1, twice, a1)
        b0, b1 = add_product(x0, twice, b0), add_product(x1, twice, b1)
        c0, c1 = add_product(x0, twice, c0), add_product(x1, twice, c1)
        d0, d1 = add_product(x0, twice, d0), add_product(x1, twice, d1)
        for j in range(n_numeric, width):
            x0, x1 = load(tiles, start * width + j * TILE), load(tiles, start * width + j * TILE + WIDTH)
            a, b = splat(queries[4 * j]), splat(queries[4 * j + 1])
            c, d = splat(queries[4 * j + 2]), splat(queries[4 * j + 3])
            a0, a1 = add_mismatch(a0, a, x0), add_mismatch(a1, a, x1)
            b0, b1 = add_mismatch(b0, b, x0), add_mismatch(b1, b, x1)
            c0, c1 = add_mismatch(c0, c, x0), add_mismatch(c1, c, x1)
            d0, d1 = add_mismatch(d0, d, x0), add_mismatch(d1, d, x1)
        store(rough, start, a0)
        store(rough, start + WIDTH, a1)
        store(rough, padded + start, b0)
        store(rough, padded + start + WIDTH, b1)
        store(rough, 2 * padded + start, c0)
        store(rough, 2 * padded + start + WIDTH, c1)
        store(rough, 3 * padded + start, d0)
        store(rough, 3 * padded + start + WIDTH, d1)


@njit(cache=True, nogil=True, inline="always")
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
    for tile in range(start, start + span, TILE):
        least = lesser(lesser(load(rough, tile), load(rough, tile + WIDTH)), least)
    store(minima, 0, least)
    limit, found = _least_reached(minima, 1, count) + margin, 0
    if limit == np.inf:
        return False
    limits, hits = splat(limit), 0
    for tile in range(0, span, TILE):  # two passes, since a branch per tile would be mispredicted
        low, high = load(rough, start + tile), load(rough, start + tile + WIDTH)
        bits = not_above(low, limits) | not_above(high, limits) << WIDTH
        masks[np.uint64(hits)] = bits | tile << TILE
        hits += bits != 0
    for hit in range(hits):
        tile, bits = masks[hit] >> TILE, masks[hit] & (1 << TILE) - 1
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


@njit(cache=True, nogil=True, inline="always")
def _least_reached(values: np.ndarray, n_vectors: int, count: int) -> float:
    """The count-th least of some whole vectors of values; infinite if they are too few."""
    bound = np.float32(np.inf)
    for i in range(n_vectors * WIDTH):
        value, reached = values[np.uint64(i)], 0
        for vector in range(n_vectors):
            reached += count_bits(not_above(load(values, vector * WIDTH), splat(value)))
        bound = min(bound, value if reached >= count else np.float32(np.inf))
    return np.float64(bound)


@njit(cache=True, nogil=True)
def _fill_slots(
    values: np.ndarray,
    row: int,
    first: int,
    rough: np.ndarray,
    slack: float,
    slots: np.ndarray,
    close: np.ndarray,
) -> None:
    """Weka's rule: rows fill the slots in order, then a strictly nearer one takes the first farthest slot."""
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
