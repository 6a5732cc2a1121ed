"""The datasets known by name."""

import csv
import os
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from fsbench.core.dataset import CLASSIFICATION, REGRESSION, Dataset
from fsbench.data.formats.registry import is_table, read_file, split_name
from fsbench.data.parsing.raw_table import RawTable
from fsbench.data.sources.originals import find_original, instructions, original_table
from fsbench.data.spec import ReadOptions
from fsbench.errors import FetchError
from fsbench.names import match_name


@dataclass(frozen=True)
class Listing:
    name: str
    collection: str
    rows: str
    features: str
    classes: str  # empty for a numeric target
    target: str
    drop: str
    group: str
    time: str
    openml_id: str
    md5: str  # of OpenML's file, where it is known
    credit: str
    caution: str

    @property
    def task(self) -> str:
        return CLASSIFICATION if self.classes else REGRESSION


@cache
def catalogue() -> dict[str, Listing]:
    lines = Path(__file__).with_name("catalogue.csv").read_text(encoding="utf-8").splitlines()
    return {row["name"]: Listing(**row) for row in csv.DictReader(lines)}


def local_copy(name: str) -> Path | None:
    """The first `<name>.<extension>` in the folders of FSBENCH_DATA."""
    for folder in filter(None, os.environ.get("FSBENCH_DATA", "").split(os.pathsep)):
        for path in sorted(Path(folder).expanduser().rglob(f"{name}.*")):
            if split_name(path)[0] == name and is_table(path):
                return path
    return None


def where_from(listing: Listing) -> str:
    """Where `listed_table` would get the table."""
    if local_copy(listing.name):
        return "FSBENCH_DATA"
    if listing.openml_id:
        return f"openml:{listing.openml_id}"
    return "GitHub" if find_original(listing.name) else "needs a copy in FSBENCH_DATA"


def listed_table(listing: Listing, options: ReadOptions, offline: bool, pinned: bool = False) -> RawTable:
    """A local copy, else OpenML's, else the pinned file on GitHub. With `pinned`, GitHub comes before OpenML.

    OpenML's copy can order its levels differently, and so has a checksum of its own. A `pinned` table has
    the same values whether it is local or downloaded, so its samples and decoys are the same too.
    """
    original = find_original(listing.name)
    if path := local_copy(listing.name):
        table = read_file(path, options)
        table.choices.insert(0, f"file: {path}")
        if listing.openml_id:
            table.origin = {
                "openml_id": listing.openml_id,
                "url": f"https://www.openml.org/d/{listing.openml_id}",
            }
            table.origin["copy"] = "local"
    elif original and (pinned or not listing.openml_id):
        table = original_table(original, offline)
    elif listing.openml_id:
        from fsbench.data.sources.openml import openml_table

        table = openml_table(listing.openml_id, offline)
        if listing.md5 and listing.md5 != table.origin["md5"]:
            table.warnings.append(
                "OpenML's file is not the one that the catalogue lists: its checksum differs."
            )
    else:
        raise FetchError(instructions(listing.name))
    if pinned and original and original.rounded_checksum:
        table.values = table.values.astype(np.float32).astype(float)
        table.notes.append(
            "Numbers are rounded to single precision, in which all copies of this table agree."
        )
    if len(table.targets) != 1 and (target := match_name(listing.target, table.names)):
        table.targets = [target]
    table.ignored = [
        *table.ignored,
        *filter(None, (match_name(c, table.names) for c in listing.drop.split(";") if c)),
    ]
    table.remarks.clear()  # in these tables, a text such as "None" is known to be a category
    table.task = listing.task
    table.roles |= {role: name for role, name in (("group", listing.group), ("time", listing.time)) if name}
    if listing.caution:
        table.warnings.append(listing.caution)
    table.origin["credit"] = listing.credit
    return table


def shape_warnings(listing: Listing, dataset: Dataset, n_rows: int) -> list[str]:
    left_out = sum(len(notice.columns) for notice in dataset.notices if notice.kind == "unusable")
    found = n_rows, dataset.n_features + left_out, dataset.n_classes
    expected = int(listing.rows), int(listing.features), int(listing.classes or 0)
    message = "It has {} rows, {} features and {} classes, where the catalogue lists {}, {} and {}."
    return [message.format(*found, *expected)] if found != expected else []
