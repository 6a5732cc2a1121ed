"""The numbers from which the page's script draws charts and words verdicts for any filtered view."""

import math
from typing import Any

import numpy as np
import pandas as pd

from fsbench.report.analysis.comparison import Block, Comparison
from fsbench.report.analysis.measures import RANK
from fsbench.report.analysis.pairwise import Contrast, beaten, score_interval
from fsbench.report.analysis.rank_groups import rank_groups
from fsbench.report.analysis.standing import Standing
from fsbench.report.html.by_metric import switched_metrics
from fsbench.report.html.data import rounded
from fsbench.report.text.rank_groups import diagram_caption
from fsbench.report.text.verdict import pair_tests


def study_data(comparison: Comparison, standings: dict[str, Standing]) -> dict[str, Any]:
    return {
        "selectors": comparison.selectors,
        "datasets": list(dict.fromkeys(dataset for block in comparison.blocks for dataset in block.datasets)),
        "baseline": comparison.control("all"),
        "time": comparison.time_metric,
        "measures": {
            name: {
                "label": measure.label,
                "direction": measure.direction,
                "relative": measure.in_target_units,
                "digits": 4 if measure.digits is None else measure.digits,
            }
            for name, measure in comparison.measures.items()
        },
        "blocks": [_block(comparison, block) for block in comparison.blocks],
        "standings": {metric: _standing(own) for metric, own in standings.items() if comparison.is_sweep},
    }


def _standing(standing: Standing) -> dict[str, Any]:
    ranks = [(row.selector, RANK.text(row.mean_rank)) for row in standing.rows if row.mean_rank is not None]
    tests = _tests(standing.comparison, standing.contrasts, "Wilcoxon's test", len(standing.datasets))
    return {"ranks": ranks, "tests": tests}


def _block(comparison: Comparison, block: Block) -> dict[str, Any]:
    grids = {name: block.means(name) * measure.scale for name, measure in block.measures.items()}
    if comparison.design:
        grids["stability"] = block.stabilities
    metrics = switched_metrics(comparison, block)
    return {
        "kind": block.kind,
        "model": block.classifier,
        "k": block.k,
        "title": block.title,
        "featured": block in comparison.featured,
        "own_size": sorted(block.own_size - {comparison.control("all")}) if block.k else [],
        "metrics": metrics,
        "datasets": block.datasets,
        "means": {name: _rows(grid.reindex(columns=comparison.selectors)) for name, grid in grids.items()},
        "intervals": {metric: _intervals(comparison, block, metric) for metric in metrics},
        "tests": {m: _tests(comparison, *pair_tests(block, m), len(block.complete(m))) for m in metrics},
        "diagrams": {metric: _diagram(comparison, block, metric) for metric in metrics},
    }


def _rows(grid: pd.DataFrame) -> list[list[float | None]]:
    return [
        [float(f"{v:.6g}") if math.isfinite(v) else None for v in row] for row in grid.to_numpy().tolist()
    ]


def _intervals(comparison: Comparison, block: Block, metric: str) -> list[list[float] | None] | None:
    if len(datasets := block.complete(metric).index) != 1:
        return None
    found = (score_interval(block, datasets[0], selector, metric) for selector in comparison.selectors)
    return [ends and rounded(end * block.measures[metric].scale for end in ends) for ends in found]


def _tests(comparison: Comparison, contrasts: list[Contrast], name: str, n_datasets: int) -> dict | None:
    """Who is significantly better than whom, as a row of the digits 0 and 1 for each selector."""
    if all(contrast.adjusted is None for contrast in contrasts):
        return None
    winners, selectors = beaten(contrasts), comparison.selectors
    beats = ["".join("01"[(first, second) in winners] for second in selectors) for first in selectors]
    return {"name": name, "datasets": n_datasets, "beats": beats}


def _diagram(comparison: Comparison, block: Block, metric: str) -> dict[str, Any] | None:
    if not (ranked := rank_groups(comparison, block, metric)):
        return None
    order = {selector: place for place, selector in enumerate(ranked.places.index)}
    return {
        "ranks": list(zip(order, np.round(ranked.places, 4).tolist(), strict=True)),
        "groups": [[order[selector] for selector in group] for group in ranked.groups],
        "caption": diagram_caption(ranked, block, metric),
    }
