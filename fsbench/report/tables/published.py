"""The study's results beside those that a paper printed."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from fsbench.report.analysis.comparison import Block, Comparison
from fsbench.report.analysis.outside_scores import applies
from fsbench.report.tables.table import OF_SELECTOR, Record, Section, Shown, Table, by_block, stacked
from fsbench.stats.significance import paired_t, ranks

_NEAR = 0.03


def printed_scores(comparison: Comparison, block: Block) -> dict[str, pd.DataFrame]:
    """The printed values of each metric and its SD, as datasets by selectors."""
    rows = [row for row in comparison.design.published if applies(row, block)] if comparison.design else []
    cells = {(row["dataset"], row["method"]): row for row in reversed(rows)}
    grids = {}
    for metric in (key for key in (rows[0] if rows else []) if key.removesuffix("_sd") in block.measures):
        lines = [[cells.get((d, s), {}).get(metric) for s in block.selectors] for d in block.datasets]
        grid = pd.DataFrame(np.array(lines, float), block.datasets, block.selectors)
        grids[metric] = grid.dropna(axis=1, how="all")
    return {metric: grid for metric, grid in grids.items() if grid.size}


def shared_cells(block: Block, metric: str, printed: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Our scores and the printed scores, on the datasets and selectors that both have in full."""
    ours = _ours(block, metric)[printed.columns]
    has_ours, has_printed = ~np.isnan(ours.to_numpy()), ~np.isnan(printed.to_numpy())
    columns = has_ours.any(axis=0)
    both = (has_ours & has_printed)[:, columns].all(axis=1)
    return ours.iloc[both, columns], printed.iloc[both, columns]


def _ours(block: Block, metric: str) -> pd.DataFrame:
    if not metric.endswith("_sd"):
        return block.means(metric)
    spreads = [[block.spread(d, s, metric[:-3]) for s in block.selectors] for d in block.datasets]
    return pd.DataFrame(spreads, block.datasets, block.selectors, dtype=float)


def published_tables(comparison: Comparison) -> Iterator[Table]:
    note = (
        "Ours beside the printed values, with means, ranks and paired t-tests (reference minus selector) "
        f'recomputed over the same n datasets. "Near" is the share of cells within {_NEAR}, '
        "or for sizes within max(1, 10%)."
    )
    title = "Against the published results"
    yield by_block(comparison, "published_summary", title, note, partial(_agreement, comparison), 2)
    made, sections = [], []
    for block in comparison.blocks:
        for metric, printed in printed_scores(comparison, block).items():
            records, section = _side_by_side(block, metric, printed)
            section.scope = comparison.scope(block, metric.removesuffix("_sd"))
            made.append((block, records))
            sections.append(section)
    title = "Cell by cell against the published results"
    yield Table("published", title, "Each cell is ours / printed.", stacked(made), sections)


def _side_by_side(block: Block, metric: str, printed: pd.DataFrame) -> tuple[list[Record], Section]:
    measure, records, rows = block.measures[metric.removesuffix("_sd")], [], []
    ours = _ours(block, metric)[printed.columns]
    for dataset, *sides in zip(block.datasets, ours.to_numpy(), printed.to_numpy(), strict=True):
        rows.append([Shown(dataset)])
        for selector, own, theirs in zip(printed.columns, *sides, strict=True):
            status = block.why_empty(dataset, selector) if np.isnan(own) else "ok"
            place = {"metric": metric, "dataset": dataset, "selector": selector}
            records.append(place | {"ours": own, "printed": theirs, "status": status})
            rows[-1].append(Shown(f"{measure.text(own) or status} / {measure.text(theirs) or 'none'}"))
    shared = shared_cells(block, metric, printed)
    means = [side.mean() for side in shared]
    cells = [Shown(" / ".join(measure.text(side.get(s)) for side in means)) for s in printed.columns]
    footer = [] if measure.in_target_units else [[Shown(f"mean of {len(shared[0])}"), *cells]]
    title = f"{'SD of ' if metric.endswith('_sd') else ''}{measure.label}, {block.title}"
    roles = ["dataset", *[OF_SELECTOR] * len(cells)]
    return records, Section(title, ["dataset", *printed.columns], rows, footer, roles=roles)


def _agreement(comparison: Comparison, block: Block) -> Iterator[Record]:
    for metric, grid in printed_scores(comparison, block).items():
        if metric.endswith("_sd") or not (shared := shared_cells(block, metric, grid))[0].size:
            continue
        selectors, measure = list(shared[0]), block.measures[metric]
        ours, printed = (side.to_numpy() for side in shared)
        distances = abs(ours - printed)
        near = distances <= 1e-9 + (np.maximum(1, printed / 10) if metric == "n_selected" else _NEAR)
        for j, selector in enumerate(selectors):
            record: Record = {
                "metric": metric,
                "selector": selector,
                "n": len(ours),
                "ours": ours[:, j].mean(),
            }
            record |= {"printed": printed[:, j].mean(), "median_gap": np.median(distances[:, j])}
            record["near"] = None if "seconds" in metric or measure.in_target_units else near[:, j].mean()
            reference = selectors.index(comparison.reference) if comparison.reference in selectors else j
            for side, scores in (("ours", ours), ("printed", printed)):
                record[f"rank_{side}"] = ranks(scores * measure.direction)[:, j].mean()
                record[f"t_{side}"], record[f"p_{side}"], _ = paired_t(scores[:, reference] - scores[:, j])
            yield record
