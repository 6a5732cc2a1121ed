"""The table of each selector's means over the datasets."""

import numpy as np
import pandas as pd

from fsbench.report.analysis.comparison import Block, Comparison
from fsbench.report.analysis.measures import RANK, STABILITY, Measure
from fsbench.report.tables.scores import best_of
from fsbench.report.tables.subsets import mean_stability
from fsbench.report.tables.table import Record, Section, Shown, Table, shortfall_note, stacked
from fsbench.report.text.phrases import counted, joined

_RATE = Measure("rate", "share kept", -1, is_score=False, scale=100, digits=1)
_BESIDE_THE_LEAD = (
    "accuracy",
    "f_measure",
    "auc",
    "r2",
    "rmse",
    "c_index",
    "c_uno",
    "hypervolume",
    "n_selected",
)


def summary_table(comparison: Comparison) -> Table:
    made = [(block, _summaries(comparison, block)) for block in comparison.blocks]
    note = "Means over the datasets that every selector completed. Rank 1 is best."
    if baseline := comparison.control("all"):
        note += f" Keeping all features ({baseline}) is the baseline, and never bold."
    if any("rmse_relative" in record for _, records in made for record in records):
        note += " A relative error is divided by the selectors' mean on its dataset."
    if any(record["note"].startswith("own size") for _, records in made for record in records):
        note += ' A selector marked "own size" is not held to k.'
    if absent := [name for name, record in comparison.records.items() if record.error]:
        note += f" Missing: {joined(absent, 40)}."
    sections = [_section(comparison, block, records) for block, records in made]
    return Table("summary", "Summary", note, stacked(made), sections)


def _summaries(comparison: Comparison, block: Block) -> list[Record]:
    lines: dict[str, pd.Series] = {}
    for metric, measure in block.measures.items():
        lines |= {metric: block.complete(metric).mean(), f"{metric}_rank": block.mean_ranks(metric)}
        scores, pooled = block.pooled(metric)
        if pooled != measure:
            lines[f"{metric}_relative"] = scores.mean()
    if comparison.design:
        sizes = block.complete("n_selected")
        widths = [block.widths[dataset] for dataset in sizes.index]
        lines |= {"rate": sizes.div(widths, axis=0).mean(), "stability": mean_stability(block)}
    absent = [name for name, record in comparison.records.items() if record.error]
    figures, n_datasets = (
        {key: line.to_dict() for key, line in lines.items()},
        len(block.complete(block.lead)),
    )
    return [
        {"selector": selector, "datasets": n_datasets}
        | {key: line.get(selector, np.nan) for key, line in figures.items()}
        | {"note": _note(comparison, block, selector, absent)}
        for selector in block.selectors
    ]


def _note(comparison: Comparison, block: Block, selector: str, absent: list[str]) -> str:
    own_size = block.k and selector in block.own_size and comparison.controls.get(selector) != "all"
    return ", ".join(filter(None, ["own size" if own_size else "", shortfall_note(block, selector, absent)]))


def _columns(comparison: Comparison, block: Block) -> dict[str, Measure]:
    """The measures that the section shows, by their keys in the records."""

    def pooled(metrics: list[str]) -> dict[str, Measure]:
        own = {metric: block.pooled(metric)[1] for metric in metrics if metric in block.measures}
        return {m if shown == block.measures[m] else f"{m}_relative": shown for m, shown in own.items()}

    first = pooled([block.lead]) | {f"{block.lead}_rank": RANK}
    if not comparison.design:
        return first | pooled(list(block.measures))
    subsets = {"rate": _RATE, "stability": STABILITY}
    return first | pooled(list(_BESIDE_THE_LEAD)) | subsets | pooled(["decoys_selected", "total_seconds"])


def _section(comparison: Comparison, block: Block, records: list[Record]) -> Section:
    columns = _columns(comparison, block)
    key, lead = next(iter(columns.items()))
    if not comparison.options.order:
        records = sorted(records, key=lambda record: np.nan_to_num(-lead.direction * record[key], nan=np.inf))
    rivals = [record for record in records if comparison.controls.get(record["selector"]) != "all"]
    records = rivals + [record for record in records if record not in rivals]
    header, rows = ["selector"], [[Shown(record["selector"])] for record in records]
    for key, measure in columns.items():
        values = [record[key] for record in records]
        if not np.isnan(values).all():
            clock = "relative time" if comparison.time_reference else "seconds"
            header.append(clock if key == "total_seconds" else measure.label)
            best = best_of(values[: len(rivals)], measure.direction)
            for i, (row, value) in enumerate(zip(rows, values, strict=True)):
                row.append(Shown(measure.text(value), i < len(rivals) and best[i]))
    if any(record["note"] for record in records):
        header.append("note")
        for row, record in zip(rows, records, strict=True):
            row.append(Shown(record["note"]))
    used = f"{len(block.complete(block.lead))} of {counted(len(block.datasets), 'dataset')}"
    title = ", ".join(filter(None, [block.title, used]))
    body, footer = (rows[: len(rivals)], rows[len(rivals) :]) if rivals else (rows, [])
    return Section(title, header, body, footer, roles=["selector"], scope=comparison.scope(block))
