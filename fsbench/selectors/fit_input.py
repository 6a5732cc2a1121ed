"""What a selector's `fit` is given, as the Dataset and inner splits that a study would have."""

import warnings
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from fsbench.core.dataset import Dataset
from fsbench.core.splits import Split
from fsbench.core.user_splits import user_splitter
from fsbench.data.source import fit_dataset
from fsbench.errors import InputError

_IN_PYTHON = ' With `fit`, drop a column from X, give it the dtype "category", or pass it as `groups`.'


@dataclass(frozen=True, eq=False)
class FitInput:
    dataset: Dataset
    shape: tuple[int, int]  # of X
    rows: np.ndarray  # the position in X of each of the dataset's rows
    columns: np.ndarray  # and of each of its features
    groups: np.ndarray | None  # of the dataset's rows, as the caller labelled them

    def per_column(self, values: np.ndarray) -> np.ndarray:
        """A value per column of X, from one per feature. A column that was left out has NaN."""
        spread = np.full(self.shape[1], np.nan)
        spread[self.columns] = values
        return spread

    def inner(self, cv: Any) -> int | list[Split]:
        """`Problem.inner` for a count of folds, a scikit-learn splitter, or pairs of positions in X."""
        if cv is None:
            from sklearn.model_selection import KFold, StratifiedKFold

            cv = StratifiedKFold() if self.dataset.outcome.stratified_by else KFold()
        rows = replace(self.dataset, row_ids=self.rows, n_source_rows=self.shape[0])
        splitter = user_splitter(cv, rows, groups=self.groups)
        return splitter.folds or list(splitter.pairs)


def read_fit_input(X: Any, y: Any, groups: Any, weights: Any, task: Any, named: bool) -> FitInput:
    """X is a pandas frame, an array or a scipy matrix. Unless it is `named`, columns go by position."""
    if groups is not None:
        if np.shape(groups)[:1] != X.shape[:1]:
            raise InputError(f"X has {X.shape[0]:,} rows, but `groups` has the shape {np.shape(groups)}.")
        groups = np.asarray(groups).ravel()
    dataset, columns = fit_dataset(X, _with_sorted_classes(y), weights, task, named, _IN_PYTHON)
    rows = np.arange(dataset.n_rows) if dataset.row_ids is None else dataset.row_ids
    if groups is not None:
        dataset = replace(dataset, groups=pd.factorize(groups, use_na_sentinel=False)[0][rows])
    for notice in dataset.notices:
        if notice.kind not in ("choice", "note"):
            remedy = _IN_PYTHON if notice.kind in ("unusable", "id") else ""
            warnings.warn(notice.text + remedy, stacklevel=3)
    return FitInput(dataset, X.shape, rows, columns, None if groups is None else groups[rows])


def _with_sorted_classes(y: Any) -> Any:
    """The classes' order steers the inner folds, and should not depend on y's dtype."""
    if isinstance(y, pd.Series) and isinstance(y.dtype, pd.CategoricalDtype):
        return y.cat.reorder_categories(pd.factorize(y.cat.categories, sort=True)[1])
    return y
