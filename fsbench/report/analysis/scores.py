"""One selector's results on one dataset."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from fsbench.report.analysis.measures import MEASURES
from fsbench.stats.significance import stability
from fsbench.store.records import DatasetRecord, Result

_COLUMN = {name: j for j, name in enumerate(MEASURES)}
Interval = tuple[float, float, float]  # an estimate, and its two ends


@dataclass(eq=False)
class Entry:
    """Runs, and repeats of the same folds, are averaged within a split: they are no further splits."""

    record: DatasetRecord
    grid: np.ndarray  # of Results: (repeats, folds, runs)
    values: np.ndarray  # (repeats, folds, runs, measures), with NaN where one is undefined

    @cached_property
    def results(self) -> list[Result]:
        return self.grid.ravel().tolist()

    @property
    def n_runs(self) -> int:
        return self.grid.shape[2]

    def per_split(self, metric: str) -> np.ndarray:
        return self._per_split[:, _COLUMN[metric]]

    def per_run(self, metric: str) -> np.ndarray:
        """Each run's mean over the splits."""
        return known(_mean(self.values[..., _COLUMN[metric]], (0, 1)))

    def mean(self, metric: str) -> float:
        return self._means[_COLUMN[metric]]

    def spread(self, metric: str) -> float | None:
        """The SD over splits."""
        return sample_sd(known(self.per_split(metric)))

    @cached_property
    def _per_split(self) -> np.ndarray:
        return _mean(self.values, (0, 2) if repeats_same_folds(self.record) else (2,)).reshape(
            -1, len(_COLUMN)
        )

    @cached_property
    def _means(self) -> list[float]:
        return _mean(self._per_split, (0,)).tolist()

    @cached_property
    def test_share(self) -> float | None:
        """Test rows over training rows; None where every repeat has the same single split."""
        trained = np.array([result.n_train for result in self.results])
        if self.record.cv.get("train_rows") or (self.record.timed and self.grid.shape[1] == 1):
            return None
        if self.record.timed:  # the periods after the first share the remaining rows
            return (self.record.n_rows - trained.min()) / self.grid.shape[1] / trained.mean()
        return self.record.n_rows / trained.mean() - 1

    @cached_property
    def subsets(self) -> list[np.ndarray]:
        return [np.array(result.features, np.int32) for result in self.results]

    @property
    def has_one_split(self) -> bool:
        return len(self._per_split) == 1

    @cached_property
    def stability(self) -> Interval | None:
        """Over the splits, averaged over runs. With one split it is over the runs."""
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
    """In place of an Entry, the means that someone printed."""

    row: dict[str, Any] = field(default_factory=dict)

    def mean(self, metric: str) -> float:
        value = self.row.get(metric)
        return np.nan if value is None else value

    def spread(self, metric: str) -> float | None:
        return self.row.get(f"{metric}_sd")


def repeats_same_folds(record: DatasetRecord) -> bool:
    return record.timed or bool(record.cv.get("leave_one_group_out"))


def known(values: np.ndarray) -> np.ndarray:
    return values[~np.isnan(values)]


def sample_sd(values: np.ndarray) -> float | None:
    return float(values.std(ddof=1).round(14)) if len(values) > 1 else None


def _mean(values: np.ndarray, axes: tuple[int, ...]) -> np.ndarray:
    """Of the known values; NaN, without a warning, where there are none."""
    with np.errstate(invalid="ignore"):
        return np.nansum(values, axes) / (~np.isnan(values)).sum(axes)
