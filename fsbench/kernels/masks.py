"""Between the masks that searches propose and the lists of features that scorers take."""

import numpy as np

from fsbench.kernels.compiler import kernel

_BLOCK = 128


@kernel(inline="always")
def _count(mask: np.ndarray) -> int:
    count = np.int32(0)
    for j in range(len(mask)):
        count = np.int32(count + mask[j])
    return int(count)


@kernel()
def _list(mask: np.ndarray, found: np.ndarray) -> int:
    """Write the mask's features to `found`, which has a spare entry, and count them."""
    size = 0
    for start in range(0, len(mask), _BLOCK):
        block = mask[start : start + _BLOCK]
        if _count(block):
            for j in range(len(block)):  # with no branch, which half-full masks would mispredict
                found[np.uint64(size)] = start + j
                size += block[j]
    return size


@kernel()
def sizes_of(masks: np.ndarray) -> np.ndarray:
    sizes = np.empty(len(masks), np.int64)
    for i in range(len(masks)):
        sizes[i] = _count(masks[i])
    return sizes


@kernel()
def listed(masks: np.ndarray) -> np.ndarray:
    """Each mask's features in ascending order, padded with -1 to the longest."""
    longest = 1
    for size in sizes_of(masks):
        longest = max(longest, size)
    subsets, found = np.full((len(masks), longest), -1, np.int32), np.empty(masks.shape[1] + 1, np.int32)
    for i in range(len(masks)):
        for slot in range(_list(masks[i], found)):
            subsets[i, slot] = found[slot]
    return subsets


@kernel()
def sampled(masks: np.ndarray, counts: np.ndarray, draws: np.ndarray) -> np.ndarray:
    """Masks of `counts[i]` features from mask i, or all that it has. Each takes one uniform draw."""
    parts, found = np.zeros(masks.shape, np.bool_), np.empty(masks.shape[1] + 1, np.int32)
    used = 0
    for i in range(len(masks)):
        left = _list(masks[i], found) if counts[i] else 0
        for _ in range(min(counts[i], left)):
            place = int(draws[used] * left)
            parts[i, found[place]] = True
            used, left = used + 1, left - 1
            found[place] = found[left]
    return parts


@kernel()
def keys_and_sizes(subsets: np.ndarray, tags: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Per subset, the wrapping sum of its features' tags, and their number."""
    keys, sizes = np.zeros(len(subsets), np.uint64), np.zeros(len(subsets), np.int64)
    for i in range(len(subsets)):
        key, size = np.uint64(0), 0
        for feature in subsets[i]:
            if feature >= 0:
                key += tags[feature]
                size += 1
        keys[i], sizes[i] = key, size
    return keys, sizes
