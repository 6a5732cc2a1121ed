"""Calls of OpenML's own client, whose cache and parser are not used.

The client keeps its settings in globals and has no time-outs. So it runs in a process of its own,
where setting those touches nothing of the calling program's.
"""

import hashlib
import logging
import os
import re
import tempfile
from collections.abc import Callable
from functools import cache, partialmethod
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import requests
from joblib.externals.loky import BrokenProcessPool, ProcessPoolExecutor

from fsbench.data.sources import http
from fsbench.data.sources.cache import Download
from fsbench.errors import FetchError, FsbenchError

_NOT_FOUND = "Not found on OpenML. Check the id or name; a name without @version finds active datasets only."
_IDLE_SECONDS = 15  # then the process ends, and the next call starts another
_UNTIMED_REQUEST = requests.Session.request

Call = Callable[[Any, str], Download]  # from the openml module and a key


def ask(call: Call, key: str, server: str) -> Download:
    with http.talking_to("OpenML", server):
        try:
            return _process().submit(_answer, call, key, server, http.TIMEOUT, http.TRIES).result()
        except BrokenProcessPool:
            _process.cache_clear()
            raise FetchError("OpenML's client died, perhaps for lack of memory.") from None


@cache
def _process() -> ProcessPoolExecutor:
    return ProcessPoolExecutor(1, timeout=_IDLE_SECONDS)


def _answer(call: Call, key: str, server: str, timeout: tuple[float, float], tries: int) -> Download:
    """Runs in the client's process: with no key, no Parquet, time-outs and an empty folder."""
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(OPENML_CACHE_DIR=folder, XDG_CONFIG_HOME=folder, OPENML_SKIP_PARQUET="true")
        logging.disable()
        requests.Session.request = partialmethod(_UNTIMED_REQUEST, timeout=timeout)  # type: ignore[method-assign,assignment]
        import openml

        openml.config.server, openml.config.apikey = server, ""
        openml.config.set_retry_policy("human", min(tries, 2))
        openml.config.set_root_cache_directory(folder)
        try:
            return call(openml, key)
        except (FsbenchError, OSError):  # requests' errors are OSErrors
            raise
        except Exception as error:
            raise FetchError(_explain(error, openml.exceptions)) from None


def find_suite(openml: Any, key: str) -> Download:
    return {"ids": list(map(int, openml.study.get_suite(key).data))}, b""


def find_dataset(openml: Any, key: str) -> Download:
    name, _, version = key.partition("@")
    for status in (None, "all") if version else ("active",):  # unless asked, only active ones are listed
        listed = openml.datasets.list_datasets(
            data_name=name, data_version=version or None, status=status, output_format="dataframe"
        )
        if len(listed):
            return {"id": int(listed["did"].min())}, b""
    raise FetchError(_NOT_FOUND)


def fetch_dataset(openml: Any, key: str) -> Download:
    try:
        found = openml.datasets.get_dataset(int(key), download_data=True)
        raw = Path(found.data_file).read_bytes()
    except openml.exceptions.OpenMLHashException:
        # The client hashes decoded text, and so rejects intact files in other encodings.
        found = openml.datasets.get_dataset(int(key))
        raw = http.download(found.url)
        if hashlib.md5(raw, usedforsecurity=False).hexdigest() != found.md5_checksum:
            raise FetchError(
                "The download from OpenML is corrupt: its checksum differs. Try again."
            ) from None
    description = next(Path(openml.config.get_cache_directory()).rglob("description.xml"))
    targets = (found.default_target_attribute or "").split(",")
    return {
        "name": found.name,
        "version": str(found.version),
        "status": ElementTree.parse(description).findtext("{*}status") or "active",
        "targets": [name.strip() for name in targets if name.strip()],
        "ignored": [*filter(None, [found.row_id_attribute]), *(found.ignore_attribute or [])],
    }, raw


def _explain(error: Exception, kinds: Any) -> str:
    if isinstance(error, kinds.OpenMLPrivateDatasetError):
        return "This OpenML dataset is private."
    if isinstance(error, kinds.OpenMLServerNoResult | RuntimeError) or getattr(error, "code", None) == 601:
        return _NOT_FOUND
    if isinstance(error, kinds.OpenMLServerException):
        return f"OpenML refused (code {error.code}): {str(error.message).splitlines()[0][:200]}"
    status = re.search(r"Status code: (\d+)", str(error))
    answer = f"HTTP {status[1]}" if status else "something other than its API's XML, such as an HTML page"
    return f"OpenML answered {answer}. Try again later, or set FSBENCH_DATA to a folder that holds the files."
