"""Writing files so that they appear whole, and so that users' text stays text."""

import os
import re
import uuid
from pathlib import Path

import pandas as pd

_FORMULA = re.compile(r"[=+\-@\t\r].", re.DOTALL)
_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?")


def write_whole(path: Path, content: str | bytes) -> None:
    """Replace `path` in one step, so that no reader ever sees half a file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid.uuid4().hex}.part")
    try:
        draft.write_bytes(content.encode() if isinstance(content, str) else content)
        os.replace(draft, path)
    finally:
        draft.unlink(missing_ok=True)


def csv_text(frame: pd.DataFrame) -> str:
    """The frame as CSV, with an apostrophe before any text that a spreadsheet would run as a formula."""
    guarded = frame.copy()
    for position, dtype in enumerate(frame.dtypes):
        if not pd.api.types.is_numeric_dtype(dtype):
            guarded.isetitem(position, frame.iloc[:, position].map(_as_text))
    return guarded.to_csv(index=False, header=[str(_as_text(name)) for name in frame], lineterminator="\n")


def _as_text(cell: object) -> object:
    if isinstance(cell, str) and _FORMULA.match(cell) and not _NUMBER.fullmatch(cell):
        return f"'{cell}"
    return cell
