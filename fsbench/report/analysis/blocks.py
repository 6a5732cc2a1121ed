"""Sorting a study's long frame, and anyone's printed scores, into blocks."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import pandas as pd

from fsbench.core.dataset import CLASSIFICATION, REGRESSION
from fsbench.models.metrics import DEFAULT_METRICS, METRICS
from fsbench.report.analysis import csv_frames
from fsbench.report.analysis.comparison import Block
from fsbench.report.analysis.long_frame import results_frame
from fsbench.report.analysis.measures import MEASURES, foreign_measure
from fsbench.report.analysis.scores import Entry, Printed
from fsbench.store.records import DatasetRecord, Design, Study

Row = dict[str, Any]
KEYS = ("dataset", "method", "classifier", "k")
_KINDS = {CLASSIFICATION: "classes", REGRESSION: "quantities"}
_ALWAYS = {CLASSIFICATION: csv_frames.METRICS, REGRESSION: ("r2", "rmse", "mae")}
_COSTS = ("total_seconds", "select_seconds", "n_selected")
_PER_DATASET = "per dataset"


def study_blocks(study: Study, selectors: list[str]) -> list[Block]:
    design, cells = study.design, _Cells(results_frame(study))
    tasks = list(dict.fromkeys(r.task for r in design.datasets if not r.error)) or [CLASSIFICATION]
    blocks = []
    for task in tasks:
        records = [r for r in design.datasets if (r.task if r.task in tasks else tasks[0]) == task]
        models = [m.label for m in design.classifiers if cells.has_any(records, m.label)]
        for model in models or [design.classifiers[0].label]:
            for k, sizes in _sizes(records, study).items():
                block = Block(model, k, list(sizes), selectors, _KINDS[task] if len(tasks) > 1 else "")
                for record in (record for record in records if record.name in sizes):
                    cells.fill(block, record, sizes[record.name])
                block.lead, block.own_k = lead_metric(design, task), sizes
                names = [*_ALWAYS[task], *_COSTS, *_measured(block), block.lead]
                block.measures = {name: MEASURES[name] for name in names}
                blocks.append(block)
    return blocks


def lead_metric(design: Design, task: str) -> str:
    """What the searches optimised on the datasets of this kind."""
    named = [record.metric for record in design.datasets if record.task == task] + [design.settings["metric"]]
    return next((m for m in named if m in METRICS and METRICS[m].task == task), DEFAULT_METRICS[task])


def _measured(block: Block) -> Iterator[str]:
    """A stored result of an earlier release lacks the later metrics."""
    entries = block.entries.values()
    return (name for name in MEASURES if any(not math.isnan(entry.mean(name)) for entry in entries))


def _sizes(records: list[DatasetRecord], study: Study) -> dict[str, dict[str, str]]:
    """Per block's k, its datasets and their own k."""
    own: dict[str, list[str]] = {record.name: [] for record in records}
    for dataset, k in dict.fromkeys((cell.dataset, cell.k) for cell in study.results):
        if k and dataset in own:
            own[dataset].append(k)
    distinct = list(dict.fromkeys(k for sizes in own.values() for k in sizes)) or [""]
    if len(distinct) > 1 and all(len(sizes) <= 1 for sizes in own.values()):
        return {_PER_DATASET: {name: sizes[0] if sizes else "" for name, sizes in own.items()}}
    return {k: {name: k for name, sizes in own.items() if k in sizes or not sizes} for k in distinct}


class _Cells:
    """The long frame, by dataset, selector, model and k."""

    def __init__(self, frame: pd.DataFrame) -> None:
        self._rows = frame.groupby(["dataset", "selector", "classifier", "k"]).indices
        self._status, self._results = frame["status"].to_numpy(object), frame["result"].to_numpy()
        self._places = frame[["repeat", "fold", "run"]].to_numpy(int)
        self._values = frame[list(MEASURES)].to_numpy(float)
        self._entries: dict[tuple[str, ...], Entry] = {}  # one without a k serves the blocks of every k

    def has_any(self, records: list[DatasetRecord], model: str) -> bool:
        names = {record.name for record in records}
        return any(dataset in names and own == model for dataset, _, own, _ in self._rows)

    def fill(self, block: Block, record: DatasetRecord, k: str) -> None:
        """A cell with any split lacking has no score, since a mean over the rest would not be comparable."""
        for selector in block.selectors:
            keys = [(record.name, selector, block.classifier, own) for own in (k, "")]
            if (key := next((key for key in keys if key in self._rows), None)) is None:
                continue
            statuses = self._status[self._rows[key]].tolist()
            if lack := next((status for status in ("failed", "not run") if status in statuses), None):
                block.gaps[record.name, selector] = lack, statuses.count(lack), len(statuses)
            else:
                block.entries[record.name, selector] = self._entry(key, record)

    def _entry(self, key: tuple[str, ...], record: DatasetRecord) -> Entry:
        if key not in self._entries:
            rows = self._rows[key]
            shape = [len(set(column)) for column in self._places[rows].T.tolist()]
            values = self._values[rows].reshape(*shape, -1)
            self._entries[key] = Entry(record, self._results[rows].reshape(shape), values)
        return self._entries[key]


def score_columns(rows: list[Row]) -> list[str]:
    columns = [key for key in rows[0] if key not in KEYS]
    return [key for key in columns if not (key.endswith("_sd") and key[:-3] in columns)]


def score_blocks(rows: list[Row], selectors: list[str], directions: Mapping[str, int]) -> list[Block]:
    measures = {}
    for name in score_columns(rows):
        measures[name] = measure = foreign_measure(name, directions)
        if any((row[name] or 0) > measure.bounds[1] for row in rows):  # in per cent already
            measures[name] = replace(measure, bounds=(-math.inf, math.inf))
    lead = "accuracy" if "accuracy" in measures else next(iter(measures))
    datasets = list(dict.fromkeys(row["dataset"] for row in rows))
    blocks: dict[tuple[str, str], Block] = {}
    for row in rows:
        place = row.get("classifier") or "", row.get("k") or ""
        if place not in blocks:
            blocks[place] = Block(*place, datasets, selectors, measures=measures, lead=lead)
        blocks[place].printed[row["dataset"], row["method"]] = Printed(row)
    return list(blocks.values())


def applies(row: Row, block: Block) -> bool:
    """A printed row that names no model or no k stands for all of them."""
    same_k = row.get("k") in (None, block.k) or block.k in ("", _PER_DATASET)
    return row["dataset"] in block.datasets and row.get("classifier") in (None, block.classifier) and same_k
