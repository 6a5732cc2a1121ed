"""Running tasks. Every back end calls `run_batch`."""

import random
import traceback
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from fsbench.errors import FsbenchError
from fsbench.experiment.deadline import within
from fsbench.experiment.tasks import Batch, Table, Task
from fsbench.models.metrics import confusion_matrix, split_metrics
from fsbench.prepare.rows import Rows
from fsbench.prepare.seeds import Seed, integer_seed, random_stream
from fsbench.prepare.splits import inner_splits, split_at
from fsbench.prepare.stopwatch import SharedSteps, Stopwatch
from fsbench.selectors.inner import InnerValidation
from fsbench.selectors.problem import Problem, Selection
from fsbench.store.records import Result


def run_batch(batch: Batch, table: Table) -> Iterator[Result]:
    """A result per task, in order. A task that fails gives a result with its error."""
    bench = _Bench(batch, table)
    for task in batch.tasks:
        try:
            result = within(batch.settings.timeout, partial(bench.run, task))
            bench.source_sizes[task.key] = len(result.features)
        except (Exception, SystemExit) as error:
            result = Result(task.key, error=_describe(error, task))
        yield result


@dataclass(frozen=True)
class _Fold:
    number: int
    train_positions: np.ndarray
    train: Rows
    test: Rows


class _Bench:
    """Holds what a batch's tasks share."""

    def __init__(self, batch: Batch, table: Table) -> None:
        self._batch, self._table, self._settings = batch, table, batch.settings
        self._sees_all = batch.settings.selection_sees == "all"
        rows = table.raw.rows
        self._test_folds = batch.protocol.test_folds(rows.y, rows.groups, batch.settings.seed, batch.repeat)
        self._candidates = table.candidates
        self._selections = SharedSteps()
        self._fold: _Fold | None = None
        self._problem: Problem | None = None
        self.source_sizes = dict(batch.source_sizes)

    def run(self, task: Task) -> Result:
        fold = self._prepared(task.fold)
        problem = self._posed(fold)
        k = self._count(task)
        if task.selector.plugin or task.classifier.plugin:
            # Code that draws from the global generators is then repeatable too.
            np.random.seed(integer_seed(problem.seed, "plug-in"))
            random.seed(integer_seed(problem.seed, "plug-in"))
        selector, classifier = task.selector.build(), task.classifier.build()
        judge = task.classifier.label if task.consults_classifier else None

        def select() -> Selection:
            return selector._select(replace(problem, inner=self._inner(task, fold, problem.seed)), k)

        with Stopwatch() as selecting:
            selection = self._selections((task.selector.label, judge, k), select)
        if not len(selection.features):
            raise FsbenchError("The selector kept no feature.")
        features = np.union1d(self._candidates[selection.features], self._table.kept)
        with Stopwatch() as scoring:
            train, test = fold.train.with_features(features), fold.test.with_features(features)
            scorer = classifier.prepare(train, test, integer_seed(problem.seed, "classifier"))
            predicted, probabilities = scorer.classify(np.arange(len(features), dtype=np.int32))
        return Result(
            task.key,
            features=features.tolist(),
            confusion=confusion_matrix(test.y, predicted, test.n_classes).tolist(),
            metrics=split_metrics(test.y, predicted, probabilities),
            n_train=train.n_rows,
            select_seconds=selecting.seconds,
            total_seconds=selecting.seconds + scoring.seconds,
            fitness=selection.fitness,
            evaluations=selection.evaluations,
            trace=selection.trace,
        )

    def _prepared(self, number: int) -> _Fold:
        if self._fold is None or self._fold.number != number:
            train, test = split_at(self._test_folds, number)
            self._fold = _Fold(number, train, *self._table.raw.split(train, test))
        return self._fold

    def _posed(self, fold: _Fold) -> Problem:
        """A batch has one problem: its fold's, or when selection sees all rows its repeat's."""
        if self._problem is None:
            rows = self._table.raw.whole() if self._sees_all else fold.train
            seed = (self._settings.seed, self._batch.repeat, 0 if self._sees_all else fold.number)
            names = tuple(self._table.names[j] for j in self._candidates)
            self._problem = Problem(rows.without_features(self._table.kept), seed, names)
        return self._problem

    def _count(self, task: Task) -> int | None:
        if task.size is None or task.source_key is None:
            return task.size.count(len(self._candidates)) if task.size else None
        if task.source_key not in self.source_sizes:
            raise FsbenchError(f'Its size comes from "{task.size.same_as}", which failed.')
        return self.source_sizes[task.source_key] - len(self._table.kept)

    def _inner(self, task: Task, fold: _Fold, seed: Seed) -> InnerValidation | None:
        if not task.consults_classifier:
            return None
        if self._sees_all:
            raw = self._table.raw
            splits = [split_at(self._test_folds, number) for number in range(self._test_folds.max() + 1)]
        else:
            raw = self._table.raw.take(fold.train_positions)
            stream = random_stream(seed, "inner folds")
            splits = inner_splits(raw.rows.y, raw.rows.groups, self._settings.inner_folds, stream)
        classifier, metric = task.classifier.build(), self._settings.metric
        kept, own_seed = self._table.kept, integer_seed(seed, "classifier")
        return InnerValidation(raw, splits, classifier, metric, own_seed, kept, redrawable=not self._sees_all)


def _describe(error: BaseException, task: Task) -> str:
    """One line, which for a plug-in names the line of its own code at fault."""
    if isinstance(error, FsbenchError):
        return str(error)
    plugins = filter(None, (task.selector.plugin, task.classifier.plugin))
    modules = {file.path: name for plugin in plugins for name, file in plugin.files.items()}
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename in modules]
    place = f" (in {modules[frames[-1].filename]}, line {frames[-1].lineno})" if frames else ""
    return f"{type(error).__name__}: {' '.join(str(error).split())[:500]}{place}"
