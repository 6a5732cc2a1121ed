"""Exact nearest-neighbour votes.

A float32 pass over all pairs rules out nearly every row, with a margin that covers its rounding. The few
rows left are measured in float64, so large offsets and ties are handled as plain arithmetic would.
"""

import numpy as np
from numba import njit

# lanes.py 61c6e5af
from fsbench.kernels.lanes import (
    WIDTH,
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

_QUERIES = 4  # test rows per step


@njit(cache=True, nogil=True)
def neighbour_votes(
    subsets: np.ndarray,
    train: np.ndarray,
    test: np.ndarray,
    rough_train: np.ndarray,
    rough_test: np.ndarray,
    weights: np.ndarray,
    nominal: np.ndarray,
    y: np.ndarray,
    truth: np.ndarray,
    n_classes: int,
    neighbors: int,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Per subset and test row the winner and the true class's share; and the last subset's shares.

    The rough arrays are centred, weighted float32 copies; `rough_train` is padded to whole tiles.
    """
    n, padded, n_test = len(y), rough_train.shape[1], len(truth)
    predicted = np.empty((len(subsets), n_test), np.int32)
    own = np.empty((len(subsets), n_test))
    shares = np.empty((n_test, n_classes))
    tiles, norms = _aligned(padded * subsets.shape[1]), _aligned(padded)
    rough, minima = _aligned(_QUERIES * padded), _aligned(_QUERIES * WIDTH)
    queries = np.empty(_QUERIES * subsets.shape[1], np.float32)
    features = np.empty(subsets.shape[1], np.int64)
    close, masks = np.empty(padded, np.int64), np.empty(padded // WIDTH + 1, np.int64)
    distances, nearest = np.empty(neighbors), np.empty(neighbors, np.int64)
    for s in range(len(subsets)):
        n_numeric, k = _numeric_first(subsets[s], nominal, features)
        _pack(rough_train, features, n_numeric, k, n, tiles, norms)
        for first in range(0, n_test, _QUERIES):
            for j in range(k):
                factor = np.float32(-2 if j < n_numeric else 1)
                for q in range(_QUERIES):
                    queries[j * _QUERIES + q] = factor * rough_test[features[j], min(first + q, n_test - 1)]
            _rough_distances(tiles, norms, queries, n_numeric, k, rough, minima)
            for q in range(min(_QUERIES, n_test - first)):
                row, length = first + q, 0.0
                for j in range(n_numeric):
                    length += 0.25 * np.float64(queries[j * _QUERIES + q]) ** 2
                limit = _limit(_bound(minima, q * WIDTH, neighbors), length, k)
                count = _rows_within(rough, q * padded, padded, limit, masks, close)
                while close[count - 1] >= n:
                    count -= 1
                if count > neighbors:
                    _keep_nearest(
                        train, test, weights, features, n_numeric, k, row, close, count, distances, nearest
                    )
                for c in range(n_classes):
                    shares[row, c] = 0.0
                for i in range(neighbors):
                    shares[row, y[close[i]]] += 1.0
                best = 0
                for c in range(n_classes):
                    shares[row, c] /= neighbors
                    best = c if shares[row, c] > shares[row, best] else best
                predicted[s, row], own[s, row] = best, shares[row, truth[row]]
    return predicted, own, shares


@njit(cache=True, nogil=True)
def _aligned(size: int) -> np.ndarray:
    room = np.empty(size + WIDTH, np.float32)
    skip = -(np.int64(room.ctypes.data) // 4) % WIDTH
    return room[skip : skip + size]


@njit(cache=True, nogil=True)
def _numeric_first(subset: np.ndarray, nominal: np.ndarray, features: np.ndarray) -> tuple[int, int]:
    count = n_numeric = 0
    for wanted in (False, True):
        n_numeric = count
        for feature in subset:
            if feature >= 0 and nominal[feature] == wanted:
                features[count] = feature
                count += 1
    return n_numeric, count


@njit(cache=True, nogil=True)
def _pack(
    rough: np.ndarray,
    features: np.ndarray,
    n_numeric: int,
    k: int,
    n: int,
    tiles: np.ndarray,
    norms: np.ndarray,
) -> None:
    """Lay the subset out as (tile, feature, row), and measure each row's squared length."""
    padded = len(norms)
    for start in range(0, padded, WIDTH):
        total = splat(0.0)
        for j in range(k):
            values = load(rough, features[j] * padded + start)
            store(tiles, start * k + j * WIDTH, values)
            if j < n_numeric:
                total = add_product(total, values, values)
        store(norms, start, total)
    for i in range(n, padded):
        norms[i] = np.inf


@njit(cache=True, nogil=True)
def _rough_distances(
    tiles: np.ndarray,
    norms: np.ndarray,
    queries: np.ndarray,
    n_numeric: int,
    k: int,
    rough: np.ndarray,
    minima: np.ndarray,
) -> None:
    """Squared distances less each query's own squared length, and their minimum in each lane."""
    padded = len(norms)
    least_a = least_b = least_c = least_d = splat(np.inf)
    for start in range(0, padded, WIDTH):
        a = b = c = d = load(norms, start)
        for j in range(n_numeric):
            x = load(tiles, start * k + j * WIDTH)
            a = add_product(a, splat(queries[np.uint64(4 * j)]), x)
            b = add_product(b, splat(queries[np.uint64(4 * j + 1)]), x)
            c = add_product(c, splat(queries[np.uint64(4 * j + 2)]), x)
            d = add_product(d, splat(queries[np.uint64(4 * j + 3)]), x)
        for j in range(n_numeric, k):
            x = load(tiles, start * k + j * WIDTH)
            a, b = add_mismatch(a, splat(queries[4 * j]), x), add_mismatch(b, splat(queries[4 * j + 1]), x)
            c, d = (
                add_mismatch(c, splat(queries[4 * j + 2]), x),
                add_mismatch(d, splat(queries[4 * j + 3]), x),
            )
        least_a, least_b = lesser(a, least_a), lesser(b, least_b)
        least_c, least_d = lesser(c, least_c), lesser(d, least_d)
        store(rough, start, a)
        store(rough, padded + start, b)
        store(rough, 2 * padded + start, c)
        store(rough, 3 * padded + start, d)
    store(minima, 0, least_a)
    store(minima, WIDTH, least_b)
    store(minima, 2 * WIDTH, least_c)
    store(minima, 3 * WIDTH, least_d)


@njit(cache=True, nogil=True, inline="always")
def _bound(minima: np.ndarray, start: int, neighbors: int) -> float:
    """The least lane minimum that `neighbors` lanes reach: at least that many rows are so near."""
    lanes, bound = load(minima, start), np.float32(np.inf)
    for lane in range(WIDTH):
        value = minima[np.uint64(start + lane)]
        enough = count_bits(not_above(lanes, splat(value))) >= neighbors
        bound = min(bound, value if enough else np.float32(np.inf))
    return np.float64(bound)


@njit(cache=True, nogil=True, inline="always")
def _limit(bound: float, length: float, k: int) -> float:
    """Widen `bound` by twice the rounding, which for a row at distance d is under rate × (8 length + 2 d)."""
    rate = (k + 8) * 2.0**-23
    if length > 1e30 or rate > 0.1:
        return np.inf
    return bound + 3 * rate * (8 * length + 2 * abs(bound + length)) + 1e-30


@njit(cache=True, nogil=True, inline="always")
def _rows_within(
    rough: np.ndarray, start: int, padded: int, limit: float, masks: np.ndarray, close: np.ndarray
) -> int:
    # Two passes, since a branch per tile would be mispredicted at every hit.
    limits, hits, count = splat(limit), 0, 0
    for tile in range(0, padded, WIDTH):
        bits = not_above(load(rough, start + tile), limits)
        masks[np.uint64(hits)] = bits | tile << WIDTH
        hits += bits != 0
    for hit in range(hits):
        tile, bits = masks[hit] >> WIDTH, masks[hit] & (1 << WIDTH) - 1
        while bits:
            close[np.uint64(count)] = tile + lowest_bit(bits)
            count += 1
            bits &= bits - 1
    return count


@njit(cache=True, nogil=True, inline="always")
def _keep_nearest(
    train: np.ndarray,
    test: np.ndarray,
    weights: np.ndarray,
    features: np.ndarray,
    n_numeric: int,
    k: int,
    row: int,
    close: np.ndarray,
    count: int,
    distances: np.ndarray,
    nearest: np.ndarray,
) -> None:
    """Move the nearest of the ascending rows in `close` to its front. The earlier row wins a tie."""
    last = len(nearest) - 1
    for i in range(count):
        other, distance = close[i], 0.0
        for j in range(n_numeric):
            distance += ((train[features[j], other] - test[features[j], row]) * weights[features[j]]) ** 2
        for j in range(n_numeric, k):
            distance += train[features[j], other] != test[features[j], row]
        if i <= last or distance < distances[last]:
            place = min(i, last)
            while place > 0 and distance < distances[place - 1]:
                distances[place], nearest[place] = distances[place - 1], nearest[place - 1]
                place -= 1
            distances[place], nearest[place] = distance, other
            if i >= last and distances[last] == 0:
                break
    for i in range(last + 1):
        close[i] = nearest[i]
