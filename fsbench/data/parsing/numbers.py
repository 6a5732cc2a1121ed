"""Parsing a whole table's numbers at once, with currency signs, percent signs and either decimal mark."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fsbench.data.parsing.raw_table import RawTable
from fsbench.errors import InputError

# In a column of numbers these mean "missing". In a column of text only the first two do.
MARKERS = (
    *("", "?", "na", "n/a", "n.a.", "nan", "null", "none", "nil", "missing", "-", "--", "–", "—", "."),
    *("#n/a", "<na>", "#null!", "\\n"),
)
STRAY_TEXT_REMEDY = "Correct it, list it under `missing`, or name the column under `categorical` or `drop`."

_PLAIN = r"^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$"
_SIGNS = r"[$€£¥%]"
_SPACES = "[ \u00a0\u202f'’]"
_AMOUNT = rf"[\d.,](?:[\d.,]|{_SPACES})*?"


def matches(cells: pa.ChunkedArray, pattern: str) -> np.ndarray:
    return pc.match_substring_regex(cells, pattern).to_numpy()


def parse_numbers(cells: pa.ChunkedArray, decimal: str | None, separator: str) -> tuple[np.ndarray, str]:
    """Each cell's value, or NaN; and the decimal mark, which the cells show unless it is given."""
    plain = matches(cells, _PLAIN)
    odd = cells.filter(~plain)
    bare = pc.replace_substring_regex(
        pc.replace_substring(odd, "−", "-"), rf"{_SPACES}*{_SIGNS}{_SPACES}*", ""
    )
    # Accountants write a negative amount in parentheses, and some ledgers put its minus sign last.
    bare = pc.replace_substring_regex(bare, rf"^\( ?({_AMOUNT}) ?\)$", r"-\1")
    bare = pc.replace_substring_regex(bare, rf"^({_AMOUNT}[.,]\d\d)-$", r"-\1")
    decimal = decimal or _decimal_mark(cells, bare, separator)
    numbers = np.full(len(cells), np.nan)
    start = 0
    for chunk in cells.chunks:  # one by one, to copy little of a large file
        span = slice(start, start + len(chunk))
        part = pa.chunked_array([chunk.filter(plain[span])])
        found = _with_marks(part, decimal) if decimal == "," else pc.cast(part, pa.float64()).to_numpy()
        numbers[span][plain[span]] = found
        start = span.stop
    numbers[~plain] = _with_marks(bare, decimal) / np.where(matches(odd, r"%\)?$"), 100, 1)
    return numbers, decimal


def numbers_in(labels: Sequence[str], decimal: str) -> tuple[np.ndarray, list[str]]:
    """Each label's number, or NaN; and the labels that are neither a number nor a missing-value marker."""
    numbers, _ = parse_numbers(pa.chunked_array([list(labels)], pa.string()), decimal, ",")
    unread = (labels[i] for i in np.flatnonzero(np.isnan(numbers)).tolist())
    return numbers, [label for label in unread if label.lower() not in MARKERS]


def _with_marks(cells: pa.ChunkedArray, decimal: str) -> np.ndarray:
    grouping = f"({_SPACES}|[{'.' if decimal == ',' else ','}])"
    whole = rf"(\d+|[1-9]\d{{0,2}}({grouping}\d{{3}})+)"
    valid = matches(cells, rf"^[+-]?({whole}([{decimal}]\d*)?|[{decimal}]\d+)([eE][+-]?\d+)?$")
    digits = pc.replace_substring(pc.replace_substring_regex(cells.filter(valid), grouping, ""), decimal, ".")
    numbers = np.full(len(cells), np.nan)
    numbers[valid] = pc.cast(digits, pa.float64()).to_numpy()
    return numbers


def _decimal_mark(cells: pa.ChunkedArray, odd: pa.ChunkedArray, separator: str) -> str:
    with_comma = odd.filter(matches(odd, rf"^[+-]?([\d.]|{_SPACES})*,\d+([eE][+-]?\d+)?$"))
    if not len(with_comma):
        return "."
    commas = (~matches(with_comma, r"^[+-]?[1-9]\d{0,2},\d{3}$")).sum()
    points = (matches(cells, r"^[+-]?[\d,]*\.\d+$") & ~matches(cells, r"^[+-]?[1-9]\d{0,2}\.\d{3}$")).sum()
    if not commas and not points and separator != ",":
        raise InputError(
            f'"{with_comma[0]}" could have a decimal comma or a thousands separator. '
            'Set `decimal` to "," or ".".'
        )
    return "," if commas > points else "."


def flag_mixed_column(table: RawTable, j: int, typed: np.ndarray, is_text: np.ndarray) -> None:
    """Text among numbers is a mistake, unless it looks like further categories, as in 2, 3, 4, 5+."""
    numbers, n_text, first = table.values[j][~np.isnan(table.values[j])], is_text.sum(), is_text.argmax()
    row = table.place(int(first))
    place = f'{row[0].upper()}{row[1:]}, column "{table.names[j]}": "{typed[first][:60]}" is not a number'
    if len(numbers) < n_text:
        if markers := sorted({cell for cell in typed if cell and cell.lower() in MARKERS}):
            table.remarks[j] = (
                f'"{markers[0]}" in column "{table.names[j]}" is read as a category. '
                "If it means a missing value, list it under `missing`."
            )
    elif n_text <= max(2, len(numbers) / 10) or len(np.unique(numbers)) > 10 >= len(set(typed[is_text])):
        table.problems[j] = f"{place}, but {len(numbers):,} other cells there are. {STRAY_TEXT_REMEDY}"
    else:
        table.remarks[j] = f"{place}, like {n_text - 1:,} more, so the column is read as categories."
