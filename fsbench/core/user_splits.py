"""The user's own splits: a scikit-learn splitter, or explicit (train, test) pairs."""

import copy
from collections.abc import Iterable
from itertools import islice
from numbers import Integral
from typing import Any

import numpy as np

from fsbench.core.dataset import Dataset
from fsbench.core.frames import as_data_frame
from fsbench.core.seeds import integer_seed
from fsbench.core.splits import Split, Splits, Splitter
from fsbench.errors import InputError

MAX_SPLITS = 10_000
_MAX_POSITIONS = 200_000_000


def user_splitter(cv: Any, data: Dataset, seed: int = 0, groups: Any = None) -> Splitter:
    """A Splitter from a count of folds, a scikit-learn splitter, or pairs of row positions or masks.

    Pairs count the rows of the source, including any that were dropped for want of a target. `groups` holds
    the group labels of the dataset's rows as the user gave them, where their order matters to a splitter.
    """
    if isinstance(cv, Splitter):
        return cv
    if isinstance(cv, Integral):
        if int(cv) < 2:
            raise InputError(f"Cross-validation needs 2 folds or more, and {cv} were asked for.")
        return Splitter(folds=int(cv))
    if isinstance(cv, str | bytes) or not (hasattr(cv, "split") or isinstance(cv, Iterable)):
        raise InputError(f"`cv` cannot be {cv!r}. Give a count of folds, a splitter, or (train, test) pairs.")
    description, counts_source_rows = "explicit pairs", True
    try:
        if hasattr(cv, "split"):
            # A PredefinedSplit, like explicit pairs, was made for the source's rows.
            description, counts_source_rows = _described(cv), hasattr(cv, "test_fold")
            cv = _pairs_from(cv, data, seed, data.groups if groups is None else groups)
        most = min(MAX_SPLITS, _MAX_POSITIONS // data.n_rows)
        given = [(np.asarray(train), np.asarray(test)) for train, test in islice(cv, most + 1)]
    except Exception as error:
        raise InputError(f"`cv` ({description}) gave no (train, test) pairs: {error}") from None
    if len(given) > most:
        raise InputError(f"`cv` gives more than {most:,} splits, which is the limit for this table.")
    row_ids = data.row_ids if counts_source_rows else None
    pairs = [(_placed(train, data, row_ids), _placed(test, data, row_ids)) for train, test in given]
    return Splitter(pairs=_checked(pairs), description=description)


def split_warnings(splits: Splits, data: Dataset) -> list[str]:
    """The ways in which the user's splits ignore the table's groups or time order."""
    warnings = []
    groups, time = data.groups, data.time
    if groups is not None and any(np.isin(groups[test], groups[train]).any() for train, test in splits):
        warnings.append(
            "The given splits put rows of one group on both sides, so the scores may not hold for new groups."
        )
    if time is not None and any(time[train].max() > time[test].min() for train, test in splits):
        warnings.append(
            "The given splits train on rows that are later than some test rows, so the scores may not hold "
            "for the future."
        )
    return warnings


def _described(splitter: Any) -> str:
    text = " ".join(repr(splitter).split())
    return text if len(text) < 200 and " at 0x" not in text else type(splitter).__name__


def _pairs_from(splitter: Any, data: Dataset, seed: int, groups: Any) -> Any:
    splitter = copy.deepcopy(splitter)
    if getattr(splitter, "random_state", 0) is None and getattr(splitter, "shuffle", True):
        splitter.random_state = integer_seed((seed,), "splits")
    # scikit-learn's splitters only count the rows, but a user's own may read a column.
    only_counts = type(splitter).__module__.startswith("sklearn.") or data.is_sparse
    X = data.columns.T if only_counts else as_data_frame(data)
    y = data.outcome.for_users() if data.events is None else data.strata
    return splitter.split(X, y, groups)


def _placed(rows: np.ndarray, data: Dataset, row_ids: np.ndarray | None) -> np.ndarray:
    """Positions in the dataset, from a mask or positions. Rows that the dataset dropped are left out."""
    if rows.ndim != 1 or (len(rows) and rows.dtype.kind not in "iub"):
        raise InputError("Each side of a `cv` pair must be a list of row positions, or a Boolean mask.")
    rows = np.flatnonzero(rows) if rows.dtype == bool else rows.astype(np.int64)
    n_rows = data.n_rows if row_ids is None else data.n_source_rows or row_ids.max() + 1
    if (rows < 0).any() or (rows >= n_rows).any():
        raise InputError(
            f"`cv` names rows outside the table's {n_rows:,}. Give positions from 0, not index labels."
        )
    if row_ids is None:
        return rows
    by_id = np.argsort(row_ids)
    return by_id[np.searchsorted(row_ids[by_id], rows[np.isin(rows, row_ids)])]


def _checked(pairs: list[Split]) -> tuple[Split, ...]:
    for number, (train, test) in enumerate(pairs, 1):
        if shared := len(np.intersect1d(train, test)):
            raise InputError(
                f"Split {number} of `cv` has {shared:,} row(s) in both its training and its test rows, "
                "which would inflate every score."
            )
    if not (usable := tuple(pair for pair in pairs if len(pair[0]) and len(pair[1]))):
        raise InputError("`cv` gives no split with labelled rows on both sides.")
    return usable
