"""What each feature adds to a tree's prediction, along a row's path (Saabas's attribution)."""

import numpy as np

from fsbench.kernels.compiler import kernel


@kernel()
def add_path_credit(
    children: np.ndarray,
    features: np.ndarray,
    leaf_values: np.ndarray,
    leaf_weights: np.ndarray,
    leaves: np.ndarray,
    credit: np.ndarray,
) -> None:
    """Add to `credit` (features, rows) the change of the node's mean at each split above each row's leaf.

    `children` is (2, splits): a later split's number, or ~leaf. `features` holds each split's feature.
    """
    n_splits = len(features)
    values = np.concatenate((np.zeros(n_splits), leaf_values))
    weights = np.concatenate((np.zeros(n_splits), leaf_weights))
    parents = np.zeros(len(values), np.int64)
    for split in range(n_splits - 1, -1, -1):
        for child in children[:, split]:
            node = child if child >= 0 else n_splits + ~child
            parents[node] = split
            weights[split] += weights[node]
            values[split] += weights[node] * values[node]
        values[split] /= weights[split]
    for row in range(len(leaves)):
        node = n_splits + leaves[row]
        while node:
            credit[features[parents[node]], row] += values[node] - values[parents[node]]
            node = parents[node]
