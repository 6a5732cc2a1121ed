"""A table of anyone's results: a row per dataset and method, a column per metric."""

import logging
from pathlib import Path
from typing import Any

import numpy as np

from fsbench.data.checks.warnings import lookalikes
from fsbench.data.formats.registry import read_file
from fsbench.data.spec import ReadOptions
from fsbench.errors import InputError
from fsbench.names import fold_name

logger = logging.getLogger(__name__)

_KEYS = ("dataset", "method", "classifier", "k")


def read_scores(path: Path) -> list[dict[str, Any]]:
    """Metrics are floats, or None where a cell is empty. `classifier` and `k` are optional."""
    table = read_file(path, ReadOptions())
    folded = ["method" if fold_name(name) == "selector" else fold_name(name) for name in table.names]
    keys = {key: folded.index(key) for key in _KEYS if key in folded}
    if not {"dataset", "method"} <= set(keys):
        raise InputError(
            f"{path} needs the columns `dataset` and `method`, but has: {', '.join(table.names)}."
        )
    columns: dict[str, list[Any]] = {key: table.text(j) for key, j in keys.items()}
    spelt_alike = [text for j in keys.values() for text in lookalikes(table.names[j], table.levels[j])]
    for warning in table.warnings + spelt_alike:
        logger.warning("%s: %s", path, warning)
    for j, name in enumerate(table.names):
        if j in table.problems and j not in keys.values():
            raise InputError(
                f"{path}: {table.problems[j].partition(' Mend it')[0]} Mend it, or leave it empty."
            )
        if j not in table.levels and np.isfinite(table.values[j]).any():
            metric = "_".join(name.lower().replace("-", " ").split())
            columns[metric] = [float(value) if np.isfinite(value) else None for value in table.values[j]]
    if len(columns) == len(keys):
        raise InputError(f"{path} has no column of numbers. Add one per metric, such as `accuracy`.")
    rows, seen = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)], set()
    for position, row in enumerate(rows, 1):
        if row["dataset"] is None or row["method"] is None:
            raise InputError(f"{path}: row {position} below the header lacks its dataset or method.")
        if (cell := tuple(row[key] for key in keys)) in seen:
            raise InputError(
                f'{path} lists "{row["method"]}" on "{row["dataset"]}" twice. Give one mean for each.'
            )
        seen.add(cell)
    return rows
