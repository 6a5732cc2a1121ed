"""Units of work, as they travel to a worker."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from fsbench.core.splits import Splitter
from fsbench.execution.plugins.loading import Plugin
from fsbench.execution.recipes import MetricRecipe, ModelRecipe, SelectorRecipe
from fsbench.execution.settings import Settings
from fsbench.selectors.sizes import Size
from fsbench.store.records import Result

ALL_ROWS = -1  # in place of a fold's number: every row is a training row

FoldFunction = Callable[[Any], Any]  # takes a FoldContext
OnProgress = Callable[[str, float], None]  # takes a task's key, and the share of the task that is done


@dataclass(frozen=True, slots=True)
class Task:
    """One selector, classifier and k, in one run on one split."""

    key: str
    selector: SelectorRecipe
    classifier: ModelRecipe
    size: Size | None
    fold: int
    source_key: str | None = None  # the task whose subset size this one takes
    run: int = 0
    selection: str = ""  # the hash of all that determines the subset; tasks that agree in it select once
    function: FoldFunction | None = None  # runs in place of selecting and scoring

    @property
    def judge(self) -> ModelRecipe:
        """The model that the selector may consult."""
        return self.selector.judge or self.classifier

    @property
    def plugins(self) -> list[Plugin]:
        return [
            plugin for recipe in (self.selector, self.judge, self.classifier) for plugin in recipe.plugins
        ]


@dataclass(frozen=True)
class Returned(Result):
    """The result of a task that has a function of its own. It is never stored."""

    value: Any = None
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True)
class Batch:
    """Tasks that share rows and steps, and so run on one worker, in order."""

    dataset: str
    splitter: Splitter
    settings: Settings
    repeat: int
    tasks: list[Task]
    metric: MetricRecipe
    target_kind: str  # the dataset's `task`
    source_subsets: dict[str, list[int]] = field(default_factory=dict)  # of finished `same_as` sources
    selections: dict[str, Result] = field(default_factory=dict)  # stored subsets, by selection hash

    def for_transport(self) -> "Batch":
        """The batch without the explicit splits of other folds, which could be larger than the dataset."""
        if not self.splitter.pairs or self.settings.selection_sees == "all":
            return self
        folds, nothing = {task.fold for task in self.tasks}, (np.arange(0), np.arange(0))
        pairs = tuple(pair if fold in folds else nothing for fold, pair in enumerate(self.splitter.pairs))
        return replace(self, splitter=replace(self.splitter, pairs=pairs))

    def with_selections(self, made: Mapping[str, Result]) -> "Batch":
        own = {task.selection: made[task.selection] for task in self.tasks if task.selection in made}
        return replace(self, selections=own | self.selections)

    def after(self, results: Iterable[Result]) -> "Batch":
        """The batch without the tasks of these results, and with the subsets that the others can reuse."""
        done = {result.key: result for result in results}
        good = {key: result for key, result in done.items() if result.error is None}
        tasks = [task for task in self.tasks if task.key not in done]
        sources = {t.source_key: good[t.source_key].features for t in tasks if t.source_key in good}
        needed = {task.selection for task in tasks if task.selection}
        made = {t.selection: good[t.key] for t in self.tasks if t.key in good and t.selection in needed}
        return replace(
            self, tasks=tasks, source_subsets=self.source_subsets | sources, selections=self.selections | made
        )
