"""Out-of-fold predictions, their scores, and how far those can be trusted."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import special

from fsbench.advice.findings import Interval
from fsbench.core.dataset import Dataset
from fsbench.core.fold import Fold
from fsbench.core.splits import Splits
from fsbench.models.metrics import Metric
from fsbench.models.score import Scored
from fsbench.selectors.auto.scoring import SplitScores, standard_error
from fsbench.stats.significance import LEVEL
from fsbench.stats.significance import standard_error as corrected_error
from fsbench.stats.splits import MIN_TESTED_ROWS, mean_overlap, variance_correction

# A batch of new rows half as large as the table has twice the estimate's variance, and the two add up.
_VARIANCES = 3
_ROUNDING = 1e-12


class ScoreGain(NamedTuple):
    """One score minus another on the same rows. Without degrees of freedom there is no test."""

    value: float | None
    error: float = 0.0
    freedom: int = 0

    @property
    def interval(self) -> Interval:
        if self.value is None or self.freedom < 1:
            return None
        reach = _reach(self.error, self.freedom)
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

    def times(self, sign: int) -> ScoreGain:
        return self if self.value is None else self._replace(value=sign * self.value)

    def plus(self, shift: float) -> ScoreGain:
        return self if self.value is None else self._replace(value=self.value + shift)

    def less_bias(self, bias: float) -> ScoreGain:
        """The bias is itself an estimate, about as uncertain as it is large, so the interval widens too."""
        return self.plus(-bias)._replace(error=float(np.hypot(self.error, bias)))


@dataclass(frozen=True, eq=False)
class HeldOutRows:
    """The test rows of some splits. A row that several splits test appears once for each."""

    dataset: Dataset  # it needs columns only if a metric reads them
    splits: Splits
    pooled: frozenset[str] = frozenset()  # the metrics to compute over all rows at once
    _scorers: dict[str, SplitScores] = field(default_factory=dict, init=False, repr=False)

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
        return self.dataset.take(self.positions)

    @cached_property
    def are_too_few(self) -> bool:
        return len(np.unique(self.positions)) < MIN_TESTED_ROWS

    @cached_property
    def overlap(self) -> float:
        return mean_overlap(self.by_fold, self.dataset.n_rows)

    @cached_property
    def baseline(self) -> CrossValidated:
        """Chance: a model with no column, trained and tested on the same rows as every other model."""
        outputs = (self.dataset.take(train).outcome.baseline(len(test)) for train, test in self.splits)
        return CrossValidated(self, [unscored(*output) for output in outputs])

    def scorer(self, metric: Metric) -> SplitScores:
        if metric.name not in self._scorers:
            is_pooled = metric.name in self.pooled
            self._scorers[metric.name] = SplitScores(self.dataset, self.splits, metric, is_pooled)
        return self._scorers[metric.name]

    def mean_gain(self, differences: np.ndarray) -> ScoreGain:
        """The mean of a difference per fold, with Nadeau and Bengio's corrected standard error."""
        if not len(differences):
            return ScoreGain(None)
        if len(differences) < 2 or self._correction is None or self.are_too_few:
            return ScoreGain(float(differences.mean()))
        error = corrected_error(differences, self._correction)
        return ScoreGain(float(differences.mean()), error, len(differences) - 1)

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
    folds: Sequence[Scored]
    known_pseudo_values: dict[str, np.ndarray] = field(default_factory=dict, repr=False)  # by metric
    _by_fold: dict[str, np.ndarray] = field(default_factory=dict, init=False, repr=False)

    @cached_property
    def predicted(self) -> np.ndarray:
        return np.concatenate([fold.predicted for fold in self.folds])

    @cached_property
    def probabilities(self) -> np.ndarray:
        return np.concatenate([fold.probabilities for fold in self.folds])

    def per_fold(self, metric: Metric) -> np.ndarray:
        """NaN in the folds where the metric is undefined."""
        if metric.name not in self._by_fold:
            pairs = zip(self.rows.fold_truths, self.folds, strict=True)
            values = [metric.of(truth, fold.predicted, fold.probabilities) for truth, fold in pairs]
            self._by_fold[metric.name] = np.array(values)
        return self._by_fold[metric.name]

    def estimate(self, metric: Metric) -> float | None:
        is_pooled = metric.name in self.rows.pooled
        values = np.array([self.rows.scorer(metric).mean(self.folds)]) if is_pooled else self.per_fold(metric)
        return float(finite(values).mean()) if len(finite(values)) else None

    def interval(self, metric: Metric) -> Interval:
        """Where the score on a new batch of rows, half as large as the table, should fall 95 times in 100.

        Folds show how groups and periods differ. But they are few, and stratifying them hides the variation
        of the class shares. So the wider of the intervals from the folds and from the rows is taken.
        """
        estimate = self.estimate(metric)
        if estimate is None or self.rows.are_too_few or len(by_block := self._pseudo_values(metric)) < 2:
            return None
        reach = _reach(standard_error(by_block), len(by_block) - 1)
        by_fold, overlap, data = finite(self.per_fold(metric)), self.rows.overlap, self.rows.dataset
        if len(by_fold) > 1 and overlap < 1 and metric.name not in self.rows.pooled:
            # Overlapping test sets have correlated scores, so more splits do not keep narrowing the interval.
            error = corrected_error(by_fold, overlap / (1 - overlap))
            are_independent = data.groups is None and data.time is None
            reach = max(reach, _reach(error, len(by_block if are_independent else by_fold) - 1))
        low, high = np.clip(estimate + np.sqrt(_VARIANCES) * np.array([-reach, reach]), *metric.bounds)
        return float(low), float(high)

    def gain(self, other: CrossValidated, metric: Metric, over_folds: bool = False) -> ScoreGain:
        """This score minus the other's.

        The standard error comes from a jackknife over blocks of rows, whole groups or stretches of time.
        With `over_folds` it comes from the corrected t-test over folds, where there are scores for that.
        """
        ours, theirs = self.estimate(metric), other.estimate(metric)
        if ours is None or theirs is None:
            return ScoreGain(None)
        if over_folds and metric.name not in self.rows.pooled:
            by_folds = self.rows.mean_gain(finite(self.per_fold(metric) - other.per_fold(metric)))
            if by_folds.freedom:
                return by_folds
        differences = self._pseudo_values(metric) - other._pseudo_values(metric)
        if self.rows.are_too_few or len(differences) < 2:
            return ScoreGain(ours - theirs)
        return ScoreGain(ours - theirs, standard_error(differences), len(differences) - 1)

    def _pseudo_values(self, metric: Metric) -> np.ndarray:
        if metric.name not in self.known_pseudo_values:
            self.known_pseudo_values[metric.name] = self.rows.scorer(metric).pseudo_values(self.folds)
        return self.known_pseudo_values[metric.name]


def unscored(predicted: np.ndarray, probabilities: np.ndarray) -> Scored:
    """A model's output on one fold, for which metrics are computed only when they are asked for."""
    return Scored(predicted, probabilities, {}, 0.0, {})


def finite(values: np.ndarray) -> np.ndarray:
    return values[np.isfinite(values)]


def _reach(error: float, freedom: int) -> float:
    """Half the width of a 95% interval."""
    return float(special.stdtrit(freedom, 1 - LEVEL / 2)) * error
