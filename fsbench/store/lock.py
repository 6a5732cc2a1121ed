"""One run at a time in a folder, so that a second does not repeat the first one's work."""

import logging
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from fsbench.store.database import explained

logger = logging.getLogger(__name__)
_SECONDS_PER_TRY = 0.25


@contextmanager
def own_turn(folder: Path, shard: tuple[int, int]) -> Iterator[None]:
    """The lock is SQLite's, on an empty file: it works where the store does, and ends with its process."""
    path = folder / f".running-{shard[0]}-of-{shard[1]}"
    with explained(path):
        if (lock := _locked(path)) is None:
            logger.warning(
                "Another run is at work in %s. Waiting for it, to compute only what it leaves.", folder
            )
        while lock is None:
            lock = _locked(path)
    try:
        with closing(lock):
            yield
    finally:
        with suppress(OSError):
            path.unlink()


def _locked(path: Path) -> sqlite3.Connection | None:
    connection = sqlite3.connect(path, timeout=_SECONDS_PER_TRY, isolation_level=None)
    try:
        connection.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
    except sqlite3.OperationalError as error:
        connection.close()
        if error.sqlite_errorname != "SQLITE_BUSY":
            raise
        return None
    return connection
