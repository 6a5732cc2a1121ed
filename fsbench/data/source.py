"""The way into this package: a table that a user names or holds, read once and given out as Datasets."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from fsbench.core.dataset import Dataset, Levels
from fsbench.data.checks.profiles import Difference, Profile, compare_columns
from fsbench.data.checks.warnings import suspected_ids
from fsbench.data.formats.in_memory import attach_values, table_in_memory
from fsbench.data.load import load_table, read_dataset
from fsbench.data.parsing.raw_table import RawTable
from fsbench.data.roles.align import aligned_features, find_columns
from fsbench.data.roles.assign import assign_roles
from fsbench.data.roles.external import external_rows, name_like
from fsbench.data.spec import AbsentSheetError, DataSpec
from fsbench.errors import InputError


@dataclass(frozen=True, eq=False)
class Source:
    """A table in a file, in the catalogue or in memory.

    Parameters
    ----------
    spec : DataSpec
        Where the table is, how to read it, and the roles of its columns.
    offline : bool
        Whether downloads are forbidden.
    data : DataFrame, array or sparse matrix, optional
        A table in memory, which `spec.source` then only names.
    target : array-like, optional
        The target's values, if they are not a column of the table.
    role_values : mapping, optional
        A value per row for any of the roles "event", "group", "time" and "weight" that is not a column.
    """

    spec: DataSpec
    offline: bool = False
    data: Any = None
    target: Any = None
    role_values: Mapping[str, Any] = field(default_factory=dict)

    @cached_property
    def _table(self) -> RawTable:
        if self.data is not None:
            return table_in_memory(self.data, self.spec, self.target, self.role_values)
        table = load_table(self.spec, self.offline)
        attach_values(table, self.target, self.role_values)
        return table

    @cached_property
    def _dataset(self) -> Dataset:
        if self.data is not None:
            return assign_roles(self._table, self.spec, self.spec.name or self.spec.source).dataset
        return read_dataset(self._table, self.spec)

    @property
    def files(self) -> list[Path]:
        """The paths that it may read, which no output should replace."""
        names = (self.spec.source, self.spec.labels)
        return [self.spec.folder / Path(name).expanduser() for name in names if name]

    @property
    def column_names(self) -> list[str]:
        return list(self._table.names)

    @property
    def n_rows(self) -> int:
        return self._table.n_rows

    @property
    def warnings(self) -> list[str]:
        """The reader's warnings. A Dataset repeats them among its notices."""
        return list(self._table.warnings)

    def dataset(self) -> Dataset:
        """The labelled rows, with every column in the role that `spec` gives it."""
        return self._dataset

    def absent(self, names: Iterable[str]) -> list[str]:
        """Those of the names that match no column."""
        wanted = list(names)
        found = find_columns(self._table, wanted)
        return [] if self._table.sparse else [name for name in wanted if name not in found]

    def cells(self, names: Iterable[str]) -> pd.DataFrame:
        """Every row of the named columns, as text that is spelt as in the source. It needs no target.

        The columns keep the table's order and take the given names; absent ones are left out. If the rows
        have names, a first column called `sample` holds them.
        """
        table, wanted = self._table, list(names)
        found = find_columns(table, wanted)
        columns = {name: table.typed(found[name]) for name in sorted(found, key=found.__getitem__)}
        if table.sparse:
            columns |= {name: np.full(table.n_rows, "0", object) for name in wanted if name not in found}
        frame = pd.DataFrame(columns)
        if table.row_names is not None:
            frame.insert(0, "sample", table.row_names, allow_duplicates=True)
        return frame

    def frame(self, names: Sequence[str]) -> pd.DataFrame:
        """Every row of the named columns, in that order, as numbers or text. It needs no target.

        Whole numbers with none missing are int64, and missing values are NaN. Absent columns are left out.
        """
        table, found = self._table, find_columns(self._table, names)
        zeros = np.zeros(table.n_rows, np.int64)
        columns = {
            n: table.parsed(found[n]) if n in found else zeros for n in names if n in found or table.sparse
        }
        return pd.DataFrame(columns, index=table.row_names)

    def test_rows(self, test: "Source") -> Dataset:
        """The labelled rows of `test`, in the columns and codes of this table's Dataset.

        Its notices compare the two tables. Those of the kinds "absent", "shift", "new_levels", "missing" and
        "note" concern the one feature that they name. The others, "shared_rows", "shared_groups",
        "not_later", "target" and "warning", concern the whole table.
        """
        train = self.dataset()
        try:
            table = test._table
        except AbsentSheetError:  # `sheet` was meant for the training table's workbook
            table = replace(test, spec=replace(test.spec, read=replace(test.spec.read, sheet=None)))._table
        try:
            name_like(table, self._table, train)
            return external_rows(table, self._table, train, self.spec.positive is not None)
        except InputError as error:
            raise InputError(f"{test.spec.source}: {error}") from None

    def features_like(self, names: Sequence[str], levels: Levels) -> Dataset:
        """Every row of the named columns, coded by `levels`. It needs no target, and `y` is all zeros.

        New levels are appended to the given ones. Absent columns, and text in numeric columns, are missing
        values, and are named by notices of the kinds "absent" and "text".
        """
        aligned = aligned_features(self._table, names, levels, np.arange(self.n_rows))
        return replace(aligned, name=self.spec.name or self.spec.source)

    def differences(self, profiles: Mapping[str, Profile]) -> list[Difference]:
        """How the table differs from the columns that `profile_columns` summarised. It needs no target."""
        if not self.n_rows:
            raise InputError(f"{self.spec.source} has no rows.")
        levels = tuple(tuple(each["levels"]) if "levels" in each else None for each in profiles.values())
        later = self.features_like(list(profiles), levels)
        unread = [
            Difference(notice.columns[0], "absent" if notice.kind == "absent" else "new_levels", notice.text)
            for notice in later.notices
        ]
        absent = {difference.column for difference in unread if difference.kind == "absent"}
        return unread + compare_columns({n: p for n, p in profiles.items() if n not in absent}, later)


def fit_dataset(
    X: Any, y: Any, weights: Any, task: Any, named: bool, remedy: str = ""
) -> tuple[Dataset, np.ndarray]:
    """What a selector's `fit` is given, as a Dataset; and the position in X of each of its features.

    Unless X is `named`, its columns are called 0, 1 and so on. `remedy` ends the refusal of a column.
    Only ids are looked for, since a search for leaks would slow down every fold of a grid search.
    """
    spec = DataSpec("X", task=task)
    table = table_in_memory(X, spec, y, {"weight": weights})
    start = len(table.ignored)  # the index's columns come first
    if not named:
        table.names[start : start + X.shape[1]] = map(str, range(X.shape[1]))
    if table.problems:
        raise InputError(next(iter(table.problems.values())) + remedy)
    dataset = assign_roles(table, spec, "X", screened=False).dataset
    if named:
        dataset = replace(dataset, notices=(*dataset.notices, *suspected_ids(dataset)))
    positions = {name: j - start for j, name in enumerate(table.names)}
    return dataset, np.array([positions[name] for name in dataset.feature_names])
