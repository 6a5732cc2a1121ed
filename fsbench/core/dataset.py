"""The one form of a table, from the readers to the kernels."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from fsbench.core.rules import Rules
from fsbench.core.stopwatch import SharedSteps
from fsbench.core.targets import ClassTarget, NumericTarget, SurvivalTarget, Target
from fsbench.errors import InputError

CLASSIFICATION, REGRESSION, SURVIVAL = ClassTarget.task, NumericTarget.task, SurvivalTarget.task
MAX_DENSE_CELLS = 100_000_000

_PER_ROW = ("y", "events", "uncensored_share", "groups", "time", "weights", "fold_ids", "row_ids")

Levels = tuple[tuple[str, ...] | None, ...]


class Notice(NamedTuple):
    """Something to tell the user about a table. Code goes by `kind` and `columns`, never by `text`."""

    kind: str  # "choice" (how the file was read) and "note" inform; every other kind warns
    text: str
    columns: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Dataset:
    """A labelled table, or some of its rows or features. Treat the arrays as read-only."""

    # float64, C order, (features, rows); NaN is missing; nominal values are level codes.
    # Or a scipy csr_array of that shape in canonical form, with no NaN and no nominal feature.
    columns: Any
    y: np.ndarray  # float64 values or follow-up times, or int64 codes into `classes`. See `outcome`.
    feature_names: tuple[str, ...]
    levels: Levels  # None for a numeric feature
    classes: tuple[str, ...]  # empty unless the target is of classes; some may have no row
    groups: np.ndarray | None = None  # int64 codes
    time: np.ndarray | None = None  # float64; only its order counts
    weights: np.ndarray | None = None  # float64, above 0
    always_keep: tuple[int, ...] = ()  # ascending positions in `feature_names`
    levels_as_numbers: bool = False  # `categorical_as: codes`
    decoys: tuple[str, ...] = ()  # the names of the features that were made up
    name: str = ""
    target: str = "y"
    relevant: tuple[tuple[str, ...], ...] = ()  # synthetic data: each true feature, with its redundant copies
    origin: dict[str, str] = field(default_factory=dict)  # `source`, and ids, `url` and `credit` if known
    notices: tuple[Notice, ...] = ()
    events: np.ndarray | None = None  # bool; only a survival target has it
    event_label: str = ""  # the value of the event column that means the event
    roles: dict[str, str] = field(default_factory=dict)  # the column of each role: event, group, time, ...
    # For survival test rows: the training rows' Kaplan-Meier curve of censoring, at each row's time
    uncensored_share: np.ndarray | None = None
    rules: Rules = field(default_factory=Rules)
    fold_ids: np.ndarray | None = None  # int64 codes of a fold column; -1 for a row that only trains
    row_ids: np.ndarray | None = None  # each row's position in its source; None if the rows are the source's
    n_source_rows: int = 0  # 0 if unknown
    # A download that differs from the published table in its last digits takes that table's checksum.
    checksum_aliases: dict[str, str] = field(default_factory=dict)
    dtypes: tuple[str, ...] = ()  # each feature's pandas dtype, if the table came as a DataFrame
    # shared(key, compute) does work such as binning once for all the selectors on these rows.
    shared: SharedSteps = field(default_factory=SharedSteps, init=False, repr=False)

    @property
    def n_features(self) -> int:
        return len(self.feature_names)

    @property
    def n_rows(self) -> int:
        return len(self.y)

    @property
    def n_classes(self) -> int:
        return len(self.classes)

    @cached_property
    def outcome(self) -> Target:
        """The target's values, with all the behaviour that depends on the target's kind."""
        if self.events is not None:
            return SurvivalTarget(self.y, self.weights, self.events)
        if self.classes:
            return ClassTarget(self.y, self.weights, self.classes)
        return NumericTarget(self.y, self.weights)

    @property
    def task(self) -> str:
        return self.outcome.task

    @property
    def is_sparse(self) -> bool:
        return not isinstance(self.columns, np.ndarray)

    @property
    def strata(self) -> np.ndarray:
        return self.outcome.strata

    @cached_property
    def row_weights(self) -> np.ndarray:
        return np.ones(self.n_rows) if self.weights is None else self.weights

    @cached_property
    def n_levels(self) -> np.ndarray:
        """Per feature; 0 if numeric."""
        return np.array([0 if names is None else max(len(names), 1) for names in self.levels], np.int64)

    @cached_property
    def constant(self) -> np.ndarray:
        least, most = self.columns.min(axis=1), self.columns.max(axis=1)
        return (least.toarray() == most.toarray()).ravel() if self.is_sparse else least == most

    @property
    def kept(self) -> np.ndarray:
        return np.array(self.always_keep, np.int64)

    @cached_property
    def candidates(self) -> np.ndarray:
        """The features that selection chooses among."""
        return np.delete(np.arange(self.n_features), self.kept)

    @property
    def warnings(self) -> list[str]:
        return [notice.text for notice in self.notices if notice.kind not in ("choice", "note")]

    @cached_property
    def checksum(self) -> str:
        """SHA-256 of the content, however the file spelt it."""
        digest = hashlib.sha256(json.dumps([self.feature_names, self.levels, self.classes]).encode())
        for array in self._content():
            digest.update(np.ascontiguousarray(array).data)
        for role, values in ((b"time", self.time), (b"weights", self.weights), (b"folds", self.fold_ids)):
            if values is not None:
                digest.update(role + values.tobytes())
        return self.checksum_aliases.get(digest.hexdigest(), digest.hexdigest())

    def _content(self) -> Iterator[np.ndarray]:
        if not self.is_sparse:
            yield self.columns
        elif self.n_features * self.n_rows <= MAX_DENSE_CELLS:
            # A sparse table has the checksum of its dense twin, so that the two share results.
            yield from (
                self.columns[start : start + 100].toarray() for start in range(0, self.n_features, 100)
            )
        else:
            yield from (
                self.columns.indptr.astype(np.int64),
                self.columns.indices.astype(np.int64),
                self.columns.data,
            )
        yield from self.outcome.content()
        if self.groups is not None:
            yield self.groups

    def dense(self) -> Dataset:
        if not self.is_sparse:
            return self
        if self.n_features * self.n_rows > MAX_DENSE_CELLS:
            raise InputError(
                f"A dense copy of {self.n_rows:,} rows × {self.n_features:,} columns would pass the limit of "
                f"{MAX_DENSE_CELLS:,} cells. Use fewer columns, or a method that takes sparse input."
            )
        return replace(self, columns=self.columns.toarray())

    def with_warnings(self, texts: list[str]) -> Dataset:
        return replace(self, notices=(*self.notices, *(Notice("warning", text) for text in texts)))

    def with_features(self, features: np.ndarray) -> Dataset:
        positions = np.asarray(features).tolist()
        return replace(
            self,
            columns=self.columns[features],
            feature_names=tuple(self.feature_names[j] for j in positions),
            levels=tuple(self.levels[j] for j in positions),
            dtypes=self.dtypes and tuple(self.dtypes[j] for j in positions),
            always_keep=(),
        )

    def take(self, positions: np.ndarray) -> Dataset:
        per_row = {name: getattr(self, name) for name in _PER_ROW}
        taken = {name: values[positions] for name, values in per_row.items() if values is not None}
        if self.is_sparse:
            return replace(self, columns=self.columns[:, positions].sorted_indices(), **taken)
        return replace(self, columns=self.columns.take(positions, axis=1), **taken)
