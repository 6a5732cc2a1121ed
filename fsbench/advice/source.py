"""The table that `select` is asked about, in a file or in memory, and the rows of it that are used."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from fsbench.advice.options import Question
from fsbench.core.dataset import Dataset, Notice
from fsbench.core.seeds import random_stream
from fsbench.data.checks.duplicate_rows import originals
from fsbench.data.formats.in_memory import append_column, table_in_memory
from fsbench.data.load import default_name, load_table
from fsbench.data.parsing.raw_table import RawTable
from fsbench.data.roles.assign import Reading, assign_roles
from fsbench.data.spec import DataSpec
from fsbench.errors import InputError

_CELLS, _FEWEST_ROWS, _MOST_ROWS = 3_000_000, 20_000, 60_000
_RARE_ROWS = 300  # a sample grows, to twice its size at most, to hold this many of the rarest class


@dataclass(frozen=True, eq=False)
class Source:
    spec: DataSpec
    offline: bool = False
    data: Any = None  # a table in memory, which `spec.source` then only names
    target: Any = None  # its target's values, if they are no column of it

    def reading(self, table: RawTable) -> Reading:
        if self.data is not None:
            return assign_roles(table, self.spec, self.spec.source)
        try:
            return assign_roles(table, self.spec, default_name(self.spec))
        except InputError as error:
            raise InputError(f"{self.spec.source}: {error}") from None

    def table(self) -> RawTable:
        if self.data is not None:
            return table_in_memory(self.data, self.spec, self.target)
        table = load_table(self.spec, self.offline)
        if self.target is not None:
            table.targets = [append_column(table, self.target, "y")]
        return table

    @property
    def files(self) -> list[Path]:
        return [Path(name).expanduser() for name in (self.spec.source, self.spec.labels) if name]


def sampled(reading: Reading, question: Question) -> Reading:
    """A long table's sample, in the same class shares, for the models that `select` takes by default."""
    dataset = reading.dataset
    size = int(np.clip(_CELLS // dataset.n_features, _FEWEST_ROWS, _MOST_ROWS))
    size = int(np.clip(_RARE_ROWS * dataset.n_rows // np.bincount(dataset.strata).min(), size, 2 * size))
    if dataset.n_rows <= size or not question.model_for(dataset).build().additive:
        return reading
    shuffled = random_stream((question.seed,), "sample").permutation(dataset.n_rows)
    by_class = shuffled[np.argsort(dataset.strata[shuffled], kind="stable")]
    spaced = by_class[np.arange(size) * dataset.n_rows // size]
    rows = np.union1d(spaced, np.unique(dataset.strata, return_index=True)[1])  # no class is lost
    note = Notice(
        "note",
        f"To save time, a random sample of {len(rows):,} of the {dataset.n_rows:,} rows is used. A model "
        "trained on all of them may score higher. --max-rows sets another size.",
    )
    sample = replace(dataset.take(rows), notices=(*dataset.notices, note))
    return reading._replace(dataset=sample, rows=reading.rows[rows])


def with_copies_grouped(dataset: Dataset) -> Dataset:
    """So that no row is tested on a model that was trained on its copy."""
    if all(notice.kind != "copies" for notice in dataset.notices):
        return dataset
    ids = [name for notice in dataset.notices if notice.kind == "id" for name in notice.columns]
    firsts = originals(dataset, ids)
    return dataset if firsts is None else replace(dataset, groups=np.unique(firsts, return_inverse=True)[1])
