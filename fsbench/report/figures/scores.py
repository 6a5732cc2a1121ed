"""Figures of one block's scores. Each gives None where it has nothing to show."""

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from fsbench.report.analysis.comparison import Block, Comparison
from fsbench.report.analysis.pairwise import across_datasets, alike_groups, score_interval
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


def critical_difference(comparison: Comparison, block: Block) -> Figure | None:
    if min(block.complete(block.lead).shape) < 2:
        return None
    places = block.mean_ranks(block.lead).sort_values(kind="stable")
    groups, k = alike_groups(list(places.index), across_datasets(block, block.lead)), len(places)
    half, top = (k + 1) // 2, 0.6 * len(groups) + 1
    figure = blank(5.5 + 0.1 * max(len(short(name)) for name in places.index), 1.1 + 0.22 * (top + half))
    axes = figure.subplots()
    for i, (selector, rank) in enumerate(places.items()):
        left, depth = i < half, top + min(i, k - 1 - i)
        edge, colour = (
            (1 - 0.02 * k if left else k * 1.02),
            look(comparison.selectors, str(selector))["color"],
        )
        axes.plot([rank, rank, edge], [0, depth, depth], color=colour, linewidth=1, clip_on=False)
        axes.text(
            edge,
            depth,
            f" {short(str(selector))} ({rank:.2f}) ",
            ha="right" if left else "left",
            va="center",
        )
    for i, group in enumerate(groups):
        axes.plot(
            places[group],
            [0.6 * (i + 1)] * len(group),
            "o-",
            color="black",
            linewidth=2,
            markersize=3.5,
            clip_on=False,
        )
        low, high = places[group].iloc[[0, -1]]
        if skipped := [s for s in places.index[places.between(low, high)] if s not in group]:
            others = ", ".join(short(s, 14) for s in skipped[:3]) + (", …" if len(skipped) > 3 else "")
            paper = {"facecolor": "white", "linewidth": 0, "pad": 0}
            axes.annotate(
                f"without {others}",
                (high, 0.6 * (i + 1)),
                (6, 0),
                textcoords="offset points",
                va="center",
                fontsize=8,
                bbox=paper,
            )
    axes.set(xlim=(1, k), ylim=(top + half - 0.5, 0), yticks=[], xlabel="mean rank (1 is best)")
    axes.xaxis.set(ticks_position="top", label_position="top", major_locator=MaxNLocator(15, integer=True))
    axes.spines[["left", "bottom"]].set_visible(False)
    axes.spines["top"].set_visible(True)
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
