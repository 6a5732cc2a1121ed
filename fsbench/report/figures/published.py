"""Figures of our scores beside printed ones. Each returns None where it has nothing to show."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from fsbench.report.analysis.comparison import Block, Comparison
from fsbench.report.figures.style import blank, look, name_rows, short
from fsbench.report.tables.published import printed_scores, shared_cells

_MOST_SELECTORS, _MOST_DATASETS = 3, 80


def _both_sides(comparison: Comparison, block: Block) -> tuple[pd.DataFrame, pd.DataFrame] | None:
    grid = printed_scores(comparison, block).get(block.lead)
    if grid is None or not (shared := shared_cells(block, block.lead, grid))[0].size:
        return None
    scale = block.measures[block.lead].scale
    return shared[0] * scale, shared[1] * scale


def means(comparison: Comparison, block: Block) -> Figure | None:
    if block.measures[block.lead].in_target_units or not (shared := _both_sides(comparison, block)):
        return None
    (ours, printed), figure = (side.mean() for side in shared), blank(7.5, 3.6)
    axes, places = figure.subplots(), np.arange(len(ours))
    colours = [look(comparison.selectors, selector)["color"] for selector in ours.index]
    axes.bar_label(axes.bar(places - 0.21, ours, 0.4, color=colours), fmt="%#.3g", fontsize=7.5)
    axes.bar_label(
        axes.bar(places + 0.21, printed, 0.4, color="white", edgecolor=colours, hatch="///"),
        fmt="%#.3g",
        fontsize=7.5,
    )
    axes.set_xticks(places, [short(name, 12) for name in ours.index])
    axes.set(
        ylabel=f"{block.measures[block.lead].label}, mean of {len(shared[0])} datasets",
        xlabel="solid: ours; hatched: printed",
    )
    return figure


def per_dataset(comparison: Comparison, block: Block) -> Figure | None:
    if not (shared := _both_sides(comparison, block)):
        return None
    ours, printed = (side.iloc[:_MOST_DATASETS, :_MOST_SELECTORS] for side in shared)
    figure, rows = blank(8, 1.4 + 0.18 * max(len(ours), 6)), np.arange(len(ours))
    panels = figure.subplots(1, ours.shape[1], sharex=True, squeeze=False)[0]
    name_rows(panels[0], ours.index)
    for axes, selector in zip(panels, ours.columns, strict=True):
        style = look(comparison.selectors, selector) | {"linestyle": ""}
        axes.hlines(rows, ours[selector], printed[selector], color=style["color"], linewidth=1)
        axes.plot(printed[selector], rows, markersize=7, markerfacecolor="white", **style)
        axes.plot(ours[selector], rows, markersize=3.5, **style)
        axes.hlines(rows, 0, 1, transform=axes.get_yaxis_transform(), color="0.92", linewidth=0.8, zorder=0)
        axes.set(title=short(selector, 32), ylim=(len(rows) - 0.4, -0.6), yticks=[])
        axes.grid(axis="x", color="0.92")
    figure.supxlabel(f"{block.measures[block.lead].label}; solid: ours; hollow: printed", fontsize=10)
    return figure
