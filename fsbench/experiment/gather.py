"""Loading a study's datasets, and saying what is wrong with them, before any task runs."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from fsbench.data.dataset import Dataset
from fsbench.data.load import default_name, expand_source, load_dataset
from fsbench.errors import FsbenchError, InputError
from fsbench.experiment.config import Config, DatasetConfig
from fsbench.experiment.tasks import Table
from fsbench.prepare.impute import RawRows
from fsbench.prepare.splits import Protocol
from fsbench.selectors.sizes import Size
from fsbench.store.records import DatasetRecord

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Gathered:
    record: DatasetRecord
    table: Table
    sizes: tuple[Size, ...]
    protocol: Protocol
    n_folds: int


def gather(config: Config, offline: bool) -> tuple[list[DatasetRecord], list[Gathered]]:
    """A record for every dataset, and the data of those that could be had. Raises if none could."""
    records: dict[str, DatasetRecord] = {}
    gathered: list[Gathered] = []
    failures: dict[str, FsbenchError] = {}
    for entry, failure in _expanded(config.datasets, offline):
        name = _unused(default_name(entry.spec), records)
        try:
            if failure:
                raise failure
            data = prepare_dataset(name, load_dataset(entry.spec, offline), entry, config, gathered)
        except FsbenchError as error:
            records[name], failures[name] = DatasetRecord(name, error=str(error)), error
            continue
        records[name] = data.record
        gathered.append(data)
    by_cause: dict[str, list[str]] = {}
    for name, failure in failures.items():
        by_cause.setdefault(str(failure), []).append(name)
    messages = [f"{_listed(names)}: {cause}" for cause, names in by_cause.items()]
    if not gathered:
        all_bad_input = all(isinstance(failure, InputError) for failure in failures.values())
        raise (InputError if all_bad_input else FsbenchError)("\n".join(messages))
    for message in messages:
        logger.error("%s", message)
    return list(records.values()), gathered


def table_of(dataset: Dataset, categorical_as: str = "levels") -> Table:
    raw = RawRows.build(dataset.columns, dataset.y, dataset.levels, dataset.groups, categorical_as)
    table = Table(raw, dataset.feature_names, np.array(sorted(dataset.always_keep), np.int64))
    if not len(table.candidates):
        raise InputError("`always_keep` holds every column, which leaves none to select from.")
    return table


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


def _listed(names: list[str]) -> str:
    return (
        ", ".join(names) if len(names) <= 5 else f"{', '.join(names[:3])} and {len(names) - 3} more datasets"
    )


def prepare_dataset(
    name: str, dataset: Dataset, entry: DatasetConfig, config: Config, earlier: list[Gathered]
) -> Gathered:
    table = table_of(dataset, config.settings.categorical_as)
    protocol = entry.protocol
    n_folds = protocol.n_folds(len(dataset.y), dataset.groups)
    if protocol.train_rows and len(np.unique(dataset.y[: protocol.train_rows])) < 2:
        raise InputError(
            f"The first {protocol.train_rows} rows hold one class only. Shuffle them, or use `folds`."
        )
    warnings = [*dataset.warnings, *split_warnings(dataset, protocol, n_folds)]
    sizes = [s for r in config.selectors for s in (entry.sizes if r.follows_k else [r.own_k]) if s]
    if over := dict.fromkeys(size.text for size in sizes if size.exceeds(len(table.candidates))):
        warnings.append(f"k = {', '.join(over)} is capped at the {len(table.candidates)} columns there are.")
    if twin := next((data.record.name for data in earlier if _same_rows(data.table, table)), None):
        warnings.append(
            f'It is the same data as "{twin}", which inflates the sample size of tests across datasets.'
        )
    if entry.spec.target is None:
        logger.info('%s: the target is "%s".', name, dataset.target)
    for warning in warnings:
        logger.warning("%s: %s", name, warning)
    record = DatasetRecord(
        name,
        checksum=dataset.checksum,
        n_rows=len(dataset.y),
        feature_names=list(dataset.feature_names),
        classes=list(dataset.classes),
        target=dataset.target,
        always_keep=table.kept.tolist(),
        relevant=[list(copies) for copies in dataset.relevant],
        origin=dataset.origin,
        cv=protocol.as_dict() | ({"folds": n_folds} if protocol.folds else {}),
        grouped=dataset.groups is not None,
        warnings=warnings,
    )
    return Gathered(record, table, entry.sizes, protocol, n_folds)


def _same_rows(first: Table, second: Table) -> bool:
    a, b = first.raw.rows, second.raw.rows
    return np.array_equal(a.y, b.y) and np.array_equal(a.columns, b.columns, equal_nan=True)


def split_warnings(dataset: Dataset, protocol: Protocol, n_folds: int) -> Iterator[str]:
    if protocol.folds and n_folds < protocol.folds:
        units = "rows" if dataset.groups is None else "groups"
        yield f"It has only {n_folds} {units}, so it gets {n_folds} folds, not {protocol.folds}."
    counts = dict(zip(dataset.classes, np.bincount(dataset.y), strict=True))
    if protocol.folds and (rare := [f'"{label}" ({n})' for label, n in counts.items() if n < n_folds]):
        yield (
            f"Classes with fewer rows than the {n_folds} folds are absent from some test folds: "
            f"{', '.join(rare)}."
        )
    if protocol.train_rows and dataset.groups is not None:
        train, test = np.split(dataset.groups, [protocol.train_rows])
        if straddling := len(np.intersect1d(train, test)):
            yield (
                f"`train_rows` puts {straddling} group(s) on both sides of the split, which flatters scores."
            )
