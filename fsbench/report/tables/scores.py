"""The tables of datasets by selectors: over splits, and over runs."""

import math
import re
from collections.abc import Iterator

from fsbench.report.analysis.comparison import Block, Comparison
from fsbench.report.analysis.measures import FRONT_METRICS, POOLED_R2, RANK, Measure
from fsbench.report.analysis.pairwise import over_runs, within_dataset
from fsbench.report.analysis.scores import sample_sd
from fsbench.report.folder import OTHER_TABLES
from fsbench.report.tables.table import OF_SELECTOR, Record, Section, Shown, Table, stacked
from fsbench.report.text.phrases import capitalised, in_quotes, joined

_FILE_NAMES = {"select_seconds": "selection_time", "n_selected": "selected"}
_EXPLAINED = {
    "hypervolume": "The area that a Pareto front dominates in (error, share of features), up to (1, 1).",
    "igd": "The mean distance to a Pareto front from the best front of all selectors and runs on that split.",
    POOLED_R2: "The R² of all test predictions together.",
}
RUNS_NOTE = (
    "Runs share their splits, so they measure a search's own randomness, and say nothing of other data."
)
_Rows = list[list[Record]]  # per dataset, a record per selector


def score_tables(comparison: Comparison) -> Iterator[Table]:
    for measure in comparison.measures.values():
        blocks = [block for block in comparison.blocks if measure.name in block.measures]
        made = {block: _over_splits(comparison, block, measure) for block in blocks}
        name, note = file_name(comparison, measure.name), _note(comparison, blocks, measure)
        yield _table(comparison, measure, made, name, capitalised(measure.label), note, "=")


def run_tables(comparison: Comparison) -> Iterator[Table]:
    with_runs = [block for block in comparison.blocks if block.has_runs]
    for metric, measure in comparison.measures.items():
        blocks = [
            b for b in with_runs if metric in b.measures and metric in (b.lead, "n_selected", *FRONT_METRICS)
        ]
        made = {block: over_runs_records(block, measure, comparison.reference) for block in blocks}
        name, title = f"runs_{file_name(comparison, metric)}", f"{capitalised(measure.label)} over runs"
        note = f"{runs_note(measure, comparison.reference)} {_own_size_note(comparison, blocks)}".strip()
        yield _table(comparison, measure, made, name, title, note, "≈")


def file_name(comparison: Comparison, metric: str) -> str:
    """The name of a metric's table. A user's metric may have any name, that of another table included."""
    if metric == comparison.time_metric:
        return "timing"
    safe = re.sub(r"\W", "_", metric.replace("%", "pct"))
    is_taken = safe.lower() in (*OTHER_TABLES, "timing", *_FILE_NAMES.values())
    return _FILE_NAMES.get(metric) or (f"metric_{safe}" if is_taken else safe)


def runs_note(measure: Measure, reference: str) -> str:
    return (
        f"Mean ± SD over runs, each a mean over the splits. {_best_note(measure)} +, ≈ and − mark a selector "
        f"as better than, not significantly different from, or worse than {reference} (Wilcoxon's test with "
        f"Holm's adjustment within a dataset, 5% level). {RUNS_NOTE}"
    )


def _best_note(measure: Measure) -> str:
    return f"The {'highest' if measure.direction > 0 else 'lowest'} of a row is bold."


def _own_size_note(comparison: Comparison, blocks: list[Block]) -> str:
    own_size = set().union(*(block.own_size for block in blocks if block.k)) - {comparison.control("all")}
    names = [selector for selector in comparison.selectors if selector in own_size]
    return f"k does not apply to {joined(names)}, whose subsets have sizes of their own." if names else ""


def _note(comparison: Comparison, blocks: list[Block], measure: Measure) -> str:
    parts = [_EXPLAINED.get(measure.name.removeprefix("train_"), ""), _best_note(measure)]
    entries = [entry for block in blocks for entry in block.entries.values()]
    if comparison.design and measure.name == "n_selected":
        parts.append("In brackets is the share of all features.")
    elif measure.is_score and not all(entry.has_one_split for entry in entries):
        averaged = ", with runs averaged within each" if any(block.has_runs for block in blocks) else ""
        parts.append(
            f"Mean ± SD over splits{averaged}. + and − mark a selector as better or worse than "
            f"{in_quotes(comparison.reference)} on that dataset (corrected t-test with Holm's adjustment, "
            "5% level)."
        )
    if measure.in_target_units and any(len(block.datasets) > 1 for block in blocks):
        parts.append("Targets differ in unit, so the relative mean first divides each row by its own mean.")
    return " ".join(filter(None, [*parts, _own_size_note(comparison, blocks)]))


def _cells(block: Block, metric: str) -> Iterator[tuple[str, list[Record]]]:
    """Per dataset, the records of the selectors that have the metric: only a search has a Pareto front."""
    means = block.means(metric)
    shown = {*(block.complete(metric) if metric in FRONT_METRICS else block.selectors)}
    shown |= {selector for _, selector in block.shortfalls}
    selectors = [selector for selector in block.selectors if selector in shown]
    for dataset, row in zip(block.datasets, means[selectors].to_numpy().tolist(), strict=True):
        records = []
        for selector, mean in zip(selectors, row, strict=True):
            status = block.why_empty(dataset, selector) if math.isnan(mean) else "ok"
            records.append(
                {"dataset": dataset, "selector": selector, "mean": mean, "sd": None, "status": status}
            )
        yield dataset, records


def _over_splits(comparison: Comparison, block: Block, measure: Measure) -> _Rows:
    rows, metric = [], measure.name
    is_tested = measure.is_score and comparison.design is not None
    for dataset, records in _cells(block, metric):
        tested = within_dataset(block, dataset, metric, comparison.reference) if is_tested else []
        marks = {contrast.first: contrast.mark for contrast in tested}
        for record in records:
            record["sd"] = block.spread(dataset, record["selector"], metric)
            if is_tested:
                record["mark"] = marks.get(record["selector"], "")
            if metric == "n_selected" and comparison.design and record["status"] == "ok":
                record["rate"] = record["mean"] / max(block.widths[dataset], 1)
        rows.append(records)
    return rows


def over_runs_records(block: Block, measure: Measure, reference: str) -> _Rows:
    rows, metric = [], measure.name
    for dataset, records in _cells(block, metric):
        tests = {test.first: test for test in over_runs(block, dataset, metric, reference)}
        for record in records:
            entry, test = block.entries.get((dataset, record["selector"])), tests.get(record["selector"])
            record["sd"] = entry and sample_sd(entry.per_run(metric))
            record["runs"] = entry and entry.n_runs
            record["mark"] = test.mark.replace("=", "≈") if test else ""
            record["p"], record["p_holm"] = (test.outcome.p, test.adjusted) if test else (None, None)
        rows.append(records)
    return rows


def _table(
    comparison: Comparison,
    measure: Measure,
    made: dict[Block, _Rows],
    name: str,
    title: str,
    note: str,
    tie_mark: str,
) -> Table:
    sections = []
    for block, rows in made.items():
        sections.append(matrix_section(block.title, block, measure, rows, tie_mark))
        sections[-1].scope = comparison.scope(block, measure.name)
    records = stacked([(block, [record for row in rows for record in row]) for block, rows in made.items()])
    # With this column, `fsbench report --scores` can read the file under any name.
    return Table(name, title, note, records.assign(metric=measure.name), sections)


def matrix_section(title: str, block: Block, measure: Measure, rows: _Rows, tie_mark: str) -> Section:
    """Datasets by selectors, above the means, the mean ranks and the counts of each mark."""
    selectors = [record["selector"] for record in rows[0]]
    body = [_row(dataset, records, measure) for dataset, records in zip(block.datasets, rows, strict=True)]
    footer = [*_averages(block, measure, selectors), *_totals(rows, tie_mark)] if len(rows) > 1 else []
    roles = ["dataset", *[OF_SELECTOR] * len(selectors)]
    return Section(title, ["dataset", *selectors], body, footer, roles=roles)


def _row(dataset: str, records: list[Record], measure: Measure) -> list[Shown]:
    row, best = [Shown(dataset)], best_of([record["mean"] for record in records], measure.direction)
    for record, is_best in zip(records, best, strict=True):
        text = measure.text(record["mean"]) or record["status"]
        if "rate" in record:
            text += f" ({record['rate']:.0%})"
        has_spread = measure.is_score or "runs" in record
        spread = measure.spread_text(record["sd"], record["mean"]) if has_spread else ""
        row.append(Shown(text, is_best, record.get("mark", "").strip("="), spread))
    return row


def _averages(block: Block, measure: Measure, selectors: list[str]) -> Iterator[list[Shown]]:
    scores, pooled = block.pooled(measure.name)
    if len(scores):
        means = scores.mean().reindex(selectors).tolist()
        label = f"{'mean' if pooled == measure else 'relative mean'} of {len(scores)}"
        yield [Shown(label), *map(Shown, map(pooled.text, means), best_of(means, measure.direction))]
        places = block.mean_ranks(measure.name).reindex(selectors).tolist()
        yield [Shown("mean rank"), *map(Shown, map(RANK.text, places), best_of(places, RANK.direction))]


def _totals(rows: _Rows, tie_mark: str) -> Iterator[list[Shown]]:
    columns = [[record.get("mark", "") for record in column] for column in zip(*rows, strict=True)]
    if any(map(any, columns)):
        marks = ["+", tie_mark, "−"]
        counts = ("/".join(str(own.count(mark)) for mark in marks) if any(own) else "" for own in columns)
        yield [Shown("/".join(marks)), *map(Shown, counts)]


def best_of(values: list[float], direction: int) -> list[bool]:
    """Which of the values are the best, or tied with it."""
    best = max((value * direction for value in values if not math.isnan(value)), default=math.inf)
    return [bool(value * direction >= best - 1e-12) for value in values]
