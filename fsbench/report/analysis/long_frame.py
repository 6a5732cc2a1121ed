"""A study's results as arrays with a row per cell, from which each selector's Scores are cut."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd

from fsbench.report.analysis.front_quality import front_measures
from fsbench.report.analysis.measures import POOLED_R2
from fsbench.report.analysis.scores import Scores, size_penalty
from fsbench.store.records import Cell, DatasetRecord, Design, Result, Study

Key = tuple[str, str, str, str]  # dataset, selector, model and k
_NOT_RUN = Result("")
# The measures that are fields of a Result, as against keys of its `metrics`.
_FIELDS = ("select_seconds", "total_seconds", "fitness", "inner_score")


class Shortfall(NamedTuple):
    """Why a selector has no score on a dataset."""

    status: str  # "failed" or "not run"
    n_lacking: int
    n_results: int


class LongFrame:
    def __init__(self, study: Study, measures: Iterable[str], time_units: dict[str, float] | None) -> None:
        """With `time_units`, each time is divided by its dataset's unit."""
        results = [result or _NOT_RUN for result in study.results.values()]
        cells = pd.DataFrame(list(study.results), columns=list(Cell._fields))
        columns = list(dict.fromkeys([*measures, *_FIELDS]))
        values = pd.DataFrame([result.metrics for result in results], columns=columns, dtype=float)
        values["n_selected"] = [len(result.features) for result in results]
        for name in _FIELDS:
            values[name] = np.array([getattr(result, name) for result in results], float)
        for name in ("select_seconds", "total_seconds") if time_units is not None else ():
            values[name] /= cells["dataset"].map(time_units or {}).astype(float)
        records = {record.name: record for record in study.design.datasets}
        _add_front_measures(values, cells, results, records)
        _add_pooled_r2(values, cells, results, records)
        _add_inner_score(values, cells, study.design)
        order = np.lexsort(cells[["run", "fold", "repeat"]].to_numpy(int).T)
        cells = cells.iloc[order]
        self._rows = cells.groupby(list(Cell._fields[:4])).indices
        self._places, self._values = cells[["repeat", "fold", "run"]].to_numpy(int), values.to_numpy()[order]
        self._results = pd.Series(results, dtype=object).to_numpy()[order]
        self._columns = {name: j for j, name in enumerate(values)}
        self._records = records
        self._entries: dict[Key, Scores | Shortfall] = {}

    def __contains__(self, key: Key) -> bool:
        return key in self._rows

    def selectors_on(self, datasets: set[str]) -> set[str]:
        return {selector for dataset, selector, _, _ in self._rows if dataset in datasets}

    def models_on(self, datasets: set[str]) -> set[str]:
        return {model for dataset, _, model, _ in self._rows if dataset in datasets}

    def entry(self, key: Key) -> Scores | Shortfall:
        """One missing split makes a Shortfall, since a mean over the other splits is not comparable."""
        if key not in self._entries:  # an entry without a k serves the blocks of every k
            self._entries[key] = self._cut(key)
        return self._entries[key]

    def _cut(self, key: Key) -> Scores | Shortfall:
        rows = self._rows[key]
        results = self._results[rows]
        lacking = Counter("failed" if r.error else "not run" for r in results if r.error or r is _NOT_RUN)
        if lacking:
            status = "failed" if "failed" in lacking else "not run"
            return Shortfall(status, lacking[status], len(rows))
        shape = [len(set(column)) for column in self._places[rows].T.tolist()]
        values = self._values[rows].reshape(*shape, -1)
        return Scores(self._records[key[0]], results.reshape(shape), values, self._columns)


def _add_front_measures(
    values: pd.DataFrame, cells: pd.DataFrame, results: list[Result], records: dict[str, DatasetRecord]
) -> None:
    rows = np.flatnonzero([bool(result.front) for result in results])
    by_split = cells.iloc[rows].groupby(["dataset", "classifier", "repeat", "fold"]).indices
    columns: dict[str, np.ndarray] = {}
    for (dataset, *_), own in by_split.items():
        fronts = [results[row] for row in rows[own]]
        for name, found in front_measures(fronts, len(records[dataset].feature_names)).items():
            if name not in columns:
                columns[name] = np.full(len(values), np.nan)
            columns[name][rows[own]] = found
    for name, column in columns.items():
        values[name] = column


def _add_pooled_r2(
    values: pd.DataFrame, cells: pd.DataFrame, results: list[Result], records: dict[str, DatasetRecord]
) -> None:
    """Each split's term of the R² of all test predictions together: the terms' mean is that R²."""
    variances = cells["dataset"].map({name: r.target_variance or np.nan for name, r in records.items()})
    if "rmse" not in values or variances.isna().all():
        return
    tested = pd.Series([result.n_test or 1 for result in results], dtype=float)
    weights = tested / tested.groupby([cells[key] for key in Cell._fields[:4]]).transform("mean")
    values[POOLED_R2] = 1 - weights * values["rmse"] ** 2 / variances
    is_single_split = cells.groupby("dataset")["fold"].transform("max") == 0
    values.loc[is_single_split, POOLED_R2] = values["r2"]


def _add_inner_score(values: pd.DataFrame, cells: pd.DataFrame, design: Design) -> None:
    """Earlier releases stored the fitness alone: (1 − penalty) × inner score + penalty × (1 − share kept)."""
    penalty = cells["selector"].map({method.label: size_penalty(method) for method in design.selectors})
    forced = cells["dataset"].map({record.name: len(record.always_keep) for record in design.datasets})
    width = cells["dataset"].map({record.name: len(record.feature_names) for record in design.datasets})
    share_kept = (values["n_selected"] - forced) / (width - forced)
    unpenalised = (values["fitness"] - penalty * (1 - share_kept)) / (1 - penalty)
    values["inner_score"] = values["inner_score"].fillna(unpenalised.astype(float)).round(10)
