"""Datasets from OpenML."""

import hashlib
import os

from fsbench.data.formats.registry import read_bytes
from fsbench.data.parsing.raw_table import RawTable
from fsbench.data.sources.cache import cached
from fsbench.data.sources.openml_client import ask, fetch_dataset, find_dataset, find_suite
from fsbench.data.spec import ReadOptions

_SERVER = "https://www.openml.org"
_API = "/api/v1/xml"


def openml_table(key: str, offline: bool) -> RawTable:
    """`key` is an id, a name, or name@version."""
    if not key.isdecimal():
        key = str(
            cached("openml", f"name-{key}", offline, lambda: ask(find_dataset, key, _address()))[0]["id"]
        )
    facts, raw = cached("openml", str(int(key)), offline, lambda: ask(fetch_dataset, key, _address()))
    table = read_bytes(raw, ".arff", ReadOptions())
    table.targets, table.needs_target = facts["targets"], True
    for names in facts["ignored"]:  # each is a column's name, or a list of them
        table.ignored += (
            [names] if names in table.names else [name.strip(" \"'") for name in names.split(",")]
        )
    table.origin = {"openml_id": key, "version": facts["version"], "url": f"{_SERVER}/d/{key}"}
    table.origin |= {"title": facts["name"], "md5": hashlib.md5(raw, usedforsecurity=False).hexdigest()}
    if facts["status"] != "active":
        table.warnings.append(f"OpenML lists this dataset as {facts['status']}. It may have known faults.")
    return table


def suite_members(key: str, offline: bool) -> list[int]:
    return cached("openml", f"suite-{key}", offline, lambda: ask(find_suite, key, _address()))[0]["ids"]


def _address() -> str:
    return os.environ.get("FSBENCH_OPENML_URL", _SERVER).rstrip("/").removesuffix(_API) + _API
