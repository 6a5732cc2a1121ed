"""`auto` for LightGBM, the linear model and numeric targets."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.sparse import csr_array

from fsbench import make_selector
from fsbench.core.fold import Fold
from fsbench.models.registry import make_model
from fsbench.selectors.auto import Auto
from fsbench.selectors.choose import choose
from fsbench.selectors.problem import Problem
from fsbench.selectors.univariate_tests import discoveries, independence_p_values
from fsbench.study.config.model import load_config
from fsbench.study.planning.datasets import gather
from fsbench.study.planning.plan import make_plan
from tests.studies import run_folds, saved
from tests.tables import as_dataset


def table(rows=500, width=20, seed=0):
    """The signal is in columns 0 to 2."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, width))
    return X, X[:, 0] + X[:, 1] - X[:, 2] + 0.4 * rng.normal(size=rows)


def kept(X, y, model="lightgbm", **parameters):
    return make_selector("auto", model=model, **parameters).fit(X, y).get_support(indices=True).tolist()


@pytest.mark.parametrize("model", ["lightgbm", "linear"])
@pytest.mark.parametrize("edges", [None, [0], [-1, 1]], ids=["regression", "two classes", "three classes"])
def test_it_keeps_the_true_columns_and_no_other(model, edges):
    X, y = table(width=10)
    assert kept(X, y if edges is None else np.digitize(y, edges), model, cv=3) == [0, 1, 2]


@pytest.mark.parametrize("model", ["knn", "svm"])
def test_another_regressor_chooses_between_the_paths(model):
    assert kept(*table(200, 8), model, cv=3) == [0, 1, 2]


def test_it_searches_with_the_model_itself():
    X, y = table(1200, 8)
    y = X[:, 0] + 2 * X[:, 3] * X[:, 4]
    assert kept(X, y, "lightgbm") == [0, 3, 4] and {0, 3, 4} & set(kept(X, y, "linear")) == {0}


def test_it_sees_a_signal_in_missing_values_and_in_categories():
    X, y = table(width=6)
    frame = pd.DataFrame(X[:, 3:]).add_prefix("x").assign(level=np.array(list("abcdef"))[np.arange(500) % 6])
    frame.loc[y > 0.5, "x0"] = np.nan
    assert kept(frame, y + 2 * (np.arange(500) % 2)) == [0, 3]


def test_a_copy_is_dropped_and_a_wide_table_keeps_its_signal():
    X, y = table(1000, 5)
    X[:, 4] = X[:, 0]
    assert kept(X, y) in ([0, 1, 2], [1, 2, 4])
    X, y = table(150, 600)
    assert {0, 1, 2} <= set(found := kept(X, y, "linear")) and len(found) < 6


def test_sizes_are_nested_and_kept_columns_count_in_the_model():
    X, y = table(width=6)
    X[:, 5] = X[:, 0]
    problem = Problem(
        Fold.untested(as_dataset(X, y, numeric=True, always_keep=(5,))), model=make_model("lightgbm")
    )
    found = [choose(make_selector("auto"), problem, k).features.tolist() for k in (None, 1, 2, 4)]
    assert sorted(found[0]) == [1, 2, 5] and all(subset == found[-1][: len(subset)] for subset in found)


def test_weights_decide_which_rows_count():
    X, _ = table(width=4)
    first = np.arange(500) < 250
    y = np.where(first, X[:, 0], X[:, 1])
    selector = make_selector("auto", model="linear", k=1)
    for weights, column in ((np.where(first, 20, 1), 0), (np.where(first, 1, 20), 1)):
        assert selector.fit(X, y, sample_weight=weights).get_support(indices=True).tolist() == [column]


@pytest.mark.parametrize("name", ["auto", "gain", "shap", "permutation", "rfecv", "boruta"])
def test_a_sparse_table_gives_the_subset_of_its_dense_twin(name):
    X, _ = table(300, 12)
    X[abs(X) < 1] = 0
    dense = as_dataset(X, X[:, 0] - X[:, 1] + 0.1 * np.sin(np.arange(300)), numeric=True)
    selector = make_selector(name, **({} if name == "auto" else {"trees": 5}))
    first, second = (
        choose(selector, Problem(Fold.untested(data), model=make_model("lightgbm"), inner=2), 3)
        for data in (dense, replace(dense, columns=csr_array(dense.columns)))
    )
    assert first.features.tolist() == second.features.tolist() and {0, 1} <= set(first.features)


@pytest.mark.parametrize("time", [False, True])
def test_changing_test_rows_or_later_ones_never_changes_a_subset(tmp_path, time):
    X, y = table(240, 5)
    frame = pd.DataFrame(X).add_prefix("x").assign(site=list("abc") * 80, day=np.arange(240) // 4, y=y)
    changed = frame.copy()
    changed.loc[160:, "site"] = "new"
    changed.loc[160:, ["x0", "x3", "y"]] = 100 * X[160:, 2:]
    role = {"time": "day"} if time else {"drop": "day"}
    datasets = [
        {"path": saved(f, tmp_path / f"{name}.csv")} | role for name, f in (("a", frame), ("b", changed))
    ]
    rivals = [{"name": name, "trees": 5} for name in ("gain", "shap", "permutation", "rfecv", "boruta")]
    config = {"datasets": datasets, "selectors": ["auto", *rivals], "k": 3, "inner_folds": 2}
    config |= {
        "models": [{"name": "lightgbm", "trees": 10}, "linear"],
        "cv": 2 if time else {"train_rows": 160},
    }
    folds = run_folds(config, tmp_path, jobs=1)
    before, after = (folds[folds["dataset"] == name] for name in "ab")
    assert set(folds["status"]) == {"ok"} and before["r2"].tolist() != after["r2"].tolist()
    assert before["features"].tolist() == after["features"].tolist()


@pytest.mark.parametrize("numeric", [False, True])
def test_p_values_of_unrelated_columns_are_not_too_small(numeric):
    rng = np.random.default_rng(0)
    X = np.c_[rng.normal(size=(300, 300)), rng.random((300, 300)) < 0.02, rng.integers(12, size=(300, 300))]
    X[rng.random(X.shape) < 0.05] = np.nan
    y = rng.exponential(size=300) if numeric else (rng.random(300) < 0.1).astype(int)
    p_values = independence_p_values(as_dataset(X, y, nominal=range(600, 900), numeric=numeric))
    assert (p_values.reshape(3, -1) < 0.05).mean(axis=1).max() < 0.1


def test_discoveries_are_benjamini_and_hochbergs():
    p_values = np.random.default_rng(0).random(200) ** 4
    assert (discoveries(p_values, 0.1) == (stats.false_discovery_control(p_values) <= 0.1)).all()


def test_the_revision_for_boosting_leaves_the_other_classifiers_keys_alone(monkeypatch):
    def keys():
        config = load_config({"datasets": "sklearn:iris", "selectors": "auto", "models": ["nb", "lightgbm"]})
        plan = make_plan(config, gather(config, offline=True)[1])
        return {cell.classifier: key for cell, key in plan.keys.items()}

    revised = keys()
    monkeypatch.delattr(Auto, "_revision_with")
    assert [name for name, key in keys().items() if key != revised[name]] == ["lightgbm"]
