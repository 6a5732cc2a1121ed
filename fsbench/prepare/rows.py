"""The labelled rows that selectors and classifiers are given."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from fsbench.prepare.stopwatch import SharedSteps


@dataclass(frozen=True, eq=False)
class Rows:
    """Feature-major rows with no missing value. Treat the arrays as read-only.

    A class may have no row here, or just one: codes are those of the whole dataset.
    """

    columns: np.ndarray  # float64, C order, (features, rows); nominal values are codes from 0
    y: np.ndarray  # int64, from 0 to n_classes - 1
    n_classes: int
    n_levels: np.ndarray  # int64 per feature: its levels in the training rows, or 0 if numeric
    groups: np.ndarray | None = None
    # shared(key, compute) does work such as binning once for all the selectors on these rows.
    shared: SharedSteps = field(default_factory=SharedSteps, init=False, repr=False)

    @property
    def n_features(self) -> int:
        return len(self.columns)

    @property
    def n_rows(self) -> int:
        return len(self.y)

    @cached_property
    def constant(self) -> np.ndarray:
        return self.columns.min(axis=1) == self.columns.max(axis=1)

    def with_features(self, features: np.ndarray) -> Rows:
        return replace(self, columns=self.columns[features], n_levels=self.n_levels[features])

    def without_features(self, features: np.ndarray) -> Rows:
        return self.with_features(np.delete(np.arange(self.n_features), features)) if len(features) else self

    def take(self, positions: np.ndarray) -> Rows:
        groups = None if self.groups is None else self.groups[positions]
        return replace(self, columns=self.columns.take(positions, axis=1), y=self.y[positions], groups=groups)
