"""Figures of curves: against k, against a parameter, and along a search."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from fsbench.report.canvas import add_legend, blank, look, short
from fsbench.report.comparison import Block, Comparison, metric_name

_MOST_PANELS = 12


def _panels(titles: list[str], across: str, up: str) -> tuple[Figure, list[Axes]]:
    columns = min(len(titles), 3)
    rows = -(-len(titles) // columns)
    figure = blank(7 if columns == 1 else 1.8 + 3 * columns, max(4, 0.8 + 2.3 * rows))
    panels = [figure.add_subplot(rows, columns, i + 1, title=short(title)) for i, title in enumerate(titles)]
    figure.supxlabel(across, fontsize=9)
    figure.supylabel(up, fontsize=9)
    return figure, panels


def against_k(comparison: Comparison, classifier: str) -> Figure | None:
    blocks = [block for block in comparison.blocks if block.classifier == classifier]
    if len(blocks) < 2:
        return None
    counted = all(block.k.isdigit() for block in blocks)
    blocks = sorted(blocks, key=lambda block: int(block.k)) if counted else blocks
    means = pd.concat({block.k: block.means(comparison.lead) for block in blocks}).dropna(axis=1, how="all")
    sizes = [block.k for block in blocks]
    curves = {
        str(name): part.droplevel(1).reindex(sizes) for name, part in means.groupby(level=1, sort=False)
    }
    whole = [curve for curve in curves.values() if curve.notna().all(axis=None)]
    if len(whole) > 1:
        curves = {
            f"mean of {len(whole)} datasets": pd.concat(whole).groupby(level=0, sort=False).mean()
        } | curves
    curves = {title: curve for title, curve in curves.items() if curve.notna().any(axis=None)}
    if not curves:
        return None
    figure, panels = _panels(list(curves)[:_MOST_PANELS], "k", metric_name(comparison.lead))
    for axes, curve in zip(panels, curves.values(), strict=False):
        places = list(map(int, sizes)) if counted else [short(size, 10) for size in sizes]
        for selector in curve.columns:
            axes.plot(
                places, curve[selector], markersize=4, linewidth=1.2, **look(comparison.selectors, selector)
            )
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    add_legend(figure, comparison.selectors, list(means.columns))
    return figure


def convergence(comparison: Comparison, block: Block) -> Figure | None:
    traced = {pair: runs for pair, runs in block.runs.items() if all(len(run.trace) > 1 for run in runs)}
    datasets = list(dict.fromkeys(dataset for dataset, _ in traced))[:_MOST_PANELS]
    if not datasets:
        return None
    figure, panels = _panels(datasets, "subsets proposed", "best fitness so far (a training figure)")
    for (dataset, selector), runs in traced.items():
        if dataset in datasets:
            traces = [np.array(run.trace) for run in runs]
            steps = np.linspace(max(t[0, 0] for t in traces), max(t[-1, 0] for t in traces), 201)
            best = np.array([t[np.searchsorted(t[:, 0], steps + 1e-9) - 1, 1] for t in traces])
            axes, style = panels[datasets.index(dataset)], look(comparison.selectors, selector)
            axes.plot(steps, best.mean(axis=0), markevery=40, markersize=4, **style)
            axes.fill_between(
                steps, *np.quantile(best, [0.25, 0.75], axis=0), color=style["color"], alpha=0.15, linewidth=0
            )
            axes.xaxis.set_major_locator(MaxNLocator(5))
    add_legend(figure, comparison.selectors, list(dict.fromkeys(selector for _, selector in traced)))
    return figure


def sweep(comparison: Comparison, block: Block) -> Figure | None:
    """For four or more selectors that differ in one number alone."""
    for parameter, values in _swept(comparison):
        labels = [label for label in values if label in block.complete(comparison.lead)]
        figure = blank(8, 3.2)
        for axes, metric in zip(figure.subplots(1, 2), (comparison.lead, "n_selected"), strict=True):
            means = block.complete(metric).mean()
            axes.plot([values[label] for label in labels], means[labels], "o-", color="black", markersize=4)
            axes.set(xlabel=parameter, ylabel=f"mean {metric_name(metric)}")
            axes.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
        return figure
    return None


def _swept(comparison: Comparison) -> Iterator[tuple[str, dict[str, float]]]:
    methods = comparison.design.selectors if comparison.design else []
    for name in dict.fromkeys(method.name for method in methods):
        family = {method.label: method.parameters for method in methods if method.name == name}
        first = next(iter(family.values()))
        varied = [key for key in first if any(own.get(key) != first[key] for own in family.values())]
        if (
            len(family) > 3
            and len(varied) == 1
            and all(isinstance(own.get(varied[0]), int | float) for own in family.values())
        ):
            yield (
                varied[0],
                dict(
                    sorted(
                        ((label, own[varied[0]]) for label, own in family.items()), key=lambda pair: pair[1]
                    )
                ),
            )
