"""Naive Bayes, in a default form and as R's e1071 computes it."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated

import numpy as np
from pydantic import Field

from fsbench.core.column_entries import moments, row_counts
from fsbench.core.dataset import Dataset
from fsbench.core.encoding import centre_and_spread
from fsbench.kernels.bayes import likelihood_table, sum_subsets
from fsbench.models.base import Model, SplitScorer, log_priors

# A larger table of log-likelihoods is not kept, but recomputed in parts for each batch.
_LARGEST_TABLE = 16_000_000


@dataclass(frozen=True)
class NaiveBayes(Model):
    """Gaussian for numeric columns and Laplace-smoothed for nominal ones. Units do not matter."""

    name = "nb"
    compiled = True
    takes_weights = True
    reach = (300, 20_000)

    variance_floor: Annotated[
        float, Field(gt=0, le=1, description="a class's smallest variance, as a share of the column's")
    ] = 0.001

    def prepare(self, train: Dataset, test: Dataset, seed: int) -> SplitScorer:
        counts = np.bincount(train.y, row_counts(train), train.n_classes)
        means, squares = moments(train.columns, train.y, train.n_classes, train)
        floor = self.variance_floor * centre_and_spread(train)[1][:, None] ** 2
        deviations = np.sqrt(np.maximum(squares / np.where(counts > 0, counts, 1), floor))
        deviations[:, counts == 0] = np.nan
        shares = [(table + 1) / (counts + len(table)) for table in _level_counts(train)]
        return _BayesScorer(train, test, means, deviations, shares, as_e1071=False)


@dataclass(frozen=True)
class NaiveBayesE1071(Model):
    """As R's e1071: sample deviations, no smoothing, and 0.001 for a deviation or a density of 0."""

    name = "nb_e1071"
    compiled = True
    reach = (300, 20_000)

    def prepare(self, train: Dataset, test: Dataset, seed: int) -> SplitScorer:
        counts = np.bincount(train.y, minlength=train.n_classes)
        means, squares = moments(train.columns, train.y, train.n_classes, train)
        deviations = np.where(squares > 0, np.sqrt(squares / np.maximum(counts - 1, 1)), 0.001)
        deviations[:, counts < 2] = np.nan
        shares = [np.where(table > 0, table / np.maximum(counts, 1), 0.001) for table in _level_counts(train)]
        return _BayesScorer(train, test, means, deviations, shares, as_e1071=True)


def _level_counts(rows: Dataset) -> Iterator[np.ndarray]:
    """A (levels, classes) table per nominal feature."""
    weights = None if rows.weights is None else row_counts(rows)
    for j in np.flatnonzero(rows.n_levels):
        cells = rows.columns[j].astype(np.int64) * rows.n_classes + rows.y
        yield np.bincount(cells, weights, rows.n_levels[j] * rows.n_classes).reshape(-1, rows.n_classes)


class _BayesScorer(SplitScorer):
    def __init__(
        self,
        train: Dataset,
        test: Dataset,
        means: np.ndarray,
        deviations: np.ndarray,
        level_shares: list[np.ndarray],
        as_e1071: bool,
    ) -> None:
        super().__init__(test)
        self._values, self._means, self._deviations = test.columns, means, deviations
        self._as_e1071 = as_e1071
        self._level_logs = np.log(np.concatenate([np.ones((0, train.n_classes)), *level_shares]))
        self._level_starts = np.where(train.n_levels > 0, np.cumsum(train.n_levels) - train.n_levels, -1)
        self._priors = np.repeat(log_priors(train)[:, None], test.n_rows, axis=1)

    def fit_predict(self, features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        from scipy.special import softmax

        totals = [self._priors[:, rows] + table.sum(axis=0) for rows, table in self._parts(features)]
        scores = np.concatenate(totals, axis=1).T
        return scores.argmax(axis=1), softmax(scores, axis=1)

    def predict(self, subsets: np.ndarray) -> np.ndarray:
        return self._sum(subsets, np.ones(len(subsets)), None, soft=False)

    def true_class_probability(self, subsets: np.ndarray) -> np.ndarray:
        return self._sum(subsets, np.ones(len(subsets)), None, soft=True)

    def predict_toggled(self, base: np.ndarray, toggles: np.ndarray) -> np.ndarray:
        return self._sum(*_as_changes(base, toggles), base, soft=False)

    def true_class_probability_toggled(self, base: np.ndarray, toggles: np.ndarray) -> np.ndarray:
        return self._sum(*_as_changes(base, toggles), base, soft=True)

    def _sum(self, subsets: np.ndarray, signs: np.ndarray, base: np.ndarray | None, soft: bool) -> np.ndarray:
        if self._whole is not None:
            start = self._priors if base is None else self._priors + self._whole[base].sum(axis=0)
            return sum_subsets(self._whole, start, subsets, signs, self.truth, soft)[soft]
        base = np.arange(0) if base is None else base
        used = np.union1d(subsets[subsets >= 0], base)
        places = np.where(subsets < 0, -1, np.searchsorted(used, subsets)).astype(np.int32)
        found = []
        for rows, table in self._parts(used):
            start = self._priors[:, rows] + table[np.searchsorted(used, base)].sum(axis=0)
            found.append(sum_subsets(table, start, places, signs, self.truth[rows], soft)[soft])
        return np.concatenate(found, axis=1)

    @cached_property
    def _whole(self) -> np.ndarray | None:
        fits = len(self._values) * self._priors.size <= _LARGEST_TABLE
        return self._table(np.arange(len(self._values)), slice(None)) if fits else None

    def _parts(self, features: np.ndarray) -> Iterator[tuple[slice, np.ndarray]]:
        step = max(_LARGEST_TABLE // 8 // (len(features) * len(self._priors)), 1)
        for start in range(0, len(self.truth), step):
            yield slice(start, start + step), self._table(features, slice(start, start + step))

    def _table(self, features: np.ndarray, rows: slice) -> np.ndarray:
        values = np.ascontiguousarray(self._values[features, rows])
        gaussians = self._means[features], self._deviations[features]
        return likelihood_table(
            values, *gaussians, self._level_starts[features], self._level_logs, self._as_e1071
        )


def _as_changes(base: np.ndarray, toggles: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return toggles.astype(np.int32).reshape(-1, 1), np.where(np.isin(toggles, base), -1.0, 1.0)
