"""Tables as terminal text and as Markdown."""

import re
from functools import lru_cache

from tabulate import tabulate

from fsbench.report.tables.table import Section, Shown, Table
from fsbench.report.text.phrases import printable

_MARKUP = re.compile(r"[\\`*|\[\]~$]|(?<![^\W_])_|_(?![^\W_])")


def as_text(section: Section) -> str:
    rows = [[printable(f"{cell.whole} {cell.mark}") for cell in row] for row in section.rows + section.footer]
    return tabulate(rows, list(map(printable, section.header)), disable_numparse=True)


def as_markdown(table: Table) -> str:
    parts = [f"# {_escaped(table.title)}", _escaped(table.note)]
    for section in table.sections:
        rows = [[_cell(cell) for cell in row] for row in section.rows + section.footer]
        lines = [list(map(_escaped, section.header)), ["---"] * len(section.header), *rows]
        if section.title:
            parts.append(f"## {_escaped(section.title)}")
        parts.append("\n".join(f"| {' | '.join(line)} |" for line in lines))
    return "\n\n".join(parts) + "\n"


@lru_cache(2**14)
def _cell(cell: Shown) -> str:
    text = _escaped(cell.whole)
    return f"{f'**{text}**' if cell.bold else text} {cell.mark}".strip()


@lru_cache(2**14)
def _escaped(text: str) -> str:
    """An underscore inside a word means nothing in Markdown, and stays readable."""
    plain = _MARKUP.sub(r"\\\g<0>", printable(text))
    return plain.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
