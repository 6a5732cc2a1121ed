"""The experiment config, checked in full before any work."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from fsbench.core.dataset import Dataset
from fsbench.core.splits import Splitter
from fsbench.data.formats.published_scores import read_scores
from fsbench.data.spec import DataSpec
from fsbench.execution.recipes import CommandRecipe, MetricRecipe, ModelRecipe, SelectorRecipe
from fsbench.execution.resolve import metric_recipe, model_recipe
from fsbench.execution.settings import Settings
from fsbench.models.registry import default_model
from fsbench.names import match_name, suggest
from fsbench.parameters import check_parameters
from fsbench.selectors.base import SizedSelector
from fsbench.selectors.searches.search import Search
from fsbench.selectors.sizes import Size
from fsbench.study.config.fields import read
from fsbench.study.config.methods import (
    metric_task,
    read_judge,
    read_metrics,
    read_model,
    read_selector,
    read_size,
)
from fsbench.study.config.param_grid import R, read_each
from fsbench.study.config.schema import Outline, read_outline
from fsbench.study.config.splits import OwnSplits, read_own_splits
from fsbench.study.config.yaml_nodes import Entry


@dataclass(frozen=True)
class DatasetConfig:
    spec: DataSpec
    sizes: tuple[Size, ...]
    splitter: Splitter
    own_splits: OwnSplits | None = None  # they make the splitter once the dataset is loaded
    skipped: tuple[str, ...] = ()  # the selectors that `skip_unfit` leaves out, by label


@dataclass(frozen=True)
class Config:
    name: str
    settings: Settings
    datasets: list[DatasetConfig]
    selectors: list[SelectorRecipe]
    classifiers: list[ModelRecipe]  # if empty, each dataset gets its default model
    reference: str
    published: list[dict[str, Any]]
    report: dict[str, Any]  # the fields of ReportOptions that it sets
    metrics: tuple[MetricRecipe, ...]  # at most one for each kind of target
    skip_unfit: bool
    inputs: tuple[Path, ...] = field(compare=False)  # the files that it reads, which no output may replace
    outline: Outline = field(compare=False, repr=False)  # the config as it was written

    def models(self, dataset: Dataset) -> list[ModelRecipe]:
        return self.classifiers or [model_recipe(default_model(dataset))]

    def metric(self, dataset: Dataset) -> MetricRecipe:
        """The metric named for this kind of target; else the user's own; else the target's default."""
        by_task = {metric_task(metric): metric for metric in self.metrics}
        return by_task.get(dataset.task) or by_task.get(None) or metric_recipe(dataset.outcome.default_metric)

    def selectors_for(self, entry: DatasetConfig) -> list[SelectorRecipe]:
        return [selector for selector in self.selectors if selector.label not in entry.skipped]

    def selector(self, label: str) -> SelectorRecipe:
        return next(selector for selector in self.selectors if selector.label == label)

    def runs(self, selector: SelectorRecipe, size: Size | None) -> int:
        """A selector that takes its size from a stochastic one is repeated with it."""
        has_stochastic_size = size and size.same_as and self.selector(size.same_as).stochastic
        return self.settings.runs if selector.stochastic or has_stochastic_size else 1


def load_config(source: str | Path | Mapping[str, Any] | Outline) -> Config:
    outline = source if isinstance(source, Outline) else read_outline(source)
    given, folder = outline.given, outline.folder
    models = []
    if "models" in given:
        models = [model for model, _ in _read_methods(given["models"], lambda e: read_model(e, folder))]
    selectors = _read_selectors(outline, models)
    sizes = _read_sizes(given["k"], selectors) if "k" in given else (Size("25%"),)
    datasets = []
    for dataset in outline.datasets:
        own_sizes = _read_sizes(dataset.given["k"], selectors) if "k" in dataset.given else sizes
        cv = dict(dataset.cv)
        own_splits = read_own_splits(cv.pop("own"), folder) if "own" in cv else None
        datasets.append(DatasetConfig(dataset.spec, own_sizes, Splitter(**cv), own_splits))
    inputs = [folder / name for each in datasets for name in (each.spec.source, each.spec.labels) if name]
    _refuse_data_in_commands(given["selectors"], selectors, inputs)
    inputs += [outline.path] if outline.path else []
    published = []
    if "published" in given:
        inputs.append(folder / given["published"].text())
        with given["published"].blamed():
            published = read_scores(inputs[-1])
    labels = [selector.label for selector in selectors]
    reference = given["reference"].choice(labels) if "reference" in given else labels[0]
    return Config(
        outline.name,
        outline.settings,
        datasets,
        selectors,
        models,
        reference,
        published,
        outline.report,
        read_metrics(given["metric"], folder) if "metric" in given else (),
        "skip_unfit" in given and read(given["skip_unfit"], bool),
        tuple(inputs),
        outline,
    )


def _refuse_data_in_commands(entry: Entry, selectors: list[SelectorRecipe], data: list[Path]) -> None:
    tables = {os.path.realpath(path) for path in data}
    for selector in selectors:
        for path in (
            selector.program.sources if isinstance(selector, CommandRecipe) and selector.program else ()
        ):
            if os.path.realpath(path) in tables:
                entry.fail(
                    f'"{selector.label}" depends on the data file {path}, which would show it the test rows. '
                    "A command is given the training rows as its third argument from the end."
                )


def _read_selectors(outline: Outline, models: list[ModelRecipe]) -> list[SelectorRecipe]:
    given, folder, search = outline.given, outline.folder, {}
    if outline.search:
        with given["search"].blamed():
            search = check_parameters(Search, "search", {key: e.plain() for key, e in outline.search.items()})
    judge = read_judge(given["judge"], folder, models) if "judge" in given else None
    placed = _read_methods(given["selectors"], lambda entry: read_selector(entry, search, folder, models))
    selectors = [selector for selector, _ in placed]
    return [replace(_with_checked_k(s, entry, selectors), judge=s.judge or judge) for s, entry in placed]


def _read_methods(listed: Entry, read_one: Callable[[Entry], R]) -> list[tuple[R, Entry]]:
    """Each method, with the entry that it comes from."""
    by_label: dict[str, tuple[R, Entry]] = {}
    for entry in listed.as_list():
        for recipe in read_each(entry, read_one):
            if recipe.label in by_label:
                entry.fail(f'"{recipe.label}" is listed twice. Remove one, or give it a `label` of its own.')
            by_label[recipe.label] = recipe, entry
    return list(by_label.values())


def _with_checked_k(recipe: SelectorRecipe, entry: Entry, selectors: list[SelectorRecipe]) -> SelectorRecipe:
    if recipe.own_k is None:
        return recipe
    return replace(recipe, own_k=_checked_size(recipe.own_k, entry, [recipe], selectors))


def _read_sizes(entry: Entry, selectors: list[SelectorRecipe]) -> tuple[Size, ...]:
    followers = [selector for selector in selectors if selector.follows_k]
    sizes = [_checked_size(read_size(item), item, followers, selectors) for item in entry.as_list()]
    return tuple(dict.fromkeys(sizes)) or entry.fail("Give at least one k.")


def _checked_size(
    size: Size, entry: Entry, users: list[SelectorRecipe], selectors: list[SelectorRecipe]
) -> Size:
    if size.same_as is None:
        for selector in (user.build() for user in users if size.is_open):
            assert isinstance(selector, SizedSelector)
            with entry.blamed():
                selector.check_size(size)
        return size
    sources = [s.label for s in selectors if not s.follows_k and not (s.own_k and s.own_k.same_as)]
    label = match_name(size.same_as, sources) or entry.fail(
        f'`same_as` needs a listed selector that sizes its own subset, and "{size.same_as}" is not one. '
        + suggest(size.same_as, sources)
    )
    return Size(f"same_as:{label}")
