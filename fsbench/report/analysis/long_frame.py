"""The long frame that a whole report is made from: a row per cell of a study, a column per measure."""

import numpy as np
import pandas as pd

from fsbench.report.analysis.front_quality import front_measures
from fsbench.report.analysis.measures import MEASURES
from fsbench.store.records import Cell, Result, Study

_NOT_RUN = Result("")


def results_frame(study: Study) -> pd.DataFrame:
    """Beside the cell and the measures: `result`, and `status`, which is ok, failed or not run."""
    results = [result or _NOT_RUN for result in study.results.values()]
    frame = pd.concat(
        [
            pd.DataFrame(list(study.results), columns=list(Cell._fields)),
            pd.DataFrame([result.metrics for result in results], columns=list(MEASURES), dtype=float),
        ],
        axis=1,
    ).assign(
        status=["not run" if r is _NOT_RUN else "failed" if r.error else "ok" for r in results],
        result=pd.Series(results, dtype=object),
        n_selected=[len(result.features) for result in results],
        select_seconds=[result.select_seconds for result in results],
        total_seconds=[result.total_seconds for result in results],
    )
    _add_front_measures(frame, {record.name: len(record.feature_names) for record in study.design.datasets})
    return frame.sort_values(["repeat", "fold", "run"], kind="stable", ignore_index=True)


def _add_front_measures(frame: pd.DataFrame, widths: dict[str, int]) -> None:
    with_front = frame[np.array([bool(result.front) for result in frame["result"]], bool)]
    results, rows = frame["result"].to_numpy(), with_front.index.to_numpy()
    columns: dict[str, np.ndarray] = {}
    for (dataset, *_), own in with_front.groupby(["dataset", "classifier", "repeat", "fold"]).indices.items():
        for name, values in front_measures(list(results[rows[own]]), widths[dataset]).items():
            if name not in columns:
                columns[name] = np.full(len(frame), np.nan)
            columns[name][rows[own]] = values
    for name, column in columns.items():
        frame[name] = column
