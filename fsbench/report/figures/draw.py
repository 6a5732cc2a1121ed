"""A Chart as a figure for print."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from fsbench.report.figures.chart import Chart, Panel, Series
from fsbench.report.figures.style import add_legend, blank, log_across, look, short

_MOST_PANELS = 24
_LINES: dict[str, dict[str, Any]] = {
    "line": {},
    "curve": {"markevery": 0.25},
    "steps": {"drawstyle": "steps-post", "markersize": 2.5},
    "dots": {"linestyle": "", "markersize": 6},
    "dashed": {"linestyle": "--", "markevery": [0]},
}


def chart_figure(chart: Chart, selectors: Sequence[str] = ()) -> Figure:
    """A series named as one of `selectors` gets that selector's colour and marker."""
    panels, names = chart.panels[:_MOST_PANELS], list(dict.fromkeys([*selectors, *chart.series_names()]))
    columns = {1: 1, 2: 2, 4: 2}.get(len(panels), 3 if len(panels) <= 12 else 4)
    if len(panels) > 1 and panels[0].title == panels[1].title:  # pairs that belong side by side
        columns = 2
    rows, series = -(-len(panels) // columns), [own for panel in panels for own in panel.series]
    keyed = list(dict.fromkeys(own.name for own in series if own.name))
    legend = 0.065 * max((len(short(name)) for name in keyed), default=0)
    figure = blank(max(5.8, 1 + 2.6 * columns) + legend, max(3.6, 0.7 + 2.1 * rows))
    shared = len(panels) > 1 and len({(panel.across, panel.up) for panel in panels}) == 1
    for i, panel in enumerate(panels):
        axes = figure.add_subplot(rows, columns, i + 1, title=short(panel.title, 32))
        _draw(axes, panel, names)
        if not shared:
            axes.set(xlabel=short(panel.across, 60), ylabel=short(panel.up, 60))
    if shared:
        figure.supxlabel(panels[0].across, fontsize=10)
        figure.supylabel(panels[0].up, fontsize=10)
    if keyed:
        add_legend(figure, names, keyed)
    return figure


def _draw(axes: Axes, panel: Panel, names: list[str]) -> None:
    axes.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 2.5, 5, 10]))
    places = [x for series in panel.series if series.style in _LINES for x in series.x]
    if panel.log_across:
        log_across(axes)
        if ticks := {x for series in panel.series if series.style == "line" for x in series.x}:
            beyond = [round(max(places))] if max(places) > 1.3 * max(ticks) else []
            axes.set_xticks([*sorted(ticks)[:: len(ticks) // 9 + 1], *beyond])
    elif not any(isinstance(x, str) for x in places):
        joined = [x for series in panel.series if series.style != "dots" for x in series.x]
        whole = bool(joined) and all(float(x).is_integer() for x in joined)
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=whole, steps=[1, 2, 2.5, 5, 10], min_n_ticks=1))
    for position, series in enumerate(panel.series):
        style = look(names, series.name)
        if series.style == "box":
            _box(axes, position, series, style["color"])
            axes.plot(position, np.median(series.y), **style)
        else:
            _line(axes, series, style)
    if panel.series[0].style == "box":
        axes.set(xticks=[], xlim=(-0.6, len(panel.series) - 0.4))


def _line(axes: Axes, series: Series, style: dict[str, Any]) -> None:
    across = [short(x, 14) if isinstance(x, str) else x for x in series.x]
    axes.plot(across, series.y, **(style | _LINES[series.style]))
    if series.low is None or series.high is None:
        return
    if series.style == "dots":
        axes.vlines(across, series.low, series.high, color=style["color"])
    else:
        step: Any = "post" if series.style == "steps" else None
        axes.fill_between(across, series.low, series.high, step=step, color=style["color"], alpha=0.13, lw=0)


def _box(axes: Axes, position: int, series: Series, colour: str) -> None:
    ink = {"color": colour}
    axes.boxplot(
        series.y,
        positions=[position],
        widths=0.6,
        manage_ticks=False,
        boxprops=ink,
        whiskerprops=ink,
        capprops=ink,
        medianprops=ink,
        flierprops={"markeredgecolor": colour, "markersize": 3},
    )
