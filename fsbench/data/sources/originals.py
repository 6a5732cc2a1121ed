"""Catalogue tables from public files on GitHub, each pinned to a commit and a SHA-256.

`originals.toml` lists the files, and the steps that turn each into the catalogue's table.
"""

import gzip
import hashlib
import io
import os
import re
import tomllib
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from fsbench.core.dataset import Dataset
from fsbench.data.formats.frames import table_from_frame
from fsbench.data.formats.registry import read_bytes
from fsbench.data.parsing.raw_table import RawTable
from fsbench.data.sources.cache import Download, cached
from fsbench.data.spec import ReadOptions
from fsbench.errors import FetchError

_SERVER = "https://raw.githubusercontent.com"


@dataclass(frozen=True)
class Original:
    """A public file, and its recipe. The comments in `originals.toml` explain the fields."""

    url: str
    sha256: str
    checksum: str
    rounded_checksum: str = ""
    format: str = ""
    parser: str = ""
    names: list[str] = field(default_factory=list)
    classes: list[str] = field(default_factory=list)
    drop: list[str] = field(default_factory=list)
    rename: dict[str, str] = field(default_factory=dict)
    first_rows: int | None = None
    sort_levels: bool = False


@cache
def _entries() -> dict[str, dict]:
    return tomllib.loads(Path(__file__).with_name("originals.toml").read_text(encoding="utf-8"))


def find_original(name: str) -> Original | None:
    entry = _entries()["files"].get(name)
    return Original(**entry) if entry else None


def instructions(name: str) -> str:
    """How to get a table that fsbench cannot download."""
    steps = " ".join(_entries()["instructions"].get(name, "").split())
    return f"fsbench cannot download it. {steps} Then set FSBENCH_DATA to the folder that holds {name}.csv."


def original_table(original: Original, offline: bool) -> RawTable:
    _, raw = cached("github", original.sha256, offline, lambda: _fetch(original))
    table = _prepared(raw, original)
    table.origin = {"file_url": f"{_SERVER}/{original.url}"}
    return table


def _fetch(original: Original) -> Download:
    from fsbench.data.sources import http

    server = os.environ.get("FSBENCH_GITHUB_URL", _SERVER).rstrip("/")
    with http.talking_to("GitHub", server):
        raw = http.download(f"{server}/{original.url}")
    if all(
        hashlib.sha256(form).hexdigest() != original.sha256 for form in (raw, raw.replace(b"\r\n", b"\n"))
    ):
        raise FetchError(
            "The download from GitHub is corrupt: its checksum differs. Try again, or set FSBENCH_DATA to a "
            "folder that holds a copy."
        )
    return {"url": original.url}, raw


def _prepared(raw: bytes, original: Original) -> RawTable:
    suffix = Path(original.url).suffix
    if suffix == ".gz":
        raw = gzip.decompress(raw)
    table = read_bytes(raw, original.format or suffix, ReadOptions(header=0 if original.names else None))
    names = original.names or table.names
    for pattern, replacement in original.rename.items():
        names = [re.sub(f"^{pattern}$", replacement, name) for name in names]
    table.targets = [names[table.names.index(name)] for name in table.targets]
    table.names = list(names)
    if original.classes:
        table.declare(len(names) - 1, original.classes)
    if not (original.drop or original.first_rows or original.sort_levels):
        return table
    frame = pd.DataFrame({name: table.parsed(j) for j, name in enumerate(names) if name not in original.drop})
    if original.parser == "pandas":
        numbers = pd.read_csv(io.BytesIO(raw), usecols=list(frame.select_dtypes(float)))
        frame[numbers.columns] = numbers
    table = table_from_frame(frame.iloc[: original.first_rows], ReadOptions())
    table.dtypes.clear()
    return table


def rounded_checksum(dataset: Dataset) -> str:
    """The checksum of the features in single precision, which a difference in the last digit leaves alone."""
    return replace(dataset, columns=dataset.columns.astype(np.float32).astype(float)).checksum


def with_listed_checksum(dataset: Dataset, original: Original) -> Dataset:
    """The dataset under the checksum of the stored results' copy, if the two differ only in last digits."""
    if not original.rounded_checksum or rounded_checksum(dataset) != original.rounded_checksum:
        return dataset
    return replace(dataset, checksum_aliases={dataset.checksum: original.checksum})
