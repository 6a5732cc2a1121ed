"""A table in the form that the boosting kernel takes, with shuffled shadows of its columns."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
import scipy  # loads scipy.special on first use

from fsbench.core.dataset import Dataset
from fsbench.kernels.stumps import BINS, stump_gains


@dataclass(frozen=True, eq=False)
class Terms:
    """Binned features, and the curves in them that boosting may fit beside stumps."""

    bins: np.ndarray  # (features, rows); bin 0 holds the missing values
    nominal: np.ndarray
    # (features, 2, BINS): a line and a V in a number's normal scores, or the two commonest levels
    curves: np.ndarray
    targets: np.ndarray  # (outputs, rows)
    weights: np.ndarray

    @classmethod
    def of(cls, rows: Dataset) -> Terms:
        nominal = rows.n_levels > 0
        bins, lines = np.zeros(rows.columns.shape, np.uint8), np.zeros((rows.n_features, BINS))
        for j, column in enumerate(rows.columns):
            known = ~np.isnan(column)
            if nominal[j]:
                bins[j, known] = _level_bins(column[known].astype(np.int64))
            elif known.any():
                bins[j, known] = 1 + (_quantiles(column[known]) * (BINS - 1)).astype(np.uint8)
                counts = np.bincount(bins[j, known], minlength=BINS)
                lines[j] = scipy.special.ndtri(
                    np.where(counts > 0, (counts.cumsum() - counts / 2) / counts.sum(), 0.5)
                )
        curves = np.stack([lines, abs(lines)], axis=1)
        curves[nominal] = np.eye(BINS)[1:3]
        return cls(bins, nominal, curves, rows.outcome.robust_responses(), rows.row_weights)

    def with_shadows(self, donors: list[np.ndarray]) -> Terms:
        """These features, followed by a shadow of each for every array of donor rows."""
        copies = self.with_features(np.tile(np.arange(len(self.bins)), len(donors) + 1))
        return replace(
            copies, bins=np.vstack([self.bins, *(self.bins.take(rows, axis=1) for rows in donors)])
        )

    def with_features(self, features: np.ndarray) -> Terms:
        return replace(
            self, bins=self.bins[features], nominal=self.nominal[features], curves=self.curves[features]
        )

    def gains(self, rows: np.ndarray, offered: np.ndarray, rate: float) -> np.ndarray:
        """Each feature's share of what boosting gains on these rows."""
        if not len(rows):
            return np.zeros(len(self.bins))
        bins, targets = self.bins.take(rows, axis=1), self.targets.take(rows, axis=1)
        gains = stump_gains(bins, self.nominal, self.curves, targets, self.weights[rows], offered, rate)
        return gains / gains.sum() if gains.any() else gains


def _quantiles(values: np.ndarray) -> np.ndarray:
    """Each value's place between 0 and 1; equal values share their middle one."""
    _, codes, counts = np.unique(values, return_inverse=True, return_counts=True)
    return ((counts.cumsum() - counts / 2) / len(values))[codes]


def _level_bins(codes: np.ndarray) -> np.ndarray:
    """The commonest levels get a bin each, and the rest share the last."""
    places = np.argsort(np.argsort(-np.bincount(codes), kind="stable"))
    return np.minimum(1 + places, BINS - 1)[codes]
