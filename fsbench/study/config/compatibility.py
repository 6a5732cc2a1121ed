"""Refusing, before any work, the methods and metrics that do not fit a study's datasets."""

from collections.abc import Iterator, Sequence

from fsbench.core.capabilities import Abilities, check_abilities, check_target
from fsbench.core.dataset import Dataset
from fsbench.errors import InputError
from fsbench.models.metrics import METRICS
from fsbench.selectors.controls import AllFeatures
from fsbench.study.config.model import Config, DatasetConfig

_MOST_SHOWN = 10


def check_metrics(config: Config, datasets: Sequence[Dataset]) -> None:
    metrics = [METRICS[name] for name in config.metrics]
    if metrics and not any(dataset.task == metric.task for dataset in datasets for metric in metrics):
        try:
            check_target((metrics[0].task,), metrics[0].name, datasets[0])
        except InputError as error:
            raise InputError(f"`metric` fits none of the datasets. {datasets[0].name}: {error}") from None


def check_methods(config: Config, datasets: Sequence[tuple[DatasetConfig, Dataset]]) -> None:
    """Names every method at fault, each with the first dataset that it cannot take."""
    refusals: dict[str, str] = {}
    for entry, dataset in datasets:
        for method, label, width in _demands(config, entry, dataset):
            try:
                check_abilities(method, label, dataset, width)
            except InputError as error:
                refusals.setdefault(label, f"{dataset.name}: {error}")
    lines = list(refusals.values())[:_MOST_SHOWN]
    if others := list(refusals)[_MOST_SHOWN:]:
        lines.append(f"These do not fit either: {', '.join(others)}.")
    if lines:
        raise InputError("\n".join(lines))


def _demands(config: Config, entry: DatasetConfig, dataset: Dataset) -> Iterator[tuple[Abilities, str, int]]:
    """Each method, with the most features that it is known to be given."""
    models, everything, largest = config.models(dataset), dataset.n_features, 0
    for selector in config.selectors:
        sizes = selector.sizes(entry.sizes)
        yield selector.build(), selector.label, everything
        if any(map(selector.consults_model, sizes)):
            for judge in [selector.judge] if selector.judge else models:
                yield judge.build(), judge.label, everything
        counts = [size.count(everything) or 0 for size in sizes if size]
        largest = max(largest, *counts, everything if selector.name == AllFeatures.name else 0)
    for model in models:
        yield model.build(), model.label, largest
