"""The way into this package: a table that a user names or holds, read once and given out as Datasets."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from fsbench.core.dataset import Dataset, Levels
from fsbench.data.checks.profiles import Difference, Profile, compare_columns
from fsbench.data.formats.in_memory import attach_target, table_in_memory
from fsbench.data.load import load_table, read_dataset
from fsbench.data.parsing.raw_table import RawTable
from fsbench.data.roles.align import aligned_features, find_columns
from fsbench.data.roles.assign import assign_roles
from fsbench.data.spec import DataSpec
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
    """

    spec: DataSpec
    offline: bool = False
    data: Any = None
    target: Any = None

    @cached_property
    def _table(self) -> RawTable:
        if self.data is not None:
            return table_in_memory(self.data, self.spec, self.target)
        table = load_table(self.spec, self.offline)
        if self.target is not None:
            attach_target(table, self.target)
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
