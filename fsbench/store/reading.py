"""Reading studies back, and merging shards or studies that can be compared."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from fsbench.errors import InputError
from fsbench.store.database import FILE_NAME, Store
from fsbench.store.records import Cell, DatasetRecord, Design, MethodRecord, MetricRecord, Result, Study

# Results that differ in one of these are not paired, or not like for like.
_SETTINGS_TO_MATCH = ("seed", "selection_sees", "categorical_as", "inner_folds")
_DATASET_FIELDS_TO_MATCH = {"always_keep": "`always_keep`", "cv": "`cv`", "checksum": "content"}
_METHOD_FIELDS_TO_MATCH = ("name", "parameters", "judge", "judge_parameters")


def latest_folder(root: Path) -> Path:
    stores = list(root.rglob(FILE_NAME))
    if not stores:
        raise InputError(f"There are no results under {root}/. Name a folder, or start with `fsbench run`.")
    return max(stores, key=lambda path: path.stat().st_mtime_ns).parent


def read_study(folders: Sequence[Path]) -> Study:
    design: Design | None = None
    keys: dict[Cell, str] = {}
    results: dict[str, Result] = {}
    for folder in folders:
        if not (folder / FILE_NAME).is_file():
            raise InputError(f"{folder} holds no {FILE_NAME}. Name a folder that `fsbench run` wrote.")
        with Store(folder) as store:
            own_design, own_keys = store.read_design()
            own_results = store.read_results(own_keys.values())
        design = own_design if design is None else _merged(design, own_design, folder)
        for cell, key in own_keys.items():
            if keys.setdefault(cell, key) != key:
                raise _clash(folder, f'how "{cell.selector}" was run on "{cell.dataset}"')
        for key, result in own_results.items():
            if key not in results or results[key].error:
                results[key] = result
    assert design is not None
    return Study(design, {cell: results.get(key) for cell, key in keys.items()})


def _merged(first: Design, second: Design, folder: Path) -> Design:
    for setting in _SETTINGS_TO_MATCH:
        if first.settings[setting] != second.settings[setting]:
            raise _clash(folder, f"`{setting}`")
    ours, theirs = _optimised(first), _optimised(second)
    if any(ours[task] != theirs[task] for task in ours.keys() & theirs.keys()):
        raise _clash(folder, "`metric`")
    runs = max(design.settings.get("runs", 1) for design in (first, second))
    versions = [*first.earlier_versions, second.versions, *second.earlier_versions]
    return replace(
        first,
        name=first.name if second.name in first.name.split(" + ") else f"{first.name} + {second.name}",
        settings=first.settings | {"runs": runs},
        datasets=_merged_datasets(first.datasets + second.datasets, folder),
        selectors=_merged_methods(first.selectors + second.selectors, folder),
        classifiers=_merged_methods(first.classifiers + second.classifiers, folder),
        published=first.published + [row for row in second.published if row not in first.published],
        metrics=_merged_metrics(first, second, folder),
        report=second.report | first.report,
        earlier_versions=[own for own in versions if own != first.versions],
    )


def _merged_metrics(first: Design, second: Design, folder: Path) -> dict[str, MetricRecord]:
    for name in first.metrics.keys() & second.metrics.keys():
        if first.metrics[name].source != second.metrics[name].source:
            raise _clash(folder, f'the metric that "{name}" stands for')
    return first.metrics | second.metrics


def _optimised(design: Design) -> dict[str, str]:
    """The metric for each kind of target."""
    records = (record for record in design.datasets if not record.error)
    return {record.task: record.metric or design.settings["metric"] for record in records}


def _merged_datasets(records: list[DatasetRecord], folder: Path) -> list[DatasetRecord]:
    by_name: dict[str, DatasetRecord] = {}
    for record in records:
        known = by_name.setdefault(record.name, record)
        if known.error:
            by_name[record.name] = record
        elif not record.error:
            for field, subject in _DATASET_FIELDS_TO_MATCH.items():
                if getattr(known, field) != getattr(record, field):
                    raise _clash(folder, f'the {subject} of "{record.name}"')
    return list(by_name.values())


def _merged_methods(records: list[MethodRecord], folder: Path) -> list[MethodRecord]:
    by_label: dict[str, MethodRecord] = {}
    for record in records:
        known = by_label.setdefault(record.label, record)
        if any(getattr(known, field) != getattr(record, field) for field in _METHOD_FIELDS_TO_MATCH):
            raise _clash(folder, f'the parameters of "{record.label}"')
    return list(by_label.values())


def _clash(folder: Path, subject: str) -> InputError:
    return InputError(
        f"{folder} cannot be merged with the folders before it: they differ in {subject}. "
        "Report them apart, or run them again with settings that agree and labels that differ."
    )
