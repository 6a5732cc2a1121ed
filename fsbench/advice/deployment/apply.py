"""Writing the kept columns of a later table."""

import logging
from collections.abc import Sequence
from pathlib import Path

from fsbench.advice.deployment.columns import require_columns, with_missing_texts
from fsbench.advice.deployment.record import read_selection_file
from fsbench.data.source import Source
from fsbench.errors import InputError
from fsbench.names import suggest
from fsbench.outputs import csv_text, write_files
from fsbench.report.text.phrases import counted

logger = logging.getLogger(__name__)

_PARQUET = (".parquet", ".pq")


def apply_selection(selection: Path, source: Source, also: Sequence[str], out: Path | None) -> str:
    """Write the `also` columns and the kept ones to `out`. Without `out`, return them as CSV text."""
    if out and out.suffix.lower() not in (".csv", *_PARQUET):
        raise InputError(f"{out} is neither a .csv nor a .parquet file, which are what `apply` writes.")
    saved = read_selection_file(selection)
    if not saved.features:
        raise InputError(f"{selection} keeps no column, so there is nothing to write.")
    source = with_missing_texts(source, saved.missing_texts)
    require_columns(source, saved.features)
    names = list(dict.fromkeys([*_further_columns(source, also), *saved.features]))
    for warning in source.warnings:
        logger.warning("%s", warning)
    content: str | bytes
    if out and out.suffix.lower() in _PARQUET:
        content = source.frame(names).to_parquet(index=False)
    else:
        cells = source.cells(names)
        first_column = cells.shape[1] - len(names)  # the rows' names come before the columns
        order = {name: j for j, name in enumerate(cells.columns) if j >= first_column}
        content = csv_text(cells.iloc[:, [*range(first_column), *(order[name] for name in names)]])
        if not out:
            return content
    write_files(out.parent, {out.name: content}, inputs=[selection, *source.files])
    logger.info("Wrote %s of %s to %s.", counted(len(names), "column"), counted(source.n_rows, "row"), out)
    return ""


def _further_columns(source: Source, typed: Sequence[str]) -> list[str]:
    # A comma separates names, unless a column has it in its own.
    parts = (part for text in typed for part in (text.split(",") if source.absent([text]) else [text]))
    names = [name.strip() for name in parts if name.strip()]
    for name in source.absent(names):
        raise InputError(f'There is no column "{name}" for --also. {suggest(name, source.column_names)}')
    return names
