"""Downloads kept on disk: a JSON record each, and the bytes under their own SHA-256.

Both are written atomically, the record last, so a reader sees the old entry or the new one.
"""

import hashlib
import json
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any
from urllib.parse import quote

from platformdirs import user_cache_path

from fsbench.errors import FetchError
from fsbench.outputs import write_whole

FORMAT = 1
Download = tuple[dict[str, Any], bytes]


def cache_folder() -> Path:
    return Path(os.environ.get("FSBENCH_CACHE") or user_cache_path("fsbench")) / f"format-{FORMAT}"


def cached(service: str, key: str, offline: bool, fetch: Callable[[], Download]) -> Download:
    """The stored facts and bytes, fetched first if they are absent or damaged."""
    record = cache_folder() / service / f"{quote(key, safe='')[:200]}.json"
    try:
        entry = json.loads(record.read_bytes())
        raw = (record.parent / entry["sha256"]).read_bytes()
        if hashlib.sha256(raw).hexdigest() == entry["sha256"]:
            return entry["facts"], raw
    except (OSError, ValueError, KeyError, TypeError):
        pass
    if offline:
        state = "damaged in" if record.exists() else "not in"
        raise FetchError(
            f"It is {state} the cache, and --offline forbids a download. FSBENCH_DATA can supply it."
        )
    facts, raw = fetch()
    digest = hashlib.sha256(raw).hexdigest()
    write_whole(record.parent / digest, raw)
    write_whole(record, json.dumps({"sha256": digest, "facts": facts}))
    return facts, raw
