"""Studies whose results are drawn at random, for testing a report without running anything."""

from itertools import product

import numpy as np
import pandas as pd

from fsbench.report.analysis.build import compare_study
from fsbench.report.analysis.csv_frames import METRICS
from fsbench.report.analysis.standing import standing_of
from fsbench.report.analysis.view_options import Choices
from fsbench.report.write import report_tables
from fsbench.store.records import Cell, DatasetRecord, Design, MethodRecord, Result, Study

HOSTILE = ["=1+1", "<b>x</b>", "a_b%", r"\end{table}$^&#~", "[größe] 表|", "_x" + "Long" * 12]
SETTINGS = {
    "seed": 0,
    "metric": "accuracy",
    "inner_folds": 5,
    "selection_sees": "train",
    "categorical_as": "levels",
}


def dataset(name, width=8, folds=5, repeats=1, **fields):
    defaults = {
        "checksum": f"{len(name):064x}",
        "n_rows": 100,
        "feature_names": [f"f{j}" for j in range(width)],
        "metric": "r2" if fields.get("task") == "regression" else None,
        "classes": [] if fields.get("task") == "regression" else ["no", "yes"],
        "cv": ({"folds": folds} if folds > 1 else {"test_fraction": 0.3}) | {"repeats": repeats},
    }
    return DatasetRecord(name, **(defaults | fields))


def made_up(datasets, selectors, searches=(), runs=1, sizes=("3",), models=("nb",), step=0.02, **design):
    """Each selector scores `step` more than the one before. `searches` have runs, traces and fronts."""
    rng, results = np.random.default_rng(0), {}
    records = [dataset(own) if isinstance(own, str) else own for own in datasets]
    methods = [MethodRecord(own, own) if isinstance(own, str) else own for own in selectors]
    for record, model, (place, method) in product(records, models, enumerate(methods)):
        is_search = method.label in searches
        counts = record.cv["repeats"], record.cv.get("folds", 1), runs if is_search else 1
        for k, *split in product([""] if method.name == "all" else sizes, *map(range, counts)):
            score = 0.6 + step * place + rng.normal(scale=0.01)
            cell = Cell(record.name, method.label, model, k, *split)
            results[cell] = _result(rng, record, method, cell, score, is_search)
    settings = SETTINGS | {"reference": methods[0].label, "runs": runs}
    classifiers = [MethodRecord(model, model) for model in models]
    return Study(
        Design("made up", settings, records, methods, classifiers, {"fsbench": "0"}, **design), results
    )


def _result(rng, record, method, cell, score, is_search):
    width = len(record.feature_names)
    features = sorted(rng.choice(width, int(cell.k or width), replace=False).tolist())
    error = (1 - score) * 10 ** len(record.name)  # each dataset in a unit of its own
    metrics = (
        dict.fromkeys(METRICS, score) if record.classes else {"r2": score, "rmse": error, "mae": error / 2}
    )
    if record.decoys:
        metrics["decoys_selected"] = sum(record.feature_names[j] in record.decoys for j in features)
    fields = {"confusion": [[8, 2], [3, 7]] if record.classes else [], "total_seconds": score}
    fields["n_train"] = 100 * (cell.fold + 1) // (record.cv["folds"] + 1) if record.timed else 80
    if is_search:
        budget = method.parameters.get("population", 10) * 3
        errors = zip(sorted(rng.choice(width, 3, replace=False) + 1), -np.sort(-rng.random(3)), strict=True)
        front = [
            {"features": list(range(n)), "train_error": e / 2, "test_error": rng.random()} for n, e in errors
        ]
        trace = [[budget // 3, score / 2], [budget, score]]
        fields |= {"front": front, "trace": trace, "fitness": score, "evaluations": budget - 4}
        metrics["hypervolume"] = score
    return Result("key", None, features, metrics=metrics, **fields)


def tables_of(study, rivals=None, **choices):
    return report_tables(standing_of(compare_study(study, Choices(**choices), rivals)))


def table(folder, name):
    return pd.read_csv(f"{folder}/tables/{name}.csv", dtype={"k": str})
