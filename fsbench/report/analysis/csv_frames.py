"""A study's results as stored: a row per split, per step of a search, and per subset of a Pareto front."""

import json
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from fsbench.store.records import Cell, Study

METRICS = ("accuracy", "f_measure", "auc", "balanced_accuracy", "kappa", "mcc", "auc_labels")
# These follow the columns that every study has, and only in a study that has them.
_FURTHER_METRICS = (
    *("r2", "rmse", "mae", "log_loss", "brier", "average_precision"),
    *("decoys_selected", "hypervolume"),
)
_EFFORT = ("select_seconds", "total_seconds", "fitness", "evaluations")
_COUNTS = ("n_selected", "evaluations", "decoys_selected")
_OUTCOME = ("status", "n_selected", "features", *METRICS[:3], *_EFFORT, *METRICS[3:], "error")


def has_runs(study: Study) -> bool:
    return study.design.settings.get("runs", 1) > 1 or any(cell.run for cell in study.results)


def folds_frame(study: Study) -> pd.DataFrame:
    """The content of folds.csv. Splits that have not been run are left out."""
    done = {cell: result for cell, result in study.results.items() if result}
    listed, place, results = _lister(study), _place(study), list(done.values())
    measured = {metric for result in results for metric in result.metrics}
    further = dict.fromkeys([*_FURTHER_METRICS, *study.design.metrics, *sorted(measured)])
    metrics = [*METRICS, *(metric for metric in further if metric in measured and metric not in METRICS)]
    # A user's metric may be called `error` or `fitness`, like one of the file's other columns.
    taken = {*Cell._fields, *_OUTCOME, "tuned"} - {*METRICS}
    headers = {f"metric_{metric}" if metric in taken else metric: metric for metric in metrics}
    columns: dict[str, Any] = {
        **{key: [cell[j] for cell in done] for j, key in enumerate(place)},
        "status": ["failed" if result.error else "ok" for result in results],
        "n_selected": [None if result.error else len(result.features) for result in results],
        "features": [None if own.error else listed(cell.dataset, own.features) for cell, own in done.items()],
        **{key: [None if result.error else getattr(result, key) for result in results] for key in _EFFORT},
        **{key: [result.metrics.get(metric) for result in results] for key, metric in headers.items()},
        "error": [result.error or "" for result in results],
    }
    for key in (*headers, *_EFFORT, "n_selected"):
        columns[key] = pd.Series(np.array(columns[key], float)).astype("Int64" if key in _COUNTS else float)
    frame = pd.DataFrame({key: columns[key] for key in (*place, *_OUTCOME, *headers)})
    if any(result.tuned for result in results):
        frame["tuned"] = [json.dumps(result.tuned, ensure_ascii=False) for result in results]
    return frame


def traces_frame(study: Study) -> pd.DataFrame:
    """The best fitness so far, at each step that raised it and at the last."""
    place, rows = _place(study), []
    for cell, result in study.results.items():
        trace = result.trace if result else []
        for step, (proposals, best) in enumerate(trace):
            if step in (0, len(trace) - 1) or best > trace[step - 1][1]:
                rows.append((*cell[: len(place)], step, int(proposals), best))
    return pd.DataFrame(rows, columns=[*place, "iteration", "proposals", "fitness"])


def fronts_frame(study: Study) -> pd.DataFrame:
    """The subsets that are non-dominated in training. `k` is added where a search ran at several."""
    listed, rows = _lister(study), []
    for cell, result in study.results.items():
        for point in result.front if result else []:
            subset = len(point["features"]), listed(cell.dataset, point["features"])
            rows.append((*cell, *subset, point["train_error"], point["test_error"]))
    frame = pd.DataFrame(rows, columns=[*Cell._fields, "n_selected", "features", "train_error", "test_error"])
    several = frame.groupby(["dataset", "selector"])["k"].nunique().gt(1).any()
    k = frame.pop("k")
    return frame.assign(k=k) if several else frame


def _place(study: Study) -> tuple[str, ...]:
    return Cell._fields if has_runs(study) else Cell._fields[:-1]


def _lister(study: Study) -> Callable[[str, list[int]], str]:
    """A function that writes a subset as a JSON list of names. Each name is encoded only once."""
    encode = json.JSONEncoder(ensure_ascii=False).encode
    names = {record.name: list(map(encode, record.feature_names)) for record in study.design.datasets}

    @lru_cache(1024)  # successive splits often agree
    def listed(dataset: str, features: tuple[int, ...]) -> str:
        return f"[{', '.join([names[dataset][j] for j in features])}]"

    return lambda dataset, features: listed(dataset, tuple(features))
