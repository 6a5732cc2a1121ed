"""From a DataFrame or a matrix to a table. Text in a frame is parsed by the rules of a text file."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from fsbench.data.parsing.numbers import MARKERS, flag_mixed_column, parse_numbers
from fsbench.data.parsing.raw_table import RawTable
from fsbench.data.parsing.sparse import SparseColumns
from fsbench.data.spec import ReadOptions
from fsbench.errors import InputError

_NUMBERS = ("floating", "integer", "mixed-integer-float", "decimal")
_TEXT = ("string", "mixed", "mixed-integer", "boolean", "empty")


def table_from_matrix(matrix: Any, first: int = 0) -> RawTable:
    """From an array or a scipy matrix of numbers. Its columns are called x0, x1 and so on, from `first`.

    An array is not copied until a column is appended, as the target nearly always is.
    """
    values = np.asarray(matrix, float).T if isinstance(matrix, np.ndarray) else SparseColumns(matrix)
    return RawTable([f"x{first + j}" for j in range(matrix.shape[1])], values)


def table_from_frame(frame: pd.DataFrame, options: ReadOptions) -> RawTable:
    """A named index becomes the first columns, as in the frame's CSV. An unnamed one names the rows."""
    if options.transpose:
        frame = _transposed(frame)
    named = [name for name in frame.index.names if name is not None and name not in frame.columns]
    row_names = None if isinstance(frame.index, pd.RangeIndex) or named else frame.index
    if named:
        frame = frame.reset_index(named)
    table = RawTable([str(name).strip() for name in frame.columns], _numbers(frame))
    table.rename_repeats()
    table.dtypes = dict(enumerate(map(str, frame.dtypes)))
    if row_names is not None and pd.api.types.is_string_dtype(row_names.dtype):
        table.row_names = list(map(str, row_names))
    for j, dtype in enumerate(frame.dtypes):
        if dtype.kind not in "iuf":
            _read_column(table, j, frame.iloc[:, j], options)
    if options.missing:
        _blank_numbers(table, options.missing)
    return table


def _transposed(frame: pd.DataFrame) -> pd.DataFrame:
    if isinstance(frame.index, pd.RangeIndex) and frame.shape[1] and frame.dtypes.iloc[0].kind not in "iuf":
        frame = frame.set_index(frame.columns[0])
    return frame.rename(columns=str).T.rename_axis(index=None, columns=None)


def _numbers(frame: pd.DataFrame) -> Any:
    """The numeric columns' values, with NaN in the others."""
    if frame.size and all(_omits_zeros(dtype) for dtype in frame.dtypes):
        return SparseColumns(frame.sparse.to_coo())
    values = np.full(frame.shape[::-1], np.nan)
    numeric = np.array([dtype.kind in "iuf" for dtype in frame.dtypes], bool)
    values[numeric] = frame.iloc[:, numeric].to_numpy(float, na_value=np.nan).T
    return values


def _omits_zeros(dtype: Any) -> bool:
    return isinstance(dtype, pd.SparseDtype) and dtype.kind in "iuf" and dtype.fill_value == 0


def _read_column(table: RawTable, j: int, column: pd.Series, options: ReadOptions) -> None:
    kind, known = pd.api.types.infer_dtype(column), column.notna().to_numpy()
    if kind in _NUMBERS:
        table.values[j][known] = column[known].astype(float)
        return
    if kind == "categorical":
        table.values[j] = column.cat.codes.where(known)
        table.declare(j, map(str, column.cat.categories))
        return
    cells = np.array([str(cell).strip() for cell in column.tolist()], object)
    cells[~known] = ""
    if kind in _TEXT and all(map(pd.api.types.is_scalar, column[known].head(100))):
        _read_text(table, j, cells, options)
    else:
        table.set_text(j, [cell or None for cell in cells])
        is_date = "date" in kind or "time" in kind or kind == "period"
        table.unusable[j] = "dates" if is_date else "neither numbers nor text"


def _read_text(table: RawTable, j: int, cells: np.ndarray, options: ReadOptions) -> None:
    codes, found = pd.factorize(cells)
    try:
        numbers, _ = parse_numbers(pa.chunked_array([found], pa.string()), options.decimal, ",")
    except UnicodeError:
        raise InputError(f'Column "{table.names[j]}" holds text that is not valid Unicode.') from None
    markers = {"", "?", *(text.strip().lower() for text in options.missing)}
    absent = np.array([cell.lower() in markers for cell in found], bool)
    is_text = np.isnan(numbers) & ~absent & np.array([cell.lower() not in MARKERS for cell in found], bool)
    table.values[j] = np.where(absent, np.nan, numbers)[codes]
    if is_text.any():
        cells[absent[codes]] = None
        flag_mixed_column(table, j, cells, is_text[codes])
        table.set_text(j, cells)


def _blank_numbers(table: RawTable, missing: tuple[str, ...]) -> None:
    """Codes such as -999, which a frame holds as numbers."""
    codes = pd.to_numeric(pd.Series(missing, dtype=object), errors="coerce").dropna().to_numpy(float)
    for j in range(len(table.names) if len(codes) else 0):
        if j not in table.levels:
            table.values[j][np.isin(table.values[j], codes)] = np.nan
