"""Spreadsheets."""

import html
import io
import re
import zipfile
from collections import Counter
from xml.etree import ElementTree

from python_calamine import CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from fsbench.data.limits import check_bytes, check_shape
from fsbench.data.parsing.raw_table import RawTable
from fsbench.data.parsing.text_rows import table_from_rows
from fsbench.data.spec import ReadOptions
from fsbench.errors import InputError
from fsbench.names import match_name, suggest

# In a sheet's XML: a cell that holds a value, and one that holds an error
_FILLED = re.compile(rb'<(?:\w+:)?c (?:[^>]*? )?r="([A-Z]{1,7})(\d{1,10})"[^>]*+(?<!/)>\s*+<(?!/)')
_ERROR = re.compile(rb' (?:t="e"|calcext:value-type="error")(?:[^>]*+>){1,4}?((?:#|Err:)[^<]*+)<')


def read_workbook(raw: bytes, options: ReadOptions) -> RawTable:
    parts = _sheet_parts(raw)
    book = CalamineWorkbook.from_filelike(io.BytesIO(raw))

    def opened(name: str) -> CalamineSheet:
        _check_extent(parts.get(name, b""))
        return book.get_sheet_by_name(name)

    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    visible = [
        sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible
    ] or book.sheet_names
    if options.sheet is None:
        tables = (sheet for sheet in map(opened, visible) if min(sheet.height - 1, sheet.width) > 1)
        sheet = next(tables, None) or opened(visible[0])
    else:
        sheet = opened(_named(options.sheet, book.sheet_names))
    rows = sheet.to_python(skip_empty_area=False)
    try:
        table = table_from_rows(((i, list(map(_typed, row))) for i, row in enumerate(rows, 1)), options)
    except InputError as error:
        raise InputError(f'Sheet "{sheet.name}": {error}') from None
    table.choices.insert(0, f"sheet: {sheet.name}")
    if len(visible) > 1 and options.sheet is None:
        table.warnings.append(f'Read sheet "{sheet.name}" of {", ".join(visible)}. `sheet` picks another.')
    if errors := _errors_in_xml(parts.get(sheet.name, b"")) if parts else _errors_in_xls(raw, sheet.name):
        kinds = ", ".join(f"{count:,} × {kind}" for kind, count in errors.items())
        table.warnings.append(f"{errors.total():,} cell(s) hold an error ({kinds}), and are read as missing.")
    return table


def _errors_in_xml(xml: bytes) -> Counter[str]:
    return Counter(kind.decode(errors="replace") for kind in _ERROR.findall(xml))


def _errors_in_xls(raw: bytes, name: str) -> Counter[str]:
    import xlrd

    if xlrd.inspect_format(content=raw) != "xls":
        return Counter()
    with xlrd.open_workbook(file_contents=raw, on_demand=True, logfile=io.StringIO()) as book:
        cells = (cell for row in book.sheet_by_name(name).get_rows() for cell in row)
        return Counter(xlrd.error_text_from_code[c.value] for c in cells if c.ctype == xlrd.XL_CELL_ERROR)


def _named(typed: str, names: list[str]) -> str:
    by_number = {str(number): name for number, name in enumerate(names, 1)}
    if name := match_name(typed, names) or by_number.get(typed):
        return name
    raise InputError(f'There is no sheet "{typed}". {suggest(typed, names)}')


def _typed(cell: object) -> str:
    return str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)


def _sheet_parts(raw: bytes) -> dict[str, bytes]:
    """Each sheet's XML, in an .xlsx or .ods file. It shows what the reader does not: errors, and size."""
    if not raw.startswith(b"PK"):  # is_zipfile would also find the archive that an .xls file embeds
        return {}
    with zipfile.ZipFile(io.BytesIO(raw)) as archive:
        check_bytes(sum(member.file_size for member in archive.infolist()))
        members = {name.lower().removeprefix("xl/"): name for name in archive.namelist()}
        if "content.xml" in members:
            pieces = re.split(rb'<table:table table:name="([^"]*)"', archive.read(members["content.xml"]))
            return {
                html.unescape(name.decode()): xml
                for name, xml in zip(pieces[1::2], pieces[2::2], strict=True)
            }
        if "workbook.xml" not in members:
            return {}
        links = ElementTree.fromstring(archive.read(members["_rels/workbook.xml.rels"]))
        paths = {
            link.get("Id"): link.get("Target", "").lower().lstrip("/").removeprefix("xl/") for link in links
        }
        parts = {}
        for sheet in ElementTree.fromstring(archive.read(members["workbook.xml"])).iterfind(".//{*}sheet"):
            link = next((value for key, value in sheet.items() if key.endswith("}id")), None)
            if paths.get(link) in members:
                parts[sheet.attrib["name"]] = archive.read(members[paths[link]])
        return parts


def _check_extent(xml: bytes) -> None:
    """A sheet is loaded as a full rectangle, so one far-off value can exhaust memory."""
    n_rows, last = 0, b""
    for cell in _FILLED.finditer(xml):
        n_rows = max(n_rows, int(cell[2]))
        if (len(cell[1]), cell[1]) > (len(last), last):
            last = cell[1]
    check_shape(n_rows, sum((letter - 64) * 26**i for i, letter in enumerate(reversed(last))))
