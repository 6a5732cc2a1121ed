"""Joining the columns of a second file, the target among them, by sample name."""

import os
from dataclasses import replace
from pathlib import Path

import numpy as np

from fsbench.data.formats.registry import read_file
from fsbench.data.parsing.raw_table import RawTable, plain_label
from fsbench.data.spec import DataSpec, ReadOptions
from fsbench.errors import InputError
from fsbench.names import fold_name, match_name, quoted, suggest

_ROW_NAMES = -1  # in place of a column's position


def labels_path(spec: DataSpec) -> Path:
    path = spec.folder / os.path.expanduser(spec.labels or "")
    if not os.path.isfile(path):
        raise InputError(f"There is no file {path} for `labels`.")
    return path


def join_labels(table: RawTable, spec: DataSpec) -> None:
    """The joined columns can take roles, and are features only under `always_keep` or `categorical`."""
    path = labels_path(spec)
    options = ReadOptions(missing=spec.read.missing)
    labels = read_file(path, options)
    own, key = _key_columns(table, labels, path)
    samples = _names(table, own)
    if key != _ROW_NAMES and labels.names[key] in samples:  # its first row is a sample, not a header
        labels = read_file(path, replace(options, header=0))
    rows = _rows_of(samples, _names(labels, key))
    _refuse_conflicts(labels, key, {samples[i] for i in np.flatnonzero(rows >= 0)}, path)
    target = _target(table, labels, key, spec, path)
    taken = set(table.names)
    joined = [j for j, name in enumerate(labels.names) if j != key and name not in taken]
    table.append(labels, joined, rows)
    table.targets, table.task, table.needs_target = [labels.names[target]], None, False
    table.ignored = [*table.ignored, *(labels.names[j] for j in joined)]
    if own != _ROW_NAMES:
        table.ignored.append(table.names[own])
    table.choices.append(f"labels: {path.name}")
    _count_unmatched(table, samples, _names(labels, key), rows, path)


def _names(table: RawTable, j: int) -> list[str]:
    return [plain_label(cell) for cell in ((table.row_names or []) if j == _ROW_NAMES else table.typed(j))]


def _key_columns(table: RawTable, labels: RawTable, path: Path) -> tuple[int, int]:
    """The column of each table that holds the sample names: the pair that has most names in common."""
    if table.row_names:
        own_keys = [_ROW_NAMES]
    else:
        own_keys = [0, *(j for j, name in enumerate(table.names) if j and name in labels.names)]
    label_keys = range(_ROW_NAMES if labels.row_names else 0, min(len(labels.names), 1000))
    sets = {key: {_folded(name) for name in _names(labels, key) if name} for key in label_keys}
    shared: dict[tuple[int, int], int] = {}
    for own in own_keys:
        names = set(map(_folded, _names(table, own)))
        shared |= {(own, key): len(names & sets[key]) for key in label_keys}
    own, key = max(shared, key=lambda pair: shared[pair])
    if shared[own, key] < 2:
        raise InputError(
            f"No column of {path} holds the samples' names, such as "
            f"{quoted(_names(table, own_keys[0])[:3])}. "
            "The names are a table's first column or, with `transpose`, its header."
        )
    return own, key


def _folded(name: str) -> str:
    return fold_name(name).replace(".", "")  # R turns a dash in a column's name into a period


def _rows_of(samples: list[str], names: list[str]) -> np.ndarray:
    """Each sample's position among `names`, or -1. Case and dashes may differ if that leaves no doubt."""
    exact = {name: i for i, name in enumerate(names) if name}
    spare: dict[str, list[int]] = {}
    for name in exact.keys() - set(samples):
        spare.setdefault(_folded(name), []).append(exact[name])
    alike = {name: rows[0] for name, rows in spare.items() if len(rows) == 1}
    return np.array([exact.get(sample, alike.get(_folded(sample), -1)) for sample in samples])


def _refuse_conflicts(labels: RawTable, key: int, used: set[str], path: Path) -> None:
    first: dict[str, int] = {}
    wanted = set(map(_folded, used))
    for i, name in enumerate(_names(labels, key)):
        earlier = first.setdefault(name, i)
        if earlier == i or _folded(name) not in wanted:
            continue
        if not np.array_equal(labels.values[:, i], labels.values[:, earlier], equal_nan=True):
            raise InputError(
                f'{path} lists the sample "{name}" twice, in {labels.place(earlier)} and {labels.place(i)}. '
                "Keep one."
            )


def _target(table: RawTable, labels: RawTable, key: int, spec: DataSpec, path: Path) -> int:
    others = [name for j, name in enumerate(labels.names) if j != key]
    if spec.target:
        name = match_name(spec.target.strip(), others)
        if name is None:
            raise InputError(
                f'{path} has no column "{spec.target}" for `target`. {suggest(spec.target, others)}'
            )
    else:
        named = (spec.event, spec.group, spec.time, spec.weight, spec.fold_column)
        used = {match_name(typed or "", others) for typed in (*named, *spec.drop)}
        free = [name for name in others if name not in used]
        if not free:
            raise InputError(f"{path} needs a column of labels beside the samples' names.")
        name = free[-1]
        if len(free) > 1:
            table.notes.append(f'No target was named, so it is "{name}", the last column of {path.name}.')
    if name in table.names:
        raise InputError(f'Both {path} and the table have a column "{name}". Rename one.')
    return labels.names.index(name)


def _count_unmatched(
    table: RawTable, samples: list[str], names: list[str], rows: np.ndarray, path: Path
) -> None:
    if unlisted := [samples[i] for i in np.flatnonzero(rows < 0)]:
        table.warnings.append(f"{len(unlisted):,} sample(s) are not in {path.name}: {quoted(unlisted)}.")
    found = {names[i] for i in rows[rows >= 0]}
    if absent := [name for name in dict.fromkeys(names) if name and name not in found]:
        table.warnings.append(
            f"{len(absent):,} sample(s) of {path.name} are not in the table: {quoted(absent)}."
        )
