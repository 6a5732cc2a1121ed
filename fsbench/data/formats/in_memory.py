"""A caller's frame, array or sparse matrix, read by the same rules as a file."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from fsbench.data.formats.frames import table_from_frame, table_from_matrix
from fsbench.data.parsing.raw_table import RawTable
from fsbench.data.roles.assign import Reading, assign_roles
from fsbench.data.roles.join_labels import join_labels
from fsbench.data.roles.target import ONE_TARGET
from fsbench.data.spec import DataSpec, ReadOptions
from fsbench.errors import InputError
from fsbench.names import quoted

_ARGUMENTS = {"weight": "sample_weight", "group": "groups"}  # scikit-learn's names for these roles


def as_frame(data: Any) -> pd.DataFrame | None:
    """A pandas, polars or Arrow table as pandas; None for anything else."""
    if isinstance(data, pd.DataFrame):
        return data
    data = _collected(data)
    converted = data.to_pandas() if hasattr(data, "to_pandas") else None
    return converted if isinstance(converted, pd.DataFrame) else None


def _collected(data: Any) -> Any:
    """A polars LazyFrame is a query, which has rows only once it is run."""
    return data.collect() if hasattr(data, "collect_schema") and hasattr(data, "collect") else data


def table_in_memory(data: Any, spec: DataSpec, target: Any = None, role_values: Any = None) -> RawTable:
    """`target` and `role_values` hold a value per row, for roles that `spec` does not give to columns.

    An array's columns are called x0, x1 and so on. A frame's named index can take a role, but is no feature.
    """
    frame = as_frame(data)
    table = _from_array(data, spec.read) if frame is None else table_from_frame(frame, spec.read)
    table.has_names = frame is not None
    if frame is not None and not spec.read.transpose:
        table.ignored = table.names[: len(table.names) - frame.shape[1]]
    if spec.labels:
        join_labels(table, spec)
    if role_values is not None and not isinstance(role_values, Mapping):
        role_values = {"weight": role_values}
    attach_values(table, target, role_values or {}, frame)
    if isinstance(table.values, np.ndarray) and not table.values.flags.owndata:
        table.values = table.values.copy()  # roles recode columns in place, and these are the caller's
    return table


def read_in_memory(data: Any, spec: DataSpec, target: Any = None) -> Reading:
    """Here `spec.source` only names the table."""
    return assign_roles(table_in_memory(data, spec, target), spec, spec.name or spec.source)


def _from_array(data: Any, options: ReadOptions) -> RawTable:
    matrix = data if hasattr(data, "nnz") else np.asarray(data)
    if matrix.ndim != 2:
        raise InputError(f"A table has rows and columns, but this has {matrix.ndim} dimension(s).")
    if matrix.dtype.kind in "iufb":
        return table_from_matrix(matrix.T if options.transpose else matrix)
    return table_from_frame(pd.DataFrame(matrix).add_prefix("x"), options)


def attach_values(
    table: RawTable, target: Any, role_values: Mapping[str, Any], frame: pd.DataFrame | None = None
) -> None:
    """Add the columns that came apart from the table, and give them their roles."""
    if target is not None:
        _attach_target(table, target, frame)
    for role, values in role_values.items():
        if values is not None:
            table.roles[role] = append_column(table, values, _ARGUMENTS.get(role, role), frame)
            table.attached[role] = len(table.names) - 1


def _attach_target(table: RawTable, target: Any, frame: pd.DataFrame | None) -> None:
    """Add the target's values. scikit-survival's structured array adds an event and a follow-up time."""
    if isinstance(target, np.ndarray) and target.dtype.names:
        event, time = _survival_fields(target)
        table.roles["event"] = append_column(table, pd.Series(target[event], name=event), "event")
        table.attached["event"] = len(table.names) - 1
        target = pd.Series(target[time], name=time)
    elif _lists_columns(target, table):
        names = list(map(str, target))
        if len(names) == 1:
            raise InputError(f'The target is a list. Give the name of its column alone, as "{names[0]}".')
        raise InputError(f"The target lists several columns, {quoted(names)}. {ONE_TARGET}")
    table.targets = [append_column(table, target, "y", frame)]
    table.attached["target"] = len(table.names) - 1


def _survival_fields(target: np.ndarray) -> tuple[str, str]:
    """The names of the event and of the time. The event is the Boolean field, or else the first."""
    names = sorted(target.dtype.names or (), key=lambda name: target.dtype[name].kind != "b")
    if len(names) != 2 or target.ndim != 1:
        raise InputError(
            f"A structured array as y needs two fields, the event and the time, but has {quoted(names)}."
        )
    return names[0], names[1]


def _lists_columns(target: Any, table: RawTable) -> bool:
    if not isinstance(target, list | tuple | pd.Index) or not 0 < len(target) != table.n_rows:
        return False
    return set(map(str, target)) <= set(table.names)


def append_column(table: RawTable, values: Any, role: str, frame: pd.DataFrame | None = None) -> str:
    """Add a column, and return the name that it gets."""
    column = _as_series(values, role)
    if len(column) != table.n_rows:
        raise InputError(f"The table has {table.n_rows:,} rows, but {role} has {len(column):,} values.")
    if frame is not None and isinstance(values, pd.Series | pd.DataFrame) and _reordered(frame, column):
        table.warnings.append(
            f"The table and {role} have the same index labels in different orders, and are paired by "
            f"position. To pair them by label, pass {role}.loc[X.index]."
        )
    name = column.name.strip() if isinstance(column.name, str) and column.name.strip() else role
    while name in table.names:
        name += "_"
    if column.dtype.kind in "iuf":
        added = RawTable([name], column.to_numpy(float, na_value=np.nan)[None])
    else:
        added = table_from_frame(column.reset_index(drop=True).to_frame(name), ReadOptions())
    table.append(added, [0], np.arange(table.n_rows))
    return name


def _as_series(values: Any, role: str) -> pd.Series:
    values = _collected(values)
    if hasattr(values, "to_pandas"):
        values = values.to_pandas()
    if isinstance(values, pd.DataFrame) and values.shape[1] == 1:
        values = values.iloc[:, 0]
    if isinstance(values, pd.Series):
        return values
    if isinstance(values, pd.Categorical | pd.Index):
        return pd.Series(values)
    # NumPy would turn a NaN in a list of text into "nan".
    array = np.asarray(values, object if isinstance(values, list | tuple) else None)
    if array.ndim == 0 or array.size != len(array):
        remedy = f" {ONE_TARGET}" if role == "y" and array.ndim == 2 and len(array) > 1 else ""
        raise InputError(f"{role} needs one value per row, but has the shape {array.shape}.{remedy}")
    return pd.Series(array.ravel())


def _reordered(frame: pd.DataFrame, column: pd.Series) -> bool:
    return not frame.index.equals(column.index) and set(frame.index) == set(column.index)
