import inspect
import pickle

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

import fsbench
from fsbench.data.spec import ReadOptions
from tests.deployment.conftest import loans


def test_it_has_the_options_and_defaults_of_select():
    options = inspect.signature(fsbench.select).parameters
    about_files = {*ReadOptions.__dataclass_fields__, "data", "target", "labels", "offline", "test", "out"}
    expected = options.keys() - (about_files - {"missing"}) - {"classifier", "misspelt"}
    assert fsbench.Selector().get_params() == {name: options[name].default for name in expected}


@pytest.mark.parametrize("options", [{}, {"model": "linear", "max_k": 2, "always_keep": "age"}])
def test_it_keeps_the_columns_that_select_keeps(options):
    X = loans(500).drop(columns="secret").set_index("id")
    y = X.pop("outcome")
    selector = fsbench.Selector(jobs=1, cv=3, **options).set_output(transform="pandas").fit(X, y)
    assert selector.features_ == fsbench.select(X, y, jobs=1, cv=3, **options).features
    assert "income" in selector.features_ and len(selector.features_) < X.shape[1]
    kept = [name for name in X if name in selector.features_]
    assert pickle.loads(pickle.dumps(selector)).transform(X).equals(X[kept])
    assert selector.get_feature_names_out().tolist() == kept and not hasattr(clone(selector), "features_")


def test_a_grid_search_tunes_it_inside_a_pipeline():
    X = np.random.default_rng(0).normal(size=(200, 5))
    pipeline = make_pipeline(fsbench.Selector(method="anova", model="linear", jobs=1), LogisticRegression())
    search = GridSearchCV(pipeline, {"selector__k": [1, 2]}, cv=2).fit(X, X[:, 1] + X[:, 3] > 0)
    assert search.best_estimator_[0].get_support(indices=True).tolist() == [1, 3]


def test_groups_and_weights_reach_the_selection():
    X = np.random.default_rng(0).normal(size=(200, 3))
    is_first = np.arange(200) < 100
    y = np.where(is_first, X[:, 0], X[:, 2])
    selector = fsbench.Selector(1, method="correlation", model="linear", jobs=1)
    assert selector.fit(X, y, sample_weight=1 + 99 * is_first).features_ == ["x0"]
    assert selector.fit(X, y, np.arange(200) % 20, sample_weight=100 - 99 * is_first).features_ == ["x2"]
    with pytest.raises(fsbench.InputError, match="group"):
        fsbench.Selector(model="linear", jobs=1).fit(X, y, groups=np.zeros(200))


def test_scikit_learns_estimator_checks():
    check_estimator(fsbench.Selector(1, method="anova", model="linear", cv=2, jobs=1), on_skip=None)
