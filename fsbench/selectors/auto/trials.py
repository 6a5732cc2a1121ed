"""The work inside the folds: ranking the columns once, and scoring subsets on the held-out rows."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np

from fsbench.core.constraints import Constraints
from fsbench.core.dataset import Dataset
from fsbench.core.fold import Fold
from fsbench.core.seeds import Seed
from fsbench.models.base import Model
from fsbench.models.metrics import Metric
from fsbench.models.score import Scored, score
from fsbench.selectors.auto.near_copies import DistinctOrder, copies_last
from fsbench.selectors.auto.paths import OnProgress, path_names, rank_columns
from fsbench.selectors.auto.scoring import SplitScores
from fsbench.selectors.auto.votes import agreed_order
from fsbench.selectors.problem import Problem
from fsbench.selectors.univariate_tests import independence_p_values, look_like_noise

_RANKING_SHARE = 0.25  # of the work, for the progress bar


# A step is pickled on its way to a worker. A user's model or metric may not survive that, so whoever runs
# the step supplies both.
Step = Callable[[Fold, Model, Metric, OnProgress], Any]


class Job(NamedTuple):
    split: int
    step: Step


# Returns the jobs' results in order. The number is the share of all the work that is done when they are.
Runner = Callable[[list[Job], float], Sequence[Any]]
# For each path, each fold's order. The rules play no part in these.
Rankings = dict[str, list[DistinctOrder]]


@dataclass(frozen=True, eq=False)
class Point:
    """A list of columns, with the score of choosing so many columns that way. Positions are the table's."""

    features: np.ndarray  # the list, which the folds agree on
    subsets: list[np.ndarray]  # each fold's own choice
    folds: list[Scored]  # the model's output on each fold's test rows, with that fold's own choice
    scorer: SplitScores

    @cached_property
    def score(self) -> float:
        return self.scorer.mean(self.folds)

    @cached_property
    def merits(self) -> np.ndarray:
        """The score's pseudo-values, signed so that larger is better."""
        return self.scorer.metric.direction * np.nan_to_num(self.scorer.pseudo_values(self.folds))


class Trials:
    """Ranks within each fold, and then scores the sizes that are asked for. No subset is fitted twice."""

    def __init__(
        self, problem: Problem, scorer: SplitScores, run: Runner | None, rankings: Rankings | None
    ) -> None:
        assert problem.model is not None
        self._problem, self._model, self._scorer = problem, problem.model, scorer
        self._data, self.splits = problem.training.train, list(problem.validation.splits)
        self._run, self._done = run or _SerialRunner(problem, scorer.metric).run, 0.0
        self._scored: dict[tuple[int, bytes], Scored] = {}
        self.rankings: Rankings = {}
        self.orders: dict[str, DistinctOrder] = {}  # for each path, the order that the folds vote for
        self._take(rankings or self._rank(path_names(self._model, self._data)))
        self.points: dict[tuple[str, int], Point] = {}  # by path and size

    @property
    def n_fits(self) -> int:
        return sum(1 for _, subset in self._scored if subset)

    def add_path(self, path: str) -> None:
        self._take(self._rank((path,)))

    def fixed(self, features: np.ndarray) -> Point:
        """The same columns in every fold."""
        subsets = [features] * len(self.splits)
        self._fit([subsets], 0.2 if len(features) else 0)
        return self._point(features, subsets)

    def add(self, wanted: list[tuple[str, int]]) -> None:
        """Score each path at a size."""
        new = [key for key in wanted if key not in self.points]
        self.points.update(zip(new, self._points(new, exact=False), strict=True))

    def exactly(self, path: str, sizes: list[int]) -> list[Point]:
        """Points whose lists have these very sizes, even if that takes near copies."""
        return self._points([(path, size) for size in sizes], exact=True)

    def leaves_only_noise(self, key: tuple[str, int]) -> bool:
        """Whether tests of single columns find nothing among those that a point's list lacks."""
        return look_like_noise(np.delete(self._p_values, self.points[key].features))

    @cached_property
    def _p_values(self) -> np.ndarray:
        return independence_p_values(self._data)

    def _points(self, wanted: list[tuple[str, int]], exact: bool) -> list[Point]:
        subsets = {key: self._subsets(*key, exact) for key in wanted}
        self._fit(subsets.values(), 0.5)
        return [self._point(self._list(*key, own, exact), own) for key, own in subsets.items()]

    def _take(self, rankings: Rankings) -> None:
        weights = np.array([len(train) for train, _ in self.splits])
        self.rankings |= rankings
        self.orders |= {path: agreed_order(self._problem, own, weights) for path, own in rankings.items()}

    def _rank(self, paths: tuple[str, ...]) -> Rankings:
        rank = partial(_rank_fold, paths)
        steps = [partial(rank, self._seed(split)) for split in range(len(self.splits))]
        by_fold = self._advance([Job(*numbered) for numbered in enumerate(steps)], _RANKING_SHARE)
        return {path: [orders[path] for orders in by_fold] for path in by_fold[0]}

    def _subsets(self, path: str, size: int, exact: bool) -> list[np.ndarray]:
        return [
            constraints.placed(constraints.cut(ranked.order if exact else ranked.distinct, size))
            for ranked, constraints in zip(self.rankings[path], self._constraints, strict=True)
        ]

    def _list(self, path: str, size: int, subsets: list[np.ndarray], exact: bool) -> np.ndarray:
        constraints, agreed = self._problem.constraints, self.orders[path]
        is_chosen = np.isin(self._data.candidates[agreed.distinct], np.concatenate(subsets))
        order = agreed.distinct[is_chosen]
        if exact or not len(order):
            order = np.r_[order, agreed.order[~np.isin(agreed.order, order)]]
        return constraints.placed(constraints.cut(order, size))

    @cached_property
    def _constraints(self) -> list[Constraints]:
        """Each fold's, from its training rows. Only `max_correlation` depends on the rows."""
        if self._data.rules.max_correlation is None:
            return [self._problem.constraints] * len(self.splits)
        return [Constraints(self._data.take(train)) for train, _ in self.splits]

    def _fit(self, trials: Iterable[list[np.ndarray]], share: float) -> None:
        jobs = {
            _key(split, subset): Job(split, partial(_score_fold, subset, self._seed(split)))
            for subsets in trials
            for split, subset in enumerate(subsets)
            if _key(split, subset) not in self._scored
        }
        if jobs:
            self._scored.update(zip(jobs, self._advance(list(jobs.values()), share), strict=True))

    def _point(self, features: np.ndarray, subsets: list[np.ndarray]) -> Point:
        folds = [self._scored[_key(split, subset)] for split, subset in enumerate(subsets)]
        return Point(features, subsets, folds, self._scorer)

    def _advance(self, jobs: list[Job], share_of_rest: float) -> Sequence[Any]:
        """The number of rounds is not known in advance, so each takes a share of what is left."""
        self._done += share_of_rest * (1 - self._done)
        return self._run(jobs, self._done)

    def _seed(self, split: int) -> Seed:
        return (*self._problem.seed, 0, split)


class _SerialRunner:
    def __init__(self, problem: Problem, metric: Metric) -> None:
        assert problem.model is not None
        self._data, self._splits = problem.training.train, problem.validation.splits
        self._model, self._metric = problem.model, metric

    def run(self, jobs: list[Job], _done: float) -> list[Any]:
        """Fold by fold, so that only one copy of the rows is held at a time."""
        results: dict[int, Any] = {}
        for split in sorted({job.split for job in jobs}):
            fold = Fold.cut(self._data, self._splits[split])
            results |= {
                number: job.step(fold, self._model, self._metric, lambda _: None)
                for number, job in enumerate(jobs)
                if job.split == split
            }
        return [results[number] for number in range(len(jobs))]


def _rank_fold(
    paths: tuple[str, ...], seed: Seed, fold: Fold, model: Model, _: Metric, progress: OnProgress
) -> dict[str, DistinctOrder]:
    problem = Problem(Fold.untested(_as_read_by(model, fold.train)), seed, model)
    orders = rank_columns(problem, paths, progress)
    return {path: copies_last(problem, order) for path, order in orders.items()}


def _as_read_by(model: Model, rows: Dataset) -> Dataset:
    """The columns that a user's Pipeline never reads are made constant, so that they rank last."""
    is_unread = np.isin(rows.feature_names, list(model.unread_columns(rows)))
    if not is_unread.any():
        return rows
    rows = rows.dense()
    return replace(rows, columns=np.where(is_unread[:, None], 0.0, rows.columns))


def _score_fold(
    features: np.ndarray, seed: Seed, fold: Fold, model: Model, metric: Metric, _: OnProgress
) -> Scored:
    return score(model, fold, features, seed, [metric])


def _key(split: int, subset: np.ndarray) -> tuple[int, bytes]:
    return split, np.sort(subset).astype(np.int64).tobytes()
