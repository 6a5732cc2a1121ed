"""The LightGBM rivals against LightGBM's and scikit-learn's own."""

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array
from sklearn.feature_selection import RFECV
from sklearn.inspection import permutation_importance
from sklearn.model_selection import KFold

from fsbench import make_selector
from fsbench.core.fold import Fold
from fsbench.core.splits import Splitter
from fsbench.data.load import load_dataset
from fsbench.data.spec import DataSpec
from fsbench.models.registry import make_model
from fsbench.models.score import score
from fsbench.selectors.choose import choose
from fsbench.selectors.problem import Problem
from fsbench.selectors.registry import SELECTORS


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(400, 7))
    return X, 3 * X[:, 0] + 2 * X[:, 1] + X[:, 2] + 0.5 * rng.normal(size=400)


def plain(classes=False):
    from lightgbm import LGBMClassifier, LGBMRegressor

    kind = LGBMClassifier if classes else LGBMRegressor
    return kind(n_estimators=20, importance_type="gain", verbose=-1, n_jobs=1)


def test_gain_is_lightgbms_with_a_category_whole(table):
    X, y = table
    frame = (
        pd.DataFrame(X)
        .add_prefix("x")
        .assign(level=pd.Categorical(np.array(list("abc"))[np.arange(400) % 3]))
    )
    y = y + 4 * (np.arange(400) % 3 == 1)
    scores = make_selector("gain", trees=20).fit(frame, y).scores_
    assert (
        scores == pytest.approx(plain().fit(frame, y).feature_importances_, rel=1e-4)
        and scores[-1] > scores[2]
    )


def test_shap_is_lightgbms_summed_over_classes(table):
    X, y = table[0], np.digitize(table[1], [-2, 2])
    values = plain(classes=True).fit(X, y).predict(X, pred_contrib=True).reshape(400, 3, 8)
    expected = abs(values).sum(axis=1).mean(axis=0)[:-1]
    assert make_selector("shap", trees=20).fit(X, y).scores_ == pytest.approx(expected)


def test_permutation_is_scikit_learns_on_held_out_rows(table):
    X, y = table
    expected = [
        permutation_importance(
            plain().fit(X[train], y[train]),
            X[test],
            y[test],
            scoring="neg_mean_squared_error",
            random_state=0,
        ).importances_mean
        for train, test in KFold(5).split(X)
    ]
    scores = make_selector("permutation", trees=20).fit(X, y).scores_
    assert scores == pytest.approx(np.mean(expected, axis=0), rel=0.2, abs=0.05)


@pytest.mark.parametrize("step", [1, 2])
def test_rfecv_is_scikit_learns(table, step):
    expected = RFECV(plain(), step=step, cv=KFold(3), scoring="r2").fit(*table)
    ours = make_selector("rfecv", trees=20, step=step, cv=KFold(3)).fit(*table)
    assert ours.get_support().tolist() == expected.support_.tolist()
    assert ours.fitness_ == pytest.approx(expected.cv_results_["mean_test_score"].max())


def test_boruta_keeps_every_relevant_column_and_may_keep_none(table):
    X, y = table
    X = np.c_[X, X[:, 0] + np.random.default_rng(1).normal(0, 0.3, 400)]
    boruta = make_selector("boruta", trees=20, rounds=25)
    assert boruta.fit(X, y).get_support(indices=True).tolist() == [0, 1, 2, 7]
    assert not boruta.fit(X[:, 3:7], y).get_support().any()


def test_boruta_keeps_weak_columns_that_repeat_each_other():
    rng = np.random.default_rng(0)
    risk = rng.normal(size=400)
    X = np.c_[risk[:, None] + rng.normal(0, 1.2, (400, 8)), rng.normal(size=(400, 4))]
    kept = make_selector("boruta", trees=40, rounds=12).fit(X, risk + rng.normal(0, 0.7, 400) > 0)
    assert kept.get_support(indices=True).tolist() == list(range(8))


def test_boruta_is_as_strong_as_the_package_on_german_credit(real_data):
    """On this split the Boruta package, with a forest of depth 5, keeps 4 columns at an AUC of 0.724."""
    data = load_dataset(DataSpec("credit-g"))
    fold = Fold.cut(data, Splitter(test_fraction=1 / 3).splits(data, 0, 0)[0])
    kept = choose(SELECTORS["boruta"](), Problem.of(fold.train), None).features
    assert len(kept) >= 4 and score(make_model("lightgbm"), fold, kept, (0,)).metrics["auc"] > 0.714


@pytest.mark.parametrize("form", [np.array, csr_array])
def test_structured_shadows_keep_boruta_from_columns_that_only_identify_the_group(form):
    rng, group = np.random.default_rng(0), np.arange(300) // 15
    X, y = rng.normal(size=(20, 8))[group], rng.normal(size=20)[group]
    X[:, 0] = y + rng.normal(0, 0.3, 300)
    shuffled, structured = (
        make_selector("boruta", trees=20, rounds=12, shadows=kind).fit(form(X), y, groups=group).get_support()
        for kind in ("shuffled", "structured")
    )
    assert shuffled.sum() >= 6 and structured[0] and structured.sum() <= 2
