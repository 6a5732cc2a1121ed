"""A file's cells as text, in far less memory than Python's strings take."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fsbench.data.limits import check_shape
from fsbench.data.parsing.header import Row
from fsbench.errors import InputError

CELLS_PER_CHUNK = 500_000


@dataclass
class Cells:
    """Work goes chunk by chunk, since a copy of a large file's text would double the memory needed."""

    flat: pa.ChunkedArray  # row after row; each chunk holds whole rows
    width: int
    row_numbers: list[int]  # in the file; empty once transposed
    row_names: list[str] | None = None

    def column(self, j: int) -> np.ndarray:
        parts = [chunk.take(np.arange(j, len(chunk), self.width)) for chunk in self.flat.chunks]
        return pa.chunked_array(parts).to_numpy()

    def by_column(self, per_cell: np.ndarray) -> np.ndarray:
        return per_cell.reshape(-1, self.width).T

    def among(self, texts: Iterable[str], where: np.ndarray | None = None) -> np.ndarray:
        """Which cells, of all or of those marked in `where`, are one of `texts` in any case."""
        wanted = pa.array([text.strip().lower() for text in texts], pa.string())
        found = np.ones(len(self.flat), bool) if where is None else where.T.flatten()
        start = 0
        for chunk in self.flat.chunks:
            marks = found[start : start + len(chunk)]
            marks[marks] = pc.is_in(pc.utf8_lower(chunk.filter(marks)), wanted).to_numpy(zero_copy_only=False)
            start += len(chunk)
        return self.by_column(found)

    def transposed(self, columns: list[int], names: list[str]) -> "Cells":
        """The cells of some columns, each as a row of this name."""
        n_rows = len(self.flat) // self.width
        check_shape(len(columns), n_rows)
        order = np.add.outer(columns, np.arange(n_rows) * self.width).ravel()
        return Cells(pa.chunked_array([self.flat.combine_chunks().take(order)]), n_rows, [], names)


def gather_cells(rows: Iterator[Row], header: list[str], top: int) -> Cells:
    width, named = len(header), max(j for j, cell in enumerate(header) if cell) + 1
    chunks, waiting, numbers = [], [], []
    for number, cells in rows:
        if len(cells) != width:
            if len(cells) < named or any(map(str.strip, cells[width:])):
                raise InputError(
                    f"Row {number} has {len(cells)} cell(s), but row {top} has {named} columns. "
                    "Correct the row, or set `header` or `separator`."
                )
            cells = (cells + [""] * width)[:width]
        waiting += cells
        numbers.append(number)
        if len(waiting) >= CELLS_PER_CHUNK:
            check_shape(len(numbers), width)
            chunks.append(pc.utf8_trim_whitespace(pa.array(waiting, pa.string())))
            waiting = []
    if not numbers:
        raise InputError("It has a header but no rows.")
    if waiting:
        chunks.append(pc.utf8_trim_whitespace(pa.array(waiting, pa.string())))
    return Cells(pa.chunked_array(chunks), width, numbers)
