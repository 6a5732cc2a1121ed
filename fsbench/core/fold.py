"""One split of a table, in the forms that methods need. Each form is learnt from the training rows alone."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from typing import Any

import numpy as np

from fsbench.core.constraints import Constraints
from fsbench.core.dataset import Dataset
from fsbench.core.frames import as_data_frame
from fsbench.core.splits import Split


@dataclass(frozen=True, eq=False)
class Fold:
    train: Dataset
    test: Dataset

    @classmethod
    def cut(cls, dataset: Dataset, split: Split) -> Fold:
        return cls.of(dataset.take(split[0]), dataset.take(split[1]))

    @classmethod
    def of(cls, train: Dataset, test: Dataset) -> Fold:
        """The test rows gain what their metrics must learn from the training rows."""
        learnt = train.outcome.for_test_rows(test.outcome)
        return cls(train, replace(test, **learnt) if learnt else test)

    @classmethod
    def untested(cls, dataset: Dataset) -> Fold:
        """Every row trains."""
        return cls(dataset, dataset.take(np.arange(0)))

    @cached_property
    def native(self) -> Fold:
        """Missing values stay. A level that no training row has becomes missing, so it leaves no trace."""
        return self._coded(fill=False)

    @cached_property
    def imputed(self) -> Fold:
        """As `native`, with the training mean or mode in place of every missing value."""
        return self._coded(fill=True)

    @cached_property
    def dense(self) -> Fold:
        return Fold(self.train.dense(), self.test.dense())

    @cached_property
    def candidates(self) -> Fold:
        """Without the features that are always kept."""
        if not self.train.always_keep:
            return Fold(self.train, self.test)
        return self.with_features(self.train.candidates)

    @cached_property
    def for_filters(self) -> Dataset:
        """The training rows' imputed candidates, with a target of classes or numbers."""
        rows = self.imputed.candidates.train
        changes = rows.outcome.for_filters()
        return replace(rows, **changes) if changes else rows

    @cached_property
    def constraints(self) -> Constraints:
        return Constraints(self.train)

    def frames(self, text_as_categories: bool = False) -> tuple[Any, Any]:
        """The training and the test rows as DataFrames. Levels that neither has leave no trace."""
        train, test = (as_data_frame(rows, text_as_categories) for rows in (self.train, self.test))
        for name in train.select_dtypes("category"):
            levels = train[name].cat.categories
            seen = levels[levels.isin(train[name]) | levels.isin(test[name])]
            train[name], test[name] = (
                train[name].cat.set_categories(seen),
                test[name].cat.set_categories(seen),
            )
        return train, test

    def with_features(self, features: np.ndarray) -> Fold:
        return Fold(self.train.with_features(features), self.test.with_features(features))

    def _coded(self, fill: bool) -> Fold:
        nominal = incomplete = self.train.n_levels > 0
        if fill and not self.train.is_sparse:
            incomplete = np.isnan(self.train.columns).any(axis=1) | np.isnan(self.test.columns).any(axis=1)
        if not (nominal | incomplete).any():
            return Fold(self.train, self.test)
        train, test, levels = self.train.columns.copy(), self.test.columns.copy(), list(self.train.levels)
        for j in np.flatnonzero(incomplete & ~nominal):
            self._fill_with_mean(train[j], test[j])
        for j in np.flatnonzero(nominal):
            levels[j] = self._recode(train[j], test[j], levels[j] or (), fill)
        return Fold(
            replace(self.train, columns=train, levels=tuple(levels)),
            replace(self.test, columns=test, levels=tuple(levels)),
        )

    def _fill_with_mean(self, train: np.ndarray, test: np.ndarray) -> None:
        known, mean = ~np.isnan(train), 0.0
        if known.any():
            weights = None if self.train.weights is None else self.train.weights[known]
            # Clipping keeps a constant column constant, whatever the mean's rounding.
            mean = np.clip(np.average(train[known], weights=weights), train[known].min(), train[known].max())
        train[~known] = mean
        test[np.isnan(test)] = mean

    def _recode(
        self, train: np.ndarray, test: np.ndarray, levels: tuple[str, ...], fill: bool
    ) -> tuple[str, ...] | None:
        """Recode one nominal feature in place, and return its new levels."""
        missing, as_numbers = max(len(levels), 1), self.train.levels_as_numbers and bool(levels)
        train_codes, test_codes = (
            np.where(np.isnan(part), missing, part).astype(int) for part in (train, test)
        )
        counts = np.bincount(train_codes, self.train.weights, missing + 1)[:missing]
        seen = counts > 0
        values = _level_numbers(levels) if as_numbers else np.where(seen, np.cumsum(seen) - 1, np.nan)
        values = np.append(values, np.nan)
        if fill:
            values[np.isnan(values)] = np.nan_to_num(values[counts.argmax()])
        train[:], test[:] = values[train_codes], values[test_codes]
        return None if as_numbers else tuple(compress(levels, seen.tolist()))


def _level_numbers(names: tuple[str, ...]) -> np.ndarray:
    """The labels if all are numbers, else their positions from 1, as R's conversion gives."""
    positions = np.arange(1.0, len(names) + 1)
    try:
        labels = np.array([float(name) for name in names])
    except ValueError:
        return positions
    return labels if np.isfinite(labels).all() else positions
