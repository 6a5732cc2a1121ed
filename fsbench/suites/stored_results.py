"""A suite's shipped results: each fold's subset and scores, and what made them."""

import hashlib
import json
import lzma
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from fsbench.outputs import write_whole
from fsbench.store.records import Cell, Result, Study
from fsbench.suites.manifest import Suite

# The other metrics would make the wheel too large.
_METRICS = ("accuracy", "f_measure", "auc", "r2", "rmse", "decoys_selected")
_TIMES = ("select_seconds", "total_seconds")


@dataclass(frozen=True)
class StoredResults:
    """Times are multiples of the reference selector's mean time to select, on the machine that ran them."""

    rows: dict[Cell, dict[str, Any]]
    # Per dataset and selector, a digest of the result keys, which cover the table, the splits and the methods
    digests: dict[str, dict[str, str]]

    @classmethod
    def read(cls, suite: Suite) -> "StoredResults":
        path = suite.folder / f"{suite.name}.csv.xz"
        # Python's own parser keeps the last digit, on which a tie with a newcomer depends.
        exact = dict.fromkeys(_METRICS, lambda text: float(text or "nan"))
        frame = pd.read_csv(path, dtype={"k": str, "features": str}, converters=exact)
        rows = frame.fillna({"k": "", "features": ""}).to_dict("records")
        return cls({Cell(*map(row.get, Cell._fields)): row for row in rows}, provenance(suite)["digests"])

    def matching(self, keys: Mapping[Cell, str]) -> list[Cell]:
        """The cells of a plan whose stored results were made from the same table, splits and methods."""
        today = _digests(keys)
        return [
            cell
            for cell in keys
            if today[cell.dataset][cell.selector] == self.digests.get(cell.dataset, {}).get(cell.selector)
        ]

    def result(self, cell: Cell, key: str, reference_seconds: float = 1.0) -> Result:
        row = self.rows[cell]
        return Result(
            key,
            features=[int(feature) for feature in row["features"].split()],
            metrics={name: row[name] for name in _METRICS if pd.notna(row.get(name))},
            n_train=row["n_train"],
            n_test=row["n_test"],
            select_seconds=row["select_seconds"] * reference_seconds,
            total_seconds=row["total_seconds"] * reference_seconds,
        )


def provenance(suite: Suite) -> dict[str, Any]:
    """The suite's `version`, the `versions` of the libraries that made its results, and their `digests`."""
    return json.loads((suite.folder / f"{suite.name}.json").read_text("utf-8"))


def write_stored(suite: Suite, study: Study) -> None:
    results = {cell: result for cell, result in study.results.items() if result}
    frame = pd.DataFrame(
        {
            **cell._asdict(),
            "features": " ".join(map(str, result.features)),
            **{name: result.metrics[name] for name in _METRICS if name in result.metrics},
            **{name: getattr(result, name) for name in ("n_train", "n_test", *_TIMES)},
        }
        for cell, result in results.items()
    )
    reference_seconds = frame.loc[frame["selector"] == suite.reference, "select_seconds"].mean()
    for name in _TIMES:
        frame[name] = (frame[name] / reference_seconds).map("{:.3g}".format)
    text = frame.to_csv(index=False, lineterminator="\n")
    write_whole(suite.folder / f"{suite.name}.csv.xz", lzma.compress(text.encode()))
    digests = _digests({cell: result.key for cell, result in results.items()})
    record = {"version": suite.version, "versions": study.design.versions, "digests": digests}
    write_whole(suite.folder / f"{suite.name}.json", json.dumps(record, indent=0) + "\n")


def _digests(keys: Mapping[Cell, str]) -> dict[str, dict[str, str]]:
    grouped: dict[str, dict[str, list[str]]] = {}
    for cell in sorted(keys):
        grouped.setdefault(cell.dataset, {}).setdefault(cell.selector, []).append(keys[cell])
    return {
        dataset: {
            label: hashlib.sha256("".join(own).encode()).hexdigest()[:12] for label, own in each.items()
        }
        for dataset, each in grouped.items()
    }
