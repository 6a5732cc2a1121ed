"""LightGBM, the linear model, and the other models on numeric targets and weights."""

import builtins
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array
from sklearn.linear_model import LogisticRegression, Ridge

from fsbench import InputError
from fsbench.core.capabilities import check_abilities
from fsbench.core.fold import Fold
from fsbench.models.registry import make_model
from fsbench.models.score import score
from fsbench.selectors.inner_cv import as_batch
from tests.tables import as_dataset, random_subsets

BOOSTED = {"name": "lightgbm", "trees": 15, "category_rows": 10}
TRAIN, TEST = np.arange(200), np.arange(200, 260)


def mixed(n_classes, missing=True):
    """Columns: two numbers, a category, noise, a constant."""
    rng = np.random.default_rng(n_classes)
    X = np.c_[rng.normal(size=(260, 2)), rng.integers(4, size=260), rng.normal(size=260), np.ones(260)]
    y = X[:, 0] - X[:, 1] + 2 * (X[:, 2] % 2) + 0.3 * rng.normal(size=260)
    if n_classes:
        y = np.argsort(np.argsort(y)) * n_classes // 260
    if missing:
        X[::9, 0] = X[::13, 2] = np.nan
    return as_dataset(X, y, nominal=[2], numeric=not n_classes)


def scorer_of(name, data):
    model = make_model(name)
    return model.scorer(model.view(Fold.cut(data, (TRAIN, TEST))), 0)


@pytest.mark.parametrize("n_classes", [0, 2, 3])
def test_lightgbm_equals_the_library_on_missing_values_and_categories_and_is_silent(
    n_classes, capfd, recwarn
):
    from lightgbm import LGBMClassifier, LGBMRegressor

    recwarn.clear()  # of what importing it warned

    data = mixed(n_classes)
    scorer, frame = scorer_of(BOOSTED, data), pd.DataFrame(data.columns.T)
    subsets = [np.arange(5), np.array([0, 2]), np.array([2, 3, 4]), np.array([4])]
    found = [scorer.fit_predict(subset) for subset in subsets]
    assert capfd.readouterr() == ("", "") and not recwarn.list
    frame = frame.astype({2: "category"}).add_prefix("x")
    for subset, (predicted, probabilities) in zip(subsets, found, strict=True):
        plain = (LGBMClassifier if n_classes else LGBMRegressor)(
            n_estimators=15, min_data_per_group=10, verbose=-1, n_jobs=1
        )
        plain.fit(frame.iloc[TRAIN, subset], data.y[TRAIN])
        expected = (plain.predict_proba if n_classes else plain.predict)(frame.iloc[TEST, subset])
        assert (probabilities if n_classes else predicted) == pytest.approx(expected, abs=1e-9)


def test_lightgbm_bins_a_column_once_for_all_subsets(monkeypatch):
    scorer, binned = scorer_of({"name": "lightgbm", "trees": 1}, mixed(2)), []
    bin_columns = scorer._bin
    monkeypatch.setattr(scorer, "_bin", lambda *given: binned.extend(given[0]) or bin_columns(*given))
    scorer.predict(as_batch([[0, 1, 2], [0, 2, 3], [0, 1, 2, 3]]))
    assert [binned.count(j) for j in (1, 2, 3)] == [1, 1, 1]


@pytest.mark.parametrize("name", [BOOSTED, "linear"])
@pytest.mark.parametrize("n_classes", [0, 2, 3])
def test_contributions_add_up_to_the_margin(name, n_classes):
    scorer = scorer_of(name, mixed(n_classes))
    margins, parts = scorer.explain(np.arange(5))
    assert margins == pytest.approx(scorer.margins(np.arange(5)))
    assert np.ptp(margins - parts.sum(axis=0), axis=1).max() < 1e-9
    assert not parts[4].any() and abs(parts[3]).mean() < abs(parts[:3]).mean(axis=(1, 2)).min()


@pytest.mark.parametrize("n_classes", [0, 3])
def test_contributions_equal_a_walk_down_each_tree(n_classes):
    scorer, features = scorer_of(BOOSTED, mixed(n_classes, missing=False)), np.array([0, 1, 3])
    expected = np.zeros((3, n_classes or 1, len(TEST)))
    for number, tree in enumerate(scorer.fit(features).dump_model()["tree_info"]):
        for row, values in enumerate(scorer.test.columns[features].T):
            node = tree["tree_structure"]
            while "threshold" in node:
                j = node["split_feature"]
                child = node["left_child" if values[j] <= node["threshold"] else "right_child"]
                value = child.get("leaf_value", child.get("internal_value"))
                expected[j, number % (n_classes or 1), row] += value - node["internal_value"]
                node = child
    assert scorer.explain(features)[1] == pytest.approx(expected, abs=1e-4)


def plain_matrix(data, subset):
    X = data.columns.T
    scaled = (X - X[TRAIN].mean(axis=0)) / np.where(X[TRAIN].std(axis=0) > 0, X[TRAIN].std(axis=0), 1)
    return np.hstack([np.eye(4)[X[:, j].astype(int)] if data.levels[j] else scaled[:, [j]] for j in subset])


def test_ridge_batches_and_single_fits_equal_scikit_learns():
    data, subsets = mixed(0, missing=False), random_subsets(0, 5)
    scorer = scorer_of({"name": "linear", "C": 0.2}, data)
    for subset, predicted in zip(subsets, scorer.predict(as_batch(subsets)), strict=True):
        X = plain_matrix(data, subset)
        expected = Ridge(5).fit(X[TRAIN], data.y[TRAIN]).predict(X[TEST])
        assert predicted == pytest.approx(expected) and scorer.fit_predict(subset)[0] == pytest.approx(
            expected
        )


def test_linear_for_classes_is_logistic_regression():
    data = mixed(3, missing=False)
    X = plain_matrix(data, range(5))
    expected = LogisticRegression(tol=1e-8).fit(X[TRAIN], data.y[TRAIN]).predict_proba(X[TEST])
    assert scorer_of("linear", data).fit_predict(np.arange(5))[1] == pytest.approx(expected, abs=5e-3)


def mostly_zeros(numeric):
    rng = np.random.default_rng(0)
    X = rng.poisson(0.08, (260, 230)).astype(float)
    y = X[:, :40].sum(axis=1) + rng.normal(size=260)
    return as_dataset(X, y if numeric else (y > 3).astype(int), numeric=numeric)


@pytest.mark.parametrize("name", ["linear", {"name": "lightgbm", "leaf_rows": 3, "trees": 10}, "svm"])
@pytest.mark.parametrize("numeric", [False, True])
def test_a_sparse_table_scores_as_its_dense_twin(name, numeric):
    dense = mostly_zeros(numeric)
    sparse = replace(dense, columns=csr_array(dense.columns))
    found = [
        score(make_model(name), Fold.cut(d, (TRAIN, TEST)), np.arange(220), (0,)) for d in (dense, sparse)
    ]
    assert (
        found[0].metrics == pytest.approx(found[1].metrics, abs=1e-12) and dense.checksum == sparse.checksum
    )


@pytest.mark.parametrize("shift", [0, 1], ids=["sparse solver", "dual solver"])
def test_ridge_with_more_columns_than_rows_equals_scikit_learns(shift):
    data = mostly_zeros(numeric=True)
    X = plain_matrix(data, range(230))
    found = scorer_of("linear", replace(data, columns=data.columns + shift)).fit_predict(np.arange(230))[0]
    assert found == pytest.approx(Ridge().fit(X[TRAIN], data.y[TRAIN]).predict(X[TEST]), abs=1e-5)


@pytest.mark.parametrize("n_classes", [0, 3])
def test_integer_weights_fit_the_linear_model_as_repeated_rows(n_classes):
    data, counts = mixed(n_classes), np.arange(260) % 3 + 1
    weighted = Fold.cut(replace(data, weights=counts.astype(float)), (TRAIN, TEST))
    repeated = Fold.cut(data, (np.repeat(TRAIN, counts[TRAIN]), np.repeat(TEST, counts[TEST])))
    first, second = (score(make_model("linear"), fold, np.arange(5), (0,)) for fold in (weighted, repeated))
    assert first.metrics == pytest.approx(second.metrics, abs=1e-6)


@pytest.mark.parametrize("name", ["lightgbm", "linear", "svm", {"name": "forest", "trees": 10}])
def test_weights_decide_which_rows_a_regressor_learns(name):
    data = mixed(0)
    misleading = (np.arange(260) % 2 == 0) & (np.arange(260) < 200)
    data = replace(data, y=1e6 + 1e3 * np.where(misleading, -data.y, data.y))
    weighted = replace(data, weights=np.where(misleading, 1e-3, 1.0))
    plain, told = (
        score(make_model(name), Fold.cut(d, (TRAIN, TEST)), np.arange(4), (0,)) for d in (data, weighted)
    )
    assert plain.metrics["r2"] < 0.2 and told.metrics["r2"] > plain.metrics["r2"] + 0.3


def test_no_feature_scores_as_the_prior():
    scored = score(make_model("lightgbm"), Fold.cut(mixed(2), (TRAIN, TEST)), np.arange(0), (0,))
    assert scored.metrics["auc"] == 0.5 and scored.probabilities[0, 1] == mixed(2).y[TRAIN].mean()


@pytest.mark.parametrize(("model", "n_classes"), [("nb", 0), (Ridge(), 2), (LogisticRegression(), 0)])
def test_a_model_of_the_wrong_kind_is_refused(model, n_classes):
    with pytest.raises(InputError, match='"mine" needs'):
        check_abilities(make_model(model), "mine", mixed(n_classes))


def test_a_missing_openmp_gets_one_line(monkeypatch):
    real_import = builtins.__import__

    def without_openmp(name, *rest):
        if name == "lightgbm":
            raise OSError("libgomp.so.1: cannot open shared object file")
        return real_import(name, *rest)

    monkeypatch.setattr(builtins, "__import__", without_openmp)
    with pytest.raises(InputError, match=r"^.*libgomp1.*libomp.*--model linear.*$"):
        scorer_of("lightgbm", mixed(2))


def test_lightgbm_is_imported_only_when_it_is_used():
    code = "import sys, fsbench.selectors.registry; sys.exit('lightgbm' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
