"""The SQLite file: results under the hash of what determines them, and the latest design that uses them."""

import json
import re
import sqlite3
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path

from fsbench.errors import FsbenchError, InputError, WriteError
from fsbench.store.encoding import decoded, encoded
from fsbench.store.records import Cell, DatasetRecord, Design, MethodRecord, MetricRecord, Result
from fsbench.store.salvage import DAMAGED_NAME

FILE_NAME = "results.sqlite"
FORMAT = 3
_APPLICATION_ID = int.from_bytes(b"fsbn")
_SECONDS_BETWEEN_COMMITS = 0.5
_SELECTION = re.compile(r'"selection": "([^"]+)"')
_LOCKING_ERRORS = (
    *("SQLITE_BUSY", "SQLITE_PROTOCOL", "SQLITE_NOLFS", "SQLITE_IOERR_LOCK", "SQLITE_IOERR_RDLOCK"),
    *("SQLITE_IOERR_UNLOCK", "SQLITE_IOERR_CHECKRESERVEDLOCK"),
)
_SCHEMA = (
    "CREATE TABLE design (body TEXT NOT NULL)",
    "CREATE TABLE results (key TEXT PRIMARY KEY, failed INT NOT NULL, body TEXT NOT NULL)",
    f"PRAGMA application_id = {_APPLICATION_ID}",
)
# Format 1 had no `run`. Formats 1 and 2 lack some fields of the records, which take their defaults.
# Both are read as they are, and upgraded with the next design.
_CELLS = (
    "CREATE TABLE cells (dataset TEXT, selector TEXT, classifier TEXT, k TEXT, repeat INT, fold INT, "
    "run INT, key TEXT)"
)


class Store:
    """Use as a context manager: leaving it, for any reason, saves the results added so far.

    The rollback journal is kept, not WAL, which fails on the network disks of clusters.
    """

    def __init__(self, folder: Path) -> None:
        self.path = folder / FILE_NAME
        self.edited: set[str] = set()  # the keys of the results read so far that fail their checksums
        self._unsaved: list[Result] = []
        self._saved_at = 0.0

    def __enter__(self) -> "Store":
        with explained(self.path):
            self._connection = sqlite3.connect(self.path, timeout=60, isolation_level=None)
        try:
            self._has_schema()
        except FsbenchError:
            self._connection.close()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        try:
            self.save()
        finally:
            self._connection.close()

    def write_design(self, design: Design, keys: Mapping[Cell, str]) -> None:
        with self._transaction("IMMEDIATE") as database:
            if not self._has_schema():
                for statement in _SCHEMA:
                    database.execute(statement)
            database.execute("DELETE FROM design")
            database.execute("DROP TABLE IF EXISTS cells")
            database.execute(_CELLS)
            database.execute(f"PRAGMA user_version = {FORMAT}")
            database.execute("INSERT INTO design VALUES (?)", [json.dumps(asdict(design), default=str)])
            cells = ((*cell, key) for cell, key in keys.items())
            database.executemany("INSERT INTO cells VALUES (?, ?, ?, ?, ?, ?, ?, ?)", cells)

    def read_design(self) -> tuple[Design, dict[Cell, str]]:
        with self._transaction("DEFERRED") as database:
            if not self._has_schema():
                raise InputError(f"{self.path} holds no study yet. Start one with `fsbench run`.")
            if (row := database.execute("SELECT body FROM design").fetchone()) is None:
                raise InputError(
                    f"{self.path} has lost its design. `fsbench run` with its config restores it."
                )
            body = json.loads(row[0])
            keys = {Cell(*cell): key for *cell, key in database.execute("SELECT * FROM cells ORDER BY rowid")}
        body["datasets"] = [DatasetRecord(**record) for record in body["datasets"]]
        for kind in ("selectors", "classifiers"):
            body[kind] = [MethodRecord(**record) for record in body[kind]]
        if "metrics" in body:
            body["metrics"] = {
                name: MetricRecord(**record | {"bounds": tuple(record["bounds"])})
                for name, record in body["metrics"].items()
            }
        return Design(**body), keys

    def read_versions(self) -> list[dict[str, str]]:
        """The library versions of each run that computed results, the latest last."""
        with self._transaction("DEFERRED") as database:
            row = database.execute("SELECT body FROM design").fetchone() if self._has_schema() else None
            body = json.loads(row[0]) if row else None
        return [*body.get("earlier_versions", []), body["versions"]] if body else []

    def read_results(self, keys: Iterable[str]) -> dict[str, Result]:
        wanted = set(keys)
        with self._transaction("DEFERRED") as database:
            rows = database.execute("SELECT key, body FROM results") if self._has_schema() else []
            read = {key: decoded(body) for key, body in rows if key in wanted}
        self.edited.update(key for key, (result, is_edited) in read.items() if is_edited or result.key != key)
        return {key: result for key, (result, _) in read.items()}

    def read_selections(self, selections: Iterable[str]) -> dict[str, Result]:
        """A stored result with the subset of each of these selection hashes, where the store has any."""
        if not (wanted := set(selections)):
            return {}
        with self._transaction("DEFERRED") as database:
            rows = database.execute("SELECT body FROM results") if self._has_schema() else []
            # Searching the text is far quicker than parsing every result.
            read = [decoded(body) for (body,) in rows if wanted.intersection(_SELECTION.findall(body))]
        made = (result.selection_alone() for result, is_edited in read if not is_edited)
        return {result.selection: result for result in made if result and result.selection in wanted}

    def add(self, results: Iterable[Result]) -> None:
        """Queue results, and save the queue if a save is due. Call it regularly, even with none."""
        self._unsaved.extend(results)
        if time.monotonic() - self._saved_at > _SECONDS_BETWEEN_COMMITS:
            self.save()

    def save(self) -> None:
        if not self._unsaved:
            return
        rows = [(result.key, result.error is not None, encoded(result)) for result in self._unsaved]
        with self._transaction("IMMEDIATE") as database:
            # A good result never changes; a failure gives way to the next try.
            database.executemany(
                "INSERT INTO results VALUES (?, ?, ?) ON CONFLICT (key) "
                "DO UPDATE SET failed = excluded.failed, body = excluded.body WHERE failed",
                rows,
            )
        self._unsaved.clear()
        self._saved_at = time.monotonic()

    def _has_schema(self) -> bool:
        with explained(self.path):
            tables, owner, version = self._connection.execute(
                "SELECT (SELECT count(*) FROM sqlite_master), * FROM pragma_application_id, "
                "pragma_user_version"
            ).fetchone()
        if version > FORMAT:
            raise InputError(
                f"{self.path} is in store format {version}, from a newer fsbench. "
                f"This one reads up to format {FORMAT}: upgrade it, or use another folder."
            )
        if tables and owner != _APPLICATION_ID:
            raise InputError(f"{self.path} is not an fsbench store. Use another folder.")
        return bool(tables)

    @contextmanager
    def _transaction(self, kind: str) -> Iterator[sqlite3.Connection]:
        with explained(self.path), self._connection:
            self._connection.execute(f"BEGIN {kind}")
            yield self._connection


@contextmanager
def explained(path: Path) -> Iterator[None]:
    """Turn SQLite's errors, and those of text that damage has garbled, into advice."""
    try:
        yield
    except (sqlite3.DatabaseError, json.JSONDecodeError) as error:
        code = getattr(error, "sqlite_errorname", "")
        if code in _LOCKING_ERRORS:
            raise FsbenchError(
                f"{path} cannot be locked: {error}. Close any program that has it open. If none has, this "
                "file system gives no locks, as on some network disks: name a folder on a local disk with "
                "--out, and copy it here afterwards."
            ) from None
        if isinstance(error, sqlite3.OperationalError) and code not in ("", "SQLITE_ERROR"):
            raise WriteError(
                f"{path} could not be written: {error}. What was stored is safe. "
                "Check the free space and permissions, then run the same command to resume."
            ) from None
        raise InputError(
            f"{path} is damaged, or is no fsbench store: {error}. It was left as it is.\n"
            "folds.csv and the tables beside it still hold the last report's results. To go on, rename it to "
            f"{DAMAGED_NAME} and repeat `fsbench run`: that keeps every result that can still be read, and "
            "computes the rest."
        ) from None
