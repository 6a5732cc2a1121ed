"""Refusing, before any work, the methods and metrics that do not fit a study's datasets."""

from collections.abc import Sequence

from fsbench.core.capabilities import check_target
from fsbench.core.dataset import Dataset
from fsbench.errors import InputError
from fsbench.execution.checks import refusals
from fsbench.models.metrics import METRICS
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
    by_label: dict[str, str] = {}
    for entry, dataset in datasets:
        for label, reason in refusals(dataset, config.selectors, config.models(dataset), entry.sizes).items():
            by_label.setdefault(label, reason)
    lines = list(by_label.values())[:_MOST_SHOWN]
    if others := list(by_label)[_MOST_SHOWN:]:
        lines.append(f"These do not fit either: {', '.join(others)}.")
    if lines:
        raise InputError("\n".join(lines))
