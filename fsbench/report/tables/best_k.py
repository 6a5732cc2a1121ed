"""The table of each selector's best score over the values of k."""

import numpy as np
import pandas as pd

from fsbench.report.analysis.comparison import Block, Comparison
from fsbench.report.tables.scores import best_of
from fsbench.report.tables.table import OF_SELECTOR, Record, Section, Shown, Table

_NOTE = (
    "Each cell gives the best mean score and, in brackets, the k that reached it. This is optimistic, since "
    "k is chosen by the scores shown; `k: auto` gives an unbiased estimate. The best of a row is bold."
)


def best_k_table(comparison: Comparison) -> Table:
    records, sections = [], []
    for blocks in comparison.series_over_k():
        first, lead = blocks[0], blocks[0].measures[blocks[0].lead]
        rows = []
        for dataset, bests in _bests(blocks).items():
            is_best = best_of([score for score, _ in bests], lead.direction)
            rows.append([Shown(dataset)])
            for selector, (score, k), bold in zip(first.selectors, bests, is_best, strict=True):
                if np.isnan(score):
                    rows[-1].append(Shown(first.why_empty(dataset, selector)))
                    continue
                rows[-1].append(Shown(f"{lead.text(score)} ({k})", bold))
                place: Record = {"dataset": dataset, "selector": selector, "classifier": first.classifier}
                records.append(place | {"k": k, f"{lead.name}_optimistic": score})
        title = ", ".join(filter(None, [lead.label, first.kind, first.classifier]))
        header, roles = ["dataset", *first.selectors], ["dataset", *[OF_SELECTOR] * len(first.selectors)]
        sections.append(Section(title, header, rows, roles=roles, scope=comparison.scope(blocks)))
    return Table("best_k", "Best over k", _NOTE, pd.DataFrame(records, dtype=object), sections)


def _bests(blocks: list[Block]) -> dict[str, list[tuple[float, str]]]:
    """By dataset, each selector's best score and its k, which is "any" where k makes no difference."""
    lead = blocks[0].measures[blocks[0].lead]
    datasets = list(dict.fromkeys(dataset for block in blocks for dataset in block.datasets))
    signed = np.array([block.means(lead.name).reindex(datasets) for block in blocks]) * lead.direction
    best, worst = np.fmax.reduce(signed), np.fmin.reduce(signed)
    sizes = np.array([block.k for block in blocks], object)[(signed == best).argmax(axis=0)]
    sizes[(best == worst) & ((~np.isnan(signed)).sum(axis=0) > 1)] = "any"
    lines = zip(datasets, (best * lead.direction).tolist(), sizes.tolist(), strict=True)
    return {dataset: list(zip(scores, own, strict=True)) for dataset, scores, own in lines}
