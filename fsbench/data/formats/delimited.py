"""Delimited text, such as CSV and TSV."""

import csv
import io
from collections.abc import Iterator
from itertools import chain

from fsbench.data.limits import check_shape
from fsbench.data.parsing.header import Row
from fsbench.data.parsing.raw_table import RawTable
from fsbench.data.parsing.text_rows import table_from_rows
from fsbench.data.spec import ReadOptions
from fsbench.errors import InputError

_SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "bar": "|", "space": " "}
_SAMPLE = 12_000
_BLOCK = 1_000_000
_END = "\0"


def split_rows(text: str, options: ReadOptions) -> tuple[Iterator[Row], str]:
    """The rows, as they are asked for; and the separator."""
    separator = _given_separator(options.separator) if options.separator else _sniff(text)
    if separator != " ":
        lines = max(text.count("\n"), text.count("\r"), 1)
        check_shape(lines, text.count(separator) // lines + 1)
    return _rows(text, separator), separator


def read_delimited(rows: Iterator[Row], separator: str, options: ReadOptions, headerless: bool) -> RawTable:
    table = table_from_rows(rows, options, separator, headerless)
    names = {mark: name for name, mark in _SEPARATORS.items()}
    table.choices.insert(0, f"separator: {names.get(separator, separator)}")
    return table


def _given_separator(typed: str) -> str:
    separator = (_SEPARATORS | {"\\t": "\t"}).get(typed.lower(), typed)
    if len(separator) != 1 or separator in '"\r\n':
        raise InputError(
            f'`separator` takes one character, or one of {", ".join(_SEPARATORS)}; not "{typed}".'
        )
    return separator


def _sniff(text: str) -> str:
    # The sample comes from the end, since a title above the table could mislead.
    lines = [line.strip(" ") for line in text[-_SAMPLE:].splitlines() if line.strip()]
    sample = "\n".join(lines[len(lines) // 3 :][-30:])
    if set(sample).intersection(_SEPARATORS.values()) <= {","}:
        return ","
    import clevercsv  # slow to load

    dialect = clevercsv.Sniffer().sniff(sample, delimiters=list(_SEPARATORS.values()))
    return (dialect and dialect.delimiter) or ","


def _lines(text: str) -> Iterator[str]:
    """Block by block, since StringIO takes four bytes per character."""
    start = 0
    while start < len(text):
        end = text.find("\n", start + _BLOCK) + 1 or len(text)
        yield from io.StringIO(text[start:end], newline=None)
        start = end


def _rows(text: str, separator: str) -> Iterator[Row]:
    reader = csv.reader(chain(_lines(text), [_END]), delimiter=separator, skipinitialspace=True)
    number = 1
    try:
        for cells in reader:
            if cells == [_END]:
                return
            if cells and cells[-1].endswith(_END):
                break
            yield number, cells
            number = reader.line_num + 1
    except csv.Error:
        pass
    raise InputError(f"Row {number} opens a quotation mark that is never closed, or has an endless cell.")
