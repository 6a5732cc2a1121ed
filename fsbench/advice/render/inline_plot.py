"""A chart's geometry for the page, in percentages of its frame, so that labels keep their size on a phone.

The study's page draws with plotly.js, which would add 2 MB to this page and to every notebook cell.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from fsbench.advice.render.charts import across_ticks, round_ticks, series_colours
from fsbench.report.figures.chart import Chart, Series

_PADDING = 4  # per cent of the frame, on each side


class Dot(NamedTuple):
    value: float  # on the horizontal axis
    x: float
    y: float


class Trace(NamedTuple):
    name: str
    style: str
    colour: str
    line: str  # the points of an SVG polyline
    band: str  # the points of an SVG polygon, or nothing
    dots: list[Dot]


class InlinePlot(NamedTuple):
    chart: Chart
    traces: list[Trace]
    across_ticks: dict[float, str]  # labels, by position
    up_ticks: dict[float, str]


@dataclass(frozen=True)
class _Scale:
    low: float
    high: float
    is_log: bool = False
    is_reversed: bool = False  # SVG counts from the top

    def __call__(self, value: float) -> float:
        low, high, value = (math.log(v) if self.is_log else v for v in (self.low, self.high, value))
        share = (value - low) / (high - low) if high > low else 0.5
        return round(_PADDING + (100 - 2 * _PADDING) * (1 - share if self.is_reversed else share), 2)


def inline_plot(chart: Chart | None) -> InlinePlot | None:
    """Lay out a chart of one panel. There is no plot where there is nothing to draw."""
    if chart is None or not chart.panels[0].series:
        return None
    (panel,) = chart.panels
    xs = [x for series in panel.series for x in series.x]
    ys = [y for series in panel.series for y in (*series.y, *(series.low or ()), *(series.high or ()))]
    across, up = _Scale(min(xs), max(xs), panel.log_across), _Scale(min(ys), max(ys), is_reversed=True)
    return InlinePlot(
        chart,
        [_trace(*each, across, up) for each in zip(panel.series, series_colours(panel), strict=True)],
        {across(value): label for value, label in across_ticks(panel).items()},
        {up(value): label for value, label in round_ticks(up.low, up.high).items()},
    )


def _trace(series: Series, colour: str, across: _Scale, up: _Scale) -> Trace:
    def points(ys: Sequence[float]) -> list[str]:
        xs = series.x
        if series.style == "steps":  # each value holds until the next x
            xs, ys = [x for x in xs for _ in range(2)][1:], [y for y in ys for _ in range(2)][:-1]
        return [f"{across(x)},{up(y)}" for x, y in zip(xs, ys, strict=True)]

    band, dots = [], []
    if series.low is not None and series.high is not None:
        band = [*points(series.low), *reversed(points(series.high))]
    if series.style in ("line", "dots"):
        dots = [Dot(x, across(x), up(y)) for x, y in zip(series.x, series.y, strict=True)]
    return Trace(series.name, series.style, colour, " ".join(points(series.y)), " ".join(band), dots)
