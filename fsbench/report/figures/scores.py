"""Figures of one block's scores. Each function returns None where it has nothing to show."""

import pandas as pd
from matplotlib.figure import Figure

from fsbench.report.analysis.comparison import Block, Comparison
from fsbench.report.analysis.pairwise import score_interval
from fsbench.report.figures.style import add_legend, blank, log_across, look, short
from fsbench.report.tables.subsets import mean_stability
from fsbench.report.text.phrases import counted


def mean_scores(comparison: Comparison, block: Block) -> Figure | None:
    scores, lead = block.pooled(block.lead)
    if not len(scores):
        return None
    means = scores.mean().sort_values(ascending=lead.direction > 0, kind="stable")
    figure = blank(6.5, 1.1 + 0.24 * len(means))
    axes, meaning = figure.subplots(), f"mean of {counted(len(scores), 'dataset')}"
    for row, (selector, mean) in enumerate(zip(means.index, means * lead.scale, strict=True)):
        style = look(comparison.selectors, selector)
        if len(scores) == 1 and (ends := score_interval(block, scores.index[0], selector, lead.name)):
            axes.hlines(row, ends[0] * lead.scale, ends[1] * lead.scale, color=style["color"])
            meaning = "with corrected 95% intervals"
        if comparison.controls.get(selector) == "all":
            axes.axvline(mean, color="0.4", linestyle="--", linewidth=0.8)
        axes.plot(mean, row, markersize=6, **style)
    axes.set(
        yticks=range(len(means)), yticklabels=list(map(short, means.index)), ylim=(-0.6, len(means) - 0.4)
    )
    axes.set_xlabel(f"{lead.label}, {meaning}")
    axes.grid(color="0.92")
    return figure


def against_time(comparison: Comparison, block: Block) -> Figure | None:
    metric, datasets = comparison.time_metric, block.complete(block.lead).index
    if metric is None or metric == block.lead:
        return None
    times = block.means(metric).loc[datasets].mean()
    figure = _scatter(comparison, block, times, block.measures[metric].label)
    if figure and times.max() > 30 * times.min() > 0:
        log_across(figure.axes[0])
    return figure


def against_stability(comparison: Comparison, block: Block) -> Figure | None:
    return (
        _scatter(comparison, block, mean_stability(block), "Nogueira's stability") if block.entries else None
    )


def _scatter(comparison: Comparison, block: Block, across: pd.Series, meaning: str) -> Figure | None:
    scores, lead = block.pooled(block.lead)
    points = pd.DataFrame({"x": across, "y": scores.mean() * lead.scale}).dropna()
    if len(points) < 2:
        return None
    figure = blank(7, 4)
    axes = figure.subplots()
    for selector, x, y in points.itertuples():
        axes.plot(x, y, markersize=7, alpha=0.9, **look(comparison.selectors, selector))
    axes.set(xlabel=meaning, ylabel=f"mean {lead.label}")
    add_legend(figure, comparison.selectors, [s for s in comparison.selectors if s in points.index])
    return figure
