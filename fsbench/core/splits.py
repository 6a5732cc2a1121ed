"""Which rows train and which test. Splits depend on the strata, groups, time and seed alone."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from fsbench.core.dataset import Dataset
from fsbench.core.seeds import random_stream
from fsbench.errors import InputError

Split = tuple[np.ndarray, np.ndarray]  # the positions of the training rows and of the test rows
Splits = Sequence[Split]  # of one repeat; test sets may overlap


@dataclass(frozen=True, eq=False)
class Partition(Sequence[Split]):
    """Splits that test each row at most once. Each pair is made when asked for, since there may be many."""

    data: Dataset
    test_folds: np.ndarray  # the fold that tests each row, or -1 for a row that only ever trains
    follows_time: bool = False  # whether a fold trains on the earlier folds alone

    def __len__(self) -> int:
        return int(self.test_folds.max()) + 1

    def __getitem__(self, fold: int) -> Split:  # type: ignore[override]
        fold = range(len(self))[fold]
        tested, groups = self.test_folds == fold, self.data.groups
        if not self.follows_time:
            return np.flatnonzero(~tested), np.flatnonzero(tested)
        trained = self.test_folds < fold
        if groups is not None:
            trained &= ~np.isin(groups, groups[tested])
            if trained.sum() < 2:
                raise InputError(
                    "With both `time` and `group`, a period is tested on the past of other groups, and here "
                    "there is none. To predict the future of known groups, leave `group` out."
                )
        return np.flatnonzero(trained), np.flatnonzero(tested)


@dataclass(frozen=True)
class Splitter:
    """How to split a table. Set one way of splitting; `user_splitter` makes `pairs` from users' objects."""

    folds: int | None = None
    test_fraction: float | None = None
    leave_one_group_out: bool = False
    train_rows: int | None = None
    repeats: int = 1
    column: str | None = None  # the name of the column that gave the dataset its `fold_ids`
    pairs: tuple[Split, ...] = field(default=(), compare=False, repr=False)
    description: str | None = None  # of what made the pairs, such as a scikit-learn splitter

    def as_dict(self) -> dict[str, Any]:
        """What determines the splits, as plain JSON, for a result's key and for records."""
        given = {key: value for key, value in vars(self).items() if value}
        if self.pairs:
            digest = hashlib.sha256()
            for rows in (rows for pair in self.pairs for rows in pair):
                digest.update(np.r_[len(rows), rows].astype("<i8").tobytes())
            given |= {"pairs": len(self.pairs), "checksum": digest.hexdigest()}
        return given

    def n_folds(self, data: Dataset) -> int:
        if self.pairs or self.column:
            return len(self._given(data))
        if self.leave_one_group_out and data.groups is None:
            raise InputError("`leave_one_group_out` needs a `group` column. Name one in the dataset's entry.")
        if self.train_rows and self.train_rows >= data.n_rows:
            raise InputError(
                f"`train_rows: {self.train_rows}` leaves none of the {data.n_rows} rows to test on."
            )
        if data.time is not None:
            return int(self._periods(data.time).max()) + 1
        units = data.n_rows if data.groups is None else len(np.unique(data.groups))
        if units < 2 and not self.train_rows:
            raise InputError("All rows are in one group, so none can be held out. Check the `group` column.")
        return units if self.leave_one_group_out else min(self.folds or 1, units)

    def splits(self, data: Dataset, seed: int, repeat: int) -> Splits:
        return self.drawn(data, random_stream((seed, repeat), "splits"))

    def drawn(self, data: Dataset, random: np.random.Generator) -> Splits:
        if self.pairs or self.column:
            return self._given(data)
        if data.time is not None:
            return Partition(data, self._periods(data.time), follows_time=True)
        if self.train_rows:
            return Partition(data, np.where(np.arange(data.n_rows) < self.train_rows, -1, 0))
        if self.test_fraction:
            return Partition(
                data, np.where(_held_out(data.strata, data.groups, self.test_fraction, random), 0, -1)
            )
        if self.leave_one_group_out:
            assert data.groups is not None
            return Partition(data, np.unique(data.groups, return_inverse=True)[1])
        return Partition(data, _stratified_folds(data.strata, data.groups, self.n_folds(data), random))

    def _given(self, data: Dataset) -> Splits:
        if self.pairs:
            return self.pairs
        assert data.fold_ids is not None
        folds = np.unique(data.fold_ids)
        if len(folds) < 2:
            raise InputError(f'The fold column "{self.column}" has one value, so no row can be held out.')
        return Partition(data, np.searchsorted(folds, data.fold_ids) - int(folds[0] < 0))

    def _periods(self, time: np.ndarray) -> np.ndarray:
        """Successive periods from -1, as near to their due sizes as cuts between distinct times allow."""
        if self.leave_one_group_out:
            raise InputError("`leave_one_group_out` would train on the future. With `time`, use `folds`.")
        _, moment, counts = np.unique(time, return_inverse=True, return_counts=True)
        if len(counts) < 2:
            raise InputError("The rows to be split all have one `time`, so none of them follows another.")
        if self.folds:
            wanted = (
                np.arange(1, min(self.folds, len(time)) + 1) * len(time) / (min(self.folds, len(time)) + 1)
            )
        else:
            wanted = np.array([self.train_rows or (1 - (self.test_fraction or 0)) * len(time)])
        ends = counts.cumsum()[:-1]
        last_moments = np.unique([abs(ends - size).argmin() for size in wanted])
        return np.searchsorted(last_moments, moment) - 1


def inner_splits(data: Dataset, folds: int, random: np.random.Generator) -> list[Split]:
    """Folds of some training rows, by the rule of the outer ones."""
    return list(Splitter(folds=folds).drawn(data, random))


def tests_overlap(splits: Splits) -> bool:
    """Whether some row is tested more than once, so that the splits' test rows cannot simply be pooled."""
    return bool(np.bincount(np.concatenate([test for _, test in splits])).max() > 1)


def _stratified_folds(
    y: np.ndarray, groups: np.ndarray | None, folds: int, random: np.random.Generator
) -> np.ndarray:
    """Each row's fold. Unlike scikit-learn's, this accepts classes with fewer rows than folds."""
    if groups is None:
        assigned = np.empty(len(y), np.int64)
        assigned[_shuffled_by_class(y, random)] = np.arange(len(y)) % folds
        return assigned
    members, counts = _class_counts(y, groups)
    shares = counts / np.maximum(counts.sum(axis=0), 1)
    load, sizes = np.zeros((folds, counts.shape[1])), np.zeros(folds)
    assigned = np.empty(len(counts), np.int64)
    shuffled = random.permutation(len(counts))
    # Large groups go first, each to the fold that has least of its classes.
    for group in shuffled[np.argsort(-counts[shuffled].sum(axis=1), kind="stable")]:
        fold = assigned[group] = np.lexsort((sizes, (load * shares[group]).sum(axis=1)))[0]
        load[fold] += shares[group]
        sizes[fold] += counts[group].sum()
    return assigned[members]


def _held_out(
    y: np.ndarray, groups: np.ndarray | None, fraction: float, random: np.random.Generator
) -> np.ndarray:
    if groups is not None:
        members, counts = _class_counts(y, groups)
        return _held_out(counts.argmax(axis=1), None, fraction, random)[members]
    size = min(max(round(fraction * len(y)), 1), len(y) - 1)
    evenly_spaced = ((np.arange(size) + random.random()) * len(y) / size).astype(int)
    held = np.zeros(len(y), bool)
    held[_shuffled_by_class(y, random)[evenly_spaced]] = True
    return held


def _shuffled_by_class(y: np.ndarray, random: np.random.Generator) -> np.ndarray:
    shuffled = random.permutation(len(y))
    return shuffled[np.argsort(y[shuffled], kind="stable")]


def _class_counts(y: np.ndarray, groups: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    members = np.unique(groups, return_inverse=True)[1]
    counts = np.zeros((members.max() + 1, y.max() + 1))
    np.add.at(counts, (members, y), 1)
    return members, counts
