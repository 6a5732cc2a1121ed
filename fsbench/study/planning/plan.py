"""From a config and its data to keyed tasks, grouped into batches."""

import hashlib
import json
import zlib
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from fsbench.core.dataset import Dataset
from fsbench.core.splits import Splitter
from fsbench.errors import InputError
from fsbench.execution.recipes import ModelRecipe, SelectorRecipe
from fsbench.execution.tasks import Batch, Task
from fsbench.models.metrics import METRICS
from fsbench.selectors.sizes import Size
from fsbench.store.records import Cell, Result
from fsbench.study.config.model import Config, DatasetConfig

MAX_TASKS = 1_000_000
# Raise this when splitting, imputation or the metrics change results, so that stored ones are recomputed.
_PROTOCOL_REVISION = 1


@dataclass
class Plan:
    keys: dict[Cell, str] = field(default_factory=dict)
    batches: list[Batch] = field(default_factory=list)
    splitters: dict[str, Splitter] = field(default_factory=dict)  # by dataset

    def only(self, keys: Collection[str]) -> list[Batch]:
        """The batches of these tasks alone, and of the tasks from which they take their sizes."""
        wanted, batches = set(keys), []
        for batch in self.batches:
            sources = {task.source_key for task in batch.tasks if task.key in wanted}
            if tasks := [task for task in batch.tasks if task.key in wanted or task.key in sources]:
                batches.append(replace(batch, tasks=tasks))
        return batches

    def left_after(self, stored: Mapping[str, Result], shard: tuple[int, int] = (1, 1)) -> list[Batch]:
        """The shard's batches, without the tasks that have a good result."""
        good = {key: result for key, result in stored.items() if result.error is None}
        left = []
        turns: dict[str, int] = {}
        for batch in self.batches:
            # Batches are dealt per dataset, so a dataset that one shard cannot load shifts no other's.
            turn = turns[batch.dataset] = turns.get(batch.dataset, zlib.crc32(batch.dataset.encode())) + 1
            if turn % shard[1] == shard[0] - 1:
                left.append(batch.after(good[task.key] for task in batch.tasks if task.key in good))
        # Each round of splits has the same mix of work, which makes the time left predictable.
        return sorted((b for b in left if b.tasks), key=lambda b: (b.tasks[0].run, b.repeat, b.tasks[0].fold))


@dataclass(frozen=True)
class _Line:
    """A selector, classifier and k on one dataset. `identity` covers all but the split and the run."""

    selector: SelectorRecipe
    classifier: ModelRecipe
    size: Size | None
    identity: str
    selection: str  # as `identity`, but without the classifier that only scores the subset
    runs: int
    source: "_Line | None"

    def key(self, repeat: int, fold: int, run: int) -> str:
        place = f"{repeat} {fold} {run}" if run else f"{repeat} {fold}"
        return hashlib.sha256(f"{self.identity} {place}".encode()).hexdigest()[:32]

    def task(self, repeat: int, fold: int, run: int, sees_all: bool) -> Task:
        source_key = (
            self.source.key(repeat, fold, run if self.source.runs > 1 else 0) if self.source else None
        )
        key = self.key(repeat, fold, run)
        selection = f"{self.selection[:32]} {repeat} {0 if sees_all else fold} {run}"
        return Task(key, self.selector, self.classifier, self.size, fold, source_key, run, selection)


def make_plan(config: Config, datasets: list[tuple[DatasetConfig, Dataset]]) -> Plan:
    check_task_count(
        config, [(e.sizes, e.splitter.repeats * e.splitter.n_folds(data)) for e, data in datasets]
    )
    plan = Plan()
    planned: set[tuple[str, ...]] = set()
    for entry, data in datasets:
        lines, folds = list(_lines(config, entry, data)), range(entry.splitter.n_folds(data))
        repeats, settings, metric = range(entry.splitter.repeats), config.settings, config.metric(data)
        plan.splitters[data.name], sees_all = entry.splitter, settings.selection_sees == "all"
        for line in lines:
            k = line.size.text if line.size and line.selector.follows_k else ""
            for place in ((r, f, run) for r in repeats for f in folds for run in range(line.runs)):
                cell = Cell(data.name, line.selector.label, line.classifier.label, k, *place)
                plan.keys[cell] = line.key(*place)
        scopes = [folds] if sees_all else [range(f, f + 1) for f in folds]
        for group in _groups(lines, len(data.candidates)):
            for repeat in repeats:
                for scope in scopes:
                    tasks = [line.task(repeat, fold, run, sees_all) for fold in scope for line, run in group]
                    if (keys := tuple(task.key for task in tasks)) not in planned:
                        planned.add(keys)
                        plan.batches.append(
                            Batch(data.name, entry.splitter, settings, repeat, tasks, metric, data.task)
                        )
    return plan


def check_task_count(config: Config, datasets: list[tuple[tuple[Size, ...], int]]) -> None:
    """`datasets` holds each one's values of k and its count of splits."""
    count = max(len(config.classifiers), 1) * sum(
        splits * config.runs(selector, size)
        for sizes, splits in datasets
        for selector in config.selectors
        for size in selector.sizes(sizes)
    )
    if count > MAX_TASKS:
        raise InputError(
            f"The config asks for {count:,} tasks or more, and the limit is {MAX_TASKS:,}. "
            "Lower the repeats, the runs or the values of k, or split the study."
        )


def _lines(config: Config, entry: DatasetConfig, data: Dataset) -> Iterator[_Line]:
    settings, metric = config.settings, config.metric(data)
    splitting = entry.splitter.as_dict() | {"repeats": None}
    splitting.pop("description", None)  # the pairs' checksum determines them
    shared = [_PROTOCOL_REVISION, data.checksum, data.always_keep, splitting, settings.seed]
    shared += [settings.selection_sees, "codes" if data.levels_as_numbers else "levels"]
    # What follows enters a key only where it is set, so that the keys of earlier releases still hold.
    shared += [data.rules.as_dict()] if data.rules else []
    is_standard = metric.name in METRICS and not metric.is_users  # every result holds those
    objective = metric.name if is_standard else [metric.label, metric.identity()]
    identities: dict[int, list[Any]] = {}

    def identity(recipe: SelectorRecipe | ModelRecipe) -> list[Any]:
        if id(recipe) not in identities:
            identities[id(recipe)] = recipe.identity(recipe.revision_on(data))
        return identities[id(recipe)]

    def line(selector: SelectorRecipe, classifier: ModelRecipe, size: Size | None) -> _Line:
        source = None
        sized: list[Any] = []
        if size and size.same_as:
            sizer = config.selector(size.same_as)
            source = line(sizer, classifier, sizer.own_k)
            sized = [source.identity]
        elif size:
            sized = [size.count(len(data.candidates)) or size.text]
        parts = [shared, identity(selector), identity(classifier), *sized]
        selection: list[Any] = [shared, identity(selector), source.selection if source else sized]
        if selector.consults_model(size):
            judge = selector.judge or classifier
            inner = [objective, settings.inner_folds if settings.selection_sees == "train" else None]
            revision = selector.build()._revision_with(judge.build(), data)
            parts += inner
            parts += [identity(judge)] if identity(judge) != identity(classifier) else []
            parts += [revision] if revision > 1 else []
            selection += [*inner, identity(judge), revision]
        parts += [] if is_standard else [{"measured": objective}]
        runs = config.runs(selector, size)
        return _Line(selector, classifier, size, _digest(parts), _digest(selection), runs, source)

    models = config.models(data)
    for selector in config.selectors_for(entry):
        for classifier in models:
            for size in selector.sizes(entry.sizes):
                yield line(selector, classifier, size)


def _digest(parts: list[Any]) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=repr).encode()).hexdigest()


def _groups(lines: list[_Line], n_candidates: int) -> list[list[tuple[_Line, int]]]:
    """The lines and runs that share a batch: the filters, with all that `same_as` ties together.

    Every other search, and every further run, has a batch of its own. Further runs come last, so that
    raising `runs` moves no task to another shard.
    """
    sources = {line.source.identity for line in lines if line.source}
    distinct = {line.identity: line for line in reversed(lines)}
    groups: dict[tuple[str, int] | None, list[tuple[_Line, int]]] = {}
    for run in range(max(line.runs for line in lines)):
        for line in (line for line in reversed(distinct.values()) if run < line.runs):
            tied = line.source or line.identity in sources
            apart = (line.selector.wraps_model or run > 0) and not tied
            groups.setdefault((line.selector.label, run) if apart else None, []).append((line, run))

    def order(member: tuple[_Line, int]) -> tuple[bool, int]:
        # Sources come first; then the largest k, whose ranking serves the smaller ones.
        line, _ = member
        return line.identity not in sources, -((line.size and line.size.count(n_candidates)) or 0)

    return [sorted(group, key=order) for group in groups.values()]
