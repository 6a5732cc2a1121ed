"""Saving the results that can still be read from a damaged store."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path

from fsbench.store.encoding import decoded
from fsbench.store.records import Result

DAMAGED_NAME = "results.damaged.sqlite"
_LEAST_BYTES_PER_RESULT = 200


def salvaged(folder: Path) -> Iterator[Result]:
    """Rows are asked for one by one, since a scan would stop at the first bad page."""
    path = folder / DAMAGED_NAME
    if not path.is_file():
        return
    with closing(sqlite3.connect(f"{path.resolve().as_uri()}?immutable=1", uri=True)) as database:
        database.execute("PRAGMA writable_schema = ON")  # else a file that is cut short is refused whole
        for number in range(1, path.stat().st_size // _LEAST_BYTES_PER_RESULT):
            with suppress(sqlite3.DatabaseError, ValueError, TypeError):
                row = database.execute("SELECT key, body FROM results WHERE rowid = ?", [number]).fetchone()
                if row and (result := decoded(row[1])[0]).key == row[0]:
                    yield result
