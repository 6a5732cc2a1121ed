"""Turning real vectors into boolean masks, with a subset per row. No mask is empty."""

import numpy as np

from fsbench.errors import InputError
from fsbench.kernels.masks import listed, sampled, sizes_of


def top_k(values: np.ndarray, k: int) -> np.ndarray:
    """Select the k largest entries of each vector.

    Parameters
    ----------
    values : ndarray of shape (n_subsets, n_features)
        A real vector per row.
    k : int
        How many entries to select. Among equal entries, the later one is selected.

    Returns
    -------
    ndarray of bool, with the shape of `values`
        A mask per row.
    """
    values = np.asarray(values)
    if not 1 <= k <= values.shape[-1]:
        raise InputError(f"k must be from 1 to the {values.shape[-1]} entries of a vector, and is {k}.")
    cut = np.partition(values, -k, axis=-1)[..., -k, None]
    masks = values >= cut
    if np.count_nonzero(masks) == k * cut.size:
        return masks
    tied = values == cut
    surplus = masks.sum(axis=-1, keepdims=True) - k
    return masks & ~(tied & (tied.cumsum(axis=-1) <= surplus))


def threshold(values: np.ndarray, cut: float = 0.5, *, k: int | None = None) -> np.ndarray:
    """Select the entries above a threshold, or the largest entry if none is above it.

    Parameters
    ----------
    values : ndarray of shape (n_subsets, n_features)
        A real vector per row.
    cut : float
        The threshold.
    k : int, optional
        If given, the k largest entries are selected instead. Pass `evaluate.k` to serve both kinds of study.

    Returns
    -------
    ndarray of bool, with the shape of `values`
        A mask per row.
    """
    values = np.asarray(values)
    if k is not None:
        return top_k(values, k)
    masks = values > cut
    empty = ~masks.any(axis=-1)
    if empty.any():
        masks[empty] = top_k(values[empty], 1)
    return masks


def s_transfer(values: np.ndarray, rng: np.random.Generator, *, k: int | None = None) -> np.ndarray:
    """The S-shaped transfer function: set each bit with probability sigmoid(value).

    Parameters
    ----------
    values : ndarray of shape (n_subsets, n_features)
        A real vector per row, such as a particle's velocity.
    rng : numpy.random.Generator
        The generator that the search was given.
    k : int, optional
        If given, the k bits whose probability most exceeds their random draw are set.

    Returns
    -------
    ndarray of bool, with the shape of `values`
        A mask per row. No mask is empty.
    """
    chances = (1 + np.tanh(np.asarray(values) / 2)) / 2  # the sigmoid, in a form that cannot overflow
    return threshold(chances - rng.random(chances.shape, np.float32), 0, k=k)


def v_transfer(
    steps: np.ndarray, masks: np.ndarray, rng: np.random.Generator, *, k: int | None = None
) -> np.ndarray:
    """The V-shaped transfer function: flip each bit with probability |tanh(step)|.

    Parameters
    ----------
    steps : ndarray of shape (n_subsets, n_features)
        A real vector per row, such as a particle's velocity.
    masks : ndarray of bool, with the shape of `steps`
        The current subsets.
    rng : numpy.random.Generator
        The generator that the search was given.
    k : int, optional
        If given, the k bits that end up most firmly set are kept.

    Returns
    -------
    ndarray of bool, with the shape of `steps`
        The new masks. No mask is empty.
    """
    flips = abs(np.tanh(steps)) - rng.random(np.shape(steps))
    return threshold(np.where(masks, -flips, flips), 0, k=k)


def non_empty(masks: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Switch on one random feature in each empty mask, in place."""
    empty = np.flatnonzero(~masks.any(axis=1))
    masks[empty, rng.integers(masks.shape[1], size=len(empty))] = True
    return masks


def random_part(masks: np.ndarray, counts: np.ndarray | int, rng: np.random.Generator) -> np.ndarray:
    """A random choice of each mask's features, or all of them if the mask has too few."""
    wanted = np.full(len(masks), counts, np.int64)
    return sampled(np.ascontiguousarray(masks), wanted, rng.random(wanted.sum()))


def drawn(weights: np.ndarray, counts: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Draw each row's features without replacement, in proportion to their weights, which are above 0."""
    # Such draws are a race of exponential clocks, which needs only one pass.
    speeds = weights / np.maximum(rng.standard_exponential(weights.shape, np.float32), 1e-30)
    masks = np.zeros(weights.shape, bool)
    for mask, row, count in zip(masks, speeds, counts.clip(max=weights.shape[1]), strict=True):
        mask[np.argpartition(row, -count)[-count:]] = True
    return masks & (weights > 0)


def repaired(masks: np.ndarray, k: int | None, rng: np.random.Generator) -> np.ndarray:
    """Add or drop random features, so that each mask has k features, or without k at least one."""
    if k is None:
        return non_empty(masks, rng)
    surplus = sizes_of(masks) - k
    return masks ^ random_part(masks ^ (surplus < 0)[:, None], abs(surplus), rng)


def flipped(masks: np.ndarray, rate: float, rng: np.random.Generator) -> np.ndarray:
    """Flip each bit with chance `rate`, in place."""
    places = rng.choice(masks.size, rng.binomial(masks.size, rate), replace=False)
    masks[np.unravel_index(places, masks.shape)] ^= True
    return masks


def distinct(masks: np.ndarray) -> np.ndarray:
    """The ascending positions of the masks that repeat no earlier one."""
    first: dict[bytes, int] = {}
    for position, bits in enumerate(np.packbits(masks, axis=1)):
        first.setdefault(bits.tobytes(), position)
    return np.fromiter(first.values(), np.intp)


def to_subsets(masks: np.ndarray) -> np.ndarray:
    """The form that scorers take: ascending features, padded with -1."""
    return listed(np.ascontiguousarray(masks))


def to_masks(subsets: np.ndarray, n_features: int) -> np.ndarray:
    """Masks of subsets that have no padding."""
    masks = np.zeros((len(subsets), n_features), bool)
    masks[np.arange(len(subsets))[:, None], subsets] = True
    return masks
