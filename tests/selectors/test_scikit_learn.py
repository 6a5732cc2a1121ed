import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
import scipy.sparse
from sklearn import config_context
from sklearn.base import BaseEstimator
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.feature_selection import SelectorMixin
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV, GroupKFold, PredefinedSplit
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.utils.estimator_checks import check_estimator

import fsbench
from fsbench.selectors.problem import Selection
from fsbench.selectors.registry import SELECTORS
from tests.studies import NAMES, planted, quick


@pytest.mark.filterwarnings("ignore::UserWarning", "ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize("name", NAMES)
def test_estimator_checks(name):
    outcomes = check_estimator(quick(name), on_fail=None)
    assert {o["check_name"]: o["exception"] for o in outcomes if o["status"] == "failed"} == {}
    assert sum(o["status"] == "passed" for o in outcomes) > 30


@pytest.mark.parametrize("name", NAMES)
def test_grid_search_on_text_and_missing_values_keeps_names(name):
    rows = 300 if SELECTORS[name].may_keep_nothing else 60  # 30 training rows would convince no test
    frame = planted(rows=rows, noise=2)[["strong", "n0", "n1", "weak", "label"]]
    y = frame.pop("label")
    frame["colour"] = np.where(frame["weak"] > 0.7, "red", "blue")
    frame["count"] = pd.array(np.arange(rows) % 7, "Int64")
    frame.loc[[3, 8], ["strong", "colour", "count"]] = None
    encode = make_column_transformer(
        (
            OneHotEncoder(handle_unknown="ignore", sparse_output=False),
            make_column_selector(dtype_exclude="number"),
        ),
        remainder=SimpleImputer(),
    )
    selector = quick(name, k=4).set_output(transform="pandas")
    pipeline = Pipeline([("select", selector), ("encode", encode), ("classify", LogisticRegression())])
    grid = {"select__k": [3, 5]} if selector.follows_k else {"select__random_state": [0, 1]}
    search = GridSearchCV(pipeline, grid, cv=2, error_score="raise").fit(frame, y)
    fitted = search.best_estimator_["select"]
    assert search.best_score_ > 0.7
    assert fitted.get_feature_names_out().tolist() == frame.columns[fitted.get_support()].tolist()
    assert fitted.transform(frame).equals(frame.loc[:, fitted.get_support()])


def test_names_ignore_case_and_dashes():
    assert {type(fsbench.make_selector(name)) for name in ("One-R", "OneR", "oner", "one_r")} == {
        fsbench.OneR
    }


def test_bad_parameters_are_named():
    with pytest.raises(ValueError, match='Did you mean "population"'):
        fsbench.make_selector("ga", populaton=3)
    with pytest.raises(ValueError, match="population = 1"):
        fsbench.GA(population=1).fit([[0], [1]], [0, 1])


@pytest.mark.parametrize(("k", "kept"), [("25%", 2), ("35%", 4), (0.45, 4), ("1%", 1), (3, 3), ("100 %", 10)])
def test_a_share_rounds_half_to_even_and_keeps_at_least_one(k, kept):
    frame = planted(noise=8)
    assert (
        fsbench.make_selector("ig", k=k).fit(frame.iloc[:, :-1], frame["label"]).get_support().sum() == kept
    )


def test_k_above_the_column_count_is_capped_with_a_warning():
    frame = planted()
    with pytest.warns(UserWarning, match="capped at the 7 columns"):
        assert fsbench.make_selector("ig", k=50).fit(frame.iloc[:, :-1], frame["label"]).get_support().all()


@pytest.mark.parametrize("name", ["anova", "mrmr", "dss", "ga"])
def test_k_auto_keeps_the_columns_that_matter(name):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(600, 16))
    y = X[:, :4].sum(axis=1) > 0
    kept = fsbench.make_selector(
        name, k="auto", classifier="knn", **({"iterations": 15} if name in ("dss", "ga") else {})
    )
    kept = kept.fit(X, y).get_support()
    assert kept[:4].all() and kept.sum() <= 8


def frame_and_labels():
    """Of the columns a to e, c and e tell the class."""
    y = pd.Series(np.arange(120) % 2)
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(120, 5)), columns=list("abcde"))
    return frame.assign(c=frame["c"] + 2 * y, e=frame["e"] + y), y


def kept_names(X, y, name="anova", **params):
    return fsbench.make_selector(name, k=2, **params).fit(X, y).get_feature_names_out().tolist()


class Spy(fsbench.Search):
    """Records the problem that it is posed."""

    serves, takes_weights = ("classification", "regression"), True

    def _select(self, problem, k):
        self.problem_ = problem
        return Selection(np.arange(k))


def test_an_id_column_is_left_out_with_a_warning():
    frame, y = frame_and_labels()
    frame.insert(0, "customerID", [f"C{i:04}" for i in range(120)])
    with pytest.warns(UserWarning, match='Left out "customerID"'):
        fitted = fsbench.make_selector("ig", k=2).fit(frame.rename_axis("row"), y)
    assert fitted.get_feature_names_out().tolist() == ["c", "e"]
    assert np.isnan(fitted.scores_).tolist() == [True] + [False] * 5


def test_a_numeric_id_is_warned_of():
    frame, y = frame_and_labels()
    with pytest.warns(UserWarning, match='id or row counter: "customerID"'):
        kept_names(frame.assign(customerID=np.arange(120) + 7000), y)


def test_an_integer_price_is_a_quantity():
    frame, _ = frame_and_labels()
    price = ((frame["a"] + frame["b"]) * 8 + 100).round().astype(int)
    problem = Spy(k=1).fit(frame, price).problem_
    assert (problem.model.name, problem.validation.metric.name) == ("linear", "r2")
    assert Spy(k=1, task="classification").fit(frame, price).problem_.model.name == "nb"
    for settings in ({"classifier": "nb"}, {"metric": "accuracy"}):
        with pytest.raises(ValueError, match="needs classes"):
            Spy(k=1, **settings).fit(frame, price)
    with pytest.raises(ValueError, match="needs classes"):
        fsbench.make_selector("jm_mc").fit(frame, price)


def test_a_regressor_is_no_classifier():
    with pytest.raises(ValueError, match="needs numbers"):
        Spy(k=1, classifier=Ridge()).fit(*frame_and_labels())


def test_numbers_held_as_text_are_numbers():
    frame, y = frame_and_labels()
    assert kept_names(frame.astype(str), y) == kept_names(frame.astype(str).astype(object), y) == ["c", "e"]


def test_a_dropped_column_never_affects_the_output():
    frame, y = frame_and_labels()
    frame["kind"], frame["flag"] = pd.Categorical(["u", "v", "w"] * 40), np.arange(120) % 3 == 0
    kept = fsbench.make_selector("anova", k=2).fit_transform(frame, y)
    assert kept.dtype == float and np.array_equal(kept, frame[["c", "e"]])
    assert fsbench.make_selector("all").fit_transform(frame, y)[1, -2:].tolist() == ["v", False]


def test_true_and_false_with_a_blank_are_two_classes():
    frame, y = frame_and_labels()
    with pytest.warns(UserWarning, match=r"1 row\(s\) have no label"):
        assert kept_names(frame, y.astype(bool).astype(object).where(y.index != 4)) == ["c", "e"]


def test_an_index_in_another_order_is_warned_of():
    frame, y = frame_and_labels()
    with pytest.warns(UserWarning, match="different orders"):
        kept_names(frame, y.sort_values())


def test_a_polars_frame_keeps_its_names_and_types():
    frame, y = frame_and_labels()
    frame["colour"] = np.where(frame["c"] > 1, "red", "blue")
    selector = fsbench.make_selector("ig", k=2).set_output(transform="polars")
    kept = selector.fit_transform(pl.from_pandas(frame), pl.from_pandas(y))
    assert kept.equals(pl.from_pandas(frame[["c", "colour"]]))


@pytest.mark.filterwarnings("ignore:.*have no label")
@pytest.mark.parametrize("cv", [[(np.arange(60), np.arange(60, 120))], PredefinedSplit([-1] * 60 + [0] * 60)])
def test_explicit_splits_keep_their_rows_when_others_are_left_out(cv):
    frame, y = frame_and_labels()
    problem = Spy(k=1, cv=cv).fit(frame, y.where(y.index >= 10)).problem_
    [(train, test)] = problem.inner
    assert np.array_equal(problem.rows.columns[0, train], frame["a"][10:60])
    assert np.array_equal(problem.rows.columns[0, test], frame["a"][60:])


@pytest.mark.parametrize("routed", [False, True])
def test_groups_and_weights_reach_the_inner_folds(routed):
    frame, y = frame_and_labels()
    groups, weights = np.arange(120) * 7 % 11, np.arange(1.0, 121)
    spy = Spy(k=1, cv=GroupKFold(3), classifier="linear")
    with config_context(enable_metadata_routing=routed):
        if routed:
            pipeline = Pipeline([("spy", spy.set_fit_request(sample_weight=True)), ("end", "passthrough")])
            pipeline.fit(frame, y, groups=groups, sample_weight=weights)
        else:
            spy.fit(frame, y, groups, sample_weight=weights)
    expected = GroupKFold(3).split(frame, y, groups)
    assert [test.tolist() for _, test in spy.problem_.inner] == [test.tolist() for _, test in expected]
    assert np.array_equal(spy.problem_.rows.weights, weights)


def test_weights_are_refused_where_they_cannot_be_honoured():
    class Unweighted(Spy):
        takes_weights = False

    with pytest.raises(ValueError, match="cannot honour row weights"):
        Unweighted(k=1).fit(*frame_and_labels(), sample_weight=np.arange(1, 121))


def test_a_sparse_matrix_stays_sparse():
    X = scipy.sparse.eye(3000, 50_000, format="csr")
    kept = fsbench.make_selector("random", k=7).fit_transform(X, np.arange(3000) % 2)
    assert scipy.sparse.issparse(kept) and kept.shape == (3000, 7)


def test_state_set_in_an_overridden_fit_is_kept():
    class Last(fsbench.Search):
        may_keep_nothing = True

        def fit(self, X, y):
            self.wanted = np.flatnonzero(X.columns == "e")
            return super().fit(X, y)

        def _select(self, problem, k):
            return Selection(self.wanted, q_values=np.full(problem.rows.n_features, 0.5))

    frame, y = frame_and_labels()
    assert Last().fit(frame, y).get_feature_names_out().tolist() == ["e"]
    empty = Last().fit(frame[["a", "b"]], y)
    with pytest.warns(UserWarning, match="No features"):
        assert empty.transform(frame[["a", "b"]]).shape == (120, 0) and empty.q_values_.tolist() == [0.5, 0.5]


def test_public_selectors_are_estimators_that_pickle():
    selector = fsbench.make_selector("ga", k=2, iterations=1).fit(*frame_and_labels())
    assert all(
        isinstance(selector, kind) for kind in (fsbench.GA, fsbench.Search, BaseEstimator, SelectorMixin)
    )
    copy = pickle.loads(pickle.dumps(selector))
    assert type(copy) is fsbench.GA and repr(copy) == "GA(iterations=1, k=2)"
    assert np.array_equal(copy.get_support(), selector.get_support())
