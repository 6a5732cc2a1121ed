"""Discretising features. Nominal features keep their levels.

The filters that count see only `Bins`, and so need not know whether the rows are sparse or weighted.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from fsbench.core.column_entries import entries_of, row_counts
from fsbench.core.dataset import Dataset
from fsbench.kernels.cuts import mdl_bins, weighted_mdl_bins
from fsbench.kernels.information import contingency, entropies, information_with, weighted_information_with
from fsbench.models.screening.columns import numeric_blocks, ratio, unit_range


class Labels(NamedTuple):
    """One column of codes from 0."""

    codes: np.ndarray
    n_values: int


class Tables(NamedTuple):
    """Statistics of each feature's contingency table of bins against classes."""

    chi_square: np.ndarray
    bins_used: np.ndarray
    in_majority: np.ndarray  # the rows in their bin's largest class
    entropy: np.ndarray


class Bins(NamedTuple):
    codes: Any  # int32, (features, rows); sparse if the rows are
    n_bins: np.ndarray
    unlisted: np.ndarray  # per feature, the bin of the rows that sparse codes leave out
    weights: np.ndarray | None  # None if the codes are dense and unweighted

    def of(self, feature: int) -> Labels:
        if isinstance(self.codes, np.ndarray):
            return Labels(self.codes[feature], self.n_bins[feature])
        listed = slice(*self.codes.indptr[feature : feature + 2])
        column = np.full(self.codes.shape[1], self.unlisted[feature], np.int32)
        column[self.codes.indices[listed]] = self.codes.data[listed]
        return Labels(column, self.n_bins[feature])

    def only(self, features: np.ndarray) -> Bins:
        return Bins(self.codes[features], self.n_bins[features], self.unlisted[features], self.weights)

    def information_with(self, other: Labels) -> np.ndarray:
        """I(feature; other) in bits."""
        codes = other.codes.astype(np.int32, copy=False)
        if self.weights is None:
            return information_with(self.codes, self.n_bins, codes, other.n_values)
        return weighted_information_with(*self._entries(), codes, other.n_values, self.weights)

    def entropies(self) -> np.ndarray:
        if self.weights is None:
            return entropies(self.codes, self.n_bins)
        return self.tables(Labels(np.zeros(self.codes.shape[1], np.int64), 1)).entropy

    def tables(self, classes: Labels) -> Tables:
        weights = np.ones(len(classes.codes)) if self.weights is None else self.weights
        return Tables(*contingency(*self._entries(), *classes, weights))

    def _entries(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        return *entries_of(self.codes), self.unlisted, self.n_bins


def is_plain(rows: Dataset) -> bool:
    """Whether the quicker kernels, which count dense rows in integers, apply."""
    return not rows.is_sparse and rows.weights is None


def target_labels(rows: Dataset) -> Labels:
    """The classes, or the quartile bins of a numeric target."""
    return rows.shared("binned target", lambda: Labels(*rows.outcome.as_categories(row_counts(rows))))


def level_bins(rows: Dataset) -> Bins:
    """The levels of a dense table's nominal features. Every numeric feature has a single bin."""
    codes = np.zeros(rows.columns.shape, np.int32)
    codes[rows.n_levels > 0] = rows.columns[rows.n_levels > 0]
    weights = None if is_plain(rows) else row_counts(rows)
    return Bins(codes, np.maximum(rows.n_levels, 1), np.zeros(rows.n_features, np.int64), weights)


def _sparse_bins(rows: Dataset, codes: np.ndarray, n_bins: np.ndarray, unlisted: np.ndarray) -> Bins:
    from scipy.sparse import csr_array

    placed = csr_array((codes, rows.columns.indices, rows.columns.indptr), rows.columns.shape)
    return Bins(placed, n_bins, unlisted, row_counts(rows))


def equal_width_bins(rows: Dataset, bins: int) -> Bins:
    def cut_dense() -> Bins:
        found = level_bins(rows)
        for features, values in numeric_blocks(rows):
            found.codes[features] = np.minimum(unit_range(values) * bins, bins - 1)
            found.n_bins[features] = bins
        return found

    def cut_sparse() -> Bins:
        least = rows.columns.min(axis=1).toarray().ravel()
        spans = rows.columns.max(axis=1).toarray().ravel() - least
        owners = np.repeat(np.arange(rows.n_features), np.diff(rows.columns.indptr))
        codes = np.minimum(ratio(rows.columns.data - least[owners], spans[owners]) * bins, bins - 1)
        zeros = np.clip(ratio(-least, spans) * bins, 0, bins - 1)
        return _sparse_bins(
            rows, codes.astype(np.int32), np.full(rows.n_features, bins), zeros.astype(np.int64)
        )

    return rows.shared(("equal width", bins), cut_sparse if rows.is_sparse else cut_dense)


def supervised_bins(rows: Dataset, count_rows: bool = False) -> Bins:
    """Fayyad and Irani's bins, as Weka's evaluators make them, or with `count_rows` as FSelector does."""
    target = target_labels(rows)

    def weighted(values: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        return weighted_mdl_bins(*entries_of(values), *target, row_counts(rows), count_rows)

    def cut() -> Bins:
        if rows.is_sparse:
            return _sparse_bins(rows, *weighted(rows.columns))
        found = level_bins(rows)
        for features, values in numeric_blocks(rows):
            if is_plain(rows):
                codes, n_bins = mdl_bins(values, values.argsort(axis=1), *target, count_rows)
            else:
                codes, n_bins, _ = weighted(values)
            found.codes[features], found.n_bins[features] = codes.reshape(values.shape), n_bins
        return found

    return rows.shared(("mdl", count_rows), cut)


def class_information(bins: Bins, rows: Dataset) -> np.ndarray:
    """I(feature; class) in bits."""
    return bins.information_with(target_labels(rows))


def class_uncertainty(bins: Bins, rows: Dataset) -> np.ndarray:
    """The symmetrical uncertainty of each feature and the class."""
    codes, n_classes = target_labels(rows)
    alone = Bins(codes.astype(np.int32)[None], np.array([n_classes]), np.zeros(1, np.int64), bins.weights)
    return ratio(2 * class_information(bins, rows), bins.entropies() + alone.entropies())
