"""Figures over a whole study: the standing beside stability and time, and the mean score against k."""

import math
from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from fsbench.report.analysis.comparison import Block, Comparison
from fsbench.report.analysis.standing import Standing
from fsbench.report.figures.chart import Chart, Panel, Series
from fsbench.report.figures.curves import against_k
from fsbench.report.figures.style import blank, log_across, look, name_rows


def standing_figure(standing: Standing) -> Figure | None:
    """A row per selector, best first, so that even forty selectors need no legend."""
    comparison, rows = standing.comparison, [row for row in standing.rows if row.mean_rank is not None]
    if len(rows) < 2:
        return None
    clock = comparison.measures.get("select_seconds" if comparison.design else comparison.time_metric or "")
    columns = {
        "mean rank (1 is best)": [row.mean_rank for row in rows],
        "Nogueira's stability": [row.stability for row in rows],
        "relative time" if comparison.time_reference or not clock else clock.label: [r.seconds for r in rows],
    }
    columns = {title: values for title, values in columns.items() if any(values)}
    figure = blank(7, 1 + 0.2 * len(rows))
    panels = figure.subplots(1, len(columns), squeeze=False)[0]
    colours = [look(comparison.selectors, row.selector)["color"] for row in rows]
    for axes, (title, values) in zip(panels, columns.items(), strict=True):
        _dots(axes, values, colours)
        axes.set_xlabel(title)
    ends = [(row.rank_low or math.nan, row.rank_high or math.nan) for row in rows]
    panels[0].hlines(range(len(rows)), *zip(*ends, strict=True), colors=colours)
    times = [row.seconds for row in rows if row.seconds]
    if times and max(times) > 30 * min(times):
        log_across(panels[-1])
    name_rows(panels[0], [row.selector + " †" * row.own_size for row in rows])
    return figure


def _dots(axes: Axes, values: Sequence[float | None], colours: list[str]) -> None:
    places = range(len(values))
    axes.hlines(places, 0, 1, transform=axes.get_yaxis_transform(), color="0.92", linewidth=0.8, zorder=0)
    axes.scatter([math.nan if value is None else value for value in values], places, 20, colours, zorder=3)
    axes.set(ylim=(len(values) - 0.4, -0.6), yticks=[])
    axes.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))


def mean_against_k(comparison: Comparison, selectors: list[str]) -> Chart:
    """A panel per model. A selector that chooses its own size is a single point at its mean size."""
    panels = []
    for blocks in comparison.series_over_k():
        if not (chart := against_k(blocks, selectors)).panels:
            continue
        first, panel = blocks[0], chart.panels[0]
        series = [_at_own_size(comparison, first, own) for own in panel.series]
        sizes = [x for own in series for x in own.x if not isinstance(x, str)]
        title = ", ".join(filter(None, [first.kind, first.classifier]))
        up = f"{panel.up}, {panel.title}"
        panels.append(Panel(title, "k", up, series, bool(sizes) and max(sizes) > 8 * min(sizes) > 0))
    notes = {
        "dots": "A lone point is a selector that chose its own size, at its mean size.",
        "dashed": "A dashed line is a selector that k does not apply to.",
    }
    styles = {series.style for panel in panels for series in panel.series}
    caption = [
        "The test score at each subset size k.",
        *(note for key, note in notes.items() if key in styles),
    ]
    if len(selectors) < len(comparison.selectors):
        caption.append(f"Of the {len(comparison.selectors)} selectors, {len(selectors)} are drawn.")
    return Chart("mean_against_k", "Score against k", " ".join(caption), panels)


def _at_own_size(comparison: Comparison, block: Block, series: Series) -> Series:
    is_baseline = comparison.controls.get(series.name) == "all"
    if series.name not in block.own_size or is_baseline or isinstance(series.x[0], str):
        return series
    size = block.means("n_selected").loc[block.complete(block.lead).index, series.name].mean()
    return Series(series.name, [size], series.y[:1], style="dots")
