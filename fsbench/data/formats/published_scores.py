"""A table of scores from elsewhere: a row per dataset and method, and a column per metric.

A metric's table from an fsbench report, such as tables/accuracy.csv, and a report's folds.csv are read too.
"""

import logging
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np

from fsbench.data.checks.warnings import lookalikes
from fsbench.data.formats.registry import read_file
from fsbench.data.parsing.numbers import STRAY_TEXT_REMEDY
from fsbench.data.parsing.raw_table import RawTable
from fsbench.data.spec import ReadOptions
from fsbench.errors import InputError
from fsbench.names import fold_name

logger = logging.getLogger(__name__)

Row = dict[str, Any]
_KEYS = ("dataset", "method", "classifier", "k")
# The tables that are not named after their metric. Earlier releases did not write the column `metric`.
_METRIC_OF_FILE = {"timing": "total_seconds", "selection_time": "select_seconds", "selected": "n_selected"}
# The numeric columns of folds.csv that are no scores.
_NOT_SCORES = ("repeat", "fold", "run", "fitness", "evaluations")


def read_scores(path: Path) -> list[Row]:
    """Metrics are floats, or None where a cell is empty. `classifier` and `k` are optional."""
    table = read_file(path, ReadOptions())
    folded = ["method" if fold_name(name) == "selector" else fold_name(name) for name in table.names]
    keys = {key: folded.index(key) for key in _KEYS if key in folded}
    if not {"dataset", "method"} <= set(keys):
        raise InputError(
            f"{path} needs the columns `dataset` and `method`, but has: {', '.join(table.names)}."
        )
    columns: dict[str, list[Any]] = {key: list(map(_unguarded, table.text(j))) for key, j in keys.items()}
    spelt_alike = [text for j in keys.values() for text in lookalikes(table.names[j], table.levels[j])]
    for warning in table.warnings + spelt_alike:
        logger.warning("%s: %s", path, warning)
    numbers = _numbers(table, path, ignored={*keys.values()})
    if {"mean", "status"} <= set(folded):
        metric = _metric_of(table, path)
        numbers = {
            own: numbers[key] for key, own in (("mean", metric), ("sd", f"{metric}_sd")) if key in numbers
        }
    if not numbers:
        raise InputError(f"{path} has no column of numbers. Add one per metric, such as `accuracy`.")
    columns |= numbers
    rows = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    by_cell = _by_cell(rows, path)
    if {"repeat", "fold", "status"} <= set(folded):
        return list(map(_mean_over_splits, by_cell))
    if repeated := next((own[0] for own in by_cell if len(own) > 1), None):
        raise InputError(
            f'{path} lists "{repeated["method"]}" on "{repeated["dataset"]}" twice. Give one mean for each.'
        )
    return rows


def _unguarded(name: str | None) -> str | None:
    """A name without the apostrophe by which fsbench's CSV files keep a spreadsheet from running it."""
    return name[1:] if name and name.startswith(("'=", "'+", "'-", "'@")) else name


def _numbers(table: RawTable, path: Path, ignored: set[int]) -> dict[str, list[float | None]]:
    columns = {}
    for j, name in enumerate(table.names):
        if j in table.problems and j not in ignored:
            cause = table.problems[j].removesuffix(STRAY_TEXT_REMEDY)
            raise InputError(f"{path}: {cause}Correct it, or leave it empty.")
        if j not in table.levels and np.isfinite(table.values[j]).any():
            metric = "_".join(name.lower().replace("-", " ").split())
            columns[metric] = [float(value) if np.isfinite(value) else None for value in table.values[j]]
    return columns


def _metric_of(table: RawTable, path: Path) -> str:
    """The metric whose means a table of an fsbench report holds."""
    if "metric" in table.names and (named := table.text(table.names.index("metric"))[0]):
        return named
    stem = path.stem.removeprefix("runs_")
    return _METRIC_OF_FILE.get(stem, stem)


def _by_cell(rows: list[Row], path: Path) -> list[list[Row]]:
    """The rows of each dataset, method, model and k."""
    cells: dict[tuple[str | None, ...], list[Row]] = {}
    for position, row in enumerate(rows, 1):
        if row["dataset"] is None or row["method"] is None:
            raise InputError(f"{path}: row {position} below the header lacks its dataset or method.")
        cells.setdefault(tuple(row.get(key) for key in _KEYS), []).append(row)
    return list(cells.values())


def _mean_over_splits(rows: list[Row]) -> Row:
    """A failed split has no subset, and leaves no means, since those of the rest would not be comparable."""
    means: Row = {key: rows[0][key] for key in _KEYS if key in rows[0]}
    has_failed = any(row.get("n_selected", 0) is None for row in rows)
    for metric in (key for key in rows[0] if key not in (*_KEYS, *_NOT_SCORES)):
        values = [row[metric] for row in rows if row[metric] is not None]
        means[metric] = fmean(values) if values and not has_failed else None
    return means
