"""The words of an ARFF line, and the attributes that a header declares."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from fsbench.errors import InputError

QUOTED = r"""'(?:\\.|[^'\\])*+'|"(?:\\.|[^"\\])*+\""""
# As in Weka, commas and white space both separate. A lone quote or brace is a word, and so an error.
WORD = re.compile(rf"""{QUOTED}|[^\s,{{}}'"][^\s,{{}}]*+|[^\s,]""")
_ATTRIBUTE = re.compile(rf"(?is)@attribute\s*({QUOTED}|[^\s{{]+)\s*(.*)")
_ESCAPE = re.compile(r"\\([0-7]{1,3}|u[0-9a-fA-F]{4}|.)", re.DOTALL)
_ESCAPED = {"t": "\t", "n": "\n", "r": "\r", "b": "\b", "f": "\f"}
_LABEL_COUNT = re.compile(r"""[\s:'"]-C\s+(-?\d{1,9})(?![\d.])""")
_KINDS = {"numeric": "number", "real": "number", "integer": "number", "string": "text", "date": "date"}

Line = tuple[int, str]  # its number in the file, and its text


class Attribute(NamedTuple):
    name: str
    kind: str  # number, text, date or nominal
    levels: tuple[str, ...] = ()


def unquoted(word: str) -> str:
    if word[0] not in "'\"":
        return word
    if len(word) == 1 or word[-1] != word[0]:
        raise ValueError("a quotation mark is never closed")
    return _ESCAPE.sub(_unescaped, word[1:-1])


def _unescaped(escape: re.Match[str]) -> str:
    code = escape[1]
    if code[0] in "01234567":
        return chr(int(code, 8))
    return chr(int(code[1:], 16)) if len(code) == 5 else _ESCAPED.get(code, code)


def label_positions(relation: str, n_attributes: int) -> range:
    """The labels that a MEKA relation declares: `-C 3` means the first three, and `-C -3` the last three."""
    # Weka appends each filter's options to the name, and those can hold a -C of their own.
    found = _LABEL_COUNT.search(relation.partition("weka.")[0])
    count = int(found[1]) if found and abs(int(found[1])) < n_attributes else 0
    return range(count) if count >= 0 else range(n_attributes + count, n_attributes)


def read_header(lines: Iterator[Line]) -> tuple[str, list[Attribute]]:
    """The @relation line and the attributes. It consumes the lines up to @data."""
    relation = ""
    declarations: list[tuple[int, list[str]]] = []
    for number, line in lines:
        if line[:5].lower() == "@data":
            if not declarations:
                raise InputError("It has no @attribute line before @data.")
            return relation, [_attribute(start, "\n".join(parts)) for start, parts in declarations]
        if line[:9].lower() == "@relation":
            relation = line
        elif line[:10].lower() == "@attribute":
            declarations.append((number, [line]))
        elif declarations and line[0] != "@":  # a list of levels may go on
            declarations[-1][1].append(line)
    raise InputError("It has no @data line, so it is not ARFF.")


def _attribute(number: int, text: str) -> Attribute:
    try:
        if (found := _ATTRIBUTE.fullmatch(text)) is None:
            raise ValueError("an attribute needs a name and a type")
        name, kind = unquoted(found[1]), re.split(r"\W", found[2], maxsplit=1)[0].lower()
        if found[2].startswith("{"):
            return Attribute(name, "nominal", _levels(found[2][1:]))
        if kind not in _KINDS:
            raise ValueError(f'the type of "{name}" must be numeric, string, date or a list in braces')
        return Attribute(name, _KINDS[kind])
    except ValueError as error:
        raise InputError(f"Line {number} is not valid ARFF: {error}.") from None


def _levels(text: str) -> tuple[str, ...]:
    levels: list[str] = []
    for line in text.split("\n"):
        for word in WORD.findall(line):
            if word == "}":
                return tuple(levels)
            if word[0] == "%":
                break
            levels.append(unquoted(word))
    raise ValueError("its list of levels has no closing brace")
