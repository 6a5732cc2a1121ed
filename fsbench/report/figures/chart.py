"""A chart as plain data. The page draws it with hover values, and `chart_figure` draws it for print."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

# Okabe and Ito's colours, then Paul Tol's. Markers tell series apart where colours repeat.
_COLOURS = "0072B2 D55E00 009E73 CC79A7 E69F00 56B4E9 000000 882255 999933 332288 44AA99 AA4499 888888"
COLOURS = [f"#{code}" for code in _COLOURS.split()]


@dataclass
class Series:
    """`low` and `high` bound a band, or with dots an interval. A box has no `x`; `y` holds its sample."""

    name: str
    x: Sequence[Any]
    y: Sequence[float]
    low: Sequence[float] | None = None
    high: Sequence[float] | None = None
    style: Literal["line", "curve", "steps", "dots", "dashed", "box"] = "line"  # a curve has no dots


@dataclass
class Panel:
    title: str
    across: str  # the label of the x axis
    up: str  # the label of the y axis
    series: list[Series]
    log_across: bool = False


@dataclass
class Chart:
    name: str  # of its files
    title: str
    caption: str
    panels: list[Panel]
    scope: dict[str, str] = field(default_factory=dict)  # the block and metric that it is about

    def series_names(self) -> list[str]:
        return list(dict.fromkeys(series.name for panel in self.panels for series in panel.series))
