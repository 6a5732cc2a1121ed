"""One HTML page that works offline: parts under a contents bar, with answers, tables and charts."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import quote

import jinja2

from fsbench.report.figures.chart import COLOURS, Chart
from fsbench.report.files import table_stem
from fsbench.report.html.data import Grids, chart_data, packed, with_code
from fsbench.report.tables.table import Table

_ASSETS = Path(__file__).with_name("assets")
_LONGEST_COPY, _ALL_COPIES = 200_000, 4_000_000  # characters of the files that the page holds for copying
Scope = dict[str, str]  # the block or metric under which an item is shown


@dataclass
class Answer:
    """A verdict, set apart at the top of its part."""

    heading: str
    sentences: list[str]
    scope: Scope = field(default_factory=dict)


@dataclass
class Folded:
    """A table that opens on request."""

    table: Table


@dataclass
class Live:
    """A chart that the page's script computes anew from the switches and filters."""

    name: str
    title: str
    caption: str
    figures: list[tuple[str, Scope]] = field(default_factory=list)  # the names of its figure files


@dataclass
class Remark:
    """A line that says why something is not on the page."""

    text: str
    scope: Scope = field(default_factory=dict)


@dataclass
class Passage:
    """A text file, shown in full, with links to its other forms."""

    title: str
    paths: list[str]
    is_code: bool = False


@dataclass
class Glossary:
    title: str
    meanings: dict[str, str]


@dataclass
class Downloads:
    """Links to all files."""


@dataclass
class Part:
    heading: str
    items: Sequence[Answer | Table | Folded | Chart | Live | Remark | Passage | Glossary | Downloads]
    short: str = ""  # in the contents bar, for a long heading


def page_html(
    title: str,
    parts: Sequence[Part],
    cautions: Sequence[str],
    files: Mapping[str, str | bytes],
    study: dict[str, Any],
) -> str:
    """`files` are those written beside the page. `study` is what its switches and Live charts work on."""
    parts = [part for part in parts if part.items]
    charts = [item for part in parts for item in part.items if isinstance(item, Chart)]
    copies = _copies(files)
    return _template().render(
        title=title,
        parts=parts,
        cautions=cautions,
        files=files,
        copies=copies,
        study=study,
        grids=Grids(),
        chart_numbers={id(chart): number for number, chart in enumerate(charts)},
        packed_copies=packed(json.dumps(copies)),
        packed_charts=packed(json.dumps(list(map(chart_data, charts)))),
        plotly=_plotly(),
        colours=COLOURS,
    )


def _copies(files: Mapping[str, str | bytes]) -> dict[str, str]:
    """The LaTeX comes first, since it is what gets pasted."""
    copies, room = {}, _ALL_COPIES
    for ending in (".txt", ".bib", ".tex", ".csv"):
        for path, text in files.items():
            if path.endswith(ending) and isinstance(text, str) and len(text) <= min(_LONGEST_COPY, room):
                copies[path] = text
                room -= len(text)
    return copies


@cache
def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_ASSETS), autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters |= {
        "kind": lambda item: type(item).__name__,
        "stem": table_stem,
        "identity": id,
        "address": quote,
        "with_code": with_code,
    }
    environment.tests["answer"] = lambda item: isinstance(item, Answer)
    return environment.get_template("page.html")


@cache
def _plotly() -> dict[str, str]:
    """The script that the plotly package ships. Packed, it adds 2 MB to a page instead of 5."""
    spec = find_spec("plotly")
    assert spec and spec.origin
    script = (Path(spec.origin).parent / "package_data" / "plotly.min.js").read_text(encoding="utf-8")
    return {"version": version("plotly"), "script": packed(script)}
