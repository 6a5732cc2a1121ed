"""Loading a study's datasets, and saying what is wrong with them, before any task runs."""

import logging
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from fsbench.core.dataset import Dataset
from fsbench.core.splits import Splitter
from fsbench.data.describe import target_line
from fsbench.data.load import default_name, expand_source, load_dataset
from fsbench.errors import FsbenchError, InputError
from fsbench.execution import checks
from fsbench.store.records import DatasetRecord
from fsbench.study.config.compatibility import check_methods, check_metrics
from fsbench.study.config.model import Config, DatasetConfig

logger = logging.getLogger(__name__)


def gather(config: Config, offline: bool) -> tuple[list[DatasetRecord], list[tuple[DatasetConfig, Dataset]]]:
    """A record for every dataset, and the data of those that could be had. Raises if none could."""
    records: dict[str, DatasetRecord] = {}
    gathered: list[tuple[DatasetConfig, Dataset]] = []
    failures: dict[str, FsbenchError] = {}
    for entry, failure in _expanded(config.datasets, offline):
        name = _unused(default_name(entry.spec), records)
        try:
            if failure:
                raise failure
            dataset = replace(load_dataset(entry.spec, offline), name=name)
            _log_choices(dataset, config)
            dataset = admit(dataset, entry, config, [earlier for _, earlier in gathered])
        except FsbenchError as error:
            records[name], failures[name] = DatasetRecord(name, error=str(error)), error
            continue
        records[name] = _record(dataset, entry.splitter, config.metric(dataset))
        gathered.append((entry, dataset))
    by_cause: dict[str, list[str]] = {}
    for name, failure in failures.items():
        by_cause.setdefault(str(failure), []).append(name)
    messages = [f"{checks.listed(names, 'datasets')}: {cause}" for cause, names in by_cause.items()]
    if not gathered:
        all_bad_input = all(isinstance(failure, InputError) for failure in failures.values())
        raise (InputError if all_bad_input else FsbenchError)("\n".join(messages))
    for message in messages:
        logger.error("%s", message)
    if not failures:
        check_metrics(config, [dataset for _, dataset in gathered])
    check_methods(config, gathered)
    return list(records.values()), gathered


def _expanded(
    entries: list[DatasetConfig], offline: bool
) -> Iterator[tuple[DatasetConfig, FsbenchError | None]]:
    for entry in entries:
        try:
            specs = expand_source(entry.spec, offline)
        except FsbenchError as error:
            yield entry, error
        else:
            yield from ((replace(entry, spec=spec), None) for spec in specs)


def _unused(name: str, taken: dict[str, DatasetRecord]) -> str:
    return next(n for n in (name, *(f"{name}-{i}" for i in range(2, len(taken) + 2))) if n not in taken)


def admit(dataset: Dataset, entry: DatasetConfig, config: Config, earlier: list[Dataset]) -> Dataset:
    """The dataset as this study takes it, with the study's own warnings added. All are logged."""
    sizes = [size for selector in config.selectors for size in selector.sizes(entry.sizes) if size]
    warnings = []
    if twin := next((other.name for other in earlier if _same_rows(other, dataset)), None):
        warnings.append(
            f'It is the same data as "{twin}", which inflates the sample size of tests across datasets.'
        )
    as_numbers = config.settings.categorical_as == "codes" and any(dataset.levels)
    return replace(checks.admit(dataset, entry.splitter, sizes, warnings), levels_as_numbers=as_numbers)


def _log_choices(dataset: Dataset, config: Config) -> None:
    target, metric = target_line(dataset), config.metric(dataset)
    notes = [notice.text for notice in dataset.notices if notice.kind == "note" and notice.text not in target]
    if not config.classifiers:
        notes.append(f'The model is "{config.models(dataset)[0].label}", since `models` names none.')
    if config.metrics and metric not in config.metrics:
        notes.append(f'The metric is "{metric}", since "{config.metrics[0]}" does not fit this target.')
    logger.info("%s: %s", dataset.name, " ".join([target, *notes]))


def _record(dataset: Dataset, splitter: Splitter, metric: str) -> DatasetRecord:
    return DatasetRecord(
        dataset.name,
        checksum=dataset.checksum,
        n_rows=dataset.n_rows,
        feature_names=list(dataset.feature_names),
        classes=list(dataset.classes),
        target=dataset.target,
        always_keep=list(dataset.always_keep),
        relevant=[list(copies) for copies in dataset.relevant],
        origin=dataset.origin,
        cv=splitter.as_dict() | ({"folds": splitter.n_folds(dataset)} if splitter.folds else {}),
        grouped=dataset.groups is not None,
        warnings=dataset.warnings,
        task=dataset.task,
        metric=metric,
        timed=dataset.time is not None,
        weighted=dataset.weights is not None,
        decoys=list(dataset.decoys),
    )


def _same_rows(first: Dataset, second: Dataset) -> bool:
    if first.columns.shape != second.columns.shape or not np.array_equal(first.y, second.y):
        return False
    if first.is_sparse or second.is_sparse:
        return first.checksum == second.checksum
    return np.array_equal(first.columns, second.columns, equal_nan=True)
