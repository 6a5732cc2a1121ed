"""Writing files so that they appear whole, replace none of the user's own, and keep users' text as text."""

import hashlib
import json
import os
import re
import uuid
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from fsbench.errors import InputError, WriteError

if TYPE_CHECKING:
    import pandas as pd

# A line per file that fsbench wrote in a folder: its name, a tab and its SHA-256.
_LEDGER = ".report-files"
_ANY_CONTENT = ""  # the first release listed names alone
_FIRST_SELECT_FILES = ("reduced.csv", "predictions.csv", "selection.json", "report.html")
_FIRST_SELECT_KEYS = {"features", "estimate", "all_features", "gain_interval", "score_kind", "verdict"}
_FORMULA_STARTS = tuple("=+-@\t\r")
_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?")

Files = dict[str, str | bytes]
_Ledger = set[tuple[str, str]]


def write_whole(path: Path, content: str | bytes) -> None:
    """Replace `path` in one step, so that no reader ever sees half a file."""
    draft = path.with_name(f".{uuid.uuid4().hex}.part")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.write_bytes(content.encode() if isinstance(content, str) else content)
        os.replace(draft, path)
    except OSError as error:
        raise WriteError(f"{path} could not be written: {error.strerror or error}.") from error
    finally:
        with suppress(OSError):  # the draft has been renamed, or was never made
            draft.unlink()


def check_replaceable(folder: Path, names: Iterable[str], inputs: Iterable[Path] = ()) -> None:
    """Refuse if writing these files would replace an input, or anything but fsbench's own work."""
    ledger, sources = _read_ledger(folder), {path.resolve() for path in inputs}
    taken = [name for name in names if os.path.lexists(folder / name)]
    for name in taken:
        if (folder / name).resolve() in sources:
            raise InputError(f"This would replace the input {folder / name}. Name another path with --out.")
    if foreign := [str(folder / name) for name in taken if not _is_ours(folder, name, ledger)]:
        shown = ", ".join(foreign[:5]) + (f" and {len(foreign) - 5} more" if len(foreign) > 5 else "")
        them = "it" if len(foreign) == 1 else "them"
        raise InputError(
            f"Writing to {folder} would replace {shown}, which fsbench did not write, or which changed "
            f"since it did. Move {them} away, or name another path with --out."
        )


def write_files(
    folder: Path, files: Mapping[str, str | bytes], outdated: Iterable[str] = (), inputs: Sequence[Path] = ()
) -> None:
    """Write all of the files or, if one is not ours to replace, none. Of `outdated`, ours are removed."""
    check_replaceable(folder, files, inputs)
    contents = {name: text.encode() if isinstance(text, str) else text for name, text in files.items()}
    earlier, written = _read_ledger(folder), {(name, _digest(body)) for name, body in contents.items()}
    # Both versions count as ours until the end, so that an interrupted command can be run again.
    _write_ledger(folder, earlier | written)
    for name, body in contents.items():
        write_whole(folder / name, body)
    for name in outdated:
        is_input = (folder / name).resolve() in map(Path.resolve, inputs)
        if name not in files and not is_input and _is_ours(folder, name, earlier):
            (folder / name).unlink()
    others = {(name, digest) for name, digest in earlier if name not in files and (folder / name).exists()}
    _write_ledger(folder, others | written)


def edited_files(folder: Path) -> list[str]:
    """The files that fsbench wrote in the folder and that have changed since, other than in line endings."""
    ledger = _read_ledger(folder)
    return [
        name
        for name in sorted({name for name, _ in ledger})
        if (folder / name).is_file()
        and not _is_ours(folder, name, ledger)
        and (name, _digest((folder / name).read_bytes().replace(b"\r\n", b"\n"))) not in ledger
    ]


def _is_ours(folder: Path, name: str, ledger: _Ledger) -> bool:
    path = folder / name
    return path.is_file() and ((name, _ANY_CONTENT) in ledger or (name, _digest(path.read_bytes())) in ledger)


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _read_ledger(folder: Path) -> _Ledger:
    if (folder / _LEDGER).is_file():
        lines = (folder / _LEDGER).read_text(encoding="utf-8", errors="replace").splitlines()
        return {(name, digest) for name, _, digest in (line.partition("\t") for line in lines)}
    return {(name, _ANY_CONTENT) for name in _FIRST_SELECT_FILES} if _holds_a_selection(folder) else set()


def _write_ledger(folder: Path, ledger: _Ledger) -> None:
    write_whole(folder / _LEDGER, "".join(f"{name}\t{digest}\n" for name, digest in sorted(ledger)))


def _holds_a_selection(folder: Path) -> bool:
    """The first release's `select --out` kept no ledger, so its folders are known by their content."""
    try:
        keys = set(json.loads((folder / "selection.json").read_bytes()))
        with (folder / "report.html").open("rb") as page:
            return keys >= _FIRST_SELECT_KEYS and b"<title>Which columns of " in page.read(400)
    except (OSError, ValueError, TypeError):
        return False


def csv_text(frame: "pd.DataFrame") -> str:
    """The frame as CSV, with an apostrophe before any text that a spreadsheet would run as a formula."""
    guarded = frame.copy()
    for position, dtype in enumerate(frame.dtypes):
        column = frame.iloc[:, position]
        if dtype == "float64":  # Python writes the same digits as NumPy, and faster
            guarded.isetitem(position, column.astype(object))
        elif dtype.kind not in "biufc" and any(_as_text(cell) is not cell for cell in column.unique()):
            guarded.isetitem(position, column.map(_as_text))
    return guarded.to_csv(index=False, header=[str(_as_text(name)) for name in frame], lineterminator="\n")


def _as_text(cell: object) -> object:
    if (
        isinstance(cell, str)
        and cell.startswith(_FORMULA_STARTS)
        and len(cell) > 1
        and not _NUMBER.fullmatch(cell)
    ):
        return f"'{cell}"
    return cell
