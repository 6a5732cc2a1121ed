"""The table of the standing over a whole study."""

import math
from collections.abc import Sequence
from dataclasses import asdict, replace

import pandas as pd

from fsbench.report.analysis.measures import RANK, STABILITY, USUAL_MEASURES, Measure
from fsbench.report.analysis.standing import Standing, StandingRow
from fsbench.report.tables.scores import best_of
from fsbench.report.tables.table import Section, Shown, Table
from fsbench.report.text.standing import extent, time_note


def standing_table(standing: Standing) -> Table:
    comparison, ranked = standing.comparison, standing.rows
    rows = [*ranked, *filter(None, [standing.baseline])]
    columns = {"selector": [Shown(row.selector) for row in rows]}
    columns["mean rank"] = _figures([row.mean_rank for row in rows], RANK, len(ranked))
    columns["95% interval"] = [Shown(_interval(row)) for row in rows]
    for measure, values in _beside_the_rank(standing, rows):
        columns[measure.label] = _figures(values, measure, len(ranked))
    if len({row.datasets for row in rows}) > 1:
        columns["datasets"] = [Shown(str(row.datasets)) for row in rows]
    columns["note"] = [Shown(row.note) for row in rows]
    columns = {name: cells for name, cells in columns.items() if any(cell.text for cell in cells)}
    lines = list(map(list, zip(*columns.values(), strict=True)))
    section = Section(
        extent(standing),
        list(columns),
        lines[: len(ranked)],
        lines[len(ranked) :],
        roles=["selector"],
        scope=comparison.scope(comparison.blocks),
    )
    sections = [section] if len(standing.selectors) > 1 else []
    return Table("standing", "Standing", _note(standing), _records(rows), sections)


def _beside_the_rank(standing: Standing, rows: list[StandingRow]) -> list[tuple[Measure, list[float | None]]]:
    comparison, measures = standing.comparison, USUAL_MEASURES | standing.comparison.measures
    columns = [(own, [row.scores.get(name) for row in rows]) for name, own in standing.measures.items()]
    clock = measures["select_seconds" if comparison.design else comparison.time_metric or "select_seconds"]
    if comparison.time_reference:
        clock = replace(clock, title="relative time")
    return [
        *columns,
        (measures["n_selected"], [row.size for row in rows]),
        (STABILITY, [row.stability for row in rows]),
        (measures["decoys_selected"], [row.decoys for row in rows]),
        (clock, [row.seconds for row in rows]),
    ]


def _figures(values: Sequence[float | None], measure: Measure, n_ranked: int) -> list[Shown]:
    """The best of the ranked selectors is bold, but not for size, which the sweep sets."""
    numbers = [math.nan if value is None else value for value in values]
    best = best_of(numbers[:n_ranked], measure.direction) if measure.name != "n_selected" else []
    return [Shown(measure.text(value), i < len(best) and best[i]) for i, value in enumerate(numbers)]


def _interval(row: StandingRow) -> str:
    return "" if row.rank_low is None else f"{RANK.text(row.rank_low)}–{RANK.text(row.rank_high)}"


def _records(rows: list[StandingRow]) -> pd.DataFrame:
    records = list(map(asdict, rows))
    by_metric = pd.DataFrame([record.pop("scores") for record in records]).add_prefix("mean_")
    return pd.concat([pd.DataFrame(records), by_metric.drop(columns="mean_rank", errors="ignore")], axis=1)


def _note(standing: Standing) -> str:
    sentences = {
        "Rank 1 is best. Selectors are ranked at each subset size and model, and every figure is a mean "
        "over the sizes and models, and then over the datasets.": True,
        "The interval is a t-interval over datasets.": len(standing.datasets) > 1,
        'A selector marked "own size" chose its subset size. It is ranked against the scores that its rivals '
        "reach at that size, by interpolation.": any(row.own_size for row in standing.rows),
        "Outside the sweep's sizes, those scores are rough estimates.": any(
            row.outside_sweep for row in standing.rows
        ),
        "Decoys are counted on the datasets that have them.": any(
            row.decoys is not None for row in standing.rows
        ),
        "A selector that ran on fewer datasets is ranked on those alone, and its other figures are means "
        "over those alone.": len({row.datasets for row in standing.rows}) > 1,
        "Keeping all features is the baseline, and is not ranked.": standing.baseline,
        time_note(standing.comparison): standing.comparison.time_reference,
    }
    return " ".join(sentence for sentence, applies in sentences.items() if applies)
