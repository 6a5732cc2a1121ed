"""Running tasks. Every back end calls `run_batch`."""

import random
import traceback
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np

from fsbench.core.dataset import Dataset
from fsbench.core.fold import Fold
from fsbench.core.seeds import Seed, integer_seed
from fsbench.core.splits import Split
from fsbench.core.stopwatch import Stopwatch
from fsbench.errors import FsbenchError
from fsbench.execution.fronts import Errors, hypervolume, tested, training_front
from fsbench.execution.tasks import Batch, Task
from fsbench.models.base import Model
from fsbench.models.metric_formulas import confusion_matrix
from fsbench.models.metrics import METRICS
from fsbench.models.score import score
from fsbench.selectors.choose import choose
from fsbench.selectors.inner_cv import InnerValidation
from fsbench.selectors.problem import Problem
from fsbench.store.records import Result

# What a worker does with a batch: a module-level function that yields a result per task, in order.
Work = Callable[[Batch, Dataset], Iterator[Result]]


def run_batch(batch: Batch, dataset: Dataset) -> Iterator[Result]:
    """A result per task, in order. A task that fails gives a result with its error."""
    bench = _Bench(batch, dataset)
    for task in batch.tasks:
        try:
            result = bench.run(task)
        except (Exception, SystemExit) as error:
            result = Result(task.key, error=describe_failure(error, task))
        if result.error is None:
            bench.source_sizes[task.key] = len(result.features)
        yield result


@dataclass(frozen=True, eq=False)
class _LaterRun(Problem):
    """Its seed ends in the run's number, which the inner folds and the judge ignore: the objective stays."""

    @cached_property
    def validation(self) -> InnerValidation:
        return Problem(self.training, self.seed[:-1], self.model, self.metric, self.inner).validation


class _Bench:
    """Holds what a batch's tasks share."""

    def __init__(self, batch: Batch, dataset: Dataset) -> None:
        self._batch, self._dataset, self._settings = batch, dataset, batch.settings
        self._splits = batch.splitter.splits(dataset, batch.settings.seed, batch.repeat)
        self._selections = dict(batch.selections)
        self._fold = lru_cache(maxsize=1)(lambda number: Fold.cut(dataset, self._splits[number]))
        self.source_sizes = dict(batch.source_sizes)

    def run(self, task: Task) -> Result:
        selection = task.selection or task.key
        if selection not in self._selections:
            try:
                self._selections[selection] = self._chosen(task)
            except (Exception, SystemExit) as error:
                self._selections[selection] = Result(task.key, error=describe_failure(error, task))
        chosen = replace(self._selections[selection], key=task.key)
        return chosen if chosen.error else self._scored(task, chosen)

    def _chosen(self, task: Task) -> Result:
        """The part of the result that the training rows alone decide."""
        k, problem = self._count(task), self._problem
        seed = (*problem.seed, task.run) if task.run and task.selector.stochastic else problem.seed
        seed_plugins(task, seed)
        selector, judge = task.selector.build(), task.judge.build()
        kind = Problem if seed == problem.seed else _LaterRun
        problem = kind(problem.training, seed, judge, problem.metric, problem.inner)
        with Stopwatch() as selecting:
            selection = choose(selector, problem, k)
        if len(selection.features) == len(self._dataset.kept) and not selector.may_keep_nothing:
            raise FsbenchError("The selector kept no feature.")
        return Result(
            task.key,
            features=sorted(selection.features.tolist()),
            select_seconds=selecting.seconds,
            fitness=selection.fitness,
            evaluations=selection.evaluations,
            trace=selection.trace,
            front=training_front(selection.by_size, self._errors(judge)) if selection.by_size else [],
        )

    def _scored(self, task: Task, chosen: Result) -> Result:
        data, fold, seed = self._dataset, self._fold(task.fold), self._problem.seed
        seed_plugins(task, seed)
        model = task.classifier.build()
        scored = score(model, fold, np.array(chosen.features, np.int64), seed)
        metrics, front = scored.metrics, []
        if data.decoys:
            metrics["decoys_selected"] = len(
                {data.feature_names[j] for j in chosen.features} & {*data.decoys}
            )
        if chosen.front:
            front = tested(chosen.front, self._errors(model), model, fold, seed)
            metrics["hypervolume"] = hypervolume(front, data.n_features)
        return replace(
            chosen,
            confusion=confusion_matrix(fold.test, scored.predicted).tolist() if data.classes else [],
            metrics=metrics,
            n_train=fold.train.n_rows,
            total_seconds=chosen.select_seconds + scored.seconds,
            front=front,
        )

    def _errors(self, model: Model) -> Errors:
        return Errors(METRICS[self._settings.metric], model, self._problem.training.train)

    @cached_property
    def _problem(self) -> Problem:
        """A batch has one problem: its fold's, or when selection sees all rows its repeat's."""
        settings, repeat, number = self._settings, self._batch.repeat, self._batch.tasks[0].fold
        inner: int | list[Split] = settings.inner_folds
        if settings.selection_sees == "all":
            rows, number = self._dataset, 0
            inner = list(self._splits)
        else:
            rows = self._fold(number).train
        problem = Problem(Fold.untested(rows), (settings.seed, repeat, number), None, settings.metric, inner)
        _ = problem.rows  # imputed here, so that no selector's time includes it
        return problem

    def _count(self, task: Task) -> int | None:
        if task.size is None or task.source_key is None:
            return task.size.count(len(self._dataset.candidates)) if task.size else None
        if task.source_key not in self.source_sizes:
            raise FsbenchError(f'Its size comes from "{task.size.same_as}", which failed.')
        if count := self.source_sizes[task.source_key] - len(self._dataset.kept):
            return count
        raise FsbenchError(f'Its size comes from "{task.size.same_as}", which kept no feature.')


def seed_plugins(task: Task, seed: Seed) -> None:
    """Makes code that draws from the global generators repeatable too."""
    if task.plugins:
        np.random.seed(integer_seed(seed, "plug-in"))
        random.seed(integer_seed(seed, "plug-in"))


def describe_failure(error: BaseException, task: Task) -> str:
    """One line, which for a plug-in names the line of its own code at fault."""
    if isinstance(error, FsbenchError):
        return str(error)
    modules = {file.path: name for plugin in task.plugins for name, file in plugin.files.items()}
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename in modules]
    place = f" (in {modules[frames[-1].filename]}, line {frames[-1].lineno})" if frames else ""
    return f"{type(error).__name__}: {' '.join(str(error).split())[:500]}{place}"
