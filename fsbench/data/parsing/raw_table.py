"""A table as a reader gives it, before its columns have roles. It never leaves this package."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from fsbench.data.parsing.sparse import SparseColumns
from fsbench.names import composed, quoted

_WHOLE_WITH_ZEROS = re.compile(r"([+-]?\d+)[.,]0+")


def plain_label(typed: str) -> str:
    """One label for 1, 1.0 and 1,00."""
    whole = _WHOLE_WITH_ZEROS.fullmatch(typed)
    return whole[1] if whole else typed


def _distinct(labels: Iterable[str], sort: bool) -> tuple[np.ndarray, np.ndarray]:
    """Each label's level, and the levels."""
    level_of, found = pd.factorize(np.array([composed(label) for label in labels], object), sort=sort)
    return level_of, found


@dataclass(eq=False)
class RawTable:
    """Columns are referred to by position."""

    names: list[str]
    # float64 (columns, rows), or SparseColumns; NaN is missing; a column in `levels` holds codes
    values: Any
    levels: dict[int, tuple[str, ...]] = field(default_factory=dict)
    declared: set[int] = field(default_factory=set)  # the columns that the file declares nominal
    # Columns that cannot be features, and why, such as "dates"
    unusable: dict[int, str] = field(default_factory=dict)
    problems: dict[int, str] = field(default_factory=dict)  # errors, unless dropped or called categorical
    remarks: dict[int, str] = field(default_factory=dict)  # warnings, if the column is used
    spelling: Callable[[int], np.ndarray] | None = None  # a numeric column's cells as they were typed
    dtypes: dict[int, str] = field(default_factory=dict)  # pandas' names for them, if a frame was read
    has_names: bool = True  # False for an array, whose columns are known only by their positions
    attached: dict[str, int] = field(default_factory=dict)  # the roles whose values came apart from X
    decimal: str = "."  # the decimal mark of the cells
    row_names: list[str] | None = None
    row_numbers: Sequence[int] | None = None  # in the file
    repeats: dict[int, int] = field(default_factory=dict)  # a renamed column, and the first of its name
    # The event, group, time or weight that the source declares
    roles: dict[str, str] = field(default_factory=dict)
    task: str | None = None  # of the declared target
    targets: list[str] = field(default_factory=list)  # as the source declares them
    needs_target: bool = False  # whether the last column would be a poor guess
    # The columns that the source declares not to be features
    ignored: list[str] = field(default_factory=list)
    sparse: bool = False  # whether an absent column is all zeros
    relevant: tuple[tuple[str, ...], ...] = ()
    origin: dict[str, str] = field(default_factory=dict)
    choices: list[str] = field(default_factory=list)  # how it was read, such as "separator: tab"
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    @property
    def n_rows(self) -> int:
        return self.values.shape[1]

    def place(self, row: int) -> str:
        if self.row_numbers is not None:
            return f"row {self.row_numbers[row]}"
        return f'sample "{self.row_names[row]}"' if self.row_names else f"row {row + 1} of the data"

    def block(self, columns: list[int], rows: np.ndarray) -> Any:
        """Some columns and rows, as `Dataset.columns` holds them. It may share memory with the table."""
        if isinstance(self.values, SparseColumns):
            return self.values.block(columns, rows, nominal=not self.levels.keys().isdisjoint(columns))
        is_run = columns == list(range(columns[0], columns[-1] + 1))
        block = self.values[columns[0] : columns[-1] + 1] if is_run else self.values[columns]
        return np.ascontiguousarray(block if len(rows) == self.n_rows else block.take(rows, axis=1))

    def column(self, j: int) -> "RawTable":
        """A copy of column j, as a table of its own."""
        levels = {0: self.levels[j]} if j in self.levels else {}
        spelling = (lambda _: self.typed(j)) if self.spelling else None
        return RawTable([self.names[j]], np.array([self.values[j]]), levels, spelling=spelling)

    def append(self, other: "RawTable", columns: list[int], rows: np.ndarray) -> None:
        """Add columns of another table. For each row here, `rows` holds the other table's row, or -1."""
        added = np.array([np.where(rows < 0, np.nan, other.values[j][rows]) for j in columns])
        start, spelling = len(self.names), self.spelling
        if isinstance(self.values, SparseColumns):
            for values in added:
                self.values.append(values)
        else:
            self.values = np.concatenate(
                [self.values, added], out=np.empty((start + len(added), self.n_rows))
            )
        for position, j in enumerate(columns, start):
            self.names.append(other.names[j])
            for facts in ("levels", "unusable", "problems", "remarks"):
                if j in getattr(other, facts):
                    getattr(self, facts)[position] = getattr(other, facts)[j]
            if j in other.declared:
                self.declared.add(position)

        def spelt(j: int) -> np.ndarray:
            if j >= start:
                return np.where(rows < 0, "", other.typed(columns[j - start])[rows])
            return spelling(j) if spelling else self._printed(j)

        if spelling or other.spelling:
            self.spelling = spelt

    def typed(self, j: int) -> np.ndarray:
        """Column j's cells as the source spells them."""
        return self.spelling(j) if self.spelling else self._printed(j)

    def parsed(self, j: int) -> np.ndarray:
        """Column j as text or numbers, with NaN where it is missing. Whole numbers are int64 if none is."""
        values = self.values[j]
        if j in self.levels:
            return np.array([*self.levels[j], np.nan], object)[np.nan_to_num(values, nan=-1).astype(int)]
        is_whole = (abs(values) < 2**53).all() and (values == values.round()).all()
        return values.astype(np.int64 if is_whole else float)

    def _printed(self, j: int) -> np.ndarray:
        codes, found = pd.factorize(self.values[j])
        if j in self.levels:
            texts = [self.levels[j][int(code)] for code in found]
        else:
            texts = [repr(value + 0.0).removesuffix(".0") for value in found.tolist()]
        return np.array([*texts, ""], object)[codes]

    def set_text(self, j: int, cells: Sequence[str | None] | np.ndarray) -> None:
        """Make column j nominal. Levels are sorted, by value if all are numbers."""
        codes, typed = pd.factorize(np.asarray(cells, object))
        level_of, found = _distinct(typed, sort=True)
        numbers = pd.to_numeric(pd.Series(found, dtype=object), errors="coerce").to_numpy(float)
        order = np.arange(len(found)) if np.isnan(numbers).any() else np.argsort(numbers, kind="stable")
        self.values[j] = np.append(np.argsort(order)[level_of], np.nan)[codes]
        self.levels[j] = tuple(found[order])

    def declare(self, j: int, labels: Iterable[str]) -> None:
        """Make column j, which holds positions in `labels`, nominal. Levels keep the declared order."""
        level_of, found = _distinct(labels, sort=False)
        known = ~np.isnan(self.values[j])
        self.values[j][known] = level_of[self.values[j][known].astype(int)]
        self.levels[j] = tuple(found)
        self.declared.add(j)

    def make_nominal(self, j: int) -> None:
        if j in self.levels:
            return
        if self.spelling:
            codes, typed = pd.factorize(np.where(np.isnan(self.values[j]), np.array(None), self.spelling(j)))
        else:
            codes, numbers = pd.factorize(self.values[j])
            typed = [f"{number:.15g}" for number in numbers]
        self.set_text(j, np.array([*map(plain_label, typed), None], object)[codes])

    def make_numeric(self, j: int) -> bool:
        """Make a nominal column numeric if its levels are all numbers. Returns whether it now is numeric."""
        if j in self.levels:
            numbers = pd.to_numeric(pd.Series(self.levels[j], dtype=object), errors="coerce").to_numpy(float)
            if np.isnan(numbers).any():
                return False
            self.values[j] = self.by_level(j, numbers)
            del self.levels[j]
        return True

    def by_level(self, j: int, per_level: np.ndarray) -> np.ndarray:
        """Each row's entry of `per_level`, or NaN where it has no level."""
        return np.append(per_level, np.nan)[np.nan_to_num(self.values[j], nan=-1).astype(int)]

    def text(self, j: int) -> list[str | None]:
        self.make_nominal(j)
        return [None if np.isnan(code) else self.levels[j][int(code)] for code in self.values[j]]

    def rename_repeats(self) -> None:
        """Call the later columns of one name `name.1`, `name.2` and so on, as pandas and R do."""
        taken, first, last_suffix = set(self.names), dict[str, int](), dict[str, int]()
        for j, name in enumerate(self.names):
            if first.setdefault(name, j) != j:
                suffix = last_suffix.get(name, 0) + 1
                while f"{name}.{suffix}" in taken:
                    suffix += 1
                self.names[j], self.repeats[j], last_suffix[name] = f"{name}.{suffix}", first[name], suffix
        if self.repeats:
            self.warnings.append(
                f"Duplicate column names: {quoted(list(last_suffix))}. "
                f"The later columns are called {quoted([self.names[j] for j in self.repeats])}."
            )
