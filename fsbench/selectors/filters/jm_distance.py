"""Jeffries-Matusita distances between classes, one feature at a time."""

import numpy as np

from fsbench.core.column_entries import moments
from fsbench.core.dataset import Dataset


def class_pairs(rows: Dataset) -> tuple[np.ndarray, np.ndarray]:
    """Every two classes that have rows."""
    present = np.unique(rows.y)
    first, second = np.triu_indices(len(present), 1)
    return present[first], present[second]


def jm_distances(rows: Dataset, y: np.ndarray, variance_floor: float) -> np.ndarray:
    """2(1 - e^-B) as (features, class pairs), from the rows whose `y` is not -1."""
    a, b = class_pairs(rows)
    counts = np.bincount(y[y >= 0], minlength=rows.n_classes)
    means, squares = moments(rows.columns, y, rows.n_classes, rows)
    offsets = means - means[:, y.max(), None]  # exactly 0 for a constant feature
    between = (offsets - (offsets @ counts / counts.sum())[:, None]) ** 2 @ counts
    overall = (squares.sum(axis=1) + between) / max(counts.sum() - 1, 1)
    variances = squares / np.maximum(counts - 1, 1)
    variances = np.where(variances > 0, variances, variance_floor * overall[:, None])
    variances[variances == 0] = 1
    pooled, spreads = variances[:, a] + variances[:, b], np.sqrt(variances)
    overlap = np.exp(-((means[:, a] - means[:, b]) ** 2) / (4 * pooled))
    overlap *= np.sqrt(2 * spreads[:, a] * spreads[:, b] / pooled)
    for j in np.flatnonzero(rows.n_levels):
        cells = y[y >= 0] * rows.n_levels[j] + rows.columns[j, y >= 0].astype(np.int64)
        table = np.bincount(cells, minlength=rows.n_classes * rows.n_levels[j]).reshape(rows.n_classes, -1)
        roots = np.sqrt(table / np.maximum(counts, 1)[:, None])
        overlap[j] = (roots @ roots.T)[a, b]
    overlap[rows.constant] = 1
    return 2 * np.maximum(1 - overlap, 0)


def subsample_labels(y: np.ndarray, share: float, rng: np.random.Generator) -> np.ndarray:
    """`y`, with -1 for the rows outside a stratified sample. A class keeps two rows if it has them."""
    sampled = y.copy()
    for label in np.unique(y):
        members = rng.permutation(np.flatnonzero(y == label))
        sampled[members[max(round(share * len(members)), 2) :]] = -1
    return sampled
