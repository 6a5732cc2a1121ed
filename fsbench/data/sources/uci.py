"""Datasets from the UCI Machine Learning Repository's API."""

import json
import os
from dataclasses import replace

from fsbench.data.formats.registry import read_bytes
from fsbench.data.parsing.raw_table import RawTable
from fsbench.data.sources import http
from fsbench.data.sources.cache import Download, cached
from fsbench.data.spec import ReadOptions
from fsbench.errors import FetchError, InputError

_SERVER = "https://archive.ics.uci.edu"
_API = "/api/dataset"


def uci_table(key: str, options: ReadOptions, offline: bool) -> RawTable:
    facts, raw = cached("uci", key, offline, lambda: _fetch(key))
    table = _read(raw, options)
    roles = facts["roles"]
    table.targets, table.needs_target = [name for name in roles if roles[name] == "Target"], True
    for j, name in enumerate(table.names):
        declared = name if name in roles else table.names[table.repeats.get(j, j)]
        if roles.get(declared, "Feature") != "Feature":
            table.ignored.append(name)
        if declared in facts["nominal"]:
            table.make_nominal(j)
            table.problems.pop(j, None)
    table.origin = {"uci_id": facts["id"], "title": facts["name"], "url": f"{_SERVER}/dataset/{facts['id']}"}
    return table


def _read(raw: bytes, options: ReadOptions) -> RawTable:
    return read_bytes(
        raw, ".csv", replace(options, separator=",", header=1, missing=(*options.missing, "NaN"))
    )


def _fetch(key: str) -> Download:
    server = os.environ.get("FSBENCH_UCI_URL", _SERVER).rstrip("/").removesuffix(_API).removesuffix("/api")
    with http.talking_to("UCI", server):
        body = http.download(server + _API, accept=(404,), params={"id" if key.isdecimal() else "name": key})
        try:
            answer = json.loads(body)
            if answer["status"] != 200:
                raise FetchError(f"Not found at UCI (status {answer['status']}). Check the id or name.")
            data = answer["data"]
            variables = {variable["name"].strip(): variable for variable in data["variables"] or []}
            facts = {"id": str(data["uci_id"]), "name": data["name"]}
            facts["roles"] = {name: variable["role"] for name, variable in variables.items()}
            facts["nominal"] = [
                name for name, v in variables.items() if v["type"] in ("Categorical", "Binary")
            ]
        except (ValueError, KeyError, TypeError, AttributeError):
            raise FetchError(
                "UCI answered something other than JSON, such as an HTML page. Try later."
            ) from None
        if not data.get("data_url"):
            raise FetchError(
                "UCI offers this dataset as an archive only. Use its OpenML copy, or a local file."
            )
        raw = http.download(data["data_url"])
    # UCI gives no checksum, so only a table that reads, with the announced columns, is kept.
    try:
        if raw.lstrip()[:1] == b"<":
            raise InputError("It is an HTML page.")
        if variables and not set(variables) & set(_read(raw, ReadOptions()).names):
            raise InputError("It lacks the announced columns.")
    except InputError as error:
        raise FetchError(f"The download from UCI is corrupt. {error}") from None
    return facts, raw
