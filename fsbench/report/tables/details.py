"""The tables of searches, sizes, datasets and parameters."""

import json
from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from fsbench.report.analysis.comparison import Block, Comparison
from fsbench.report.analysis.scores import Entry, sample_sd
from fsbench.report.tables.table import Forms, Record, Table, by_block, listed
from fsbench.store.records import DatasetRecord, Design, MethodRecord


def detail_tables(comparison: Comparison, design: Design) -> Iterator[Table]:
    note = (
        "Training figures, not estimates for new rows. At best counts the searches that reached the best "
        "fitness of any. A win is outright or shared among the selectors on one split and run."
    )
    yield by_block(comparison, "fitness", "Fitness of the searches", note, partial(_fitness, comparison), 2)
    note = "Optimistic: k is chosen by the very scores that are shown. `k: auto` gives an honest figure."
    forms: Forms = {f"{name}_optimistic": measure.text for name, measure in comparison.measures.items()}
    yield _plain("best_k", "Best over k", note, list(_best_over_k(comparison)), forms)
    note = "The checksum is the SHA-256 of the table as read."
    yield _plain("datasets", "Datasets", note, list(map(_dataset, design.datasets)))
    methods = [_method(method, "selector") for method in design.selectors]
    methods += [_method(method, "classifier") for method in design.classifiers]
    yield _plain("parameters", "Parameters", "As resolved, defaults included.", methods)


def _plain(name: str, title: str, note: str, records: list[Record], forms: Forms | None = None) -> Table:
    sections = [listed("", records, forms=forms)] if records else []
    return Table(name, title, note, pd.DataFrame(records, dtype=object), sections)


def _method(method: MethodRecord, kind: str) -> Record:
    parameters = method.plugin.get("defaults", {}) | method.parameters
    written = (
        f"{key}: {v if isinstance(v, str) else json.dumps(v, default=str)}" for key, v in parameters.items()
    )
    record = {"label": method.label, "kind": kind, "method": method.name, "parameters": ", ".join(written)}
    if method.judge:
        record["judge"] = method.judge
    if package := package_of(method):
        record["package"] = package
    return record


def package_of(method: MethodRecord) -> str:
    return " ".join(filter(None, [method.plugin.get("package"), method.plugin.get("version")]))


def searches_on(block: Block, dataset: str) -> dict[str, Entry]:
    return {s: entry for s, entry in block.entries_on(dataset).items() if any(r.trace for r in entry.results)}


def proposals(entry: Entry) -> float:
    """The mean number of subsets that a search proposed."""
    return float(np.mean([result.trace[-1][0] for result in entry.results if result.trace]))


def _fitness(comparison: Comparison, block: Block) -> Iterator[Record]:
    for dataset in block.datasets:
        if not (searches := searches_on(block, dataset)):
            continue
        fitness = {selector: _fitness_values(entry, comparison) for selector, entry in searches.items()}
        runs = np.arange(max(entry.n_runs for entry in searches.values()))
        aligned = np.array([own[:, runs % own.shape[1]] for own in fitness.values()])
        wins = aligned >= aligned.max(axis=0)
        for (selector, own), won in zip(fitness.items(), wins, strict=True):
            yield {
                "dataset": dataset,
                "selector": selector,
                "runs": own.size,
                "best": own.max(),
                "mean": own.mean(),
                "worst": own.min(),
                "sd": sample_sd(own.ravel()),
                "at_best": (own >= aligned.max()).sum(),
                "outright_wins": (won & (wins.sum(axis=0) == 1))[:, : own.shape[1]].sum(),
                "shared_wins": (won & (wins.sum(axis=0) > 1))[:, : own.shape[1]].sum(),
                "distinct_subsets": round(np.mean([r.evaluations or 0 for r in searches[selector].results])),
                "subsets_proposed": round(proposals(searches[selector])),
            }


def _fitness_values(entry: Entry, comparison: Comparison) -> np.ndarray:
    """(splits, runs). With every row in sight, one search serves all the folds of a repeat."""
    grid = entry.grid[:, :1] if comparison.optimistic else entry.grid
    return np.array([result.fitness for result in grid.ravel()], float).reshape(-1, entry.n_runs)


def _best_over_k(comparison: Comparison) -> Iterator[Record]:
    for blocks in comparison.series_over_k():
        lead = blocks[0].measures[blocks[0].lead]
        means = pd.concat({block.k: block.means(lead.name) for block in blocks})
        for dataset, scores in means.groupby(level=1, sort=False):
            for selector, line in scores.dropna(axis=1, how="all").items():
                place = (line * lead.direction).idxmax()
                yield {
                    "dataset": dataset,
                    "selector": selector,
                    "classifier": blocks[0].classifier,
                    "k": place[0] if line.nunique() > 1 else "any",
                    f"{lead.name}_optimistic": line[place],
                }


def repository_ids(record: DatasetRecord) -> list[str]:
    places = {"openml_id": "OpenML", "uci_id": "UCI"}
    return [f"{name} {record.origin[key]}" for key, name in places.items() if key in record.origin]


def _dataset(record: DatasetRecord) -> Record:
    ids = repository_ids(record)
    source = " ".join([*ids, "(local copy)"] if "copy" in record.origin else ids)
    shape = {"rows": record.n_rows, "features": len(record.feature_names), "classes": len(record.classes)}
    facts = {
        "The target is a quantity.": not record.classes,
        "Splits follow time.": record.timed,
        "Rows are weighted.": record.weighted,
        f"Decoys among the features: {len(record.decoys)}.": record.decoys,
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
    }
