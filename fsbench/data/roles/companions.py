"""What goes with a table that is read already: a class of interest, rows to test on, its cells as typed."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from fsbench.core.dataset import Dataset
from fsbench.data.parsing.raw_table import RawTable
from fsbench.data.roles.assign import find_column
from fsbench.data.roles.rows import used_rows
from fsbench.data.roles.target import against_the_rest as against_the_rest
from fsbench.errors import InputError
from fsbench.names import quoted


def external_rows(table: RawTable, like: Dataset, weight: str | None) -> Dataset:
    """The labelled rows of another table, in the columns and codes of `like`."""
    target = find_column(table, like.target, "target")
    weights = None if weight is None else find_column(table, weight, "weight")
    y = _class_codes(table, target, like) if like.classes else _numbers(table, target)
    if np.isnan(y).all():
        raise InputError(f'It has no labels in "{like.target}", so nothing can be scored.')
    rows = used_rows(table, {"target": target} | ({} if weights is None else {"weight": weights}), None)
    return replace(
        like,
        columns=_sparse_columns(table, like, rows) if like.is_sparse else _dense_columns(table, like, rows),
        y=y[rows].astype(like.y.dtype),
        groups=None,
        time=None,
        weights=None if weights is None else table.values[weights][rows],
    )


def _class_codes(table: RawTable, j: int, like: Dataset) -> np.ndarray:
    labels, codes = table.text(j), {label: code for code, label in enumerate(like.classes)}
    if unknown := sorted({label for label in labels if label and label not in codes}):
        raise InputError(f"It has classes that DATA lacks: {quoted(unknown)}.")
    return np.array([codes[label] if label else np.nan for label in labels], float)


def _numbers(table: RawTable, j: int) -> np.ndarray:
    name = table.names[j]
    if not table.make_numeric(j):
        raise InputError(table.problems.get(j, f'Column "{name}" holds text, where DATA has numbers.'))
    if np.isinf(table.values[j]).any():
        raise InputError(f'Column "{name}" holds infinity.')
    return table.values[j]


def _dense_columns(table: RawTable, like: Dataset, rows: np.ndarray) -> np.ndarray:
    positions = {name: j for j, name in enumerate(table.names)}
    columns = np.zeros((like.n_features, len(rows)))
    for column, name, levels in zip(columns, like.feature_names, like.levels, strict=True):
        if name not in positions and table.sparse:
            continue
        j = positions[name] if name in positions else find_column(table, name, "--test")
        if levels is None:
            column[:] = _numbers(table, j)[rows]
        else:
            codes = {level: code for code, level in enumerate(levels)}
            column[:] = np.array([codes.get(cell or "", np.nan) for cell in table.text(j)])[rows]
    return columns


def _sparse_columns(table: RawTable, like: Dataset, rows: np.ndarray) -> Any:
    from scipy.sparse import csr_array

    if table.sparse:
        positions = {name: j for j, name in enumerate(table.names)}
        present = [feature for feature, name in enumerate(like.feature_names) if name in positions]
        block = csr_array(table.block([positions[like.feature_names[feature]] for feature in present], rows))
        places = (np.ones(len(present)), (present, np.arange(len(present))))
        columns = (csr_array(places, (like.n_features, len(present))) @ block).sorted_indices()
    else:
        columns = csr_array(_dense_columns(table, like, rows))
    if np.isnan(columns.data).any():
        raise InputError("It has missing values, where DATA is sparse and has none.")
    return columns


def typed_columns(table: RawTable, names: set[str]) -> pd.DataFrame:
    """Those columns as the source spells them, after the rows' names if it has any."""
    frame = pd.DataFrame({name: table.typed(j) for j, name in enumerate(table.names) if name in names})
    if table.row_names is not None:
        frame.insert(0, "sample", table.row_names, allow_duplicates=True)
    return frame
