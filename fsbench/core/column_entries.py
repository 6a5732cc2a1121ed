"""One form in which kernels take dense, sparse and weighted columns alike."""

from typing import Any, NamedTuple

import numpy as np

from fsbench.core.dataset import Dataset
from fsbench.kernels.moments import class_moments, weighted_class_moments

# Up to this size, sums whose result depends on the layout are taken on a dense copy.
_CHEAP_COPY_CELLS = 10_000_000


class Entries(NamedTuple):
    """Feature j has the entries starts[j] to starts[j + 1]. A row that is not listed holds zero."""

    starts: np.ndarray
    rows: np.ndarray  # empty if each feature lists every row, in order
    values: np.ndarray


def entries_of(columns: Any) -> Entries:
    if isinstance(columns, np.ndarray):
        return Entries(np.arange(len(columns) + 1) * columns.shape[1], np.empty(0, np.int32), columns.ravel())
    return Entries(
        columns.indptr.astype(np.int64), columns.indices.astype(np.int32, copy=False), columns.data
    )


def dense_if_small(rows: Dataset) -> Dataset:
    """So that a small table gives the same result to the last digit, however it is stored."""
    return rows.dense() if rows.n_rows * rows.n_features <= _CHEAP_COPY_CELLS else rows


def row_counts(rows: Dataset) -> np.ndarray:
    """How many observations each row stands for. Weights are scaled up to a mean of at least 1."""
    return rows.row_weights / min(rows.row_weights.mean(), 1)


def moments(columns: Any, y: np.ndarray, n_classes: int, rows: Dataset) -> tuple[np.ndarray, np.ndarray]:
    """Means and summed squared deviations of some columns over `rows`, each (features, classes).

    Rows whose y is -1 are skipped.
    """
    if isinstance(columns, np.ndarray) and rows.weights is None:
        return class_moments(columns, y, n_classes)
    return weighted_class_moments(*entries_of(columns), y, n_classes, row_counts(rows))
