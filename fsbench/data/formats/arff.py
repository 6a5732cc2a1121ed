"""ARFF as Weka reads it: dense or sparse rows, with comments and row weights."""

import math
import re
from array import array
from collections.abc import Callable
from typing import Any

import numpy as np

from fsbench.data.formats.arff_header import (
    QUOTED,
    WORD,
    Attribute,
    Line,
    label_positions,
    read_header,
    unquoted,
)
from fsbench.data.limits import MAX_CELLS, check_shape, check_sparse_shape
from fsbench.data.parsing.raw_table import RawTable
from fsbench.data.parsing.sparse import SparseColumns
from fsbench.errors import InputError

_NOT_PLAIN = re.compile(r"""[\s{}'"%]""")
_CELL = re.compile(rf"""(?:^|,)\s*+({QUOTED}|[^\s,{{}}'"]*+)\s*+(?=,|$)""")
_BEFORE_COMMENT = re.compile(rf"""(?:(?<![^\s,{{])(?:{QUOTED})|[^%])*+""")
# Where a value may end in a percent sign, only one that starts a word starts a comment.
_BEFORE_SPACED_COMMENT = re.compile(rf"""(?:(?<![^\s,{{])(?:{QUOTED})|[^%]|(?<=[^\s,}}'"])%)*+""")
_FEW_NOMINAL = 20


class _Codes(dict[str, float]):
    """Each word's position among an attribute's levels. A text attribute gains levels as they come."""

    def __init__(self, attribute: Attribute) -> None:
        super().__init__({"?": math.nan, "": math.nan})
        self.attribute = attribute
        # A sparse row omits the first level, which for text is "0".
        levels = attribute.levels if attribute.kind == "nominal" else ("0",)
        self.levels = {level: code for code, level in enumerate(dict.fromkeys(levels))}

    def __missing__(self, word: str) -> float:
        level = unquoted(word)
        if self.attribute.kind != "nominal":
            self.levels.setdefault(level, len(self.levels))
        elif level not in self.levels and level != "?":
            raise ValueError(f'"{level[:60]}" is not among the levels declared for "{self.attribute.name}"')
        self[word] = self.levels.get(level, math.nan)
        return self[word]


def _number(word: str) -> float:
    try:
        return float(word)
    except ValueError:
        text = word and unquoted(word)
    if text in ("", "?"):
        return math.nan
    try:
        return float(text)
    except ValueError:
        raise ValueError(f'"{text[:60]}" is not a number') from None


class _Rows:
    """Turns lines into values, and collects their weights."""

    def __init__(self, attributes: list[Attribute]) -> None:
        self.codes = {j: _Codes(each) for j, each in enumerate(attributes) if each.kind != "number"}
        self.readers: list[Callable[[str], float]] = [
            self.codes[j].__getitem__ if j in self.codes else _number for j in range(len(attributes))
        ]
        spaced = any(each.kind == "text" or "%" in "".join(each.levels) for each in attributes)
        self.content = _BEFORE_SPACED_COMMENT if spaced else _BEFORE_COMMENT
        self.weights: list[float] = []

    def read(self, line: Line) -> tuple[list[int] | None, list[float]]:
        """The positions of a sparse row's values, or None for a dense row; and the values."""
        try:
            words = self._words(line[1])
            if words[0] == "{":
                return self._sparse(words)
            if len(words) != len(self.readers):
                raise ValueError(f"it has {len(words)} value(s) for {len(self.readers)} attributes")
            return None, [read(word) for read, word in zip(self.readers, words, strict=True)]
        except ValueError as error:
            raise InputError(f"Line {line[0]} is not valid ARFF: {error}.") from None

    def _words(self, text: str) -> list[str]:
        self.weights.append(1.0)
        if not _NOT_PLAIN.search(text) and text.count(",") == len(self.readers) - 1:
            return text.split(",")
        if "%" in text and (content := self.content.match(text)):
            text = content[0]
        words = WORD.findall(text)
        if len(words) > 3 and words[-3] == "{" and words[-1] == "}":
            self.weights[-1] = _number(words[-2])
            del words[-3:]
        if len(words) < len(self.readers) and words[:1] != ["{"]:
            cells = _CELL.findall(text)  # an empty cell, which Weka would skip, is a missing value
            if len(cells) == len(self.readers) and list(filter(None, cells)) == words:
                return cells
        return words or [""]

    def _sparse(self, words: list[str]) -> tuple[list[int], list[float]]:
        if words[-1] != "}" or len(words) % 2 or not all(map(str.isdecimal, words[1:-1:2])):
            raise ValueError("a sparse row holds pairs of an index and a value, in braces")
        positions = list(map(int, words[1:-1:2]))
        if max(positions, default=0) >= len(self.readers) or len(set(positions)) < len(positions):
            raise ValueError(f"a sparse row names each index once, from 0 to {len(self.readers) - 1}")
        return positions, [self.readers[j](word) for j, word in zip(positions, words[2::2], strict=True)]


def read_arff(text: str) -> RawTable:
    stripped = (line.strip() for line in re.split(r"\r\n?|\n", text.rstrip("\x1a")))
    lines = ((number, line) for number, line in enumerate(stripped, 1) if line and line[0] != "%")
    relation, attributes = read_header(lines)
    body = [line for line in lines if line[1].lower() != "@end"]
    if not body:
        raise InputError("It has a header but no rows.")
    rows, too_large = _Rows(attributes), len(body) * len(attributes) > MAX_CELLS
    # A table that is too large to be dense can still be read if its categories are only 0 and 1.
    nominal = [j for j in rows.codes if not (too_large and attributes[j].levels == ("0", "1"))]
    is_sparse = body[0][1][0] == "{" and len(nominal) <= _FEW_NOMINAL
    values = _sparse_values(rows, body) if is_sparse else _dense_values(rows, body)
    table = RawTable([each.name for each in attributes], values, row_numbers=[number for number, _ in body])
    for j in nominal:
        levels = list(rows.codes[j].levels)
        if attributes[j].kind == "nominal":
            table.declare(j, levels)
        else:
            table.set_text(j, [None if np.isnan(code) else levels[int(code)] for code in values[j]])
    table.unusable = {j: "dates" for j in nominal if attributes[j].kind == "date"}
    if len(set(rows.weights)) > 1:
        table.append(RawTable(["row_weight"], np.array([rows.weights])), [0], np.arange(len(body)))
    table.rename_repeats()
    # Whichever label is the target, the others would be unknown when it is predicted.
    table.targets = [table.names[j] for j in label_positions(relation, len(attributes))]
    table.ignored = list(table.targets)
    if len(table.names) > len(attributes):
        table.roles["weight"] = table.names[-1]
        table.ignored.append(table.names[-1])
    return table


def _dense_values(rows: _Rows, body: list[Line]) -> np.ndarray:
    check_shape(len(body), len(rows.readers))
    values = np.zeros((len(rows.readers), len(body)))
    for i, line in enumerate(body):
        positions, cells = rows.read(line)
        values[slice(None) if positions is None else positions, i] = cells
    return values


def _sparse_values(rows: _Rows, body: list[Line]) -> Any:
    from scipy.sparse import csr_array

    width = len(rows.readers)
    cells, columns, ends = array("d"), array("q"), [0]
    for line in body:
        positions, found = rows.read(line)
        columns.extend(range(width) if positions is None else positions)
        cells.extend(found)
        ends.append(len(cells))
        check_sparse_shape(len(body), width, len(cells))
    return SparseColumns(csr_array((np.asarray(cells), np.asarray(columns), ends), shape=(len(body), width)))
