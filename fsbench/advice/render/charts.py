"""The answer's charts as data, and as figures that are large enough for a slide."""

import io
import math
from dataclasses import replace
from typing import Any

from fsbench.advice.findings import Findings, Subset
from fsbench.advice.render.vocabulary import difference, figure
from fsbench.outputs import Files
from fsbench.report.figures.chart import Chart, Panel, Series
from fsbench.report.text.phrases import counted

FIGURES = tuple(f"figures/{name}.{ending}" for name in ("curve", "kaplan_meier") for ending in ("png", "pdf"))

_SLIDE_INCHES, _SLIDE_DOTS_PER_INCH = (6.4, 3.6), 300  # 1920 × 1080 pixels
_MOST_SIZES_ON_A_LINEAR_AXIS = 20
_BLUE, _AMBER, _RED = "#0072B2", "#E69F00", "#C8401A"
_COLOURS_BY_STYLE = {"line": _BLUE, "dashed": "#555555", "dots": _RED}
_LINE_STYLES: dict[str, dict[str, Any]] = {
    "line": {"marker": "o"},
    "dashed": {"linestyle": "--"},
    "dots": {"linestyle": "", "marker": "o", "markersize": 7},
    "steps": {"drawstyle": "steps-post"},
}


def subsets_by_size(found: Findings) -> list[Subset]:
    """The curve's points, with the recommended and cautious lists in their places.

    Those two lists get the curve's scores, not their corrected ones, so that all sizes can be compared.
    """
    by_size = {point.size: point for point in found.curve}
    for picked in filter(None, [found.cautious, found.recommended]):
        by_size[picked.size] = replace(by_size.get(picked.size, picked), features=picked.features)
    return [by_size[size] for size in sorted(by_size) if size]


def curve_chart(found: Findings) -> Chart:
    """The score at each size, beside the score with all the columns."""
    title, everything = found.lead.title, found.lead.all_features
    points = {
        subset.size: (subset.lead.estimate, *(subset.lead.interval or [subset.lead.estimate] * 2))
        for subset in subsets_by_size(found)
        if subset.lead.estimate is not None
    }
    series = []
    if points:
        scores, low, high = zip(*points.values(), strict=True)
        series.append(Series("each size, with its 95% band", list(points), scores, low, high))
    if everything is not None:
        label = f"all {counted(found.n_features, 'column')}: {figure(everything)}"
        series.append(Series(label, [1, found.n_features], [everything] * 2, style="dashed"))
    if (kept := found.recommended.size) in points and (
        estimate := found.recommended.lead.estimate
    ) is not None:
        label = f"the {kept:,} kept: {figure(estimate)}"
        if difference(points[kept][0], estimate):
            label += ", corrected for selection bias"
        series.append(Series(label, [kept], [estimate], style="dots"))
    caption = (
        f"The score on held-out rows. Guessing scores {figure(found.lead.chance)}. A new batch of rows, "
        "half as large as this table, should score inside the band 95 times in 100."
    )
    panel = Panel("", "columns kept", title, series, found.n_features > _MOST_SIZES_ON_A_LINEAR_AXIS)
    return Chart("curve", f'Predicting "{found.target}" with fewer columns', caption, [panel])


def kaplan_meier_chart(found: Findings) -> Chart | None:
    """A survival curve for each third of the rows, or None where the target has no events."""
    if not found.risk_groups:
        return None
    series = []
    for group in found.risk_groups:
        label = f"{group.label}: {counted(group.events, 'event')} in {counted(group.rows, 'row')}"
        series.append(Series(label, group.times, group.survival, group.low, group.high, style="steps"))
    caption = (
        "Kaplan-Meier curves, with 95% bands, of the rows split into thirds by their predicted risk. "
        "Each row's risk comes from a model that was trained without that row."
    )
    panel = Panel("", found.target, "share without the event", series)
    return Chart("kaplan_meier", "Time to the event, by predicted risk", caption, [panel])


def series_colours(panel: Panel) -> list[str]:
    """A colour for each series. Survival curves go from blue to red as the risk rises."""
    risk_colours = iter((_BLUE, _AMBER, _RED))
    return [_COLOURS_BY_STYLE.get(series.style) or next(risk_colours) for series in panel.series]


def across_ticks(panel: Panel) -> dict[float, str]:
    """Round values for the horizontal axis, with their labels."""
    places = [x for series in panel.series for x in series.x] or [1]
    if not panel.log_across:
        are_whole = all(float(x).is_integer() for x in places)
        return round_ticks(min(places), max(places), least_step=1 if are_whole else 0)
    powers = range(math.floor(math.log10(max(places))) + 1)
    multiples = (1, 2, 5) if max(places) < 500 else (1,)
    values = [multiple * 10**power for power in powers for multiple in multiples]
    return {value: f"{value:,}" for value in values if value <= max(places)}


def round_ticks(low: float, high: float, least_step: float = 0) -> dict[float, str]:
    """Up to eight round values between `low` and `high`, with their labels."""
    rough_step = max((high - low) / 7, least_step) or 1
    unit = 10 ** math.floor(math.log10(rough_step))
    step = next(unit * multiple for multiple in (1, 2, 5, 10) if unit * multiple >= rough_step)
    decimals = max(-math.floor(math.log10(step)), 0)
    values = (step * count for count in range(math.ceil(low / step), math.floor(high / step) + 1))
    return {value: f"{value:z,.{decimals}f}" for value in values}


def answer_files(found: Findings) -> Files:
    """Each chart as PNG and PDF, by its path in the output folder."""
    files: Files = {}
    for chart in filter(None, [curve_chart(found), kaplan_meier_chart(found)]):
        files |= _slide_files(chart)
    return files


def _slide_files(chart: Chart) -> Files:
    import matplotlib

    from fsbench.report.figures.style import blank, log_across, short, styled

    (panel,) = chart.panels
    with styled(), matplotlib.rc_context({"font.family": "DejaVu Sans", "font.size": 9}):
        slide = blank(*_SLIDE_INCHES)
        slide.set_layout_engine("constrained", w_pad=0.15, h_pad=0.12)
        axes = slide.add_subplot(xlabel=short(panel.across, 60), ylabel=short(panel.up))
        axes.set_title(short(chart.title, 70), loc="left", fontsize=11, fontweight="bold")
        for series, colour in zip(panel.series, series_colours(panel), strict=True):
            if series.low is not None and series.high is not None:
                step: Any = "post" if series.style == "steps" else None
                axes.fill_between(
                    series.x, series.low, series.high, step=step, color=colour, alpha=0.13, lw=0
                )
            axes.plot(series.x, series.y, color=colour, label=series.name, **_LINE_STYLES[series.style])
        if panel.log_across:
            log_across(axes)
        axes.set_xticks(*zip(*across_ticks(panel).items(), strict=True))
        if panel.series:
            axes.legend(markerscale=1)
        png, pdf = io.BytesIO(), io.BytesIO()
        slide.savefig(png, format="png", dpi=_SLIDE_DOTS_PER_INCH)
        slide.savefig(pdf, format="pdf", metadata={"CreationDate": None})
    return {f"figures/{chart.name}.png": png.getvalue(), f"figures/{chart.name}.pdf": pdf.getvalue()}
