"""Tables and charts in the form that the page holds them."""

import base64
import gzip
import math
from collections.abc import Iterable
from functools import lru_cache
from html import escape
from typing import Any, NamedTuple

from markupsafe import Markup

from fsbench.report.figures.chart import Chart
from fsbench.report.tables.table import Section, Shown

# Past these a browser grows slow, so further rows stay packed until they are searched or asked for.
_ROWS_PER_SECTION, _CELLS_PER_PAGE = 600, 80_000
_ROWS_ON_A_FULL_PAGE = 40
_MOST_CELLS_PACKED = 2_000_000  # about 3 MB
_LONG_TEXT = 40


def packed(text: str) -> str:
    return base64.b64encode(gzip.compress(text.encode(), 2, mtime=0)).decode()


def rounded(values: Iterable[Any] | None) -> list[Any] | None:
    """For JSON: names as they are, six digits of a number, and null where it is not finite."""
    if values is None:
        return None
    return [
        v if isinstance(v, str) else float(f"{v:.6g}") if v is not None and math.isfinite(v) else None
        for v in values
    ]


def chart_data(chart: Chart) -> list[dict[str, Any]]:
    return [
        vars(panel)
        | {
            "series": [
                vars(series) | {key: rounded(getattr(series, key)) for key in ("x", "y", "low", "high")}
                for series in panel.series
            ]
        }
        for panel in chart.panels
    ]


class Grid(NamedTuple):
    rows: Markup
    footer: Markup
    n_shown: int
    every_row: str  # packed, where not all are shown and the page has room for them


class Grids:
    """Makes the rows of a page's tables, within the page's room."""

    def __init__(self) -> None:
        self._room, self._packed_room = _CELLS_PER_PAGE, _MOST_CELLS_PACKED

    def of(self, section: Section) -> Grid:
        width = len(section.header)
        fits = min(len(section.rows), _ROWS_PER_SECTION) * width <= self._room
        shown = section.leading(_ROWS_PER_SECTION if fits else _ROWS_ON_A_FULL_PAGE)
        self._room -= sum(shown) * width
        every_row = ""
        if not all(shown) and len(shown) * width <= self._packed_room:
            self._packed_room -= len(shown) * width
            every_row = packed(_rows(section.rows, section.n_labels))
        leading = (row for row, is_shown in zip(section.rows, shown, strict=True) if is_shown)
        return Grid(
            _rows(leading, section.n_labels), _rows(section.footer, section.n_labels), sum(shown), every_row
        )


def _rows(rows: Iterable[list[Shown]], n_labels: int) -> Markup:
    lines = ("".join([_cell(cell, j < n_labels) for j, cell in enumerate(row)]) for row in rows)
    return Markup("".join(f"<tr>{line}</tr>\n" for line in lines))


@lru_cache(2**14)
def _cell(cell: Shown, is_label: bool) -> str:
    text = f"<strong>{escape(cell.text)}</strong>" if cell.bold else escape(cell.text)
    if cell.spread:
        text += f" <small>± {escape(cell.spread)}</small>"
    if cell.mark:
        text += f"<sup>{escape(cell.mark)}</sup>"
    if is_label:
        return f'<td class="name">{text}</td>'
    if cell.shade:
        return f'<td class="s{math.ceil(4 * cell.shade)}">{text}</td>'
    return f'<td class="long">{text}</td>' if len(cell.text) > _LONG_TEXT else f"<td>{text}</td>"
