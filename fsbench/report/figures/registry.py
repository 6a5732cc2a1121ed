"""Which figures for print a report gets."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from matplotlib.figure import Figure

from fsbench.outputs import Files
from fsbench.report.analysis.comparison import OPTIMISTIC, Block, Comparison
from fsbench.report.figures import heatmaps, published
from fsbench.report.figures import scores as score_figures
from fsbench.report.figures.chart import Chart
from fsbench.report.figures.curves import against_k, file_stem, titled
from fsbench.report.figures.draw import chart_figure
from fsbench.report.figures.style import saved, short, styled

# More would make a report slow. The tables and the page's charts cover everything.
_MOST_BLOCKS = 4
_MOST_BLOCKS_TRACED = 12
_MOST_FREQUENCY_MAPS = 3

_PER_BLOCK = (
    (
        "scores",
        "Mean scores",
        "Best at the top. Any dashed line marks all features.",
        score_figures.mean_scores,
    ),
    (
        "critical_difference",
        "Critical differences",
        "Selectors whose dots share a bar do not differ significantly (Wilcoxon's test with Holm).",
        score_figures.critical_difference,
    ),
    ("published", "Ours and the printed means", "Both over the same datasets.", published.means),
    (
        "published_per_dataset",
        "Ours and the printed scores",
        "The first three selectors. The table has all.",
        published.per_dataset,
    ),
    (
        "heat_map",
        "Scores per dataset",
        "Numbers are means; darker is farther from the best.",
        heatmaps.heat_map,
    ),
    ("time", "Score against time", "Left is quicker.", score_figures.against_time),
    ("stability", "Score against stability", "Right is more stable.", score_figures.against_stability),
)


@dataclass
class Drawn:
    kind: str
    name: str
    title: str
    caption: str
    blocks: list[Block]


def draw_figures(comparison: Comparison, charts: dict[Block, dict[str, Chart]]) -> tuple[list[Drawn], Files]:
    drawn, files = list[Drawn](), Files()
    with styled():
        for own, figure in _figures(comparison, charts):
            if figure:
                if f"figures/{own.name}.pdf" in files:
                    own.name += f"-{len(drawn)}"
                files |= saved(
                    figure, own.name, f"{own.title}\n({OPTIMISTIC})" if comparison.optimistic else own.title
                )
                drawn.append(own)
    return drawn, files


def _figures(
    comparison: Comparison, charts: dict[Block, dict[str, Chart]]
) -> Iterator[tuple[Drawn, Figure | None]]:
    blocks, selectors = comparison.blocks, comparison.selectors
    for series in comparison.series_over_k():
        if (chart := against_k(series)).panels:
            yield (
                Drawn("against_k", chart.name, chart.title, chart.caption, series),
                chart_figure(chart, selectors),
            )
    in_full, traced = _spread(blocks, _MOST_BLOCKS), _spread(blocks, _MOST_BLOCKS_TRACED)
    for block in blocks:
        for kind, title, caption, draw in _PER_BLOCK if block in in_full else ():
            name = file_stem(comparison, block, kind)
            yield Drawn(kind, name, titled(title, block.title), caption, [block]), draw(comparison, block)
        for kind, chart in charts[block].items():
            if block in in_full or (kind == "convergence" and block in traced):
                yield (
                    Drawn(kind, chart.name, chart.title, chart.caption, [block]),
                    chart_figure(chart, selectors),
                )
        datasets = list(dict.fromkeys(dataset for dataset, _ in block.entries)) if block in in_full else []
        for dataset in datasets[: _MOST_FREQUENCY_MAPS if len(blocks) == 1 else 1]:
            name = file_stem(comparison, block, "frequencies", dataset)
            title = titled(f"Features chosen on {short(dataset)}", block.title)
            own = Drawn("frequencies", name, title, "The 30 most often chosen, at most.", [block])
            yield own, heatmaps.frequencies(comparison, block, dataset)


def _spread(blocks: list[Block], most: int) -> list[Block]:
    return [blocks[round(place)] for place in np.linspace(0, len(blocks) - 1, most)]
