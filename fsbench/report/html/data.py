"""Tables and charts in the form that the page holds them."""

import base64
import gzip
import math
import re
from collections.abc import Iterable
from functools import lru_cache
from html import escape
from itertools import compress
from typing import Any, NamedTuple

from markupsafe import Markup

from fsbench.report.figures.chart import Chart
from fsbench.report.tables.table import Section, Shown

# Past these limits a browser grows slow, so further rows stay packed until they are shown or searched.
_ROWS_PER_SECTION, _CELLS_PER_PAGE = 600, 80_000
_ROWS_ON_A_FULL_PAGE = 40
_MOST_CELLS_PACKED = 2_000_000  # about 3 MB
_LONG_NAME, _LONG_TEXT = 20, 26  # characters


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
    first_rows: str  # packed, in place of `rows`, once the page holds as many cells as it can
    every_row: str  # packed, where not all rows are shown at first


class Grids:
    """Makes the rows of a page's tables, within limits on the page's size."""

    def __init__(self) -> None:
        self._room, self._packed_room = _CELLS_PER_PAGE, _MOST_CELLS_PACKED

    def of(self, section: Section) -> Grid:
        width, n_labels = len(section.header), section.n_labels
        shown = section.leading(_ROWS_PER_SECTION if self._packed_room > 0 else _ROWS_ON_A_FULL_PAGE)
        rows = _rows(compress(section.rows, shown), n_labels)
        first_rows = every_row = ""
        if sum(shown) * width <= self._room:
            self._room -= sum(shown) * width
        else:
            self._packed_room -= sum(shown) * width
            rows, first_rows = Markup(), packed(rows)
        if not all(shown) and len(shown) * width <= self._packed_room:
            self._packed_room -= len(shown) * width
            every_row = packed(_rows(section.rows, n_labels))
        return Grid(rows, _rows(section.footer, n_labels), sum(shown), first_rows, every_row)


def with_code(text: str) -> Markup:
    """Escaped text, in which `code` between backticks is set as code."""
    return Markup(re.sub("`([^`]+)`", r"<code>\1</code>", escape(str(text))))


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
        # A long name may break after an underscore, which is better than in the middle of a word.
        return f'<td class="name">{text.replace("_", "_<wbr>") if len(text) > _LONG_NAME else text}</td>'
    if cell.shade:
        return f'<td class="s{math.ceil(4 * cell.shade)}">{text}</td>'
    return (
        f'<td class="long">{with_code(cell.text)}</td>' if len(cell.text) > _LONG_TEXT else f"<td>{text}</td>"
    )
