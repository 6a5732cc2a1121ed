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
    messages = [f"{_listed(names, 'datasets')}: {cause}" for cause, names in by_cause.items()]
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


def _listed(names: list[str], plural: str) -> str:
    if len(names) <= 5:
        return ", ".join(names)
    return f"{', '.join(names[:3])} and {len(names) - 3:,} more {plural}"


def admit(dataset: Dataset, entry: DatasetConfig, config: Config, earlier: list[Dataset]) -> Dataset:
    """The dataset as this study takes it, with the study's own warnings added. All are logged."""
    splitter, width = entry.splitter, len(dataset.candidates)
    warnings = list(_split_warnings(dataset, splitter))
    _check_first_rows(dataset, splitter)
    sizes = [size for selector in config.selectors for size in selector.sizes(entry.sizes) if size]
    if over := list(dict.fromkeys(size.text for size in sizes if size.exceeds(width))):
        warnings.append(f"k = {_listed(over, 'values')} is capped at the {width} columns there are.")
    if twin := next((other.name for other in earlier if _same_rows(other, dataset)), None):
        warnings.append(
            f'It is the same data as "{twin}", which inflates the sample size of tests across datasets.'
        )
    for warning in [*dataset.warnings, *warnings]:
        logger.warning("%s: %s", dataset.name, warning)
    as_numbers = config.settings.categorical_as == "codes" and any(dataset.levels)
    return replace(dataset.with_warnings(warnings), levels_as_numbers=as_numbers)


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


def _check_first_rows(dataset: Dataset, splitter: Splitter) -> None:
    """Splits that follow the rows' order, unlike shuffled ones, can leave nothing to learn from."""
    if dataset.time is None and not splitter.train_rows:
        return
    # This also refuses a `time` and `group` that leave some period no past.
    first, *_ = (train for train, _ in splitter.splits(dataset, 0, 0))
    if len(np.unique(dataset.y[first])) < 2:
        remedy = (
            "Shuffle them, or use `folds`." if dataset.time is None else "Use fewer folds, or leave them out."
        )
        held = "class" if dataset.classes else "value"
        raise InputError(f"The first {len(first)} rows hold one {held} only. {remedy}")


def _split_warnings(dataset: Dataset, splitter: Splitter) -> Iterator[str]:
    n_folds = splitter.n_folds(dataset)
    if dataset.time is not None:
        yield from _time_warnings(dataset, splitter, n_folds)
        return
    if splitter.folds and n_folds < splitter.folds:
        units = "rows" if dataset.groups is None else "groups"
        yield f"It has only {n_folds} {units}, so it gets {n_folds} folds, not {splitter.folds}."
    counts = zip(dataset.classes, np.bincount(dataset.strata), strict=False)
    if splitter.folds and (rare := [f'"{label}" ({n})' for label, n in counts if n < n_folds]):
        yield (
            f"Classes with fewer rows than the {n_folds} folds are absent from some test folds: "
            f"{', '.join(rare)}."
        )
    if splitter.train_rows and dataset.groups is not None:
        train, test = np.split(dataset.groups, [splitter.train_rows])
        if straddling := len(np.intersect1d(train, test)):
            yield (
                f"`train_rows` puts {straddling} group(s) on both sides of the split, which flatters scores."
            )


def _time_warnings(dataset: Dataset, splitter: Splitter, n_folds: int) -> Iterator[str]:
    if splitter.folds and n_folds < splitter.folds:
        yield f"Rows of equal `time` stay together, so it gets {n_folds} folds, not {splitter.folds}."
    if splitter.repeats > 1:
        yield "Splits by `time` are the same in every repeat, so repeats change only the selectors' seeds."
    unseen: set[int] = set()
    for train, test in splitter.splits(dataset, 0, 0):
        unseen.update(np.setdiff1d(dataset.strata[test], dataset.strata[train]))
    if late := [f'"{dataset.classes[code]}"' for code in sorted(unseen)]:
        yield f"Some classes are tested before any row of theirs is trained on: {_listed(late, 'classes')}."
