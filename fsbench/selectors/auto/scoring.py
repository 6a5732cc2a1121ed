"""A cross-validated score in any metric, and how much of it each block of test rows accounts for."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from fsbench.core.dataset import Dataset
from fsbench.core.fold import Fold
from fsbench.core.splits import Split
from fsbench.models.metrics import Metric
from fsbench.models.score import Scored

_BLOCKS = 30
# A fold's R² is relative to that fold's own variance. That misleads if the fold is small, or if the folds'
# means differ by enough to hold a real share of the target's variance.
_FEWEST_ROWS_FOR_R2, _MOST_VARIANCE_BETWEEN_FOLDS = 30, 0.1


class SplitScores:
    """Scores the held-out predictions of a model, given as one `Scored` per split.

    The score is the mean over the splits, or if `pooled` one score of all their test rows together. By
    default R² is pooled where folds are small or unlike, and so is a metric that most folds leave undefined.
    """

    def __init__(
        self, dataset: Dataset, splits: Sequence[Split], metric: Metric, pooled: bool | None = None
    ) -> None:
        # Only a user's scorer can read the columns.
        self._data = dataset if metric.is_users else dataset.with_features(np.arange(0))
        self._splits, self.metric = list(splits), metric
        self.pooled = self._needs_pooling() if pooled is None else pooled

    def mean(self, folds: Sequence[Scored]) -> float:
        """NaN if the metric is undefined on every split."""
        return _mean_of_defined(np.array([self.metric.of(*part) for part in self._parts(folds)]))

    def pseudo_values(self, folds: Sequence[Scored]) -> np.ndarray:
        """The jackknife pseudo-value of each block of rows, centred on the score.

        They act as independent per-block scores, even for a metric such as AUC that is no mean over rows.
        A row is in one block however many splits test it, and a block holds whole groups or successive times.
        """
        parts = self._parts(folds)
        whole = np.array([self.metric.of(*part) for part in parts])
        without = np.tile(whole, (self._n_blocks, 1))
        for position, (part, blocks) in enumerate(zip(parts, self._part_blocks, strict=True)):
            test, predicted, probabilities = part
            for block in np.unique(blocks):
                rest = np.flatnonzero(blocks != block)
                without[block, position] = (
                    self.metric.of(test.take(rest), predicted[rest], probabilities[rest])
                    if len(rest)
                    else np.nan
                )
        score = _mean_of_defined(whole)
        shifts = np.nan_to_num(np.array([_mean_of_defined(values) for values in without]) - score)
        return score - (self._n_blocks - 1) * (shifts - shifts.mean())

    def _parts(self, folds: Sequence[Scored]) -> list[tuple[Dataset, np.ndarray, np.ndarray]]:
        """The rows and outputs of which the metric is taken: each split's, or all splits' together."""
        if self.pooled:
            predicted = np.concatenate([fold.predicted for fold in folds])
            return [(self._pooled_rows, predicted, np.concatenate([fold.probabilities for fold in folds]))]
        return [(test, f.predicted, f.probabilities) for test, f in zip(self._tests, folds, strict=True)]

    @cached_property
    def _tests(self) -> list[Dataset]:
        return [Fold.cut(self._data, split).test for split in self._splits]

    @cached_property
    def _pooled_rows(self) -> Dataset:
        rows = self._data.take(np.concatenate([test for _, test in self._splits]))
        shares = [test.uncensored_share for test in self._tests if test.uncensored_share is not None]
        return replace(rows, uncensored_share=np.concatenate(shares)) if shares else rows

    def _needs_pooling(self) -> bool:
        if self.metric.name == "r2":
            return _small_or_unlike(self._tests)
        baseline = self._data.outcome.baseline
        undefined = [self.metric.value(test, *baseline(test.n_rows)) is None for test in self._tests]
        return bool(np.mean(undefined) > 0.5)

    @cached_property
    def _blocks(self) -> np.ndarray:
        """Each row's block, or -1 if no split tests it. A block lies in one fold where it can, for speed."""
        data, first_split = self._data, np.full(self._data.n_rows, -1)
        for number, (_, test) in reversed(list(enumerate(self._splits))):
            first_split[test] = number
        tested = np.flatnonzero(first_split >= 0)
        if data.time is not None:
            units = np.unique(data.time[tested], return_inverse=True)[1]
        else:
            members = tested if data.groups is None else data.groups[tested]
            _, first_rows, units = np.unique(members, return_index=True, return_inverse=True)
            shuffled = np.random.default_rng(0).permutation(len(first_rows))
            units = np.argsort(np.lexsort((shuffled, first_split[tested][first_rows])))[units]
        blocks = np.full(data.n_rows, -1)
        blocks[tested] = np.unique(units * _BLOCKS // (units.max() + 1), return_inverse=True)[1]
        return blocks

    @property
    def _n_blocks(self) -> int:
        return int(self._blocks.max()) + 1

    @cached_property
    def _part_blocks(self) -> list[np.ndarray]:
        per_split = [self._blocks[test] for _, test in self._splits]
        return [np.concatenate(per_split)] if self.pooled else per_split


def standard_error(pseudo_values: np.ndarray) -> float:
    """Of a score, or of the difference of two scores, from its pseudo-values; infinite for one block."""
    count = len(pseudo_values)
    return float(pseudo_values.std(ddof=1) / np.sqrt(count)) if count > 1 else np.inf


def _small_or_unlike(tests: list[Dataset]) -> bool:
    if min(test.n_rows for test in tests) < _FEWEST_ROWS_FOR_R2:
        return True
    within = np.average([test.y.var() for test in tests], weights=[test.n_rows for test in tests])
    return bool(within < (1 - _MOST_VARIANCE_BETWEEN_FOLDS) * np.concatenate([t.y for t in tests]).var())


def _mean_of_defined(values: np.ndarray) -> float:
    defined = values[np.isfinite(values)]
    return float(defined.mean()) if len(defined) else np.nan
