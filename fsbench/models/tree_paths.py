"""What each feature adds to a booster's prediction along a row's paths (Saabas's attribution)."""

import re
from typing import Any

import numpy as np
import scipy  # loads scipy.sparse on first use


def path_contributions(booster: Any, matrix: Any) -> tuple[np.ndarray, np.ndarray]:
    """The margins (outputs, rows) of a LightGBM booster, and contributions (features, outputs, rows).

    A split's feature is credited with the change in value from its node to the child that a row takes.
    """
    (n_rows, n_features), n_outputs = matrix.shape, booster.num_model_per_iteration()
    text = booster.model_to_string()
    n_leaves, leaf_values = _field(text, "num_leaves", int), _field(text, "leaf_value", float)
    first_leaves = n_leaves.cumsum() - n_leaves
    reached = first_leaves + booster.predict(matrix, pred_leaf=True, num_threads=1).reshape(n_rows, -1)
    margins = leaf_values[reached].reshape(n_rows, -1, n_outputs).sum(axis=1).T

    leaves, features, changes = _path_steps(text, n_leaves, leaf_values)
    outputs = np.repeat(np.arange(len(n_leaves)) % n_outputs, n_leaves)[leaves]
    per_leaf = scipy.sparse.csr_array(
        (changes, (leaves, features * n_outputs + outputs)), shape=(len(leaf_values), n_features * n_outputs)
    )
    in_leaf = scipy.sparse.csr_array(
        (np.ones(reached.size), reached.ravel(), np.arange(n_rows + 1) * len(n_leaves)),
        shape=(n_rows, len(leaf_values)),
    )
    return margins, (in_leaf @ per_leaf).toarray(order="F").T.reshape(n_features, n_outputs, n_rows)


def _path_steps(text: str, n_leaves: np.ndarray, leaf_values: np.ndarray) -> list[np.ndarray]:
    """For every split above every leaf: the leaf, the split's feature and the change in value.

    Nodes are numbered across all trees, with the splits first and then the leaves.
    """
    features, n_splits = _field(text, "split_feature", int), n_leaves - 1
    values = np.r_[_field(text, "internal_value", float), leaf_values]
    first_split = np.repeat(n_splits.cumsum() - n_splits, n_splits)
    first_leaf = len(features) + np.repeat(n_leaves.cumsum() - n_leaves, n_splits)
    parents = np.full(len(values), -1)
    for side in ("left_child", "right_child"):
        children = _field(text, side, int)  # a split's number in its tree, or ~leaf
        parents[np.where(children < 0, first_leaf + ~children, first_split + children)] = range(len(features))

    leaves = np.arange(len(leaf_values))
    nodes, steps = len(features) + leaves, []
    while len(nodes):
        has_parent = parents[nodes] >= 0
        leaves, nodes, above = leaves[has_parent], nodes[has_parent], parents[nodes[has_parent]]
        steps.append((leaves, features[above], values[nodes] - values[above]))
        nodes = above
    return [np.concatenate(each) for each in zip(*steps, strict=True)]


def _field(text: str, name: str, dtype: type) -> np.ndarray:
    """One field of all the trees in a model's text, end to end."""
    return np.array(" ".join(re.findall(f"\n{name}=(.*)", text)).split(), dtype)
