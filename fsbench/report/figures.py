"""Which figures a report gets."""

import re
from collections.abc import Iterator

import numpy as np
from matplotlib.figure import Figure

from fsbench.report import curve_figures, score_figures
from fsbench.report.canvas import Picture, saved, short, styled
from fsbench.report.comparison import OPTIMISTIC, Block, Comparison
from fsbench.report.subset_tables import OVERLAP_NOTE

# More would make a report slow. The tables cover everything.
_MOST_BLOCKS = 4
_MOST_FREQUENCY_MAPS = 3

_PER_BLOCK = (
    ("scores", "Mean scores", "Best at the top.", score_figures.mean_scores),
    (
        "critical_difference",
        "Critical differences",
        "Selectors whose dots share a bar do not differ significantly (Wilcoxon with Holm, "
        "as in the pairwise table).",
        score_figures.critical_difference,
    ),
    (
        "published",
        "Ours and the printed means",
        "Both over the same datasets.",
        score_figures.against_published,
    ),
    (
        "sweep",
        "One parameter varied",
        "Picking its best value from this curve is optimistic.",
        curve_figures.sweep,
    ),
    (
        "heat_map",
        "Scores per dataset",
        "Numbers are means; darker is farther from the best.",
        score_figures.heat_map,
    ),
    (
        "convergence",
        "Convergence",
        "The mean over runs, with a band between the quartiles.",
        curve_figures.convergence,
    ),
    ("time", "Score against time", "Left is quicker.", score_figures.against_time),
    ("stability", "Score against stability", OVERLAP_NOTE, score_figures.against_stability),
)


def draw_figures(comparison: Comparison) -> list[Picture]:
    pictures: dict[str, Picture] = {}
    with styled():
        for words, title, caption, figure in _figures(comparison):
            if figure:
                name = re.sub(r"[^\w]+", "-", "-".join(words).replace("%", "pct"), flags=re.ASCII).strip("-")[
                    :90
                ]
                name += f"-{len(pictures)}" * (name in pictures)
                pictures[name] = saved(
                    figure, name, title + f"\n({OPTIMISTIC})" * comparison.optimistic, caption
                )
    return list(pictures.values())


def _figures(comparison: Comparison) -> Iterator[tuple[list[str], str, str, Figure | None]]:
    blocks = comparison.blocks
    for classifier in dict.fromkeys(block.classifier for block in blocks):
        caption = "Picking the best k from these curves is optimistic."
        yield (
            ["against_k", classifier],
            _titled("Score against k", classifier),
            caption,
            curve_figures.against_k(comparison, classifier),
        )
    for place in np.unique(np.linspace(0, len(blocks) - 1, _MOST_BLOCKS).round()):
        block = blocks[int(place)]
        suffix = [block.classifier, f"k{block.k}"] if len(blocks) > 1 else []
        for name, title, caption, draw in _PER_BLOCK:
            yield [name, *suffix], _titled(title, block.title), caption, draw(comparison, block)
        for dataset in _datasets_with_runs(block)[: _MOST_FREQUENCY_MAPS if len(blocks) == 1 else 1]:
            title = _titled(f"Features chosen on {short(dataset)}", block.title)
            yield (
                ["frequencies", dataset, *suffix],
                title,
                "The 30 most often chosen, at most.",
                score_figures.frequencies(comparison, block, dataset),
            )


def _datasets_with_runs(block: Block) -> list[str]:
    return list(dict.fromkeys(dataset for dataset, _ in block.runs))


def _titled(title: str, place: str) -> str:
    return f"{title} ({short(place, 40)})" if place else title
