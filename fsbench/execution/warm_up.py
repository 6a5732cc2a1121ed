"""Running each kind of task once on a toy table, so that its imports and compiling are paid for once."""

import importlib
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fsbench.core.dataset import Dataset
from fsbench.core.splits import Splitter
from fsbench.core.targets import TARGETS
from fsbench.execution.recipes import MetricRecipe, ModelRecipe, SelectorRecipe
from fsbench.execution.run_task import run_batch
from fsbench.execution.settings import Settings
from fsbench.execution.tasks import Batch, Task
from fsbench.selectors.sizes import Size

_QUICK = {"population": 6, "iterations": 1, "evaluations": None}
_PLUG_IN = "plug-in"

Rehearsals = dict[tuple[str, ...], Batch]  # a toy batch for each kind of task
_rehearsed: set[tuple[str, ...]] = set()


def warm_up(batches: Sequence[Batch]) -> None:
    rehearse(rehearsals(batches))


def rehearse(toys: Rehearsals) -> None:
    for kind, batch in toys.items():
        if kind not in _rehearsed:
            _rehearsed.add(kind)
            if _PLUG_IN in kind:
                importlib.import_module("sklearn.feature_selection")  # as nearly every plug-in will
            list(run_batch(batch, _toy_table(batch.target_kind)))


def rehearsals(batches: Sequence[Batch]) -> Rehearsals:
    """Built-in methods stand in for users' code, which runs in workers alone."""
    toys: Rehearsals = {}
    for batch in batches:
        target = TARGETS[batch.target_kind]
        for task in batch.tasks:
            size = task.size.text if task.size and task.size.is_open else "2"
            methods = (task.selector, task.judge, task.classifier, batch.metric)
            names = (_PLUG_IN if each.is_users else each.name for each in methods)
            if (kind := (target.task, size, str(task.selector.wraps_model), *names)) not in toys:
                metric = MetricRecipe("", target.default_metric) if batch.metric.is_users else batch.metric
                quick = _quick(task, Size(size), ModelRecipe("", target.default_model or "linear"))
                toys[kind] = Batch(
                    "toy", Splitter(folds=3), Settings(inner_folds=2), 0, [quick], metric, target.task
                )
    return toys


def _quick(task: Task, size: Size, quick_model: ModelRecipe) -> Task:
    selector, judge, classifier = task.selector, task.judge, task.classifier
    if selector.is_users:
        stand_in = "ga" if selector.wraps_model else "random"
        selector = SelectorRecipe("", stand_in, _QUICK if selector.wraps_model else {})
    parameters = {name: _QUICK.get(name, value) for name, value in selector.parameters.items()}
    if judge.is_users or (task.selector.wraps_model and not judge.build().compiled):
        judge = quick_model
    if classifier.is_users:
        classifier = quick_model
    return Task("toy", replace(selector, parameters=parameters, judge=judge), classifier, size, 0)


def _toy_table(target_kind: str) -> Dataset:
    y = np.arange(60) % 3
    columns = np.random.default_rng(0).normal(size=(5, 60)) + y
    columns[-1] = np.arange(60) // 20  # a test of three levels imports more than a test of two
    classes = Dataset(columns, y, tuple("abcde"), (None,) * 4 + (tuple("abc"),), tuple("xyz"))
    numbers = replace(classes, y=y + columns[0], classes=())
    survival = replace(numbers, y=np.exp(numbers.y), events=np.arange(60) % 4 > 0)
    return {table.task: table for table in (classes, numbers, survival)}[target_kind]
