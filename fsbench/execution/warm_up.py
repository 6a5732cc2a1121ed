"""Running each kind of task once on a toy table, so that its imports and compiling are paid for once."""

import importlib
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fsbench.core.dataset import CLASSIFICATION, Dataset
from fsbench.core.splits import Splitter
from fsbench.execution.recipes import ModelRecipe, SelectorRecipe
from fsbench.execution.run_task import run_batch
from fsbench.execution.settings import Settings
from fsbench.execution.tasks import Batch, Task
from fsbench.models.metrics import METRICS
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
            list(run_batch(batch, _toy_table(METRICS[batch.metric.name].task)))


def rehearsals(batches: Sequence[Batch]) -> Rehearsals:
    """Built-in methods stand in for plug-ins, whose code runs in workers alone."""
    toys: Rehearsals = {}
    for batch in batches:
        metric = batch.metric.name
        for task in batch.tasks:
            size = task.size.text if task.size and task.size.is_open else "2"
            methods = (task.selector, task.judge, task.classifier)
            kind = (
                metric,
                size,
                str(task.selector.wraps_model),
                *(_PLUG_IN if each.plugin else each.name for each in methods),
            )
            if kind not in toys:
                model = ModelRecipe("", "nb" if METRICS[metric].task == CLASSIFICATION else "linear")
                settings = Settings(metric=metric, inner_folds=2)
                toys[kind] = Batch(
                    "toy", Splitter(folds=3), settings, 0, [_quick(task, Size(size), model)], batch.metric
                )
    return toys


def _quick(task: Task, size: Size, quick_model: ModelRecipe) -> Task:
    selector, judge, classifier = task.selector, task.judge, task.classifier
    if selector.plugin:
        stand_in = "ga" if selector.wraps_model else "random"
        selector = SelectorRecipe("", stand_in, _QUICK if selector.wraps_model else {})
    parameters = {name: _QUICK.get(name, value) for name, value in selector.parameters.items()}
    if judge.plugin or (task.selector.wraps_model and not judge.build().compiled):
        judge = quick_model
    if classifier.plugin:
        classifier = quick_model
    return Task("toy", replace(selector, parameters=parameters, judge=judge), classifier, size, 0)


def _toy_table(task: str) -> Dataset:
    y = np.arange(60) % 3
    columns = np.random.default_rng(0).normal(size=(5, 60)) + y
    columns[-1] = np.arange(60) % 2
    table = Dataset(columns, y, tuple("abcde"), (None,) * 4 + (("a", "b"),), tuple("xyz"))
    return table if table.task == task else replace(table, y=y + columns[0], classes=())
