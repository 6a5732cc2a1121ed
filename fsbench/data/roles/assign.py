"""Giving a raw table's columns their roles: target, event, group, time, weight, fold, feature or none."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from fsbench.core.dataset import CLASSIFICATION, SURVIVAL, Dataset, Notice
from fsbench.data.checks.warnings import screen
from fsbench.data.parsing.raw_table import RawTable
from fsbench.data.roles.features import check_magnitudes, usable_features
from fsbench.data.roles.rows import fold_codes, group_codes, row_weights, time_ranks, used_rows
from fsbench.data.roles.rules import resolve_rules
from fsbench.data.roles.survival import check_outcomes, event_flags, read_events, read_follow_up
from fsbench.data.roles.target import ONE_TARGET, against_the_rest, decide_task, label_warnings, target_values
from fsbench.data.sources.decoys import with_decoys
from fsbench.data.spec import DataSpec
from fsbench.errors import InputError
from fsbench.names import match_name, quoted, suggest

# Each role that a single column has, and the key that names that column
_ROLE_KEYS = {
    **{role: role for role in ("target", "event", "group", "time", "weight")},
    "fold": "fold_column",
}
_COMPATIBLE = {
    *combinations(("the group", "the time", "the fold"), 2),
    *((f"the {role}", "dropped") for role in ("group", "time", "weight", "fold")),
}


class Reading(NamedTuple):
    dataset: Dataset
    rows: np.ndarray  # the position in the source of each of the dataset's rows
    columns: np.ndarray  # and of each of its features, decoys aside
    roles: dict[str, str]  # the name of the target, and of the group, time and weight where there is one


def find_column(table: RawTable, typed: str, role: str) -> int:
    name = match_name(typed, table.names) or match_name(typed.strip(), table.names)
    if name is None:
        listed = [match_name(part.strip(), table.names) for part in typed.split(",")]
        if all(listed):
            remedy = ONE_TARGET if role == "target" else "It takes one column."
            raise InputError(f'`{role}` lists several columns, "{typed}". {remedy}')
        raise InputError(f'There is no column "{typed}" for `{role}`. {suggest(typed, table.names)}')
    return table.names.index(name)


def _find_all(table: RawTable, typed: Iterable[str], role: str) -> set[int]:
    # A comma separates names, unless it is part of a column's name.
    names = (
        part for text in typed for part in ([text] if match_name(text, table.names) else text.split(","))
    )
    return {find_column(table, name, role) for name in names if name.strip()}


def assign_roles(table: RawTable, spec: DataSpec, name: str, screened: bool = True) -> Reading:
    """`screened` looks for ids, leaks and duplicate rows, which takes longer than a simple filter does."""
    if len(table.names) < 2:
        raise InputError("It has one column only. A table needs features and a target; is `separator` right?")
    dropped, kept = _find_all(table, spec.drop, "drop"), _find_all(table, spec.always_keep, "always_keep")
    categorical = _find_all(table, spec.categorical, "categorical")
    roles = _single_roles(table, spec, dropped, kept)
    if "event" in roles:
        rows, outcome, about_target = _survival_target(table, spec, roles)
    else:
        rows, outcome, about_target = _plain_target(table, spec, roles, roles["target"] in categorical)

    ignored = _ignored(table, kept | categorical | set(roles.values()))
    others = dropped | ignored | set(roles.values())
    candidates = [j for j in range(len(table.names)) if j not in others]
    features, unusable = usable_features(table, candidates, categorical, kept, "time" in roles)
    if len(kept) == len(features):
        raise InputError("`always_keep` holds every column, which leaves none to select from.")
    feature_names = tuple(table.names[j] for j in features)
    groups = group_codes(table, roles["group"], rows) if "group" in roles else None
    dataset = Dataset(
        table.block(features, rows),
        feature_names=feature_names,
        levels=tuple(table.levels.get(j) for j in features),
        dtypes=tuple(table.dtypes.get(j, "") for j in features) if table.dtypes else (),
        groups=groups,
        time=time_ranks(table, roles["time"], rows) if "time" in roles else None,
        weights=row_weights(table, roles["weight"], rows) if "weight" in roles else None,
        fold_ids=fold_codes(table, roles["fold"], rows, groups) if "fold" in roles else None,
        always_keep=tuple(features.index(j) for j in sorted(kept)),
        rules=resolve_rules(spec, feature_names, table.names),
        name=name,
        target=table.names[roles["target"]],
        roles={role: table.names[j] for role, j in roles.items()},
        row_ids=rows,
        n_source_rows=table.n_rows,
        relevant=table.relevant,
        origin=table.origin,
        **outcome,
    )
    check_magnitudes(dataset.columns, dataset.feature_names)
    notices = (
        *(Notice("choice", text) for text in table.choices),
        *(Notice("note", text) for text in table.notes),
        *about_target,
        *(Notice("warning", text) for text in table.warnings),
        *unusable,
        *(screen(dataset) if screened else ()),
    )
    dataset = with_decoys(replace(dataset, notices=notices), spec.decoys)
    if spec.positive is not None and dataset.events is None:
        dataset = against_the_rest(dataset, spec.positive)
    return Reading(dataset, rows, np.array(features), dataset.roles)


def _plain_target(
    table: RawTable, spec: DataSpec, roles: dict[str, int], categorical: bool
) -> tuple[np.ndarray, dict[str, Any], list[Notice]]:
    """The rows to use, the Dataset's fields for classes or numbers, and notices on how they were read."""
    j = roles["target"]
    name = table.names[j]
    if j in table.problems and not categorical and not spec.relabel:
        raise InputError(table.problems[j])
    if j in table.remarks:
        table.warnings.append(table.remarks[j])
    declared = table.task if table.targets == [name] and not spec.relabel else None
    notices = decide_task(table, j, spec.task or (CLASSIFICATION if categorical else declared), spec.relabel)
    if not spec.target and not table.targets:
        guess = "No `target` was named, so the last column is taken."
        notices.insert(0, Notice("note", guess, (name,)))
    rows = used_rows(table, roles, spec.max_rows, table.values[j] if j in table.levels else None)
    y, classes = target_values(table, j, rows)
    table.warnings += label_warnings(name, classes)
    return rows, {"y": y, "classes": classes}, notices


def _survival_target(
    table: RawTable, spec: DataSpec, roles: dict[str, int]
) -> tuple[np.ndarray, dict[str, Any], list[Notice]]:
    """As `_plain_target`, for a follow-up time and an event."""
    time, event = roles["target"], roles["event"]
    if spec.relabel:
        raise InputError("`relabel` renames classes. With `event`, name the event's values with `positive`.")
    labels, notices = read_events(table, event, spec.positive)
    if time in table.problems:
        raise InputError(table.problems[time])
    read_follow_up(table, time)
    flags = event_flags(table, event, labels)
    rows = used_rows(table, roles, spec.max_rows, flags)
    times, events = table.values[time][rows], flags[rows]
    notices += check_outcomes(times, events, table.names[time], table.names[event])
    return rows, {"y": times, "classes": (), "events": events, "event_label": " or ".join(labels)}, notices


def _single_roles(table: RawTable, spec: DataSpec, dropped: set[int], kept: set[int]) -> dict[str, int]:
    """The target's position, and those of the event, group, time, weight and fold where there is one."""
    roles = {
        role: find_column(table, typed, key)
        for role, key in _ROLE_KEYS.items()
        if (typed := getattr(spec, key))
    }
    # A declared event belongs to the declared target.
    is_other_target = "target" in roles and table.names[roles["target"]] not in table.targets
    for role, declared in table.roles.items():  # the user's own choices take precedence
        j = find_column(table, declared, role)
        if (
            role == "event"
            and role not in table.attached
            and (is_other_target or spec.task not in (None, SURVIVAL))
        ):
            continue
        if role not in roles and j not in {*dropped, *kept, *roles.values()}:
            roles[role] = j
    _check_survival_roles(table, spec, roles)
    if "target" not in roles:
        roles["target"] = _default_target(table, dropped | set(roles.values()))
    uses = {f"the {role}": {j} for role, j in roles.items()} | {
        "under `always_keep`": kept,
        "dropped": dropped,
    }
    for one, other in combinations(uses, 2):
        both = uses[one] & uses[other]
        if both and _COMPATIBLE.isdisjoint([(one, other), (other, one)]):
            raise InputError(f'Column "{table.names[min(both)]}" is {one}, so it cannot also be {other}.')
    first = table.repeats.get(roles["target"], roles["target"])
    same_name = {first, *(j for j in table.repeats if table.repeats[j] == first)}
    if duplicates := sorted(same_name - dropped - set(roles.values())):
        raise InputError(
            f'The target has the duplicate name "{table.names[first]}". Rename one of its columns, or leave '
            f"out {quoted([table.names[j] for j in duplicates])} with `drop`."
        )
    return roles


def _check_survival_roles(table: RawTable, spec: DataSpec, roles: dict[str, int]) -> None:
    if "event" not in roles:
        if spec.task == SURVIVAL:
            raise InputError(
                "`task: survival` needs `event`, the column that says whether the event was seen."
            )
        return
    if spec.task not in (None, SURVIVAL):
        raise InputError(f"`event` makes the task survival, not {spec.task}. Leave `task` or `event` out.")
    declared = [find_column(table, name, "target") for name in table.targets]
    if roles.get("target", declared[0] if declared else roles["event"]) == roles["event"]:
        aside = " `time` is something else: it orders the splits by date." if spec.time else ""
        raise InputError(f"With `event`, name the column of follow-up times as the `target`.{aside}")


def _default_target(table: RawTable, taken: set[int]) -> int:
    if len(table.targets) > 1:
        raise InputError(
            f"It declares several targets: {quoted(table.targets)}. Multi-label and multi-output "
            "selection are not supported. Choose one with `target`."
        )
    if table.targets:
        return find_column(table, table.targets[0], "target")
    if table.needs_target:
        raise InputError(f"It declares no target. Choose one with `target`, from {quoted(table.names, 30)}.")
    return max(set(range(len(table.names))) - taken, default=len(table.names) - 1)


def _ignored(table: RawTable, wanted: set[int]) -> set[int]:
    names = set(table.ignored)
    ignored = {j for j, name in enumerate(table.names) if name in names} - wanted
    if ignored:
        table.notes.append(
            "Not used as features, as the source declares: "
            f"{quoted([table.names[j] for j in sorted(ignored)])}."
        )
    return ignored
