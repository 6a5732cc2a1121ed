"""Taking the kept columns from a later table."""

import os
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from fsbench.data.source import Source
from fsbench.data.spec import DataSpec, ReadOptions
from fsbench.errors import InputError
from fsbench.names import match_name, quoted

_DEFAULT_READING = ReadOptions()


def later_table(data: Any, read: ReadOptions = _DEFAULT_READING, target: Any = None) -> Source:
    """A path, a dataset's name or a table in memory. `target` is a column's name, or a value per row."""
    name, values = (str(target), None) if isinstance(target, str | int) else (None, target)
    if isinstance(data, str | os.PathLike):
        return Source(DataSpec(os.fspath(data), target=name, read=read), target=values)
    return Source(DataSpec("the table", target=name, read=read), data=data, target=values)


def with_missing_texts(source: Source, texts: Sequence[str]) -> Source:
    """The same table, in which these cell texts also mean a missing value."""
    read = replace(source.spec.read, missing=(*source.spec.read.missing, *texts))
    return replace(source, spec=replace(source.spec, read=read))


def require_columns(source: Source, features: Sequence[str]) -> None:
    if absent := source.absent(features):
        raise InputError(
            f"{source.spec.source} lacks the kept column(s) {quoted(absent, 20)}. "
            f"Its columns are {quoted(source.column_names, 10)}."
        )


def kept_columns(
    data: Any, features: list[str], positions: list[int] | None, read: ReadOptions = _DEFAULT_READING
) -> Any:
    """The kept columns of a frame or a file, by name; or of an array, by position."""
    if isinstance(data, str | os.PathLike):
        source = later_table(data, read)
        require_columns(source, features)
        return source.frame(features)
    if not hasattr(data, "columns"):
        return _by_position(data, positions)
    is_arrow = hasattr(data, "column_names")
    labels = {str(label).strip(): label for label in (data.column_names if is_arrow else data.columns)}
    names = {feature: match_name(feature, labels) for feature in features}
    if absent := [feature for feature, name in names.items() if name is None]:
        raise InputError(f"The table lacks the kept column(s) {quoted(absent, 20)}.")
    kept = [labels[name] for name in names.values() if name is not None]
    return data.select(kept) if is_arrow or hasattr(data, "collect") else data[kept]


def _by_position(data: Any, positions: list[int] | None) -> Any:
    if positions is None:
        raise InputError("This selection knows its columns by name only. Give a DataFrame or a path.")
    matrix = data.tocsr() if hasattr(data, "tocsr") else np.asarray(data)
    if matrix.ndim != 2 or matrix.shape[1] <= max(positions, default=-1):
        raise InputError(
            f"The array has the shape {matrix.shape}, but the selection needs rows of at least "
            f"{max(positions, default=0) + 1:,} columns."
        )
    return matrix[:, positions]
