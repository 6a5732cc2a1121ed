"""Giving a raw table's columns their roles: target, group, time, weight, feature or none."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

import numpy as np

from fsbench.core.dataset import CLASSIFICATION, Dataset, Notice
from fsbench.data.checks.warnings import suspicions_of
from fsbench.data.parsing.raw_table import RawTable
from fsbench.data.roles.features import check_magnitudes, usable_features
from fsbench.data.roles.rows import group_codes, time_ranks, used_rows
from fsbench.data.roles.target import label_warnings, settle_task, target_values
from fsbench.data.sources.decoys import with_decoys
from fsbench.data.spec import DataSpec
from fsbench.errors import InputError
from fsbench.names import match_name, quoted, suggest

_COMPATIBLE = {
    ("the group", "the time"),
    *((f"the {role}", "dropped") for role in ("group", "time", "weight")),
}


class Reading(NamedTuple):
    dataset: Dataset
    rows: np.ndarray  # the position in the source of each of the dataset's rows
    columns: np.ndarray  # and of each of its features, decoys aside
    roles: dict[str, str]  # the name of the target, and of the group, time and weight where there is one


def find_column(table: RawTable, typed: str, role: str) -> int:
    name = match_name(typed, table.names) or match_name(typed.strip(), table.names)
    if name is None:
        raise InputError(f'There is no column "{typed}" for `{role}`. {suggest(typed, table.names)}')
    return table.names.index(name)


def _find_all(table: RawTable, typed: Iterable[str], role: str) -> set[int]:
    # A comma separates names, unless a column has it in its own.
    names = (
        part for text in typed for part in ([text] if match_name(text, table.names) else text.split(","))
    )
    return {find_column(table, name, role) for name in names if name.strip()}


def assign_roles(table: RawTable, spec: DataSpec, name: str, screened: bool = True) -> Reading:
    """`screened` looks for ids, leaks and copied rows, which takes longer than a simple filter."""
    if len(table.names) < 2:
        raise InputError("It has one column only. A table needs features and a target; is `separator` right?")
    dropped, kept = _find_all(table, spec.drop, "drop"), _find_all(table, spec.always_keep, "always_keep")
    categorical = _find_all(table, spec.categorical, "categorical")
    roles = _single_roles(table, spec, dropped, kept)
    target, weight = roles["target"], roles.get("weight")
    about_target = _read_target(table, spec, target, target in categorical)
    rows = used_rows(table, target, weight, spec.max_rows)
    y, classes = target_values(table, target, rows)
    table.warnings += label_warnings(table.names[target], classes)

    ignored = _ignored(table, kept | categorical | set(roles.values()))
    others = dropped | ignored | set(roles.values())
    candidates = [j for j in range(len(table.names)) if j not in others]
    features, unusable = usable_features(table, candidates, categorical, kept, "time" in roles)
    if len(kept) == len(features):
        raise InputError("`always_keep` holds every column, which leaves none to select from.")
    dataset = Dataset(
        table.block(features, rows),
        y,
        tuple(table.names[j] for j in features),
        tuple(table.levels.get(j) for j in features),
        classes,
        groups=group_codes(table, roles["group"], rows) if "group" in roles else None,
        time=time_ranks(table, roles["time"], rows) if "time" in roles else None,
        weights=None if weight is None else table.values[weight][rows],
        always_keep=tuple(features.index(j) for j in sorted(kept)),
        name=name,
        target=table.names[target],
        relevant=table.relevant,
        origin=table.origin,
    )
    check_magnitudes(dataset.columns, dataset.feature_names)
    if weight is not None:
        table.notes.append(f'Rows are weighted by "{table.names[weight]}".')
    notices = (
        *(Notice("choice", text) for text in table.choices),
        *(Notice("note", text) for text in table.notes),
        *about_target,
        *(Notice("warning", text) for text in table.warnings),
        *unusable,
        *(suspicions_of(dataset) if screened else ()),
    )
    dataset = with_decoys(replace(dataset, notices=notices), spec.decoys)
    return Reading(dataset, rows, np.array(features), {role: table.names[j] for role, j in roles.items()})


def _single_roles(table: RawTable, spec: DataSpec, dropped: set[int], kept: set[int]) -> dict[str, int]:
    """The target's position, and those of the group, time and weight where there is one."""
    named = {"target": spec.target, "group": spec.group, "time": spec.time, "weight": spec.weight}
    roles = {role: find_column(table, typed, role) for role, typed in named.items() if typed}
    for role, declared in table.roles.items():  # these give way to whatever the user says of their columns
        j = find_column(table, declared, role)
        if role not in roles and j not in {*dropped, *kept, *roles.values()}:
            roles[role] = j
    if "target" not in roles:
        roles["target"] = _default_target(table, dropped | set(roles.values()))
    uses = {f"the {role}": {j} for role, j in roles.items()} | {
        "under `always_keep`": kept,
        "dropped": dropped,
    }
    for one, other in combinations(uses, 2):
        both = uses[one] & uses[other]
        if both and (one, other) not in _COMPATIBLE:
            raise InputError(f'Column "{table.names[min(both)]}" is {one}, so it cannot also be {other}.')
    first = table.repeats.get(roles["target"], roles["target"])
    namesakes = {first, *(j for j in table.repeats if table.repeats[j] == first)}
    if twins := sorted(namesakes - dropped - set(roles.values())):
        raise InputError(
            f'The target has the duplicate name "{table.names[first]}". Rename one of its columns, or leave '
            f"out {quoted([table.names[j] for j in twins])} with `drop`."
        )
    return roles


def _default_target(table: RawTable, taken: set[int]) -> int:
    if len(table.targets) > 1:
        raise InputError(f"It declares several targets: {quoted(table.targets)}. Choose one with `target`.")
    if table.targets:
        return find_column(table, table.targets[0], "target")
    if table.needs_target:
        raise InputError(f"It declares no target. Choose one with `target`, from {quoted(table.names, 30)}.")
    return max(set(range(len(table.names))) - taken, default=len(table.names) - 1)


def _read_target(table: RawTable, spec: DataSpec, j: int, categorical: bool) -> list[Notice]:
    name = table.names[j]
    if j in table.problems and not categorical and not spec.relabel:
        raise InputError(table.problems[j])
    if j in table.remarks:
        table.warnings.append(table.remarks[j])
    declared = table.task if table.targets == [name] and not spec.relabel else None
    notices = settle_task(table, j, spec.task or (CLASSIFICATION if categorical else declared), spec.relabel)
    if not spec.target and not table.targets:
        guess = "No `target` was named, so the last column is taken."
        notices.insert(0, Notice("note", guess, (name,)))
    return notices


def _ignored(table: RawTable, wanted: set[int]) -> set[int]:
    names = set(table.ignored)
    ignored = {j for j, name in enumerate(table.names) if name in names} - wanted
    if ignored:
        table.notes.append(
            f"No features, according to the source: {quoted([table.names[j] for j in sorted(ignored)])}."
        )
    return ignored
