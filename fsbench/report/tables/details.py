"""The tables of datasets and parameters."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from fsbench.report.analysis.comparison import Block, Comparison
from fsbench.report.analysis.scores import size_penalty
from fsbench.report.tables.table import Record, Table, by_block, listed
from fsbench.store.records import DatasetRecord, Design, MethodRecord

# A study sets these itself, so a plug-in's defaults for them, which earlier releases stored, never applied.
_STUDY_PARAMETERS = ("k", "classifier", "cv", "metric", "task", "random_state")


def detail_tables(comparison: Comparison, design: Design) -> Iterator[Table]:
    note = "The checksum is the start of the SHA-256 of the table as it was read."
    yield _plain("datasets", "Datasets", note, list(map(_dataset, design.datasets)))
    methods = [_method(method, "selector") for method in design.selectors]
    methods += [_method(method, "classifier") for method in design.classifiers]
    yield _plain("parameters", "Parameters", "What each method ran with, defaults included.", methods)
    note = "The values that the model's own search chose on the training rows, and on how many splits."
    yield by_block(comparison, "tuned", "Tuned parameters", note, _tuned, 3)


def _plain(name: str, title: str, note: str, records: list[Record]) -> Table:
    return Table(name, title, note, pd.DataFrame(records, dtype=object), [listed("", records)])


def parameters_of(method: MethodRecord) -> dict[str, Any]:
    """The parameters that the method really ran with."""
    defaults = {k: v for k, v in method.plugin.get("defaults", {}).items() if k not in _STUDY_PARAMETERS}
    parameters = dict(method.resolved or defaults | method.parameters)
    if "size_penalty" in parameters and parameters["size_penalty"] != size_penalty(method):
        del parameters["size_penalty"]
    if method.sizes:
        parameters["k"] = " / ".join(method.sizes)
    return parameters


def written(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, default=str, ensure_ascii=False)


def _listing(parameters: Mapping[str, Any]) -> str:
    return ", ".join(f"{key}: {written(value)}" for key, value in parameters.items())


def _method(method: MethodRecord, kind: str) -> Record:
    record = {"label": method.label, "kind": kind, "method": method.name}
    record["parameters"] = _listing(parameters_of(method))
    if method.judge:
        record["judge"] = method.judge
    if package := package_of(method):
        record["package"] = package
    return record


def package_of(method: MethodRecord) -> str:
    return " ".join(filter(None, [method.plugin.get("package"), method.plugin.get("version")]))


def _tuned(block: Block) -> Iterator[Record]:
    for (dataset, selector), entry in block.entries.items():
        for parameter in dict.fromkeys(key for result in entry.results for key in result.tuned):
            counts = Counter(written(r.tuned[parameter]) for r in entry.results if parameter in r.tuned)
            chosen = ", ".join(f"{value} ({count})" for value, count in counts.most_common())
            yield {"dataset": dataset, "selector": selector, "parameter": parameter, "values": chosen}


def repository_ids(record: DatasetRecord) -> list[str]:
    places = {"openml_id": "OpenML", "uci_id": "UCI"}
    return [f"{name} {record.origin[key]}" for key, name in places.items() if key in record.origin]


def _dataset(record: DatasetRecord) -> Record:
    ids = repository_ids(record)
    source = " ".join([*ids, "(local copy)"] if "copy" in record.origin else ids)
    shape = {"rows": record.n_rows, "features": len(record.feature_names), "classes": len(record.classes)}
    facts = {
        f'The event column is "{record.event}".': record.event,
        "Splits follow time.": record.timed,
        "Rows are weighted.": record.weighted,
        f"Decoys among the features: {len(record.decoys)}.": record.decoys,
        f"Rules: {_listing(record.rules)}.": record.rules,
    }
    notes = [fact for fact, holds in facts.items() if holds] + record.warnings
    return {
        "dataset": record.name,
        **{key: count or None for key, count in shape.items()},
        "target": record.target,
        "source": source or record.origin.get("source"),
        "checksum": record.checksum[:16],
        "credit": record.origin.get("credit"),
        "note": f"missing: {record.error}" if record.error else " ".join(notes),
        "task": None if record.error else record.task,
        **({} if record.n_events is None else {"events": record.n_events}),
    }
