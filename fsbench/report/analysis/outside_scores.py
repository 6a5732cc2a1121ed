"""Scores that were computed elsewhere: as blocks of their own, or matched to a study's names."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from fsbench.errors import InputError
from fsbench.names import match_name, suggest
from fsbench.report.analysis.comparison import PER_DATASET, PRINTED, Block
from fsbench.report.analysis.measures import foreign_measure, study_measures
from fsbench.report.analysis.scores import Printed
from fsbench.report.text.phrases import joined
from fsbench.store.records import Design

Row = dict[str, Any]
_KEYS = ("dataset", "method", "classifier", "k")
_OUR_METRIC = {"seconds": "total_seconds"}


def distinct(rows: list[Row], key: str) -> list[str]:
    return list(dict.fromkeys(row[key] for row in rows if row.get(key)))


def score_columns(rows: list[Row]) -> list[str]:
    columns = [key for key in rows[0] if key not in _KEYS]
    return [key for key in columns if not (key.endswith("_sd") and key[:-3] in columns)]


def score_blocks(rows: list[Row], selectors: list[str], directions: Mapping[str, int]) -> list[Block]:
    measures = {}
    for name in score_columns(rows):
        measures[name] = measure = foreign_measure(name, directions)
        if any((row[name] or 0) > measure.bounds[1] for row in rows):  # in per cent already
            measures[name] = replace(measure, bounds=(-math.inf, math.inf))
    lead = "accuracy" if "accuracy" in measures else next(iter(measures))
    blocks, datasets = [], distinct(rows, "dataset")
    for model in distinct(rows, "classifier") or [""]:
        own = [row for row in rows if row.get("classifier") in (None, model)]
        for k in distinct(own, "k") or [""]:
            blocks.append(Block(model, k, datasets, selectors, measures=measures, lead=lead))
    for row in rows:
        add_row(row, blocks)
    return blocks


def add_row(row: Row, blocks: list[Block]) -> bool:
    """Enter the row in each block that it applies to, and say whether there was any."""
    places = [block for block in blocks if applies(row, block)]
    for block in places:
        block.printed[row["dataset"], row["method"]] = Printed(row)
    return bool(places)


def applies(row: Row, block: Block) -> bool:
    """A row that names no model stands for all models, and a row that names no k for all values of k."""
    same_k = row.get("k") in (None, block.k) or block.k in ("", PER_DATASET)
    return row["dataset"] in block.datasets and row.get("classifier") in (None, block.classifier) and same_k


def published_rows(design: Design) -> tuple[list[Row], list[str]]:
    """The config's `published` scores under the study's names, and remarks on those that are left out."""
    rows, remarks = _in_our_terms(design.published, design, "`published`")
    if design.published and not rows:
        remarks.append("No row of `published` names a dataset of the study, so none is shown.")
    rows, unmatched = _matched(rows, "method", [method.label for method in design.selectors])
    if unmatched:
        remarks.append(
            f"No selector's label matches {joined(unmatched, 40)} in `published`. To show their numbers "
            "beside the study's, give the file to `fsbench report DIR --scores`."
        )
    return rows, remarks


def rival_rows(printed: list[Row], design: Design) -> tuple[list[Row], list[str]]:
    """The rows of `--scores` that join the study as further selectors, and remarks on the other rows."""
    rows, remarks = _in_our_terms(printed, design, "the printed scores")
    names = [record.name for record in design.datasets]
    _check_rivals(rows, printed, design)
    if unmatched := [name for name in distinct(printed, "dataset") if not match_name(name, names)]:
        remarks.append(f"The study lacks these datasets of the printed scores: {joined(unmatched)}.")
    labels = [method.label for method in design.selectors]
    if both := [name for name in distinct(rows, "method") if match_name(name, labels)]:
        remarks.append(
            f"The study also ran {joined(both)}, so only its own results are ranked for those selectors. "
            "The config's `published` key shows the two side by side."
        )
    if rows := [row | {"method": row["method"] + PRINTED} for row in rows if row["method"] not in both]:
        remarks.append(
            f"Selectors marked{PRINTED} were not run here. Their numbers may come from other splits and "
            "machines, so they enter only the means, ranks and tests across datasets, and less reliably."
        )
    return rows, remarks


def _check_rivals(rows: list[Row], printed: list[Row], design: Design) -> None:
    measures, first = study_measures(design), printed[0]["dataset"]
    if not rows:
        raise InputError(
            "No row of the scores names a dataset and model of the study. "
            f'The first names "{first}". {suggest(first, [record.name for record in design.datasets])}'
        )
    if not (metrics := score_columns(rows)):
        raise InputError(
            f"The scores have none of the study's metrics. {suggest(score_columns(printed)[0], measures)}"
        )
    for metric in (metric for metric in metrics if metric in measures):
        values = [row[metric] for row in rows if row[metric] is not None]
        if values and max(values) > measures[metric].bounds[1]:
            raise InputError(
                f"The scores give {max(values):g} for `{metric}`. Write it as a share, not in per cent."
            )


def _matched(rows: list[Row], key: str, known: list[str]) -> tuple[list[Row], list[str]]:
    """The rows under the study's own spelling, and the names that the study does not have."""
    ours = {name: match_name(name, known) for name in distinct(rows, key)}
    kept = [row | {key: ours.get(row.get(key, ""))} for row in rows if ours.get(row.get(key, ""), True)]
    return kept, [name for name, own in ours.items() if own is None]


def _in_our_terms(rows: list[Row], design: Design, source: str) -> tuple[list[Row], list[str]]:
    """The rows with the study's names for metrics, datasets and models, and remarks on what is left out."""
    metrics = list(study_measures(design))
    columns = {key: _our_column(key, metrics) for key in dict.fromkeys(key for row in rows for key in row)}
    rows = [{own: row.get(key) for key, own in columns.items() if own} for row in rows]
    rows, models = _matched(rows, "classifier", [method.label for method in design.classifiers])
    rows, _ = _matched(rows, "dataset", [record.name for record in design.datasets])
    unknown = {"columns": [key for key, own in columns.items() if not own], "models": models}
    return rows, [
        f"The study has nothing like these {kind} of {source}, which are left out: {joined(names)}."
        for kind, names in unknown.items()
        if names
    ]


def _our_column(key: str, metrics: list[str]) -> str | None:
    if key in _KEYS:
        return key
    stem = key.removesuffix("_sd")
    metric = _OUR_METRIC.get(stem) or match_name(stem, metrics)
    return metric and metric + key.removeprefix(stem)
