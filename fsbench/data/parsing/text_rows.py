"""From the rows of a text file or a sheet to a table: its header, row names and column types."""

import re
from collections.abc import Iterable
from itertools import chain, islice

import numpy as np

from fsbench.data.parsing.cells import CELLS_PER_CHUNK, Cells, gather_cells
from fsbench.data.parsing.header import Row, has_no_numbers, header_position, looks_like_data, position_of_row
from fsbench.data.parsing.numbers import MARKERS, flag_mixed_column, numbers_in, parse_numbers
from fsbench.data.parsing.raw_table import RawTable
from fsbench.data.spec import ReadOptions
from fsbench.errors import InputError
from fsbench.names import quoted

_FIRST_ROWS = 300
_TOTAL = re.compile(r"(?i)(grand |sub)?(totals?|sum|summe|gesamt|average|avg|mean)\b.{0,20}")
_INDEX_NAME = re.compile(r"|Unnamed: 0")


def table_from_rows(
    rows: Iterable[Row], options: ReadOptions, separator: str = ",", headerless: bool = False
) -> RawTable:
    """`headerless` says that files of this kind seldom have a header."""
    filled = (row for row in rows if any(map(str.strip, row[1])))
    first = []
    for row in islice(filled, max(_FIRST_ROWS, options.header or 0)):
        first.append(row)
        if len(first) > max(20, options.header or 0) and len(first) * len(row[1]) > CELLS_PER_CHUNK:
            break
    if not first:
        raise InputError("It is empty.")
    start = position_of_row(first, options.header) if options.header else header_position(first)
    (top, header), below = first[start], first[start + 1 :]
    if options.header is not None:
        has_header = options.header > 0
    elif options.transpose or _has_row_names(header, below):
        has_header = True
    else:
        has_header = has_no_numbers(header, below) if headerless else not looks_like_data(header, below)
    header = [cell.strip() for cell in header]
    if has_header and _has_row_names(header, below):
        header.insert(0, "")
    names = header if has_header else [f"column{j + 1}" for j in range(len(header))]
    cells = gather_cells(chain(first[start + has_header :], filled), header, top)
    if options.transpose:
        table = _transposed(cells, names, options, separator)
    else:
        table = _parse_columns(cells, names, has_header, options, separator)
    table.choices.append(f"header: row {top}" if has_header else "header: none")
    if not has_header and options.header is None and not headerless:
        table.warnings.append(
            f"Row {top} looks like data, not names, and is read so. `header` overrides this."
        )
    return table


def _has_row_names(header: list[str], below: list[Row]) -> bool:
    """As R's write.table leaves a table: each row starts with its name, which has no cell in the header."""
    return (
        len({cells[0] for _, cells in below}) == len(below) > 1
        and all(len(cells) == len(header) + 1 for _, cells in below)
        and any(cells[-1].strip() for _, cells in below)
    )


def _transposed(cells: Cells, samples: list[str], options: ReadOptions, separator: str) -> RawTable:
    """The table of a file whose first column names the features, and whose header names the samples."""
    values = cells.by_column(parse_numbers(cells.flat, options.decimal, separator)[0])
    numbers = (~np.isnan(values)).sum(axis=1)
    filled = (~cells.among(["", *MARKERS, *options.missing])).sum(axis=1)
    is_note = (numbers < filled / 2) & (numbers.sum() > filled.sum() / 2)
    kept = [j for j in range(1, cells.width) if not is_note[j] and (samples[j] or filled[j])]
    names = list(cells.column(0))
    if not kept or (is_note.any() and (values[0] % 1 > 0).mean() > 0.5):
        raise InputError("With `transpose`, it needs a column of names first, and then a column per sample.")
    _refuse_totals(cells, values, list(range(cells.width)), samples)
    table = _parse_columns(
        cells.transposed(kept, [samples[j] for j in kept]), names, True, options, separator
    )
    table.choices.append("transposed")
    if notes := [samples[j] for j in range(1, cells.width) if is_note[j]]:
        table.notes.append(f"Left out {quoted(notes)}: text, where the samples hold numbers.")
    if unnamed := [cells.row_numbers[i] for i, name in enumerate(names) if not name]:
        table.warnings.append(f"{len(unnamed):,} row(s) name no feature. The first is row {unnamed[0]}.")
    return table


def _parse_columns(
    cells: Cells, names: list[str], has_header: bool, options: ReadOptions, separator: str
) -> RawTable:
    flat, decimal = parse_numbers(cells.flat, options.decimal, separator)
    values = cells.by_column(flat)
    absent = cells.among(["", "?", *options.missing], None if options.missing else np.isnan(values))
    if options.missing:  # a code such as -999 may be written as -999.0
        absent |= np.isin(values, numbers_in(options.missing, decimal)[0])
    values[absent] = np.nan
    is_text = np.isnan(values) & ~absent
    is_text &= ~cells.among(MARKERS, is_text)
    kept = [j for j, name in enumerate(names) if (name and has_header) or not absent[j].all()]
    notes, row_names = [], cells.row_names
    if has_header and not options.transpose and kept and _INDEX_NAME.fullmatch(names[kept[0]]):
        index = cells.column(kept[0])
        if len(set(index)) == len(index) or (values[kept[0]] % 1 == 0).all():
            notes.append("The unnamed first column is taken for a row index, and left out.")
            row_names = list(index)
            del kept[0]
    table = RawTable(
        [names[j] or f"column{j + 1}" for j in kept], np.ascontiguousarray(values[kept]), notes=notes
    )
    table.row_names, table.row_numbers = row_names, cells.row_numbers or None
    table.rename_repeats()
    table.decimal = decimal
    if decimal == ",":
        table.choices.append("decimal mark: comma")
    table.spelling = lambda position: cells.column(kept[position])
    if not options.transpose:
        _refuse_totals(cells, table.values, kept, table.names)
    for position, j in enumerate(kept):
        if is_text[j].any():
            typed = cells.column(j)
            typed[absent[j]] = None
            flag_mixed_column(table, position, typed, is_text[j])
            table.set_text(position, typed)
    return table


def _refuse_totals(cells: Cells, values: np.ndarray, kept: list[int], names: list[str]) -> None:
    last = cells.flat[-cells.width :].to_pylist()
    named = [j for j in kept if _TOTAL.fullmatch(last[j]) and (cells.column(j) == last[j]).sum() == 1]
    above, final = values[:, :-1], values[:, -1]
    with np.errstate(all="ignore"):
        telling = ~np.isnan(final) & (((above > 0) | (above < 0)).sum(axis=1) > 4)
        sums = np.isclose(final, above.sum(axis=1, where=~np.isnan(above)), rtol=1e-3)[telling]
    numbered = ~np.isnan(final).all()
    if (named and numbered and (len(last[named[0]].split()) < 3 or sums.any())) or (
        sums.sum() >= 2 and sums.mean() > 0.7
    ):
        column = names[kept.index(named[0]) if named else np.flatnonzero(telling)[sums.argmax()]]
        raise InputError(
            f'Row {cells.row_numbers[-1]} looks like a totals row (see column "{column}"). Remove it.'
        )
