"""The critical-difference diagram."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from fsbench.report.analysis.rank_groups import RankGroups
from fsbench.report.figures.style import blank, look, short

_BAR_SPACING = 0.6  # in lines of text


def rank_diagram(ranked: RankGroups, selectors: list[str], marked: set[str]) -> Figure:
    """`selectors` fixes the colours. The names of the `marked` selectors get a dagger."""
    places, count = ranked.places, len(ranked.places)
    half, top = (count + 1) // 2, _BAR_SPACING * (len(ranked.groups) + bool(ranked.critical)) + 1
    figure = blank(5.5 + 0.1 * max(len(short(name)) for name in places.index), 1.1 + 0.22 * (top + half))
    axes = figure.subplots()
    for i, (selector, rank) in enumerate(zip(places.index, places, strict=True)):
        is_left, depth = i < half, top + min(i, count - 1 - i)
        edge, colour = 1 - 0.02 * count if is_left else count * 1.02, look(selectors, selector)["color"]
        axes.plot([rank, rank, edge], [0, depth, depth], color=colour, linewidth=1, clip_on=False)
        label = f" {short(selector)}{' †' * (selector in marked)} ({rank:.2f}) "
        axes.text(edge, depth, label, ha="right" if is_left else "left", va="center")
    if ranked.critical:
        _ruler(axes, ranked.critical, count)
    for i, group in enumerate(ranked.groups, 2 if ranked.critical else 1):
        _bar(axes, ranked, group, _BAR_SPACING * i)
    axes.set(xlim=(1, count), ylim=(top + half - 0.5, 0), yticks=[], xlabel="mean rank (1 is best)")
    axes.xaxis.set(ticks_position="top", label_position="top", major_locator=MaxNLocator(15, integer=True))
    axes.spines[["left", "bottom"]].set_visible(False)
    axes.spines["top"].set_visible(True)
    return figure


def _ruler(axes: Axes, critical: float, count: int) -> None:
    ends = [1, min(1 + critical, count)]
    axes.plot(ends, [_BAR_SPACING] * 2, "|-", color="0.4", markersize=6, clip_on=False)
    axes.text(1, _BAR_SPACING, f"CD = {critical:.2f}  ", ha="right", va="center", color="0.3")


def _bar(axes: Axes, ranked: RankGroups, group: list[str], depth: float) -> None:
    """A bar that passes over a selector without including it names that selector."""
    places = ranked.places
    axes.plot(places[group], [depth] * len(group), "o-", color="black", lw=2, markersize=3.5, clip_on=False)
    low, high = places[group].iloc[[0, -1]]
    if skipped := [s for s in places.index[places.between(low, high)] if s not in group]:
        others = ", ".join(short(s, 14) for s in skipped[:3]) + (", …" if len(skipped) > 3 else "")
        axes.annotate(
            f"without {others}",
            (high, depth),
            (6, 0),
            textcoords="offset points",
            va="center",
            fontsize=8,
            bbox={"facecolor": "white", "linewidth": 0, "pad": 0},
        )
