"""Whether a test table is like the training table, and independent of it. If not, its score misleads."""

import numpy as np

from fsbench.core.dataset import Dataset, Notice
from fsbench.data.checks.duplicate_rows import fingerprints, improbable_rows
from fsbench.data.checks.profiles import (
    FALSE_ALARM_RATE,
    chance_of_excess,
    compare_column,
    dense_column,
    percent,
    profile_of,
)
from fsbench.names import quoted

# Most metrics move with the class shares or the target's spread, so the limit is lower than a feature's.
_LARGE_TARGET_PSI = 0.1
_MOST_SPARSE_COLUMNS = 2000
_LEAST_SHARED = 0.01  # of the test rows; fewer cannot move a score


def feature_notices(train: Dataset, test: Dataset, present: list[int]) -> list[Notice]:
    """Notices of the kinds "shift", "new_levels" and "missing", and a note of a few unseen levels."""
    if train.is_sparse:
        filled = np.diff(train.columns.indptr)
        present = sorted(sorted(present, key=lambda j: -filled[j])[:_MOST_SPARSE_COLUMNS])
    alpha, notices = FALSE_ALARM_RATE / max(len(present), 1), []
    for j in present:
        name, column = train.feature_names[j], dense_column(test, j)
        profile = profile_of(dense_column(train, j), train.levels[j])
        differences = compare_column(name, profile, column, test.levels[j], alpha)
        notices += [Notice(found.kind, f"In the test table, {found.text}", (name,)) for found in differences]
        known, levels = len(train.levels[j] or ()), test.levels[j] or ()
        if levels and (column >= known).any() and all(found.kind != "new_levels" for found in differences):
            text = (
                f'In the test table, "{name}" has levels that the training table lacks, in '
                f"{(column >= known).sum():,} of {test.n_rows:,} rows: {quoted(levels[known:])}. "
                "They are read as missing."
            )
            notices.append(Notice("note", text, (name,)))
    return notices


def target_notices(train: Dataset, test: Dataset) -> list[Notice]:
    """Notices of the kind "target"."""
    outcomes = [(train.target, train.y, test.y, train.classes or None)]
    if train.events is not None and test.events is not None:
        outcomes.append((train.roles["event"], train.events, test.events, train.outcome.strata_names))
    texts = []
    for name, before, now, levels in outcomes:
        profile = profile_of(before.astype(float), levels)
        differences = compare_column(
            name, profile, now.astype(float), levels, FALSE_ALARM_RATE, _LARGE_TARGET_PSI
        )
        texts += [
            f"In the test table, the target {found.text} The test score cannot be compared with the "
            "cross-validated score."
            for found in differences
        ]
    if lacking := [train.classes[code] for code in np.setdiff1d(train.y, test.y)] if train.classes else []:
        texts.append(
            f"The test table has no row of the class(es) {quoted(lacking)}, so its score ignores them."
        )
    return [Notice("target", text) for text in texts]


def shared_row_notices(train: Dataset, test: Dataset, present: list[int]) -> list[Notice]:
    """A notice of the kind "shared_rows" if test rows are copies of training rows.

    Where columns have few values, independent rows coincide too. So a match counts if the row is improbable,
    or if more test rows match a training row than training rows match each other.
    """
    ids = {name for notice in train.notices if notice.kind == "id" for name in notice.columns}
    compared = [j for j in present if train.feature_names[j] not in ids]
    if not compared:
        return []
    distinct, firsts, counts = np.unique(fingerprints(train, compared), return_index=True, return_counts=True)
    prints = fingerprints(test, compared)
    matches = np.searchsorted(distinct, prints[np.isin(prints, distinct)])
    shared, twins = len(matches), int(counts[counts > 1].sum())
    if shared < _LEAST_SHARED * test.n_rows:
        return []
    # Training rows coincide in pairs, so they count as half as many observations.
    if chance_of_excess(shared, test.n_rows, twins // 2, train.n_rows // 2) > FALSE_ALARM_RATE / 10:
        asked = np.isin(np.arange(len(distinct)), matches)
        shared = int(improbable_rows(train, compared, firsts, asked)[matches].sum())
    if shared < _LEAST_SHARED * test.n_rows:
        return []
    text = (
        f"{shared:,} of the {test.n_rows:,} test rows ({percent(shared / test.n_rows)}) are also in the "
        "training table. A model that is tested on its training rows scores too high. Remove them."
    )
    return [Notice("shared_rows", text)]


def shared_group_notices(name: str, train: set[str], test: list[str | None]) -> list[Notice]:
    shared = [label for label in test if label in train]
    if not shared:
        return []
    groups = sorted(set(filter(None, shared)))
    text = (
        f'{len(groups):,} group(s) of "{name}", with {len(shared):,} of the {len(test):,} test rows, are '
        f"also in the training table: {quoted(groups)}. The test score is too high for new groups."
    )
    return [Notice("shared_groups", text)]


def time_order_notices(name: str, train: np.ndarray, test: np.ndarray) -> list[Notice]:
    """The two arrays hold times on one scale."""
    if not (early := int((test <= train.max()).sum())):
        return []
    text = (
        f'By "{name}", {early:,} of the {len(test):,} test rows are not later than the last training row. '
        "The model has seen their future, so the test score is too high for a forecast."
    )
    return [Notice("not_later", text)]
