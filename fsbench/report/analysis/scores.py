"""One selector's results on one dataset."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from fsbench.stats.significance import stability
from fsbench.stats.splits import MIN_TESTED_ROWS, corrected_share
from fsbench.store.records import DatasetRecord, MethodRecord, Result

Interval = tuple[float, float, float]  # an estimate, and the two ends of its interval
# These searches ignore `size_penalty`, which the stores of earlier releases do not record.
_RELEASED_FRONT_SEARCHES = ("nsga2", "sparse_ea", "daea", "pareto")


@dataclass(eq=False)
class Scores:
    """Runs, and repeats of the same folds, are averaged within a split: they are not further splits."""

    record: DatasetRecord
    grid: np.ndarray  # of Results: (repeats, folds, runs)
    values: np.ndarray  # (repeats, folds, runs, measures), with NaN where a measure is undefined
    columns: dict[str, int]  # each measure's place on the last axis of `values`

    @cached_property
    def results(self) -> list[Result]:
        return self.grid.ravel().tolist()

    @property
    def n_runs(self) -> int:
        return self.grid.shape[2]

    def per_result(self, metric: str) -> np.ndarray:
        """(repeats, folds, runs)"""
        return self.values[..., self.columns[metric]]

    def per_split(self, metric: str) -> np.ndarray:
        return self._per_split[:, self.columns[metric]]

    def per_run(self, metric: str) -> np.ndarray:
        """Each run's mean over the splits."""
        return known(_mean(self.per_result(metric), (0, 1)))

    def mean(self, metric: str) -> float:
        return self._means[self.columns[metric]]

    def spread(self, metric: str) -> float | None:
        """The standard deviation over splits."""
        return self._spreads[self.columns[metric]]

    @cached_property
    def _per_split(self) -> np.ndarray:
        averaged = (0, 2) if repeats_same_folds(self.record) else (2,)
        return _mean(self.values, averaged).reshape(-1, len(self.columns))

    @cached_property
    def _means(self) -> list[float]:
        return _mean(self._per_split, (0,)).tolist()

    @cached_property
    def _spreads(self) -> list[float | None]:
        counts = (~np.isnan(self._per_split)).sum(axis=0)
        squares = np.nansum((self._per_split - self._means) ** 2, axis=0)
        spreads = np.sqrt(squares / np.maximum(counts - 1, 1)).round(14)
        return [
            sd if count > 1 else None for sd, count in zip(spreads.tolist(), counts.tolist(), strict=True)
        ]

    @cached_property
    def n_test(self) -> float:
        """The mean number of test rows in a split. Results of earlier releases do not record it."""
        if all(result.n_test for result in self.results):
            return float(np.mean([result.n_test for result in self.results]))
        trained = np.array([result.n_train for result in self.results])
        if self.record.timed:  # the periods after the first share the remaining rows
            return (self.record.n_rows - trained.min()) / self.grid.shape[1]
        return self.record.n_rows - trained.mean()

    @cached_property
    def untestable(self) -> str:
        """Why the splits allow no test or interval, or an empty string if they do."""
        if self.record.cv.get("train_rows") or (repeats_same_folds(self.record) and self.has_one_split):
            return "one fixed split"
        if self.record.test_overlap >= 1:
            return "every split tests the same rows"
        if min(self.n_test * len(self._per_split), self.record.n_rows) < MIN_TESTED_ROWS:
            return "too few rows for a test"
        return ""

    @cached_property
    def test_share(self) -> float | None:
        """The corrected t-test's term for dependent splits; None where the splits allow no test."""
        if self.untestable:
            return None
        n_train = float(np.mean([result.n_train for result in self.results]))
        return corrected_share(self.n_test, n_train, self.record.test_overlap)

    @cached_property
    def subsets(self) -> list[np.ndarray]:
        return [np.array(result.features, np.int32) for result in self.results]

    @cached_property
    def decoy_counts(self) -> np.ndarray:
        """How many decoy columns each subset holds."""
        decoys = set(self.record.decoys)
        is_decoy = np.array([name in decoys for name in self.record.feature_names])
        return np.array([is_decoy[subset].sum() for subset in self.subsets])

    @property
    def has_one_split(self) -> bool:
        return len(self._per_split) == 1

    @cached_property
    def stability(self) -> Interval | None:
        """Nogueira's index over the splits, averaged over runs. With one split it is taken over the runs."""
        subsets, n_features, kept = self.subsets, len(self.record.feature_names), self.record.always_keep
        if kept:
            free = np.delete(np.arange(n_features), kept)
            subsets = [np.searchsorted(free, np.setdiff1d(subset, kept)) for subset in subsets]
        places = np.arange(self.grid.size).reshape(self.grid.shape).transpose(2, 0, 1)
        series = places.reshape(-1, self.grid.size if self.has_one_split else len(self._per_split))
        found = [stability([subsets[i] for i in own], n_features - len(kept)) for own in series]
        defined = [index for index in found if index]
        return tuple(np.mean(defined, axis=0)) if defined else None


@dataclass(eq=False)
class Printed:
    """In place of Scores, the mean scores that someone else reported."""

    row: dict[str, Any] = field(default_factory=dict)

    def mean(self, metric: str) -> float:
        value = self.row.get(metric)
        return np.nan if value is None else value

    def spread(self, metric: str) -> float | None:
        return self.row.get(f"{metric}_sd")


def repeats_same_folds(record: DatasetRecord) -> bool:
    return record.timed or record.same_folds or bool(record.cv.get("leave_one_group_out"))


def size_penalty(method: MethodRecord) -> float:
    """The penalty that the selector's fitness really holds."""
    if method.size_penalty is not None:
        return method.size_penalty
    return 0.0 if method.name in _RELEASED_FRONT_SEARCHES else method.parameters.get("size_penalty") or 0.0


def known(values: np.ndarray) -> np.ndarray:
    return values[~np.isnan(values)]


def sample_sd(values: np.ndarray) -> float | None:
    return float(values.std(ddof=1).round(14)) if len(values) > 1 else None


def _mean(values: np.ndarray, axes: tuple[int, ...]) -> np.ndarray:
    """The mean of the values that are not NaN; NaN, without a warning, where there are none."""
    is_known = values == values
    counts = is_known.sum(axes)
    return np.where(is_known, values, 0).sum(axes) / np.where(counts, counts, np.nan)
