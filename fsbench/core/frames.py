"""Rows as a pandas DataFrame, for users' own estimators and scorers."""

from contextlib import suppress
from typing import Any

import numpy as np

from fsbench.core.dataset import Dataset
from fsbench.core.labels import typed_labels


def as_data_frame(rows: Dataset, text_as_categories: bool = False) -> Any:
    """With the features' names and missing values.

    A column from a DataFrame gets back its dtype. A nominal column from a file is text, as pandas would
    read it, or with `text_as_categories` has the dtype "category".
    """
    import pandas as pd

    rows, columns = rows.dense(), {}
    dtypes = rows.dtypes or ("",) * rows.n_features
    for name, values, levels, dtype in zip(
        rows.feature_names, rows.columns, rows.levels, dtypes, strict=True
    ):
        if levels is None:
            column = pd.Series(values)
        else:
            is_text = dtype in ("", "object", "str", "string")
            categories = list(levels) if is_text else typed_labels(levels)
            column = pd.Series(
                pd.Categorical.from_codes(np.nan_to_num(values, nan=-1).astype(int), categories)
            )
            if text_as_categories or dtype == "category":
                columns[name] = column
                continue
            column = column.astype(column.cat.categories.dtype if is_text else object)
        columns[name] = _with_dtype(column, dtype, is_nominal=levels is not None)
    return pd.DataFrame(columns, index=pd.RangeIndex(rows.n_rows))


def _with_dtype(column: Any, dtype: str, is_nominal: bool) -> Any:
    """The column as it is, where fsbench has parsed its text or dates into numbers."""
    if dtype and (is_nominal or dtype.lower().startswith(("int", "uint", "float", "bool"))):
        with suppress(ValueError, TypeError):
            converted = column.astype(dtype)
            if converted.isna().equals(column.isna()):
                return converted
    return column
