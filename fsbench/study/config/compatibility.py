"""Refusing, before any work, the methods and metrics that do not fit a study's datasets."""

import logging
from collections.abc import Sequence
from dataclasses import replace

from fsbench.core.capabilities import check_abilities
from fsbench.core.dataset import Dataset
from fsbench.errors import FsbenchError, InputError
from fsbench.execution.checks import listed, refusals
from fsbench.study.config.model import Config, DatasetConfig

logger = logging.getLogger(__name__)
_MOST_SHOWN = 10


def check_metrics(config: Config, datasets: Sequence[Dataset], are_all: bool) -> None:
    """`are_all` says whether every dataset of the study could be loaded."""
    unused = config.metrics and all(config.metric(dataset) not in config.metrics for dataset in datasets)
    for dataset in datasets:
        metric = config.metrics[0] if unused and are_all else config.metric(dataset)
        try:
            metric.build(dataset)
        except FsbenchError as error:
            summary = "`metric` fits none of the datasets. " if unused else ""
            raise InputError(f"{summary}{dataset.name}: {error}") from None


def check_methods(config: Config, datasets: Sequence[tuple[DatasetConfig, Dataset]]) -> None:
    """Names every method at fault, each with the first dataset that it cannot take."""
    by_label: dict[str, str] = {}
    for entry, dataset in datasets:
        selectors = config.selectors_for(entry)
        for label, reason in refusals(dataset, selectors, config.models(dataset), entry.sizes).items():
            by_label.setdefault(label, reason)
    lines = list(by_label.values())[:_MOST_SHOWN]
    if others := list(by_label)[_MOST_SHOWN:]:
        lines.append(f"These do not fit either: {', '.join(others)}.")
    if lines:
        raise InputError("\n".join(lines))


def without_unfit(config: Config, entry: DatasetConfig, dataset: Dataset) -> DatasetConfig:
    """Under `skip_unfit`, the entry with the selectors that cannot take its dataset marked as skipped."""
    skipped = []
    for selector in config.selectors if config.skip_unfit else []:
        try:
            check_abilities(selector.build(), selector.label, dataset)
        except InputError:
            skipped.append(selector.label)
    for selector in config.selectors:
        sized_by_skipped = any(size and size.same_as in skipped for size in selector.sizes(entry.sizes))
        if sized_by_skipped and selector.label not in skipped:
            skipped.append(selector.label)
    if len(skipped) == len(config.selectors):
        raise InputError("None of the selectors can take this dataset.")
    if skipped:
        names = listed(skipped, "selectors")
        logger.info("%s: These selectors cannot take the dataset, and are skipped: %s.", dataset.name, names)
    return replace(entry, skipped=tuple(skipped))
