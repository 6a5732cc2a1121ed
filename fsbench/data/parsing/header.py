"""Finding the header among the first rows of a sheet or text file."""

import re
from collections import Counter
from collections.abc import Sequence

from fsbench.data.parsing.numbers import MARKERS
from fsbench.errors import InputError

Row = tuple[int, list[str]]  # the row's number in the file, and its cells

_NUMBER = re.compile(r"[+-]?[.,]?\d[\d.,]*([eE][+-]?\d+)?")


def header_position(rows: Sequence[Row]) -> int:
    """Where the table starts among rows that are not blank: titles and notes above it are passed over."""
    later = [cells for _, cells in rows[len(rows) // 2 :]]
    width = Counter(map(len, later)).most_common(1)[0][0]
    used = len({j for cells in later if len(cells) == width for j, cell in enumerate(cells) if cell.strip()})
    has_numbers = any(map(_has_number, later))
    candidates = [i for i, (_, cells) in enumerate(rows) if _filled(cells) > used / 2]
    start = candidates[0] if candidates else 0
    for i in candidates[1:5]:
        above, cells = rows[start][1], rows[i][1]
        is_note = _filled(above) < used or (len(above) != width and _filled(above) != used)
        if is_note and has_numbers and _filled(cells) >= used and not _has_number(cells):
            start = i
    return start


def position_of_row(rows: Sequence[Row], number: int) -> int:
    numbers = [found for found, _ in rows]
    if number not in numbers:
        raise InputError(f"`header` names row {number}, which is empty or too far down.")
    return numbers.index(number)


def looks_like_data(first: list[str], below: Sequence[Row]) -> bool:
    """Whether every cell of the first row is a number above numbers, or a value that occurs again."""
    cells = [cell.strip() for cell in first]
    if not below or [cell for cell in cells if cell] == [str(j) for j in range(_filled(cells))]:
        return False  # pandas numbers the columns that have no names
    for j, cell in enumerate(cells):
        column = (row[j].strip() for _, row in below if j < len(row))
        if _NUMBER.fullmatch(cell):
            if not any(map(_NUMBER.fullmatch, column)):
                return False
        elif cell.lower() not in MARKERS and cell not in column:
            return False
    # A header that is repeated further down occurs again too, but has no numbers above those of the data.
    return _has_number(cells) or not any(_has_number(row) for _, row in below)


def has_no_numbers(first: list[str], below: Sequence[Row]) -> bool:
    """Whether the first row lacks the numbers that the rows below have."""
    return not _has_number(first) and any(_has_number(row) for _, row in below)


def _filled(cells: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def _has_number(cells: list[str]) -> bool:
    return any(_NUMBER.fullmatch(cell.strip()) for cell in cells)
