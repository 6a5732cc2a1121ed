"""Counting concordant pairs in n log n, with a Fenwick tree over the event times."""

import numpy as np

from fsbench.kernels.compiler import kernel

# Risks this close are tied, as in scikit-survival. Equal rows can get risks that differ by rounding.
_TIED_RISKS = 1e-8


@kernel()
def concordant_weight(
    risks: np.ndarray,
    orders: np.ndarray,
    levels: np.ndarray,
    n_levels: int,
    event_weights: np.ndarray,
    weights: np.ndarray,
) -> np.ndarray:
    """For each row of `risks`, the summed event_weights[i] * weights[j] of the concordant pairs (i, j).

    A pair is comparable if levels[j] < levels[i], where levels run from 0 to `n_levels` - 1. It is concordant
    if i has the higher risk, and counts a half if the risks are tied. `orders` sorts each row of `risks`.
    """
    totals, tree = np.empty(len(risks)), np.empty(n_levels + 1)
    for s in range(len(risks)):
        risk, order, total = risks[s], orders[s], 0.0
        for margin in (-_TIED_RISKS, _TIED_RISKS):  # the lower risks count in both sweeps, the tied in one
            for node in range(len(tree)):
                tree[node] = 0.0
            entered = 0
            for i in order:
                if event_weights[i] == 0:
                    continue
                while entered < len(order) and risk[order[entered]] - risk[i] < margin:
                    node, weight = levels[order[entered]] + 1, weights[order[entered]]
                    while node < len(tree):
                        tree[node] += weight
                        node += node & -node
                    entered += 1
                node = levels[i]
                while node > 0:
                    total += event_weights[i] * tree[node]
                    node -= node & -node
        totals[s] = total / 2
    return totals
