"""The rows of a test table, in the columns and codes of the training table."""

from dataclasses import replace

import numpy as np

from fsbench.core.dataset import Dataset, Notice
from fsbench.core.weights import without_unit
from fsbench.data.checks import train_test
from fsbench.data.parsing.dates import date_order
from fsbench.data.parsing.raw_table import RawTable
from fsbench.data.roles.align import aligned_features, find_columns, level_codes
from fsbench.data.roles.rows import used_rows
from fsbench.data.roles.survival import event_flags, read_follow_up
from fsbench.data.roles.target import check_finite
from fsbench.errors import InputError
from fsbench.names import quoted, suggest


def name_like(table: RawTable, training_table: RawTable, train: Dataset) -> None:
    """Give the training table's names to test columns that came without any: arrays, and a separate y."""
    for role, j in table.attached.items():
        if role in train.roles:
            # X may hold a column of that name too, which the separate values then replace.
            table.names = [f"{name}_" if name == train.roles[role] else name for name in table.names]
            table.names[j] = train.roles[role]
    if table.has_names and training_table.has_names:
        return
    outcomes = {train.target, train.roles.get("event")}
    training_columns, test_columns = (
        [
            j
            for j, name in enumerate(each.names)
            if name not in (*outcomes, *each.ignored) and j not in each.attached.values()
        ]
        for each in (training_table, table)
    )
    if table.has_names and {table.names[j] for j in test_columns} <= set(training_table.names):
        return
    if len(table.names) == len(training_table.names) and not table.attached:
        training_columns = test_columns = list(range(len(table.names)))
    if len(training_columns) != len(test_columns):
        raise InputError(
            f"It has {len(test_columns):,} columns, and the training table has {len(training_columns):,}. "
            "The columns of an "
            "array are matched by position, so give all of them, or use DataFrames."
        )
    for in_training, in_test in zip(training_columns, test_columns, strict=True):
        table.names[in_test] = training_table.names[in_training]


def external_rows(table: RawTable, training_table: RawTable, train: Dataset, positive: bool) -> Dataset:
    """The labelled rows of `table`, with notices of every way in which they could mislead.

    `train` was read from `training_table`. `positive` says that its classes are one class and the rest.
    """
    found = find_columns(table, list(train.roles.values()))
    roles = {role: found[name] for role, name in train.roles.items() if name in found}
    for role in ("target", "event"):
        if role in train.roles and role not in roles:
            name = train.roles[role]
            raise InputError(
                f'There is no column "{name}", which is the {role}. {suggest(name, table.names)}'
            )
    y, events = _outcomes(table, roles, training_table, train, positive)
    rows = used_rows(table, roles, None)
    if not len(rows):
        raise InputError(f'It has no labels in "{train.target}", so nothing can be scored.')
    if events is not None and not events[rows].any():
        raise InputError(f'"{train.roles["event"]}" marks no events, so no two rows can be compared.')

    aligned = aligned_features(table, train.feature_names, train.levels, rows, train.is_sparse)
    for notice in aligned.notices:
        if notice.kind == "text":
            j = find_columns(table, notice.columns)[notice.columns[0]]
            raise InputError(table.problems.get(j, f"Column {notice.text}"))
    absent = {name for notice in aligned.notices for name in notice.columns}
    present = [j for j, name in enumerate(train.feature_names) if name not in absent]
    if not present:
        raise InputError(
            f"It has none of the training table's features, such as {quoted(train.feature_names, 3)}."
        )
    test = replace(
        train,
        columns=aligned.columns,
        levels=aligned.levels,
        y=y[rows].astype(train.y.dtype),
        events=None if events is None else events[rows],
        weights=without_unit(table.values[roles["weight"]][rows]) if "weight" in roles else None,
        row_ids=rows,
        n_source_rows=table.n_rows,
        groups=None,
        time=None,
        fold_ids=None,
    )
    notices = (
        *(Notice("warning", f"In the test table: {text}") for text in table.warnings),
        *train_test.shared_row_notices(train, test, present),
        *_role_notices(table, roles, rows, training_table, train),
        *train_test.target_notices(train, test),
        *aligned.notices,
        *train_test.feature_notices(train, test, present),
    )
    # No model has a code for a level that it was not trained on.
    for j in np.flatnonzero(test.n_levels > train.n_levels).tolist():
        test.columns[j][test.columns[j] >= len(train.levels[j] or ())] = np.nan
    return replace(test, levels=train.levels, notices=notices)


def _outcomes(
    table: RawTable, roles: dict[str, int], training_table: RawTable, train: Dataset, positive: bool
) -> tuple[np.ndarray, np.ndarray | None]:
    """The target's value in every row and, for survival, whether the event was seen."""
    target = roles["target"]
    if train.classes:
        labels = _in_training_levels(table, target, training_table, train.target)
        codes = {label: code for code, label in enumerate(train.classes)}
        per_level = np.array([codes.get(label, 0 if positive else np.nan) for label in labels], float)
        y = table.by_level(target, per_level)
        if len(unseen := table.values[target][np.isnan(y) & ~np.isnan(table.values[target])]):
            raise _unknown_labels(
                train.target, [labels[int(code)] for code in np.unique(unseen)], train.classes
            )
        return y, None
    if train.events is not None:
        read_follow_up(table, target)
        labels = _in_training_levels(table, roles["event"], training_table, train.roles["event"])
        states = training_table.values[training_table.names.index(train.roles["event"])][train.row_ids]
        event_labels = [labels[int(code)] for code in np.unique(states[train.events])]
        return table.values[target], event_flags(table, roles["event"], event_labels)
    if not table.make_numeric(target):
        cause = f'The target "{train.target}" holds text, where the training table has numbers.'
        raise InputError(table.problems.get(target, cause))
    check_finite(train.target, table.values[target])
    return table.values[target], None


def _in_training_levels(table: RawTable, j: int, training_table: RawTable, name: str) -> tuple[str, ...]:
    """Recode column j by the levels that it has in the training table, and return those."""
    known = training_table.levels[training_table.names.index(name)]
    codes, levels = level_codes(table, j, known)
    if len(new := np.unique(codes[codes >= len(known)])):
        raise _unknown_labels(name, [levels[int(code)] for code in new], known)
    table.values[j], table.levels[j] = codes, known
    return known


def _unknown_labels(name: str, labels: list[str], known: tuple[str, ...]) -> InputError:
    return InputError(
        f'"{name}" has classes that the training table lacks: {quoted(labels)}. It has {quoted(known)} there.'
    )


def _role_notices(
    table: RawTable, roles: dict[str, int], rows: np.ndarray, training_table: RawTable, train: Dataset
) -> list[Notice]:
    consequences = {
        "group": "its groups cannot be checked against the training groups",
        "time": "its rows cannot be checked to be later than the training rows",
        "weight": "its rows count equally in the test score",
    }
    notices = [
        Notice("warning", f'The test table has no column "{train.roles[role]}", so {consequence}.')
        for role, consequence in consequences.items()
        if role in train.roles and role not in roles
    ]
    if "time" in roles:
        name = train.roles["time"]
        before = _cells(training_table, training_table.names.index(name), train.row_ids)
        if (times := _on_one_scale(before, _cells(table, roles["time"], rows))) is None:
            text = f'The times in "{name}" cannot be put in one order with those of the training table.'
            notices.append(Notice("warning", text))
        else:
            notices += train_test.time_order_notices(name, times[: len(before)], times[len(before) :])
    if "group" in roles:
        j = training_table.names.index(name := train.roles["group"])
        training_table.make_nominal(j)
        codes, labels = level_codes(table, roles["group"], training_table.levels[j])
        trained_on = {labels[int(code)] for code in np.unique(training_table.values[j][train.row_ids])}
        tested = [None if np.isnan(code) else labels[int(code)] for code in codes[rows]]
        notices += train_test.shared_group_notices(name, trained_on, tested)
    return notices


def _cells(table: RawTable, j: int, rows: np.ndarray | None) -> np.ndarray:
    """A column's numbers, or else its text."""
    cells = (
        table.values[j] if table.make_numeric(j) else np.array([text or "" for text in table.text(j)], object)
    )
    return cells if rows is None else cells[rows]


def _on_one_scale(before: np.ndarray, now: np.ndarray) -> np.ndarray | None:
    """Both tables' times as numbers, or None if they cannot be compared."""
    if before.dtype != now.dtype:
        return None
    times = np.concatenate([before, now])
    if times.dtype == object:
        texts, codes = np.unique(times, return_inverse=True)
        try:
            times = date_order(texts.tolist())[0][codes]
        except InputError:
            return None
    return None if np.isnan(times[: len(before)]).any() or np.isnan(times[len(before) :]).all() else times
