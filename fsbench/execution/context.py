"""A task's rows, seed and methods on one split. The Problems of studies and of `select` are built here."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property, lru_cache

import numpy as np

from fsbench.core.dataset import Dataset
from fsbench.core.fold import Fold
from fsbench.core.seeds import Seed, integer_seed
from fsbench.core.splits import Split
from fsbench.execution.tasks import ALL_ROWS, Batch, Task
from fsbench.models.base import Model
from fsbench.models.metrics import Metric
from fsbench.models.score import Scored, score
from fsbench.selectors.base import BaseSelector
from fsbench.selectors.inner_cv import InnerValidation
from fsbench.selectors.problem import Problem


@dataclass(frozen=True, eq=False)
class _LaterRun(Problem):
    """The problem in a selector's second or later run, whose seed ends in the run's number.

    The inner folds and the model ignore that number, so that every run has the same objective.
    """

    @cached_property
    def validation(self) -> InnerValidation:
        given = {field.name: getattr(self, field.name) for field in fields(self) if field.init}
        return replace(Problem(**given), seed=self.seed[:-1]).validation


def make_problem(
    rows: Dataset | Fold,
    seed: Seed,
    model: Model | None = None,
    metric: Metric | None = None,
    inner: int | Sequence[Split] = 5,
    run: int = 0,
) -> Problem:
    """The problem of selecting on `rows`.

    Problems that are given the same `Fold.untested(rows)` share its imputation, binning and rankings.
    `run` counts the runs of a stochastic selector, which differ in their random choices alone.
    """
    training = rows if isinstance(rows, Fold) else Fold.untested(rows)
    kind, seed = (_LaterRun, (*seed, run)) if run else (Problem, seed)
    return kind(training, seed, model, metric, inner)


class BatchRows:
    """The splits and folds that a batch's tasks share. Each is made once."""

    def __init__(self, batch: Batch, dataset: Dataset) -> None:
        self.batch, self.dataset = batch, dataset
        self.fold = lru_cache(maxsize=1)(self._cut)

    @cached_property
    def splits(self) -> Sequence[Split]:
        return self.batch.splitter.splits(self.dataset, self.batch.settings.seed, self.batch.repeat)

    @cached_property
    def training(self) -> Fold:
        """A batch selects on one set of rows: its fold's training rows, or under `selection_sees` all."""
        return Fold.untested(self.dataset if self.sees_all else self.fold(self.batch.tasks[0].fold).train)

    @cached_property
    def metric(self) -> Metric:
        return self.batch.metric.build(self.dataset)

    @property
    def sees_all(self) -> bool:
        return self.batch.settings.selection_sees == "all"

    def _cut(self, number: int) -> Fold:
        return (
            Fold.untested(self.dataset) if number == ALL_ROWS else Fold.cut(self.dataset, self.splits[number])
        )


class FoldContext:
    """One task's rows, seed and methods. Each method is built when it is first asked for.

    Attributes
    ----------
    number : int
        The fold's number, or `ALL_ROWS`.
    progress : callable
        Takes the share of this task that is done, from 0 to 1, and moves the progress bar.
    """

    def __init__(self, rows: BatchRows, task: Task, progress: Callable[[float], None]) -> None:
        self._rows, self.task, self.progress = rows, task, progress
        self.dataset, self.number = rows.dataset, task.fold

    @property
    def fold(self) -> Fold:
        return self._rows.fold(self.number)

    @property
    def training_rows(self) -> Dataset:
        """The rows that selection may see."""
        return self._rows.training.train

    @property
    def seed(self) -> Seed:
        batch = self._rows.batch
        if self.number == ALL_ROWS:
            return (batch.settings.seed,)
        return batch.settings.seed, batch.repeat, 0 if self._rows.sees_all else self.number

    @cached_property
    def selector(self) -> BaseSelector:
        return self.task.selector.build()

    @cached_property
    def model(self) -> Model:
        """The model that scores subsets on the test rows."""
        return self.task.classifier.build()

    @cached_property
    def judge(self) -> Model:
        """The model that the selector optimises."""
        return self.task.selector.judge.build() if self.task.selector.judge else self.model

    @property
    def metric(self) -> Metric:
        return self._rows.metric

    def problem(self, model: Model | None = None) -> Problem:
        """The problem of selecting on the training rows, for `model` or else for the task's own."""
        rows, run = self._rows, self.task.run if self.task.selector.stochastic else 0
        metric = self.metric  # trying a user's function must not draw from the seeded generators
        self.seed_plugins(run)
        inner = list(rows.splits) if rows.sees_all else rows.batch.settings.inner_folds
        return make_problem(rows.training, self.seed, model or self.judge, metric, inner, run)

    def score(self, features: np.ndarray, model: Model | None = None) -> Scored:
        """Fit `model`, or else the task's own, on these features, and score it on the test rows."""
        metric = self.metric
        self.seed_plugins()
        return score(model or self.model, self.fold, features, self.seed, [metric])

    def seed_plugins(self, run: int = 0) -> None:
        """Makes users' code that draws from the global generators repeatable too."""
        if self.task.plugins or self._rows.batch.metric.plugins:
            seed = integer_seed((*self.seed, run) if run else self.seed, "plug-in")
            np.random.seed(seed)
            random.seed(seed)
