"""Which figure files a report gets."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
from matplotlib.figure import Figure

from fsbench.outputs import Files
from fsbench.report.analysis.comparison import OPTIMISTIC, Block, Comparison
from fsbench.report.analysis.rank_groups import rank_groups
from fsbench.report.analysis.standing import Standing
from fsbench.report.figures import heatmaps, published, scores
from fsbench.report.figures.chart import Chart
from fsbench.report.figures.curves import against_k, file_stem, titled
from fsbench.report.figures.draw import chart_figure
from fsbench.report.figures.ranks import rank_diagram
from fsbench.report.figures.standing import mean_against_k, standing_figure
from fsbench.report.figures.style import saved, short, styled, title_height
from fsbench.report.text.rank_groups import diagram_caption
from fsbench.report.text.standing import extent

# More figures would make a report slow. The tables and the page's charts cover every block.
_MOST_BLOCKS = 4
_MOST_BLOCKS_TRACED = 12
_MOST_FREQUENCY_MAPS = 3
_MANY_SELECTORS = 20  # a sweep of more gets only the figures that paper.tex shows
_DAGGER = " A selector marked † chose its own subset size."

_PER_BLOCK = (
    (
        "scores",
        "Mean scores",
        "The best is at the top. A dashed line marks all features.",
        scores.mean_scores,
    ),
    ("published", "Our means and the printed means", "Both are over the same datasets.", published.means),
    (
        "published_per_dataset",
        "Our scores and the printed scores",
        "The first three selectors are drawn. The table has all of them.",
        published.per_dataset,
    ),
    (
        "heat_map",
        "Scores per dataset",
        "Numbers are means, and darker cells are farther from the dataset's best.",
        heatmaps.heat_map,
    ),
    ("time", "Score against time", "Points further left are quicker.", scores.against_time),
    (
        "stability",
        "Score against stability",
        "Points further right are more stable.",
        scores.against_stability,
    ),
)


@dataclass
class Drawn:
    """A figure that has been saved, with what a document needs to include it."""

    kind: str
    name: str
    title: str
    caption: str
    blocks: list[Block]
    title_height: float = field(default=0.0, init=False)  # in points; a captioned figure is cropped by it


_Figures = Iterator[tuple[Drawn, Figure | None]]


def draw_figures(standing: Standing, charts: dict[Block, dict[str, Chart]]) -> tuple[list[Drawn], Files]:
    drawn, files = list[Drawn](), Files()
    warning = f"\n({OPTIMISTIC})" if standing.comparison.optimistic else ""
    with styled():
        for own, figure in _figures(standing, charts):
            if figure:
                if f"figures/{own.name}.pdf" in files:
                    own.name += f"-{len(drawn)}"
                files |= saved(figure, own.name, own.title + warning)
                own.title_height = title_height(figure)
                drawn.append(own)
    return drawn, files


def _figures(standing: Standing, charts: dict[Block, dict[str, Chart]]) -> _Figures:
    comparison = standing.comparison
    blocks, is_crowded = comparison.blocks, len(comparison.selectors) > _MANY_SELECTORS
    yield from _over_the_study(standing, is_crowded)
    in_full = [*comparison.featured, *([] if is_crowded else _spread(blocks, _MOST_BLOCKS))]
    traced = in_full if is_crowded else _spread(blocks, _MOST_BLOCKS_TRACED)
    for block in blocks:
        if block in in_full:
            yield from _of_block(comparison, block, is_crowded and comparison.is_sweep)
        for kind, chart in charts[block].items():
            if block in in_full or (kind == "convergence" and block in traced):
                yield _of_chart(kind, chart, [block], comparison)


def _over_the_study(standing: Standing, is_crowded: bool) -> _Figures:
    comparison = standing.comparison
    caption = f"Means over {extent(standing)}."
    if len(standing.datasets) > 1:
        caption += " Lines are 95% intervals over datasets."
    caption += _DAGGER * any(row.own_size for row in standing.rows)
    drawn = Drawn("standing", "standing", "Mean rank, stability and time", caption, comparison.blocks)
    yield drawn, standing_figure(standing)
    if (chart := mean_against_k(comparison, standing.foremost)).panels:
        yield _of_chart("mean_against_k", chart, comparison.blocks, comparison)
    for series in [] if is_crowded else comparison.series_over_k():
        if (chart := against_k(series, comparison.selectors)).panels:
            yield _of_chart("against_k", chart, series, comparison)


def _of_chart(kind: str, chart: Chart, blocks: list[Block], comparison: Comparison) -> tuple[Drawn, Figure]:
    return Drawn(kind, chart.name, chart.title, chart.caption, blocks), chart_figure(
        chart, comparison.selectors
    )


def _of_block(comparison: Comparison, block: Block, is_brief: bool) -> _Figures:
    def drawn(kind: str, title: str, caption: str, *words: str) -> Drawn:
        return Drawn(
            kind, file_stem(comparison, block, kind, *words), titled(title, block.title), caption, [block]
        )

    if ranked := rank_groups(comparison, block, block.lead):
        marked = block.own_size - {comparison.control("all")} if block.k else set()
        caption = diagram_caption(ranked, block, block.lead) + _DAGGER * bool(marked)
        figure = rank_diagram(ranked, comparison.selectors, marked)
        yield drawn("critical_difference", "Critical differences", caption), figure
    if is_brief:
        return
    for kind, title, caption, draw in _PER_BLOCK:
        yield drawn(kind, title, caption), draw(comparison, block)
    datasets = list(dict.fromkeys(dataset for dataset, _ in block.entries))
    for dataset in datasets[: _MOST_FREQUENCY_MAPS if len(comparison.blocks) == 1 else 1]:
        title, caption = f"Features chosen on {short(dataset)}", "At most the 30 most often chosen are shown."
        yield drawn("frequencies", title, caption, dataset), heatmaps.frequencies(comparison, block, dataset)


def _spread(blocks: list[Block], most: int) -> list[Block]:
    return [blocks[round(place)] for place in np.linspace(0, len(blocks) - 1, most)]
