"""Users' estimators, metrics and splits give the scores that scikit-learn gives."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics, model_selection
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.compose import ColumnTransformer, make_column_selector
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from fsbench.core.capabilities import check_abilities
from fsbench.core.dataset import Dataset
from fsbench.core.fold import Fold
from fsbench.core.user_splits import user_splitter
from fsbench.errors import FsbenchError, InputError
from fsbench.models.metrics import make_metric
from fsbench.models.registry import make_model
from fsbench.models.score import score

RNG = np.random.default_rng(0)
TOWNS = ("east", "north", "south", "rare")
CODES = np.r_[3, RNG.integers(3, size=149)]
FRAME = pd.DataFrame({"a": RNG.normal(size=150), "b": RNG.normal(size=150), "town": np.array(TOWNS)[CODES]})
AMOUNT = (FRAME.a + (CODES == 1) + RNG.normal(size=150)).to_numpy()
LABELS = np.where(AMOUNT > 1, "bad", "good")
FRAME.loc[RNG.random(150) < 0.1, "b"] = np.nan
# The classes are not in sorted order, as after `positive`.
DATA = Dataset(
    np.array([FRAME.a, FRAME.b, CODES], float),
    (LABELS == "bad").astype(np.int64),
    ("a", "b", "town"),
    (None, None, TOWNS),
    ("good", "bad"),
)
FOLD = Fold.cut(DATA, (np.arange(100), np.arange(100, 150)))
ALL = np.arange(3)


def pipeline(last, numeric=("a", "b"), nominal=("town",)):
    steps = [
        ("numbers", make_pipeline(SimpleImputer(), StandardScaler()), list(numeric)),
        ("text", OneHotEncoder(handle_unknown="ignore"), nominal if callable(nominal) else list(nominal)),
    ]
    return make_pipeline(ColumnTransformer(steps), last)


def scores(estimator, scoring, cv, data=DATA):
    model, metric = make_model(estimator), make_metric(scoring, data)
    folds = (Fold.cut(data, split) for split in user_splitter(cv, data).splits(data, 0, 0))
    return [score(model, fold, ALL, (0,), [metric]).metrics[metric.name] for fold in folds]


@pytest.mark.parametrize(
    "scoring",
    [
        "roc_auc",
        "neg_log_loss",
        "f1_weighted",
        metrics.make_scorer(metrics.fbeta_score, beta=2, pos_label="bad"),
        metrics.make_scorer(metrics.brier_score_loss, response_method="predict_proba", pos_label="bad"),
        lambda model, X, y: (X["a"] * (model.predict(X) == y)).mean(),
    ],
)
def test_a_pipeline_scores_as_in_cross_val_score(scoring):
    estimator = pipeline(LogisticRegression(class_weight={"bad": 3, "good": 1}))
    cv = model_selection.StratifiedShuffleSplit(2, test_size=0.4, random_state=1)
    expected = model_selection.cross_val_score(estimator, FRAME, LABELS, scoring=scoring, cv=cv)
    np.testing.assert_allclose(scores(estimator, scoring, cv), expected, rtol=1e-9)


@pytest.mark.parametrize("scoring", ["neg_mean_squared_error", "neg_median_absolute_error"])
def test_a_regressor_scores_as_in_cross_val_score(scoring):
    estimator, cv = pipeline(Ridge()), model_selection.TimeSeriesSplit(2)
    expected = model_selection.cross_val_score(estimator, FRAME, AMOUNT, scoring=scoring, cv=cv)
    np.testing.assert_allclose(scores(estimator, scoring, cv, replace(DATA, y=AMOUNT, classes=())), expected)


def test_a_model_that_wants_categories_gets_them():
    estimator, cv = HistGradientBoostingClassifier(max_iter=5), model_selection.KFold(2)
    typed = FRAME.astype({"town": pd.CategoricalDtype(TOWNS)})
    expected = model_selection.cross_val_score(estimator, typed, LABELS, scoring="roc_auc", cv=cv)
    np.testing.assert_allclose(scores(estimator, "roc_auc", cv), expected)


def test_a_pipeline_that_names_its_columns_works_on_a_subset_and_weights_reach_its_last_step():
    weights = RNG.uniform(0.5, 3, 150)
    fold = Fold.cut(replace(DATA, weights=weights), (np.arange(100), np.arange(100, 150)))
    found = score(make_model(pipeline(LogisticRegression())), fold, np.array([1]), (0,))
    twin = pipeline(LogisticRegression(), ["b"], [])
    twin.fit(FRAME[:100], LABELS[:100], logisticregression__sample_weight=weights[:100])
    np.testing.assert_allclose(found.probabilities[:, ::-1], twin.predict_proba(FRAME[100:]))


def test_a_column_selector_finds_text_under_either_dtype():
    named = score(make_model(pipeline(LogisticRegression())), FOLD, ALL, (0,))
    for picker in (
        make_column_selector(dtype_include="category"),
        make_column_selector(dtype_exclude="number"),
    ):
        picked = score(make_model(pipeline(LogisticRegression(), nominal=picker)), FOLD, ALL, (0,))
        np.testing.assert_allclose(picked.probabilities, named.probabilities)


@pytest.mark.parametrize(("numeric", "remedy"), [([0, 1], "by name"), (["a", "bb"], 'Did you mean "b"')])
def test_columns_that_a_pipeline_cannot_find_are_refused_with_the_remedy(numeric, remedy):
    with pytest.raises(InputError, match=remedy):
        check_abilities(make_model(pipeline(LogisticRegression(), numeric)), "mine", DATA)


def test_a_tuned_model_records_its_choice_and_a_plain_one_how_it_was_fed():
    search = model_selection.GridSearchCV(LogisticRegression(), {"C": [1e-6, 1.0]}, cv=2)
    found = score(make_model(search), FOLD, ALL, (0,))
    assert found.details == {"tuned": {"C": 1.0}, "input": "imputed array"}
    assert make_model(search).revision_on(DATA) == 1 and make_model(pipeline(Ridge())).revision_on(DATA) == 2


class ForArrays(ClassifierMixin, BaseEstimator):
    def fit(self, X, y):
        self.cut_ = X[y == 1, 0].mean() / 2 + X[y == 0, 0].mean() / 2
        return self

    def predict(self, X):
        return (X[:, 0] > self.cut_).astype(int)


class Broken(ForArrays):
    def fit(self, X, y):
        raise RuntimeError("no licence")


def test_an_estimator_written_for_arrays_still_works_and_one_that_raises_is_named():
    twin = ForArrays().fit(FOLD.train.columns.T, FOLD.train.y).predict(FOLD.test.columns.T)
    assert twin.any() and (score(make_model(ForArrays()), FOLD, ALL, (0,)).predicted == twin).all()
    with pytest.raises(FsbenchError, match='"Broken" failed: RuntimeError: no licence'):
        score(make_model(Broken()), FOLD, ALL, (0,))


def test_further_metrics_equal_their_definitions():
    test, probability = FOLD.test, RNG.random(50)
    predicted, probabilities = (probability > 0.5).astype(int), np.c_[1 - probability, probability]
    top = np.isin(np.arange(50), np.argsort(-probability)[:5])
    expected = {
        "g_mean": np.sqrt(metrics.recall_score(test.y, predicted, average=None).prod()),
        "recall": metrics.recall_score(test.y, predicted),
        "f1": metrics.f1_score(test.y, predicted),
        "Precision @ 0,3": metrics.precision_score(test.y, probability >= 0.3),
        "recall@10%": metrics.recall_score(test.y, top),
        "neg_brier_score": -metrics.brier_score_loss(test.y, probability),
    }
    for name, value in expected.items():
        assert make_metric(name).of(test, predicted, probabilities) == pytest.approx(value)
    assert make_metric("recall@10%").of(test, predicted, np.full((50, 2), 0.5)) == pytest.approx(0.1)


def test_a_function_is_given_its_direction_and_one_that_raises_is_named():
    assert make_metric(metrics.mean_absolute_error, replace(DATA, y=AMOUNT, classes=())).direction == -1
    assert make_metric(metrics.roc_auc_score, DATA).direction == 1
    assert make_metric(lambda y, called: ((y == "bad") & (called == "good")).sum(), DATA).direction == -1
    with pytest.raises(InputError, match="greater_is_better"):
        make_metric(lambda y, called: 1.0, DATA)
    with pytest.raises(FsbenchError, match='"cost" failed: ZeroDivisionError'):
        make_metric(lambda y, called: 1 / 0, DATA, name="cost")


def test_pairs_count_the_sources_rows_and_may_not_share_a_row():
    data = replace(DATA.take(np.arange(4)), row_ids=np.array([0, 2, 3, 5]), n_source_rows=6)
    ((train, test),) = user_splitter([([0, 1, 2], np.arange(6) > 2)], data).pairs
    assert (train.tolist(), test.tolist()) == ([0, 1], [2, 3])
    with pytest.raises(InputError, match="both its training and its test rows"):
        user_splitter([([0, 2], [2, 3])], data)
    with pytest.raises(InputError, match="outside the table's 6"):
        user_splitter([([0, 2], [6])], data)
