"""`python -m benchmarks.rivals PART`: are fsbench's rivals as strong as the usual packages?

boruta     `boruta` and the Boruta package, on the 25 modern tables
rankers    the other rivals that have settings, each beside its usual package, on ten of those tables
settings   the settings that bring `mrmr` and `forest` level with their packages, also on ten other tables

Each method selects on at most 1,000 training rows, and LightGBM scores its subset on a held-out third.
A result that is already in results/published/rivals-runs.csv is not computed again. To measure it
anew, delete its line.
"""

import sys
import time
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from lightgbm import LGBMClassifier, LGBMRegressor
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.feature_selection import RFE, RFECV, mutual_info_classif, mutual_info_regression
from sklearn.inspection import permutation_importance
from sklearn.linear_model import LassoCV, LogisticRegressionCV
from sklearn.model_selection import train_test_split
from sklearn.svm import LinearSVC, LinearSVR

from fsbench.core.dataset import Dataset
from fsbench.core.encoding import encode
from fsbench.core.fold import Fold
from fsbench.core.splits import Splitter
from fsbench.data.load import load_dataset
from fsbench.data.spec import DataSpec
from fsbench.models.registry import make_model
from fsbench.models.score import score
from fsbench.selectors.choose import choose
from fsbench.selectors.problem import Problem
from fsbench.selectors.registry import SELECTORS

# The defaults of `boruta` were chosen on the first set, and then measured on the second.
DEVELOPMENT = (
    *("attrition", "bike-sharing", "churn", "cpu-act", "credit-g"),
    *("elevators", "lending-club", "qsar-biodeg", "sick", "tecator"),
)
HELD_OUT = (
    *("ailerons", "ames", "bank-marketing", "cells", "coil2000", "melting-point", "musk"),
    *("parkinsons-telemonitoring", "pcmac", "pol", "riboflavin", "spambase", "steel-plates"),
    *("telco-churn", "titanic"),
)
NARROW = (*DEVELOPMENT[:-1], "telco-churn")
HELD_OUT_NARROW = (
    *("ailerons", "ames", "bank-marketing", "cells", "coil2000"),
    *("parkinsons-telemonitoring", "pol", "spambase", "steel-plates", "titanic"),
)
STRONGER = {"mrmr": {"bins": "mdl"}, "forest": {"convention": "sklearn"}}
_PUBLISHED = Path(__file__).parents[1] / "results" / "published"
_RUNS = _PUBLISHED / "rivals-runs.csv"
_TRAINING_ROWS, _SHARE_KEPT = 1000, 0.25

Method = Callable[[Fold], np.ndarray]


def split(name: str) -> Fold:
    data = load_dataset(DataSpec(name, max_rows=6000))
    train, test = Splitter(test_fraction=1 / 3).splits(data, 0, 0)[0]
    return Fold.cut(data, (np.sort(np.random.default_rng(0).permutation(train)[:_TRAINING_ROWS]), test))


def _size(rows: Dataset) -> int:
    return round(_SHARE_KEPT * rows.n_features)


def ours(name: str, fold: Fold, **settings: Any) -> np.ndarray:
    selector, rows = SELECTORS[name](**settings), fold.train
    problem = Problem(Fold.untested(rows), (0,), make_model("lightgbm"), rows.outcome.deployed_metric)
    return choose(selector, problem, _size(rows) if selector.follows_k else None).features


def _arrays(fold: Fold) -> tuple[Dataset, np.ndarray]:
    """The training rows as the packages take them: imputed, with categories as codes."""
    rows = fold.imputed.train.dense()
    return rows, rows.columns.T.copy()


def _top(scores: np.ndarray, rows: Dataset) -> np.ndarray:
    return np.argsort(-scores, kind="stable")[: _size(rows)]


def _lightgbm(rows: Dataset) -> Any:
    return (LGBMClassifier if rows.classes else LGBMRegressor)(importance_type="gain", n_jobs=1, verbose=-1)


def _scoring(rows: Dataset) -> str:
    return "roc_auc" if rows.classes else "r2"


def boruta_package(fold: Fold) -> np.ndarray:
    """With the forest that its documentation advises."""
    from boruta import BorutaPy

    rows, X = _arrays(fold)
    forest = RandomForestRegressor(max_depth=5, max_features="sqrt")
    if rows.classes:
        forest = RandomForestClassifier(max_depth=5, class_weight="balanced")
    return np.flatnonzero(BorutaPy(forest, n_estimators="auto", random_state=0).fit(X, rows.y).support_)


def gain_reference(fold: Fold) -> np.ndarray:
    rows, X = _arrays(fold)
    return _top(_lightgbm(rows).fit(X, rows.y).feature_importances_, rows)


def shap_reference(fold: Fold) -> np.ndarray:
    rows, X = _arrays(fold)
    return _top(abs(_lightgbm(rows).fit(X, rows.y).predict(X, pred_contrib=True)[:, :-1]).mean(axis=0), rows)


def permutation_reference(fold: Fold) -> np.ndarray:
    rows, X = _arrays(fold)
    X, X_held, y, y_held = train_test_split(X, rows.y, random_state=0, stratify=rows.strata)
    model = _lightgbm(rows).fit(X, y)
    found = permutation_importance(model, X_held, y_held, scoring=_scoring(rows), random_state=0)
    return _top(found.importances_mean, rows)


def rfecv_reference(fold: Fold) -> np.ndarray:
    rows, X = _arrays(fold)
    return RFECV(_lightgbm(rows), scoring=_scoring(rows)).fit(X, rows.y).get_support(indices=True)


def forest_reference(fold: Fold) -> np.ndarray:
    rows, X = _arrays(fold)
    forest = (RandomForestClassifier if rows.classes else RandomForestRegressor)(random_state=0)
    return _top(forest.fit(X, rows.y).feature_importances_, rows)


def l1_reference(fold: Fold) -> np.ndarray:
    """On standardised columns and indicators, with the penalty chosen by cross-validation."""
    rows = fold.imputed.train
    encoded, model = encode(rows), LassoCV()
    if rows.classes:
        settings = {"l1_ratios": [1], "solver": "liblinear", "scoring": "roc_auc", "random_state": 0}
        model = LogisticRegressionCV(Cs=np.logspace(-2.5, 0.5, 7), **settings)
    sizes = abs(model.fit(encoded.train.T, rows.y).coef_).ravel()
    return _top(np.add.reduceat(sizes, encoded.starts[:-1]), rows)


def rfe_reference(fold: Fold) -> np.ndarray:
    """On standardised columns and indicators. A category ranks as its best indicator does."""
    rows = fold.imputed.train
    encoded, y = encode(rows), rows.y if rows.classes else (rows.y - rows.y.mean()) / rows.y.std()
    model = (LinearSVC if rows.classes else LinearSVR)(random_state=0)
    ranks = RFE(model, n_features_to_select=1).fit(encoded.train.T, y).ranking_
    return _top(-np.minimum.reduceat(ranks, encoded.starts[:-1]), rows)


def mi_reference(fold: Fold) -> np.ndarray:
    rows, X = _arrays(fold)
    estimate = mutual_info_classif if rows.classes else mutual_info_regression
    return _top(estimate(X, rows.y, discrete_features=rows.n_levels > 0, random_state=0), rows)


def mrmr_reference(fold: Fold) -> np.ndarray:
    from mrmr import mrmr_classif, mrmr_regression

    rows, X = _arrays(fold)
    select = mrmr_classif if rows.classes else mrmr_regression
    return np.array(select(pd.DataFrame(X), pd.Series(rows.y), _size(rows), n_jobs=1, show_progress=False))


REFERENCES: dict[str, tuple[str, Method]] = {
    "gain": ("LightGBM's gain importance", gain_reference),
    "shap": ("LightGBM's SHAP values on all rows", shap_reference),
    "permutation": ("`permutation_importance` on a held-out quarter", permutation_reference),
    "rfecv": ("`RFECV`, one column at a time", rfecv_reference),
    "forest": ("scikit-learn's default forest", forest_reference),
    "l1": ("`LassoCV` or `LogisticRegressionCV`", l1_reference),
    "rfe": ("`RFE` of a linear SVM, one column at a time", rfe_reference),
    "mi": ("scikit-learn's nearest-neighbour estimate", mi_reference),
    "mrmr": ("`mrmr-selection`: F statistic over correlation", mrmr_reference),
}


def measured(tables: list[str], methods: dict[str, Method]) -> pd.DataFrame:
    """All saved runs, after adding those of these tables and methods."""
    for table in tables:
        done = pd.read_csv(_RUNS).query("table == @table")["method"].tolist()
        missing = [label for label in methods if label not in done]
        if not missing:
            continue
        fold = split(table)
        for label in missing:
            start = time.process_time()
            with warnings.catch_warnings(action="ignore"):
                kept = methods[label](fold)
            seconds = time.process_time() - start
            metrics = score(make_model("lightgbm"), fold, kept, (0,)).metrics
            value = metrics[fold.train.outcome.deployed_metric]
            line = f"{table},{label},{value:.4f},{len(kept)},{seconds:.1f}"
            print(line, flush=True)
            with _RUNS.open("a") as file:
                print(line, file=file)
    return pd.read_csv(_RUNS).set_index(["method", "table"])


def boruta() -> None:
    methods = {"boruta": partial(ours, "boruta"), "Boruta package": boruta_package}
    methods["all"] = lambda fold: np.arange(fold.train.n_features)
    runs, rows = measured([*DEVELOPMENT, *HELD_OUT], methods), []
    sets = {"Development": DEVELOPMENT, "Held out": HELD_OUT, "All": DEVELOPMENT + HELD_OUT}
    for title, names in sets.items():
        for label in methods:
            own = runs.loc[label].reindex(names).dropna()
            differences = own["score"] - runs.loc["Boruta package"]["score"]
            rows.append(
                {
                    "Tables": f"{title} ({len(own)})",
                    "Method": label,
                    "Mean score": f"{own['score'].mean():.3f}",
                    "Median against the package": f"{differences.median():+.3f}",
                    "Median columns kept": f"{own['kept'].median():g}",
                    "Mean CPU seconds": f"{own['seconds'].mean():.1f}",
                }
            )
    pd.DataFrame(rows).to_csv(_PUBLISHED / "rivals-boruta.csv", index=False)


def _compared(tables: list[str], variants: list[tuple[str, dict[str, str]]]) -> list[dict[str, str]]:
    """A row for each selector with its settings, beside its reference."""
    rows = []
    for name, settings in variants:
        label = " ".join([name, *(f"{key}: {value}" for key, value in settings.items())])
        title, reference = REFERENCES[name]
        runs = measured(tables, {label: partial(ours, name, **settings), f"{name} reference": reference})
        own, theirs = (runs.loc[each]["score"][tables] for each in (label, f"{name} reference"))
        rows.append(
            {
                "Selector": f"`{name}`"
                + "".join(f" with `{key}: {value}`" for key, value in settings.items()),
                "Reference": title,
                "Mean score": f"{own.mean():.3f}",
                "Reference's": f"{theirs.mean():.3f}",
                "Difference ± SE": f"{(own - theirs).mean():+.3f} ± {(own - theirs).sem():.3f}",
            }
        )
    return rows


def rankers() -> None:
    rows = _compared(list(NARROW), [(name, {}) for name in REFERENCES])
    pd.DataFrame(rows).to_csv(_PUBLISHED / "rivals-rankers.csv", index=False)


def stronger_settings() -> None:
    variants = [(name, each) for name, stronger in STRONGER.items() for each in ({}, stronger)]
    rows = [
        {"Tables": f"{title} ({len(names)})"} | row
        for title, names in {"Development": NARROW, "Held out": HELD_OUT_NARROW}.items()
        for row in _compared(list(names), variants)
    ]
    pd.DataFrame(rows).drop(columns="Reference").to_csv(_PUBLISHED / "rivals-settings.csv", index=False)


if __name__ == "__main__":
    {"boruta": boruta, "rankers": rankers, "settings": stronger_settings}[sys.argv[1]]()
