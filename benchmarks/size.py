"""`python -m benchmarks.size PART [TABLE...]`: the lists of `auto`, scored on rows that it has not seen.

modern      both lists, all the columns and a gain cut of the recommended size, on the `modern` tables
released    the lists of release 92b365c, from the file named first, which size_release.py writes
wide        the recommended list, on tables with more columns than rows
lasso       scikit-learn's cross-validated lasso on the same splits
ablation    the recommended list with and without the rule for noise, on short simulated tables
seeds       `select` on the telco table with five seeds
patterns    `select` on Madelon, XOR and parity, whose columns work only together
tables      the summaries in results/published, from the rows that the other parts saved there
"""

import json
import logging
import sys
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd
from sklearn.linear_model import LassoCV, LogisticRegression
from sklearn.metrics import log_loss
from sklearn.model_selection import KFold, cross_val_predict
from sklearn.multiclass import OneVsRestClassifier
from sklearn.preprocessing import StandardScaler

from benchmarks.size_summaries import PUBLISHED, SPLITS, write_summaries
from benchmarks.size_tables import FURTHER, SHORT_DESIGNS, WIDE, manifest, short_simulation, splits
from fsbench import make_selector, select
from fsbench.core.fold import Fold
from fsbench.models.base import Model
from fsbench.models.boosting import LightGBM
from fsbench.models.metrics import make_metric
from fsbench.models.registry import default_model, make_model
from fsbench.models.score import score
from fsbench.selectors.auto.curve import size_curve
from fsbench.selectors.auto.trials import Trials
from fsbench.selectors.choose import choose
from fsbench.selectors.problem import Problem

_KEYS = ["table", "method", "split"]

Lists = dict[str, np.ndarray]  # the columns that each method keeps


def _model(fold: Fold) -> Model:
    return make_model(default_model(fold.train, deployed=True))


def _lists_of_auto(fold: Fold) -> Lists:
    """With as many folds as `select` takes."""
    model = _model(fold)
    folds = 5 if isinstance(model, LightGBM) else 10
    curve = size_curve(Problem(Fold.untested(fold.train), model=model, inner=folds))
    return {"recommended": curve.recommended.features, "cautious": curve.cautious.features}


def _with_gain_cut(fold: Fold) -> Lists:
    lists = _lists_of_auto(fold)
    gain = choose(make_selector("gain"), Problem.of(fold.train), len(lists["recommended"]))
    return lists | {"gain cut": gain.features}


def _lasso(fold: Fold) -> Lists:
    """The penalty has the least squared error or log loss in five folds. Classes are one against the rest."""
    X, y = StandardScaler().fit_transform(fold.train.columns.T), fold.train.y
    folds = KFold(5, shuffle=True, random_state=0)
    if not fold.train.classes:
        return {"lasso": np.flatnonzero(LassoCV(eps=0.01, alphas=30, cv=folds).fit(X, y).coef_)}
    models = [
        OneVsRestClassifier(LogisticRegression(l1_ratio=1, C=cost, solver="liblinear", random_state=0))
        for cost in np.geomspace(0.1, 30, 6)
    ]
    losses = [log_loss(y, cross_val_predict(m, X, y, cv=folds, method="predict_proba")) for m in models]
    slopes = np.vstack([each.coef_ for each in models[np.argmin(losses)].fit(X, y).estimators_])
    return {"lasso": np.flatnonzero(slopes.any(axis=0))}


def _held_out(fold: Fold, features: np.ndarray) -> float:
    """The AUC or R² of the default model, refitted on these columns."""
    metric = make_metric(fold.train.outcome.deployed_metric)
    return score(_model(fold), fold, features, (0,), [metric]).metrics[metric.name]


def _save(table: str, split: int, fold: Fold, lists: Lists) -> None:
    """Put each list's held-out score in place of any earlier one."""
    rows = []
    for method, features in (lists | {"all": np.arange(fold.train.n_features)}).items():
        value = _held_out(fold, features)
        rows.append({"table": table, "method": method, "split": split, "kept": len(features), "score": value})
    earlier = [pd.read_csv(SPLITS)] if SPLITS.exists() else []
    merged = pd.concat([*earlier, pd.DataFrame(rows)]).drop_duplicates(_KEYS, keep="last")
    merged.sort_values(_KEYS).round(5).to_csv(SPLITS, index=False)
    print(table, split, *(f"| {row['method']} {row['kept']} {row['score']:.3f}" for row in rows), end=" ")


def measure(lists_of: Callable[[Fold], Lists], tables: list[str]) -> None:
    for table in tables:
        for split, fold in enumerate(splits(table)):
            start = time.process_time()
            _save(table, split, fold, lists_of(fold))
            print(f"| {time.process_time() - start:.1f} s", flush=True)


def released(path: str) -> None:
    lines = pd.DataFrame(map(json.loads, Path(path).read_text().splitlines()))
    for table, own in lines.groupby("table"):
        kept = dict(zip(own["split"], own["kept"], strict=True))
        for split, fold in enumerate(splits(table)):
            _save(table, split, fold, {"released": np.array(kept[split], int)})
            print(flush=True)


def ablation() -> None:
    """The rule was developed on seeds 0 to 5."""
    rows = []
    for design in SHORT_DESIGNS:
        runs = []
        for seed in range(100, 110):
            fold = short_simulation(design, seed)
            lists = {"with": _lists_of_auto(fold)["recommended"]}
            with mock.patch.object(Trials, "leaves_only_noise", return_value=False):
                lists["without"] = _lists_of_auto(fold)["recommended"]
            sizes = {f"Size {name} the rule": len(kept) for name, kept in lists.items()}
            runs.append(sizes | {f"Score {name} it": _held_out(fold, kept) for name, kept in lists.items()})
        rows.append(pd.DataFrame(runs).mean().rename(design))
    table = pd.DataFrame(rows)
    table.loc["Mean"] = table.mean()
    shown = table.iloc[:, :2].map("{:.1f}".format).join(table.iloc[:, 2:].map("{:.3f}".format))
    shown.to_csv(PUBLISHED / "auto-ablation.csv", index_label="Table")
    print(shown.to_string())


def _answer(table: str, seed: int) -> dict[str, object]:
    found = select(table, seed=seed, jobs=1).record
    answer = {
        "Kept": len(found.features),
        "AUC": f"{found.lead.estimate:.3f}",
        "AUC of all columns": f"{found.lead.all_features:.3f}",
        "Columns": ", ".join(found.features),
    }
    print(table, seed, *answer.values(), sep=" | ", flush=True)
    return answer


def seeds() -> None:
    rows = [{"Seed": seed} | _answer("telco-churn", seed) for seed in range(5)]
    pd.DataFrame(rows).to_csv(PUBLISHED / "auto-seeds.csv", index=False)


def patterns() -> None:
    tables = ("madelon", "synthetic:madelon", "synthetic:xor", "synthetic:parity")
    rows = [{"Table": table} | _answer(table, 0) for table in tables]
    pd.DataFrame(rows).to_csv(PUBLISHED / "auto-patterns.csv", index=False)


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    warnings.simplefilter("ignore")
    part, *names = sys.argv[1:]
    parts = {
        "modern": lambda: measure(_with_gain_cut, names or [*manifest().index, *FURTHER]),
        "released": lambda: released(*names),
        "wide": lambda: measure(_lists_of_auto, names or list(WIDE)),
        "lasso": lambda: measure(_lasso, names or list(WIDE)),
        "ablation": ablation,
        "seeds": seeds,
        "patterns": patterns,
        "tables": write_summaries,
    }
    parts[part]()
