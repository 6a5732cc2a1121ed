"""Exact nearest-neighbour votes.

A float32 pass over all pairs settles nearly every row, with a margin that covers its rounding. The few rows
in doubt are measured in float64, so large offsets and ties are handled as plain arithmetic would.

A rough distance leaves out the test row's own squared length. It is kept in blocks of HEIGHT test rows by
WIDTH training rows, which the registers hold whole.

The kernels share one file because numba does not see that a cached kernel is stale when another file changes.
"""

from typing import NamedTuple

import numpy as np

from fsbench.kernels.compiler import kernel

# simd.py 99973dfe
from fsbench.kernels.simd import (
    HEIGHT,
    WIDTH,
    add_blocks,
    add_mismatch,
    add_mismatches,
    add_product,
    add_products,
    block_of,
    count_bits,
    lesser,
    lesser_blocks,
    load,
    load_block,
    lowest_bit,
    not_above,
    splat,
    store,
    store_block,
)

_SLICE = 128  # features summed at a time: they stay in the cache, and short sums round less
_MOST_PAIRS = 4_000_000  # whose partial distances are kept between slices
_FEWEST_COMMON = 24  # features that are worth summing once for a whole batch
_FEWEST_SIFTED = 8  # features; with fewer, rows often tie and are soon measured


# For the loops over rows, which allocate nothing: counting references would cost a tenth of their time.
_uncounted = kernel(_nrt=False)


class _Side(NamedTuple):
    """The training or the test rows."""

    columns: np.ndarray
    rough: np.ndarray  # a centred, weighted float32 copy, padded to whole tiles
    y: np.ndarray  # classes, or positions among the distinct values of a numeric target


class _Slice(NamedTuple):
    """Some features of both sides, each laid out as (tile, feature, row), with the rows' squared lengths."""

    tiles: np.ndarray
    norms: np.ndarray
    queries: np.ndarray  # numbers are multiplied by -2
    query_norms: np.ndarray


class _Scratch(NamedTuple):
    rough: np.ndarray  # the blocks of HEIGHT test rows
    minima: np.ndarray  # of each of those rows, in each lane
    lanes: np.ndarray
    masks: np.ndarray
    close: np.ndarray  # training rows that may be neighbours
    distances: np.ndarray
    nearest: np.ndarray


@kernel()
def neighbour_votes(
    subsets: np.ndarray,
    train_arrays: tuple,
    test_arrays: tuple,
    weights: np.ndarray,
    nominal: np.ndarray,
    n_classes: int,
    y_values: np.ndarray,
    neighbors: int,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Per subset and test row the winner and the true class's share; and the last subset's shares.

    The tuples hold the fields of a `_Side`. With no classes, the neighbours' mean stands in for the share.
    """
    train, test = _Side(*train_arrays), _Side(*test_arrays)
    n_test, widest = len(test.y), subsets.shape[1]
    padded, padded_test = train.rough.shape[1], test.rough.shape[1]
    predicted = np.empty((len(subsets), n_test), np.int32)
    own, shares = np.empty((len(subsets), n_test)), np.empty((n_test, n_classes))
    sliced = padded * padded_test <= _MOST_PAIRS
    step = min(_SLICE, widest) if sliced else widest
    packed = _Slice(
        _aligned(padded * step), _aligned(padded), _aligned(padded_test * step), _aligned(padded_test)
    )
    scratch = _Scratch(
        _aligned(HEIGHT * padded),
        _aligned(HEIGHT * WIDTH),
        _aligned(WIDTH),
        np.empty(padded // WIDTH + 1, np.int64),
        np.empty(padded, np.int64),
        np.empty(neighbors),
        np.empty(neighbors, np.int64),
    )
    features, rest, nothing = np.empty(widest, np.int64), np.empty(widest, np.int64), np.zeros(0, np.bool_)

    common = _common_features(subsets, len(nominal)) if sliced else nothing
    common_sums, common_lengths = _aligned(padded * padded_test if len(common) else 0), np.zeros(padded_test)
    if len(common):
        n_numeric, k = _numeric_first(subsets[0], nominal, ~common, rest)
        _add_slices(
            train, test, rest[:k], n_numeric, packed, common_sums[:0], common_sums, common_lengths, scratch
        )

    sums, lengths = _aligned(padded * padded_test if widest > step else 0), np.empty(padded_test)
    for s in range(len(subsets)):
        n_numeric, k = _numeric_first(subsets[s], nominal, common, rest)
        last = max(k - 1, 0) // step * step  # the last slice is summed as the votes need it
        for row in range(padded_test):
            lengths[row] = common_lengths[row]
        if last:
            _add_slices(train, test, rest[:last], n_numeric, packed, common_sums, sums, lengths, scratch)
        counts = max(n_numeric - last, 0), k - last
        _pack_both(train, test, rest[last:k], counts[0], packed, lengths)
        n_numeric, k = _numeric_first(subsets[s], nominal, nothing, features)
        rough = packed, counts, sums if last else common_sums, lengths, min(k, step) + k // step + 2
        _vote_rows(
            train,
            test,
            rough,
            (weights, features[:k], n_numeric),
            y_values,
            scratch,
            predicted[s],
            own[s],
            shares,
        )
    return predicted, own, shares


@_uncounted
def _vote_rows(
    train: _Side,
    test: _Side,
    rough: tuple,
    exact: tuple,
    y_values: np.ndarray,
    scratch: _Scratch,
    predicted: np.ndarray,
    own: np.ndarray,
    shares: np.ndarray,
) -> None:
    packed, (n_numeric, k), earlier, lengths, depth = rough
    close, neighbors, sifting = scratch.close, len(scratch.nearest), len(exact[1]) >= _FEWEST_SIFTED
    for first in range(0, len(test.y), HEIGHT):
        _rough_distances(packed, first, n_numeric, k, earlier, scratch.rough, 0, scratch.minima)
        for q in range(min(HEIGHT, len(test.y) - first)):
            row, bound = first + q, _bound(scratch.minima, q * WIDTH, neighbors)
            margin = _margin(bound, lengths[row], depth)
            sure, count = 0, _rows_within(scratch, q, bound + margin, len(train.y))
            if count > 3 * neighbors and margin > 0.1 * (bound + lengths[row]) and _varied(scratch, q):
                # The row lies in a tight cluster far from the centre, where products cancel.
                _direct_distances(train.rough, test.rough, exact, row, packed.norms, scratch, q)
                bound = _bound(scratch.minima, q * WIDTH, neighbors)
                margin = _direct_margin(bound, lengths[row], len(exact[1]))
                count = _rows_within(scratch, q, bound + margin, len(train.y))
            if sifting and neighbors < count <= WIDTH:
                sure, count = _sift(scratch, q, margin, count)
            if sure < neighbors < count and _disagree(train.y, close, sure, count):
                _keep_nearest(train.columns, test.columns, exact, row, scratch, sure, count)
            if len(y_values):
                own[row] = _mean(train.y, y_values, close, scratch.nearest)
            else:
                predicted[row] = _vote(train.y, close, neighbors, shares, row)
                own[row] = shares[row, test.y[row]]


@kernel()
def _aligned(size: int) -> np.ndarray:
    room = np.empty(size + WIDTH, np.float32)
    skip = -(np.int64(room.ctypes.data) // 4) % WIDTH
    return room[skip : skip + size]


@kernel()
def _common_features(subsets: np.ndarray, n_features: int) -> np.ndarray:
    """A mask of the features in every subset, which are summed once; empty if they are too few to matter."""
    if len(subsets) > 1 and subsets.shape[1] >= _FEWEST_COMMON:
        counts = np.zeros(n_features, np.int32)
        for feature in subsets.ravel():
            if feature >= 0:
                counts[feature] += 1
        common = counts == len(subsets)
        if common.sum() >= _FEWEST_COMMON:
            return common
    return np.zeros(0, np.bool_)


@_uncounted
def _numeric_first(
    subset: np.ndarray, nominal: np.ndarray, skipped: np.ndarray, features: np.ndarray
) -> tuple[int, int]:
    count = n_numeric = 0
    for wanted in (False, True):
        n_numeric = count
        for feature in subset:
            if feature >= 0 and nominal[feature] == wanted and not (len(skipped) and skipped[feature]):
                features[count] = feature
                count += 1
    return n_numeric, count


@_uncounted
def _add_slices(
    train: _Side,
    test: _Side,
    features: np.ndarray,
    n_numeric: int,
    packed: _Slice,
    earlier: np.ndarray,
    sums: np.ndarray,
    lengths: np.ndarray,
    scratch: _Scratch,
) -> None:
    """Set `sums` to `earlier`, if any, plus every pair's rough distance over `features`."""
    for start in range(0, len(features), _SLICE):
        part = features[start : start + _SLICE]
        numeric = min(max(n_numeric - start, 0), len(part))
        _pack_both(train, test, part, numeric, packed, lengths)
        so_far = sums if start else earlier
        for first in range(0, len(test.y), HEIGHT):
            place = first * len(packed.norms)
            _rough_distances(packed, first, numeric, len(part), so_far, sums, place, scratch.minima)


@_uncounted
def _pack_both(
    train: _Side, test: _Side, features: np.ndarray, n_numeric: int, packed: _Slice, lengths: np.ndarray
) -> None:
    _pack(train.rough, packed.tiles, packed.norms, features, n_numeric, 1.0)
    _pack(test.rough, packed.queries, packed.query_norms, features, n_numeric, -2.0)
    for row in range(len(train.y), len(packed.norms)):
        packed.norms[row] = np.inf
    for row in range(len(test.y)):
        lengths[row] += packed.query_norms[row]


@_uncounted
def _pack(
    rough: np.ndarray,
    tiles: np.ndarray,
    norms: np.ndarray,
    features: np.ndarray,
    n_numeric: int,
    factor: float,
) -> None:
    padded, k = len(norms), len(features)
    for start in range(0, padded, WIDTH):
        total = splat(0.0)
        for j in range(k):
            values = load(rough, features[j] * padded + start)
            if j < n_numeric:
                total = add_product(total, values, values)
                values = add_product(splat(0.0), splat(factor), values)
            store(tiles, start * k + j * WIDTH, values)
        store(norms, start, total)


@_uncounted
def _rough_distances(
    packed: _Slice,
    first: int,
    n_numeric: int,
    k: int,
    earlier: np.ndarray,
    sums: np.ndarray,
    place: int,
    minima: np.ndarray,
) -> None:
    """For the test rows from `first`, put the blocks at `place` in `sums`, and find each lane's minimum."""
    tiles, norms, queries, _ = packed
    padded, query = len(norms), first // WIDTH * WIDTH * k + first % WIDTH
    store_block(minima, 0, block_of(splat(np.inf)))
    for start in range(0, padded, WIDTH):
        block = block_of(load(norms, start))
        for j in range(n_numeric):
            block = add_products(block, queries, query + j * WIDTH, load(tiles, start * k + j * WIDTH))
        for j in range(n_numeric, k):
            block = add_mismatches(block, queries, query + j * WIDTH, load(tiles, start * k + j * WIDTH))
        if len(earlier):
            block = add_blocks(block, load_block(earlier, first * padded + start * HEIGHT))
        store_block(sums, place + start * HEIGHT, block)
        store_block(minima, 0, lesser_blocks(block, load_block(minima, 0)))


@kernel(inline="always")
def _bound(minima: np.ndarray, start: int, neighbors: int) -> float:
    """The least lane minimum that `neighbors` lanes reach: at least that many rows are so near."""
    lanes, bound = load(minima, start), np.float32(np.inf)
    for lane in range(WIDTH):
        value = minima[np.uint64(start + lane)]
        enough = count_bits(not_above(lanes, splat(value))) >= neighbors
        bound = min(bound, value if enough else np.float32(np.inf))
    return np.float64(bound)


@kernel(inline="always")
def _margin(bound: float, length: float, depth: int) -> float:
    """Rough distances near `bound` that differ by more than this are in their true order.

    Through sums `depth` terms deep, a row at distance d is rounded by less than rate × (5 length + 4 d).
    """
    rate = (depth + 8) * 2.0**-24
    if length > 1e30 or rate > 0.01:
        return np.inf
    return 3 * rate * (5 * length + 4 * abs(bound + length)) + 1e-30


@kernel(inline="always")
def _rows_within(scratch: _Scratch, q: int, limit: float, n: int) -> int:
    rough, masks, close = scratch.rough, scratch.masks, scratch.close
    # Two passes, since a branch per tile would be mispredicted at every hit.
    limits, hits, count = splat(limit), 0, 0
    for tile in range(0, len(close), WIDTH):
        bits = not_above(load(rough, tile * HEIGHT + q * WIDTH), limits)
        masks[np.uint64(hits)] = bits | tile << WIDTH
        hits += bits != 0
    for hit in range(hits):
        tile, bits = masks[hit] >> WIDTH, masks[hit] & (1 << WIDTH) - 1
        while bits:
            close[np.uint64(count)] = tile + lowest_bit(bits)
            count += 1
            bits &= bits - 1
    while close[count - 1] >= n:
        count -= 1
    return count


@kernel(inline="always")
def _rough_distance(rough: np.ndarray, q: int, other: int) -> float:
    lane = other % WIDTH
    return rough[(other - lane) * HEIGHT + q * WIDTH + lane]


@kernel(inline="always")
def _varied(scratch: _Scratch, q: int) -> bool:
    """Whether the first close rows differ. If not they are likely copies, which no precision tells apart."""
    first = _rough_distance(scratch.rough, q, scratch.close[0])
    place = 1
    while place < 4 and _rough_distance(scratch.rough, q, scratch.close[place]) == first:
        place += 1
    return place < 4


@_uncounted
def _direct_distances(
    train: np.ndarray, test: np.ndarray, exact: tuple, row: int, norms: np.ndarray, scratch: _Scratch, q: int
) -> None:
    """Replace one test row's rough distances by whole ones, from differences: slower, but far closer."""
    _, features, n_numeric = exact
    padded, least = len(norms), splat(np.inf)
    for start in range(0, padded, WIDTH):
        total = add_product(splat(0.0), splat(0.0), load(norms, start))  # 0, or NaN for the padding
        for j in range(len(features)):
            values, own = (
                load(train, features[j] * padded + start),
                splat(test[np.uint64(features[j]), np.uint64(row)]),
            )
            if j < n_numeric:
                differences = add_product(values, splat(-1.0), own)
                total = add_product(total, differences, differences)
            else:
                total = add_mismatch(total, own, values)
        store(scratch.rough, start * HEIGHT + q * WIDTH, total)
        least = lesser(total, least)
    store(scratch.minima, q * WIDTH, least)


@kernel(inline="always")
def _direct_margin(bound: float, length: float, k: int) -> float:
    """Rounding the two rows moves a distance's root by less than `shift`, and the sum adds `rate` of it."""
    shift, rate = 3 * 2.0**-24 * np.sqrt(length), (k + 8) * 2.0**-24
    if length > 1e30 or rate > 0.01:
        return np.inf
    return 4 * shift * np.sqrt(bound) + 16 * shift**2 + 3 * rate * bound + 1e-30


@kernel(inline="always")
def _sift(scratch: _Scratch, q: int, margin: float, count: int) -> tuple[int, int]:
    """Put the sure neighbours first in `close`, then the rows in doubt. Returns where each kind ends."""
    rough, lanes, close, spare = scratch.rough, scratch.lanes, scratch.close, scratch.nearest
    neighbors = len(spare)
    store(lanes, 0, splat(np.inf))
    for i in range(count):
        lanes[i] = _rough_distance(rough, q, close[i])
    values, sure, doubtful = load(lanes, 0), 0, 0
    for i in range(count):
        maybe_nearer = count_bits(not_above(values, splat(lanes[i] + margin))) - 1
        surely_nearer = WIDTH - count_bits(not_above(splat(lanes[i] - margin), values))
        if maybe_nearer < neighbors:
            spare[sure] = close[i]
            sure += 1
        elif surely_nearer < neighbors:
            close[doubtful] = close[i]
            doubtful += 1
    for i in range(doubtful - 1, -1, -1):
        close[sure + i] = close[i]
    for i in range(sure):
        close[i] = spare[i]
    return sure, sure + doubtful


@kernel(inline="always")
def _disagree(y: np.ndarray, close: np.ndarray, start: int, stop: int) -> bool:
    """Whether it matters which of these rows vote."""
    place = start + 1
    while place < stop and y[close[place]] == y[close[start]]:
        place += 1
    return place < stop


@kernel(inline="always")
def _keep_nearest(
    train: np.ndarray, test: np.ndarray, exact: tuple, row: int, scratch: _Scratch, sure: int, count: int
) -> None:
    """Of the ascending rows after the `sure` ones, move the nearest forward. The earlier row wins a tie."""
    weights, features, n_numeric = exact
    close, distances, nearest = scratch.close, scratch.distances, scratch.nearest
    last = len(nearest) - sure - 1
    for i in range(count - sure):
        other, distance = close[sure + i], 0.0
        for j in range(n_numeric):
            distance += ((train[features[j], other] - test[features[j], row]) * weights[features[j]]) ** 2
        for j in range(n_numeric, len(features)):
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
        close[sure + i] = nearest[i]


@kernel(inline="always")
def _vote(y: np.ndarray, close: np.ndarray, neighbors: int, shares: np.ndarray, row: int) -> int:
    for c in range(shares.shape[1]):
        shares[row, c] = 0.0
    for i in range(neighbors):
        shares[row, y[close[i]]] += 1.0
    best = 0
    for c in range(shares.shape[1]):
        shares[row, c] /= neighbors
        best = c if shares[row, c] > shares[row, best] else best
    return best


@kernel(inline="always")
def _mean(y: np.ndarray, y_values: np.ndarray, close: np.ndarray, ordered: np.ndarray) -> float:
    """Summed in ascending order, so that the order in which the neighbours were found leaves no mark."""
    for i in range(len(ordered)):
        place, code = i, y[close[i]]
        while place > 0 and code < ordered[place - 1]:
            ordered[place] = ordered[place - 1]
            place -= 1
        ordered[place] = code
    total = 0.0
    for code in ordered:
        total += y_values[code]
    return total / len(ordered)
