"""Loading a study's datasets, and saying what is wrong with them, before any task runs."""

import json
import logging
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from fsbench.core.dataset import Dataset
from fsbench.core.user_splits import user_splitter
from fsbench.data.describe import target_line
from fsbench.data.load import default_name, expand_source, load_dataset
from fsbench.errors import FsbenchError, InputError
from fsbench.execution import checks
from fsbench.models.metrics import standard_metrics
from fsbench.store.records import DatasetRecord
from fsbench.study.config.compatibility import check_methods, check_metrics, without_unfit
from fsbench.study.config.model import Config, DatasetConfig
from fsbench.study.planning.split_facts import (
    inner_fold_counts,
    inner_fold_warnings,
    split_fields,
    target_fields,
)

logger = logging.getLogger(__name__)


def gather(config: Config, offline: bool) -> tuple[list[DatasetRecord], list[tuple[DatasetConfig, Dataset]]]:
    """A record for every dataset, and the data of those that could be loaded. Raises if none could."""
    records: dict[str, DatasetRecord] = {}
    gathered: list[tuple[DatasetConfig, Dataset]] = []
    failures: dict[str, FsbenchError] = {}
    for entry, failure in _expanded(config.datasets, offline):
        name = _unused(_name(entry), records)
        try:
            if failure:
                raise failure
            dataset = replace(load_dataset(entry.spec, offline), name=name)
            _log_choices(dataset, config)
            entry = without_unfit(config, _with_own_splits(entry, dataset, config.settings.seed), dataset)
            dataset, records[name] = _admitted(dataset, entry, config, [earlier for _, earlier in gathered])
        except FsbenchError as error:
            records[name], failures[name] = DatasetRecord(name, error=str(error)), error
            continue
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
    check_metrics(config, [dataset for _, dataset in gathered], are_all=not failures)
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


def _name(entry: DatasetConfig) -> str:
    try:
        return default_name(entry.spec)
    except InputError:  # the file is not there
        return entry.spec.name or Path(entry.spec.source).stem


def _unused(name: str, taken: dict[str, DatasetRecord]) -> str:
    return next(n for n in (name, *(f"{name}-{i}" for i in range(2, len(taken) + 2))) if n not in taken)


def _with_own_splits(entry: DatasetConfig, dataset: Dataset, seed: int) -> DatasetConfig:
    if entry.own_splits is None:
        return entry
    splitter = user_splitter(entry.own_splits.given, dataset, seed)
    return replace(entry, splitter=replace(splitter, repeats=entry.splitter.repeats))


def _admitted(
    dataset: Dataset, entry: DatasetConfig, config: Config, earlier: list[Dataset]
) -> tuple[Dataset, DatasetRecord]:
    """The dataset as this study takes it, with the study's own warnings added. All are logged."""
    sizes = [size for selector in config.selectors_for(entry) for size in selector.sizes(entry.sizes) if size]
    entry.splitter.n_folds(dataset)  # refuses splits that the dataset does not allow
    inner_folds = inner_fold_counts(config, entry, dataset)
    warnings = inner_fold_warnings(inner_folds, config, dataset)
    if twin := next((other.name for other in earlier if _same_rows(other, dataset)), None):
        warnings.append(
            f'This is the same data as "{twin}", which inflates the sample size of tests across datasets.'
        )
    as_numbers = config.settings.categorical_as == "codes" and any(dataset.levels)
    dataset = replace(checks.admit(dataset, entry.splitter, sizes, warnings), levels_as_numbers=as_numbers)
    return dataset, _record(dataset, entry, config, [count for count in inner_folds if count])


def _log_choices(dataset: Dataset, config: Config) -> None:
    target, metric = target_line(dataset), config.metric(dataset)
    notes = [notice.text for notice in dataset.notices if notice.kind == "note" and notice.text not in target]
    if not config.classifiers:
        notes.append(f'The model is "{config.models(dataset)[0].label}", since `models` names none.')
    if config.metrics and metric not in config.metrics:
        notes.append(
            f'The metric is "{metric.label}", since "{config.metrics[0].label}" does not fit this target.'
        )
    logger.info("%s: %s", dataset.name, " ".join([target, *notes]))


def _record(dataset: Dataset, entry: DatasetConfig, config: Config, inner_folds: list[int]) -> DatasetRecord:
    metric = config.metric(dataset).label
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
        grouped=dataset.groups is not None,
        warnings=dataset.warnings,
        task=dataset.task,
        metric=metric,
        timed=dataset.time is not None,
        weighted=dataset.weights is not None,
        decoys=list(dataset.decoys),
        metrics=list(dict.fromkeys([*(each.name for each in standard_metrics(dataset)), metric])),
        inner_folds=inner_folds,
        rules=json.loads(json.dumps(dataset.rules.as_dict())),
        event=dataset.roles.get("event", ""),
        **target_fields(entry, dataset, config.settings.seed),
        **split_fields(entry, dataset, config.settings.seed),
    )


def _same_rows(first: Dataset, second: Dataset) -> bool:
    if first.columns.shape != second.columns.shape or not np.array_equal(first.y, second.y):
        return False
    if first.is_sparse or second.is_sparse:
        return first.checksum == second.checksum
    return np.array_equal(first.columns, second.columns, equal_nan=True)
