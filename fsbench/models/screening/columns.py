"""Arithmetic on many columns at once."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from fsbench.core.dataset import Dataset

_CELLS_PER_BLOCK = 2_000_000


def numeric_blocks(rows: Dataset) -> Iterator[tuple[np.ndarray, Any]]:
    """The numeric features and their values. A dense table comes in blocks, to bound memory."""
    numeric = np.flatnonzero(rows.n_levels == 0)
    step = max(len(numeric) if rows.is_sparse else _CELLS_PER_BLOCK // rows.n_rows, 1)
    for start in range(0, len(numeric), step):
        features = numeric[start : start + step]
        yield features, rows.columns if len(features) == rows.n_features else rows.columns[features]


def unit_range(values: np.ndarray) -> np.ndarray:
    """Each row of `values` scaled to run from 0 to 1. A constant row becomes 0."""
    shifted = values - values.min(axis=1, keepdims=True)
    spans = shifted.max(axis=1, keepdims=True)
    shifted /= np.where(spans > 0, spans, 1)
    return shifted


def ratio(numerator: np.ndarray, denominator: np.ndarray) -> np.ndarray:
    """The quotient, or 0 where the denominator is 0."""
    return np.divide(numerator, denominator, out=np.zeros(np.shape(numerator)), where=denominator > 0)
