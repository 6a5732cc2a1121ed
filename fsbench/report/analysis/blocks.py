"""Sorting a study's results into blocks of one kind of target, one model and one k."""

import math

from fsbench.report.analysis.comparison import PER_DATASET, Block
from fsbench.report.analysis.csv_frames import METRICS
from fsbench.report.analysis.long_frame import LongFrame
from fsbench.report.analysis.measures import COSTS, Measure, study_measures
from fsbench.report.analysis.scores import Scores
from fsbench.store.records import DatasetRecord, Design, Study

# The metrics that get a table even where they are undefined, if the results name them, and come first.
_FOREMOST = (*METRICS, "r2", "rmse", "mae")


def study_blocks(
    study: Study, selectors: list[str], time_units: dict[str, float] | None = None
) -> list[Block]:
    design, measures = study.design, study_measures(study.design)
    frame, groups, blocks = LongFrame(study, measures, time_units), _by_target(design), []
    tasks = [task for task, _ in groups]
    for (task, lead), records in groups.items():
        # The kind of target is named only where the study has several, and its metric only if that differs.
        kind = "" if len(groups) == 1 else task if tasks.count(task) == 1 else f"{task} by {lead}"
        names = {record.name for record in records}
        used = frame.models_on(names) or {design.classifiers[0].label}
        # A selector that was run on other kinds of target alone is left out, and is not shown as missing.
        unfit = frame.selectors_on({record.name for record in design.datasets}) - frame.selectors_on(names)
        present = [selector for selector in selectors if selector not in unfit]
        sweep = _sizes(records, study)
        for model in (method.label for method in design.classifiers if method.label in used):
            for k, sizes in sweep.items():
                block = Block(model, k, list(sizes), present or selectors, kind, own_k=sizes, lead=lead)
                for record in (record for record in records if record.name in sizes):
                    _fill(block, frame, record)
                block.measures = _measured(block, measures)
                blocks.append(block)
    return blocks


def lead_metric(design: Design, record: DatasetRecord) -> str:
    """The metric that the searches optimised on the dataset."""
    return record.metric or design.settings["metric"]


def _by_target(design: Design) -> dict[tuple[str, str], list[DatasetRecord]]:
    """By kind of target and leading metric. A dataset that could not be loaded joins the first group."""
    keys = {r.name: (r.task, lead_metric(design, r)) for r in design.datasets if not r.error}
    first = next(iter(keys.values()), ("", design.settings["metric"]))
    groups: dict[tuple[str, str], list[DatasetRecord]] = {}
    for record in design.datasets:
        groups.setdefault(keys.get(record.name, first), []).append(record)
    return groups


def _sizes(records: list[DatasetRecord], study: Study) -> dict[str, dict[str, str]]:
    """For each block's k, the datasets of that block with the k that each of them ran at."""
    own: dict[str, list[str]] = {record.name: [] for record in records}
    for dataset, k in dict.fromkeys((cell.dataset, cell.k) for cell in study.results):
        if k and dataset in own:
            own[dataset].append(k)
    distinct = list(dict.fromkeys(k for sizes in own.values() for k in sizes)) or [""]
    if len(distinct) > 1 and all(len(sizes) <= 1 for sizes in own.values()):
        return {PER_DATASET: {name: sizes[0] if sizes else "" for name, sizes in own.items()}}
    return {k: {name: k for name, sizes in own.items() if k in sizes or not sizes} for k in distinct}


def _fill(block: Block, frame: LongFrame, record: DatasetRecord) -> None:
    block.widths[record.name] = len(record.feature_names)
    for selector in block.selectors:
        for k in (block.own_k[record.name], ""):
            if (key := (record.name, selector, block.classifier, k)) not in frame:
                continue
            if not k:
                block.own_size.add(selector)
            if isinstance(found := frame.entry(key), Scores):
                block.entries[record.name, selector] = found
            else:
                block.shortfalls[record.name, selector] = found
            break


def _measured(block: Block, measures: dict[str, Measure]) -> dict[str, Measure]:
    """The measures that the block's results have. Those of an earlier release lack the later metrics."""
    entries = block.entries.values()
    named = {name for entry in entries for name in entry.results[0].metrics}
    defined = (name for name in measures if any(not math.isnan(entry.mean(name)) for entry in entries))
    names = [*(name for name in _FOREMOST if name in named), *COSTS, *defined, block.lead]
    return {name: measures[name] for name in names if name in measures}
