"""The inner loops of the dependency-based search strategy."""

import numpy as np

from fsbench.kernels.compiler import kernel


@kernel()
def replace_once(
    children: np.ndarray,
    open_slots: np.ndarray,
    active: np.ndarray,
    guides: np.ndarray,
    guide_rows: np.ndarray,
    draws: np.ndarray,
) -> np.ndarray:
    """One pass of step 2's loop for each `active` child, in place. Returns (replaced, replacement) pairs.

    `guides[i]` lists, for the features of child i's elite, their rows of mutual information in `guide_rows`.
    `draws` holds two uniform numbers per active child.
    """
    k, width = children.shape[1], guide_rows.shape[1]
    pairs = np.empty((2, len(active)), np.int64)
    taken = np.zeros(width, np.bool_)
    choices = np.empty(width + 1, np.int64)
    for a in range(len(active)):
        child, slots = children[active[a]], open_slots[active[a]]
        count = 0
        for slot in range(k):
            choices[count] = slot
            count += slots[slot]
            taken[child[slot]] = True
        slot = choices[int(draws[a, 0] * count)]
        leaving = child[slot]
        slots[slot] = taken[leaving] = False
        closest = guides[active[a], 0]
        for row in guides[active[a]]:
            if guide_rows[row, leaving] > guide_rows[closest, leaving]:
                closest = row
        information, count = guide_rows[closest], 0
        least = information[leaving]
        for feature in range(width):  # equation 5
            choices[count] = feature
            count += (information[feature] >= least) & (not taken[feature])
        for feature in child:
            taken[feature] = False
        child[slot] = choices[int(draws[a, 1] * count)]
        pairs[0, a], pairs[1, a] = leaving, child[slot]
    return pairs


@kernel()
def diverse_survivors(ranked: np.ndarray, explained: np.ndarray, least: float, count: int) -> np.ndarray:
    """Steps 4 and 5: positions of `count` subsets of `ranked`, the diverse ones first, then the best left.

    `explained[g, f]` is I(f; g) / H(f), and 1 on the diagonal.
    """
    total, k = ranked.shape
    width = len(explained)
    reach = np.zeros((count, width), np.float32)  # how well a kept subset's closest feature explains each
    chosen = np.empty(count, np.int64)
    used = np.zeros(total, np.bool_)
    most_alike = (1 - least) * 2 * k
    kept = 0
    for i in range(total):
        if kept == count:
            break
        own = reach[kept]
        for f in range(width):
            own[f] = 0
        for g in ranked[i]:
            row = explained[g]
            for f in range(width):
                own[f] = max(own[f], row[f])
        differs = True
        for other in range(kept):
            alike = 0.0
            for slot in range(k):
                alike += (
                    reach[other, np.uint32(ranked[i, slot])] + own[np.uint32(ranked[chosen[other], slot])]
                )
            if alike > most_alike:
                differs = False
                break
        if differs:
            chosen[kept], used[i] = i, True
            kept += 1
    for i in range(total):
        if kept < count and not used[i]:
            chosen[kept] = i
            kept += 1
    return chosen
