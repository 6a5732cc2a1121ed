"""Spreadsheets, as calamine reads them. It gives an error cell, such as #DIV/0!, as an empty one."""

import io
import zipfile

import numpy as np
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from fsbench.data.limits import MAX_CELLS, check_bytes
from fsbench.data.parsing.raw_table import RawTable
from fsbench.data.parsing.text_rows import table_from_rows
from fsbench.data.spec import AbsentSheetError, ReadOptions
from fsbench.errors import InputError
from fsbench.names import match_name, suggest


def read_workbook(raw: bytes, options: ReadOptions) -> RawTable:
    if raw.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(raw)) as archive:
            check_bytes(sum(member.file_size for member in archive.infolist()))
    book = CalamineWorkbook.from_filelike(io.BytesIO(raw))
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    visible = [
        sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible
    ] or book.sheet_names
    if options.sheet is None:
        opened = (_open_sheet(book, name) for name in visible)
        tables = (sheet for sheet in opened if min(sheet.height - 1, sheet.width) > 1)
        sheet = next(tables, None) or _open_sheet(book, visible[0])
    else:
        sheet = _open_sheet(book, _named(options.sheet, book.sheet_names))
    rows = sheet.to_python(skip_empty_area=False)
    try:
        table = table_from_rows(((i, list(map(_as_text, row))) for i, row in enumerate(rows, 1)), options)
    except InputError as error:
        raise InputError(f'Sheet "{sheet.name}": {error}') from None
    table.choices.insert(0, f"sheet: {sheet.name}")
    if len(visible) > 1 and options.sheet is None:
        table.warnings.append(f'Read sheet "{sheet.name}" of {", ".join(visible)}. `sheet` picks another.')
    if missing := int(np.isnan(table.values).sum()):
        table.notes.append(
            f"{missing:,} cell(s) are read as missing. That includes any errors, such as #DIV/0!."
        )
    return table


def _open_sheet(book: CalamineWorkbook, name: str) -> CalamineSheet:
    try:
        return book.get_sheet_by_name(name, load_merged_cells=False)
    except CalamineError as error:
        if "Cell limit exceeded" not in str(error):
            raise
        raise InputError(
            f'Sheet "{name}" spans more than the limit of {MAX_CELLS:,} cells. Is there a stray value far '
            "from the table?"
        ) from None


def _named(typed: str, names: list[str]) -> str:
    by_number = {str(number): name for number, name in enumerate(names, 1)}
    if name := match_name(typed, names) or by_number.get(typed):
        return name
    raise AbsentSheetError(f'There is no sheet "{typed}". {suggest(typed, names)}')


def _as_text(cell: object) -> str:
    return str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)
