"""One rule's predictions on the test rows of every fold, and how far its scores can be trusted."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

from fsbench.advice.findings import Interval
from fsbench.core.dataset import Dataset
from fsbench.models.metrics import METRICS
from fsbench.models.score import Scored
from fsbench.stats.significance import LEVEL, interval

_BLOCKS = 30
# A batch of new rows half as large as the table has twice the estimate's variance, and the two add up.
_VARIANCES = 3


def proper_loss(metrics: dict[str, float | None]) -> float:
    """The squared error of the probabilities, or of the quantity."""
    return metrics["brier"] or 0.0 if "brier" in metrics else (metrics["rmse"] or 0.0) ** 2


def gain_interval(differences: np.ndarray, n_folds: int) -> Interval:
    """The corrected 95% interval of a mean difference between folds."""
    if len(differences) < 2:
        return None
    low, high = interval(differences, 1 / (n_folds - 1))
    return float(low), float(high)


@dataclass(frozen=True, eq=False)
class CrossValidated:
    dataset: Dataset
    rows: list[np.ndarray]  # per fold
    folds: list[Scored]

    def values(self, metric: str) -> np.ndarray:
        """Of the folds where the metric is defined, which depends on their rows alone."""
        return np.array([value for fold in self.folds if (value := fold.metrics[metric]) is not None])

    def mean(self, metric: str) -> float | None:
        values = self.values(metric)
        return float(values.mean()) if len(values) else None

    @property
    def losses(self) -> np.ndarray:
        return np.array([proper_loss(fold.metrics) for fold in self.folds])

    @cached_property
    def truth(self) -> Dataset:
        """The rows tested, fold after fold, without their columns."""
        return self.dataset.with_features(np.arange(0)).take(np.concatenate(self.rows))

    @cached_property
    def predicted(self) -> np.ndarray:
        return np.concatenate([fold.predicted for fold in self.folds])

    @cached_property
    def probabilities(self) -> np.ndarray:
        return np.concatenate([fold.probabilities for fold in self.folds])

    def interval(self, metric: str) -> Interval:
        """Where the score on a new batch of rows, half as large as the table, should fall 95 times in 100.

        Folds show how groups and periods differ. But they are few, and hide the luck of the class shares,
        which they even out. So the rows' own variance is a floor.
        """
        values = self.values(metric)
        if len(values) < 2:
            return None
        by_folds, by_rows = values.var(ddof=1) / len(values), self._jackknife_variance(metric)
        are_independent = self.dataset.groups is None and self.dataset.time is None
        fold_freedom = _BLOCKS - 1 if are_independent else len(values) - 1
        quantiles = special.stdtrit([fold_freedom, _BLOCKS - 1], 1 - LEVEL / 2)
        reach = (quantiles * np.sqrt(_VARIANCES * np.array([by_folds, by_rows]))).max()
        return tuple(
            np.clip([values.mean() - reach, values.mean() + reach], *METRICS[metric].bounds).tolist()
        )

    def shows_signal(self) -> bool:
        """Whether the predictions order the rows better than chance, however ill calibrated they are."""
        if not self.dataset.classes:
            excess = np.array(
                [_correlation(self.dataset.y[rows], fold.predicted) for rows, fold in self._pairs]
            )
        elif len(areas := self.values("auc")) > 2:
            excess = areas - 0.5
        else:
            weights = np.bincount(self.truth.y, self.truth.weights)
            excess = self.values("accuracy") - weights.max() / weights.sum()
        ends = gain_interval(excess, len(self.folds))
        return ends is not None and ends[0] > 1e-12

    @property
    def _pairs(self) -> list[tuple[np.ndarray, Scored]]:
        return list(zip(self.rows, self.folds, strict=True))

    def _jackknife_variance(self, name: str) -> float:
        """Of the pooled score, from leaving out one random block of rows or groups at a time."""
        metric, truth = METRICS[name], self.truth
        units = np.arange(truth.n_rows) if truth.groups is None else truth.groups
        codes = np.unique(units, return_inverse=True)[1]
        blocks = np.random.default_rng(0).permutation(codes.max() + 1)[codes] % _BLOCKS
        scores = []
        for block in np.unique(blocks):
            rest = np.flatnonzero(blocks != block)
            guesses = self.probabilities[rest] if metric.needs_probabilities else self.predicted[None, rest]
            scores.append(np.asarray(metric.measure(truth.take(rest), guesses)).item())
        defined = [score for score in scores if math.isfinite(score)]
        return float(np.var(defined)) * (len(defined) - 1) if defined else 0.0


def _correlation(truth: np.ndarray, predicted: np.ndarray) -> float:
    return float(np.corrcoef(truth, predicted)[0, 1]) if np.ptp(truth) > 0 and np.ptp(predicted) > 0 else 0.0
