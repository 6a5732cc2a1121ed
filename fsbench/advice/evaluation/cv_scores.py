"""Out-of-fold predictions, their scores, and how far those can be trusted."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from fsbench.advice.findings import Interval
from fsbench.core.dataset import Dataset
from fsbench.core.fold import Fold
from fsbench.core.splits import Splits
from fsbench.models.metrics import Metric
from fsbench.stats.significance import LEVEL, standard_error
from fsbench.stats.splits import MIN_TESTED_ROWS, mean_overlap, variance_correction

Output = tuple[np.ndarray, np.ndarray]  # a model's predictions and probabilities for one fold's test rows

_BLOCKS = 30
# A batch of new rows half as large as the table has twice the estimate's variance, and the two add up.
_VARIANCES = 3
_ROUNDING = 1e-12


class Gain(NamedTuple):
    """One score minus another on the same rows. Without degrees of freedom there is no test."""

    value: float | None
    error: float = 0.0
    freedom: int = 0

    @property
    def interval(self) -> Interval:
        if self.value is None or self.freedom < 1:
            return None
        reach = float(special.stdtrit(self.freedom, 1 - LEVEL / 2)) * self.error
        return self.value - reach, self.value + reach

    @property
    def p(self) -> float | None:
        if self.value is None or self.freedom < 1 or self.error < _ROUNDING:
            return None
        return float(2 * special.stdtr(self.freedom, -abs(self.value) / self.error))

    @property
    def is_positive(self) -> bool:
        """Whether the gain is significantly above zero."""
        return self.interval is not None and self.interval[0] > _ROUNDING

    def times(self, sign: int) -> Gain:
        return self if self.value is None else self._replace(value=sign * self.value)

    def plus(self, shift: float) -> Gain:
        return self if self.value is None else self._replace(value=self.value + shift)


@dataclass(frozen=True, eq=False)
class HeldOutRows:
    """The test rows of some splits. A row that several splits test appears once for each."""

    dataset: Dataset  # it needs columns only if a metric reads them
    splits: Splits
    pooled: frozenset[str] = frozenset()  # the metrics to compute over all rows at once

    @cached_property
    def by_fold(self) -> list[np.ndarray]:
        return [test for _, test in self.splits]

    @cached_property
    def positions(self) -> np.ndarray:
        return np.concatenate(self.by_fold)

    @cached_property
    def fold_truths(self) -> list[Dataset]:
        return [Fold.cut(self.dataset, split).test for split in self.splits]

    @cached_property
    def truth(self) -> Dataset:
        """All the test rows, fold after fold."""
        shares = [fold.uncensored_share for fold in self.fold_truths if fold.uncensored_share is not None]
        return replace(
            self.dataset.take(self.positions), uncensored_share=np.concatenate(shares) if shares else None
        )

    @cached_property
    def are_too_few(self) -> bool:
        return len(np.unique(self.positions)) < MIN_TESTED_ROWS

    @property
    def are_independent(self) -> bool:
        return self.dataset.groups is None and self.dataset.time is None

    @cached_property
    def blocks(self) -> np.ndarray:
        """A random block for each test row. A group is in one block, and so are a row's appearances."""
        groups = self.truth.groups
        units = (
            pd.factorize(self.positions)[0] if groups is None else np.unique(groups, return_inverse=True)[1]
        )
        return np.random.default_rng(0).permutation(units.max() + 1)[units] % _BLOCKS

    @cached_property
    def overlap(self) -> float:
        return mean_overlap(self.by_fold, self.dataset.n_rows)

    def mean_gain(self, differences: np.ndarray) -> Gain:
        """The mean of a difference per fold, with Nadeau and Bengio's corrected standard error."""
        if not len(differences):
            return Gain(None)
        if len(differences) < 2 or self._correction is None or self.are_too_few:
            return Gain(float(differences.mean()))
        return Gain(
            float(differences.mean()), standard_error(differences, self._correction), len(differences) - 1
        )

    def last(self, n_folds: int) -> HeldOutRows:
        """Of the last folds only, which under `time` train on the most rows."""
        return self if n_folds >= len(self.splits) else replace(self, splits=list(self.splits)[-n_folds:])

    @cached_property
    def _correction(self) -> float | None:
        return variance_correction(self.splits, self.dataset.n_rows)


@dataclass(frozen=True, eq=False)
class CrossValidated:
    """One procedure's output on the test rows of every fold."""

    rows: HeldOutRows
    outputs: Sequence[Output]
    _by_fold: dict[str, np.ndarray] = field(default_factory=dict, init=False, repr=False)
    _by_block: dict[str, np.ndarray] = field(default_factory=dict, init=False, repr=False)

    @cached_property
    def predicted(self) -> np.ndarray:
        return np.concatenate([predicted for predicted, _ in self.outputs])

    @cached_property
    def probabilities(self) -> np.ndarray:
        return np.concatenate([probabilities for _, probabilities in self.outputs])

    def per_fold(self, metric: Metric) -> np.ndarray:
        """NaN in the folds where the metric is undefined."""
        if metric.name not in self._by_fold:
            pairs = zip(self.rows.fold_truths, self.outputs, strict=True)
            self._by_fold[metric.name] = np.array([metric.of(truth, *output) for truth, output in pairs])
        return self._by_fold[metric.name]

    def estimate(self, metric: Metric) -> float | None:
        if metric.name in self.rows.pooled:
            return metric.value(self.rows.truth, self.predicted, self.probabilities)
        values = finite(self.per_fold(metric))
        return float(values.mean()) if len(values) else None

    def interval(self, metric: Metric) -> Interval:
        """Where the score on a new batch of rows, half as large as the table, should fall 95 times in 100.

        Folds show how groups and periods differ. But they are few, and stratifying them hides the variation
        of the class shares. So the wider of the intervals from the folds and from the rows is taken.
        """
        rows, estimate = self.rows, self.estimate(metric)
        if estimate is None or rows.are_too_few:
            return None
        reaches = [_reach(_jackknife_variance(self._without_blocks(metric)), _BLOCKS - 1)]
        variance, n_folds = self._variance_between_folds(metric)
        if n_folds > 1:
            reaches.append(_reach(variance, _BLOCKS - 1 if rows.are_independent else n_folds - 1))
        low, high = np.clip([estimate - max(reaches), estimate + max(reaches)], *metric.bounds).tolist()
        return low, high

    def gain(self, other: CrossValidated, metric: Metric, over_folds: bool = False) -> Gain:
        """This score minus the other's.

        The error comes from a jackknife over blocks of rows or whole groups. It comes from the corrected
        t-test over folds if `over_folds` asks for that, or if periods differ more than their rows suggest.
        """
        ours, theirs = self.estimate(metric), other.estimate(metric)
        if ours is None or theirs is None or self.rows.are_too_few:
            return Gain(None if ours is None or theirs is None else ours - theirs)
        if metric.name in self.rows.pooled:
            differences = finite(self._without_folds(metric) - other._without_folds(metric))
            by_folds = Gain(ours - theirs, _jackknife_variance(differences) ** 0.5, len(differences) - 1)
        else:
            by_folds = self.rows.mean_gain(finite(self.per_fold(metric) - other.per_fold(metric)))
            if over_folds and by_folds.freedom:
                return by_folds
        differences = finite(self._without_blocks(metric) - other._without_blocks(metric))
        by_rows = Gain(ours - theirs, _jackknife_variance(differences) ** 0.5, len(differences) - 1)
        return by_folds if self.rows.dataset.time is not None and by_folds.error > by_rows.error else by_rows

    def _variance_between_folds(self, metric: Metric) -> tuple[float, int]:
        """The variance of the estimate as the folds show it, and the number of folds that it rests on."""
        if metric.name in self.rows.pooled:
            values = finite(self._without_folds(metric))
            return _jackknife_variance(values), len(values)
        values, overlap = finite(self.per_fold(metric)), self.rows.overlap
        if len(values) < 2 or overlap >= 1:
            return 0.0, 0
        # Overlapping test sets have correlated scores, so more splits do not keep narrowing the interval.
        return float(values.var(ddof=1) * (1 / len(values) + overlap / (1 - overlap))), len(values)

    def _without_blocks(self, metric: Metric) -> np.ndarray:
        if metric.name not in self._by_block:
            self._by_block[metric.name] = self._leaving_out(self.rows.blocks, metric)
        return self._by_block[metric.name]

    def _without_folds(self, metric: Metric) -> np.ndarray:
        sizes = [len(test) for test in self.rows.by_fold]
        if len(sizes) < 2 or self.rows.are_independent:
            return np.empty(0)
        return self._leaving_out(np.repeat(np.arange(len(sizes)), sizes), metric)

    def _leaving_out(self, blocks: np.ndarray, metric: Metric) -> np.ndarray:
        """The pooled score with each block left out in turn."""
        if len(labels := np.unique(blocks)) < 2:
            return np.empty(0)
        # Metrics that rank the rows are several times quicker on rows that are nearly in order.
        order = np.argsort(self.probabilities[:, -1] if self.probabilities.size else self.predicted)
        rests = (order[blocks[order] != label] for label in labels)
        truth = self.rows.truth
        return np.array(
            [metric.of(truth.take(rest), self.predicted[rest], self.probabilities[rest]) for rest in rests]
        )


def finite(values: np.ndarray) -> np.ndarray:
    return values[np.isfinite(values)]


def _jackknife_variance(left_out: np.ndarray) -> float:
    values = finite(left_out)
    return float(values.var() * (len(values) - 1)) if len(values) else 0.0


def _reach(variance: float, freedom: int) -> float:
    return float(special.stdtrit(freedom, 1 - LEVEL / 2) * np.sqrt(_VARIANCES * variance))
