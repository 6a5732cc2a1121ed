"""A study's charts of curves: against k, against a parameter, along a search and along a Pareto front."""

import re
from collections.abc import Iterator
from typing import Any, Literal

import numpy as np
import pandas as pd

from fsbench.report.analysis.comparison import Block, Comparison, relative
from fsbench.report.analysis.fitness import SearchObjective, objectives
from fsbench.report.analysis.front_quality import SIDES, attainment, front_points
from fsbench.report.analysis.scores import Scores, known
from fsbench.report.figures.chart import Chart, Panel, Series
from fsbench.store.records import MethodRecord

_STEPS_OF_A_SEARCH = 81
_WIDEST_LINEAR = 30  # times the smallest value; a wider range gets a logarithmic axis
_Points = dict[str, dict[str, Any]]  # by a selector's label, its values of the parameters that vary
_Made = dict[str, tuple[str, str, Iterator[Panel]]]  # by its kind, a chart's title, caption and panels


def file_stem(comparison: Comparison, block: Block, *words: str) -> str:
    """The name of a figure's files. In a study of several blocks it names the block."""
    suffix = [block.kind_in_files, block.classifier, f"k{block.k}"] if len(comparison.blocks) > 1 else []
    return safe_stem(*words, *suffix)


def safe_stem(*words: str) -> str:
    return re.sub(r"\W+", "-", "-".join(words).replace("%", "pct"), flags=re.ASCII).strip("-")[:90]


def titled(title: str, place: str) -> str:
    return f"{title} ({place})" if place else title


def against_k(blocks: list[Block], selectors: list[str]) -> Chart:
    """For blocks that differ in k alone: a panel per dataset, after one of their mean."""
    first, counted = blocks[0], all(block.k.isdigit() for block in blocks)
    blocks = sorted(blocks, key=lambda block: int(block.k)) if counted else blocks
    lead, sizes = first.measures[first.lead], [block.k for block in blocks]
    means = pd.concat({block.k: block.means(lead.name) for block in blocks}).dropna(axis=1, how="all")
    curves = [
        (str(dataset), lead, part.droplevel(1).reindex(sizes))
        for dataset, part in means.groupby(level=1, sort=False)
    ]
    whole = [curve for *_, curve in curves if curve.notna().all(axis=None)]
    if len(whole) > 1:
        flat = pd.DataFrame([curve.to_numpy().ravel() for curve in whole])
        mean = (relative(flat) if lead.in_target_units else flat).mean().to_numpy().reshape(whole[0].shape)
        pooled = lead.relative() if lead.in_target_units else lead
        curves.insert(0, (f"mean of {len(whole)} datasets", pooled, pd.DataFrame(mean, sizes, means.columns)))
    places = list(map(int, sizes)) if counted else sizes
    panels = []
    for title, own, curve in curves:
        lines = zip(curve.columns, (curve.to_numpy().T * own.scale).tolist(), strict=True)
        series = [Series(s, places, line, style=_style(first, s)) for s, line in lines if s in selectors]
        if series and curve.notna().any(axis=None):
            panels.append(Panel(title, "k", own.label, series))
    title = titled("Score against k", ", ".join(filter(None, [first.kind, first.classifier])))
    caption = "Picking the best k from these curves is optimistic."
    if first.own_size:
        caption += " A dashed line is a selector that k does not apply to."
    return Chart(safe_stem("against_k", first.kind_in_files, first.classifier), title, caption, panels)


def _style(block: Block, selector: str) -> Literal["line", "dashed"]:
    return "dashed" if selector in block.own_size else "line"


def block_charts(comparison: Comparison, block: Block) -> dict[str, Chart]:
    """The block's charts that have something to show, by their kind."""
    band = "The band holds the middle half of the searches."
    progress = _convergence(block, objectives(comparison, block))
    made: _Made = {"convergence": ("Convergence", f"The mean of the best fitness so far. {band}", progress)}
    for side, rows in SIDES.items():
        caption = f"The least {rows} error that half of the Pareto fronts reach at each size or below. {band}"
        made[f"attainment_{side}"] = f"Median attainment, {rows} rows", caption, _attainment(block, side)
    return _charts(comparison, block, made) | score_charts(comparison, block)


def score_charts(comparison: Comparison, block: Block) -> dict[str, Chart]:
    """Those of the block's charts that show its leading metric."""
    varied = "Picking the best value from these curves is optimistic."
    methods = comparison.design.selectors if comparison.design else []
    made: _Made = {
        "sweep": ("One parameter varied", varied, _varied(block, _sweeps(methods))),
        "sensitivity": ("Sensitivity to parameters", varied, _varied(block, _grids(methods))),
    }
    if comparison.options.box_plots:
        caption = "Each box spans the middle half of the scores, and whiskers reach up to 1.5 boxes further."
        made["box_plots"] = "Spread of the scores", caption, _boxes(block)
    return _charts(comparison, block, made, block.lead)


def _charts(comparison: Comparison, block: Block, made: _Made, metric: str | None = None) -> dict[str, Chart]:
    scope = comparison.scope(block, metric)
    return {
        kind: Chart(file_stem(comparison, block, kind), titled(title, block.title), caption, panels, scope)
        for kind, (title, caption, found) in made.items()
        if (panels := [panel for panel in found if panel.series])
    }


def _convergence(block: Block, optimised: dict[SearchObjective, list[str]]) -> Iterator[Panel]:
    """Searches share a panel only if they optimised the same objective."""
    for dataset in block.datasets:
        entries = block.entries_on(dataset)
        for objective, searches in optimised.items():
            traced = [
                s for s in searches if s in entries and all(len(r.trace) > 1 for r in entries[s].results)
            ]
            up = objective.title if len(optimised) > 1 else "best fitness (a training figure)"
            yield Panel(dataset, "subsets proposed", up, [_progress(s, entries[s]) for s in traced])


def _progress(selector: str, entry: Scores) -> Series:
    traces = [np.array(result.trace) for result in entry.results]
    first, last = (max(trace[end, 0] for trace in traces) for end in (0, -1))
    steps = np.unique(np.linspace(first, last, _STEPS_OF_A_SEARCH).round())
    best = np.array([trace[np.searchsorted(trace[:, 0], steps, "right") - 1, 1] for trace in traces])
    low, high = np.quantile(best, [0.25, 0.75], axis=0).tolist()
    return Series(selector, steps.tolist(), best.mean(axis=0).tolist(), low, high, "curve")


def _attainment(block: Block, side: str) -> Iterator[Panel]:
    for dataset in block.datasets:
        found = (_attained(selector, entry, side) for selector, entry in block.entries_on(dataset).items())
        series = [own for own in found if own]
        sizes = {size for own in series for size in own.x}
        if len(sizes) < 2:  # searches of one fixed size trade nothing off
            continue
        is_wide = max(sizes) > _WIDEST_LINEAR * min(sizes) > 0
        yield Panel(dataset, "features kept", f"{SIDES[side]} error", series, is_wide)


def _attained(selector: str, entry: Scores, side: str) -> Series | None:
    fronts = [front_points(result, side, 1) for result in entry.results if result.front]
    if not any(map(len, fronts)):
        return None
    sizes, levels = attainment(fronts, [0.5, 0.25, 0.75])
    is_step = np.r_[True, (levels[:, 1:] != levels[:, :-1]).any(axis=0)] | (sizes == sizes[-1])
    shown = is_step & np.isfinite(levels[0])
    median, low, high = np.where(np.isfinite(levels), levels, levels[0])[:, shown].tolist()
    return Series(selector, sizes[shown].astype(int).tolist(), median, low, high, "steps")


def _boxes(block: Block) -> Iterator[Panel]:
    lead = block.measures[block.lead]
    for dataset in block.datasets:
        series, over = [], "splits"
        for selector, entry in block.entries_on(dataset).items():
            over = "runs" if entry.has_one_split else "splits"
            values = entry.per_run(lead.name) if entry.has_one_split else known(entry.per_split(lead.name))
            if len(values):
                series.append(Series(selector, [], (values * lead.scale).tolist(), style="box"))
        yield Panel(dataset, "", f"{lead.label} over {over}", series)


def _grids(methods: list[MethodRecord]) -> dict[str, _Points]:
    grids: dict[str, _Points] = {}
    for method in methods:
        if method.grid_of:
            grids.setdefault(method.grid_of, {})[method.label] = method.grid_point
    return grids


def _sweeps(methods: list[MethodRecord]) -> dict[str, _Points]:
    """Grids written out by hand: four or more selectors that differ in one number alone."""
    sweeps = {}
    for name in dict.fromkeys(method.name for method in methods):
        family = {m.label: m.parameters for m in methods if m.name == name and not m.grid_of}
        first = next(iter(family.values()), {})
        varied = [key for key in first if any(own.get(key) != first[key] for own in family.values())]
        if len(family) > 3 and len(varied) == 1 and _are_numbers([p.get(varied[0]) for p in family.values()]):
            sweeps[name] = {label: {varied[0]: own[varied[0]]} for label, own in family.items()}
    return sweeps


def _are_numbers(values: list[Any]) -> bool:
    return all(type(value) in (int, float) for value in values)


def _varied(block: Block, families: dict[str, _Points]) -> Iterator[Panel]:
    """Score and size against each parameter, with a line for each setting of the others."""
    for family, points in families.items():
        for parameter in next(iter(points.values())):
            values = [point[parameter] for point in points.values()]
            numeric = _are_numbers(values)
            for metric in dict.fromkeys([block.lead, "n_selected"] if len(set(map(str, values))) > 1 else []):
                scores, measure = block.pooled(metric)
                means, lines = scores.mean() * measure.scale, dict[str, list[tuple[Any, float]]]()
                for label in (label for label in points if label in means):
                    others = ", ".join(f"{key} {v}" for key, v in points[label].items() if key != parameter)
                    value = points[label][parameter]
                    lines.setdefault(others or family, []).append(
                        (value if numeric else str(value), means[label])
                    )
                series = []
                for name, line in lines.items():
                    across, up = zip(*(sorted(line) if numeric else line), strict=True)
                    series.append(Series(name, across, up))
                is_wide = numeric and max(values) > _WIDEST_LINEAR * min(values) > 0
                yield Panel(family, parameter, f"mean {measure.label}", series, is_wide)
