"""The user's own model, metric, splits and rules."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import ColumnTransformer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import fbeta_score, make_scorer
from sklearn.model_selection import GridSearchCV, KFold, ShuffleSplit, StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier

import fsbench
from tests.studies import planted, saved


def loans(rows=400):
    """Default depends on the rate, the bureau's score and the home. `grade` nearly copies the rate."""
    rng = np.random.default_rng(0)
    names = ["rate", "bureau_score", "bureau_accounts", "income", "noise"]
    frame = pd.DataFrame(rng.normal(size=(rows, 5)), columns=names)
    frame["grade"] = frame["rate"] + rng.normal(0, 0.6, rows)
    frame["home"] = rng.choice(["rent", "own"], rows)
    risk = 1.5 * frame["rate"] + 1.5 * frame["grade"] - 2 * frame["bureau_score"] + 2 * frame["income"]
    return frame, (risk + 2 * (frame["home"] == "rent") + rng.logistic(size=rows) > 3).astype(int)


class CountedLogistic(LogisticRegression):
    fits = 0

    def fit(self, X, y):
        CountedLogistic.fits += 1
        return super().fit(X, y)


def pipeline():
    numbers = ["rate", "grade", "bureau_score", "bureau_accounts", "income", "noise"]
    columns = ColumnTransformer([("numbers", StandardScaler(), numbers), ("text", OneHotEncoder(), ["home"])])
    return make_pipeline(columns, CountedLogistic())


def test_a_credit_job_with_a_pipeline_and_three_rules():
    X, y = loans()
    rules = {"max_k": 3, "max_correlation": 0.7, "column_groups": {"bureau": ["bureau_*"]}}
    CountedLogistic.fits = 0
    advice = fsbench.select(X, y, model=pipeline(), metric="roc_auc", jobs=1, **rules)
    assert CountedLogistic.fits <= 150
    assert set(advice.features) - {"rate", "grade"} == {"bureau_score", "bureau_accounts", "income"}
    assert len(advice.features) == 4 and advice.findings["metric"] == "roc_auc"
    for point in advice.findings["curve"][:-1]:
        assert not {"rate", "grade"} <= set(point["features"])
        assert ("bureau_score" in point["features"]) == ("bureau_accounts" in point["features"])
    assert [rule["rule"] for rule in advice.findings["rules"]] == list(rules)
    (group,) = advice.findings["groups"]
    score = advice.columns.set_index("name")["worth"]["bureau_score"]
    assert group["name"] == "bureau" and group["worth"] == pytest.approx(score, abs=0.01)


def test_a_rule_costs_something_only_if_it_binds():
    X, y = loans(300)
    X = X[["rate", "bureau_score", "income", "noise"]]
    rules = {"max_k": 4, "max_correlation": 0.7}
    advice = fsbench.select(X, y, model=LogisticRegression(), cv=3, jobs=1, **rules)
    assert [rule["cost"] for rule in advice.findings["rules"]] == [0, 0]
    assert str(advice).count("did not change the list") == 2
    (limit,) = fsbench.select(X, y, model=LogisticRegression(), cv=3, max_k=1, jobs=1).findings["rules"]
    assert {"rate", "bureau_score", "income"} <= set(limit["features_without"]) and limit["cost_interval"][
        0
    ] > 0


def test_columns_that_a_pipeline_does_not_read_are_not_kept():
    X, y = loans(300)
    model = make_pipeline(
        ColumnTransformer([("read", "passthrough", ["rate", "noise"])]), LogisticRegression()
    )
    advice = fsbench.select(X, y, model=model, cv=2, jobs=1)
    assert advice.features == ["rate"] and 'does not read "bureau_score"' in str(advice)


def test_a_rule_says_what_it_cost_and_which_column_gave_way():
    X, y = loans(1500)
    options = {"method": "anova", "k": 4, "model": "lda", "metric": "brier"}
    ruled, free = (fsbench.select(X, y, max_correlation=limit, **options) for limit in (0.7, None))
    (rule,) = ruled.findings["rules"]
    assert rule["cost"] == pytest.approx(ruled.estimate - free.estimate)
    assert set(rule["features_without"]) == set(free.features)
    (displaced,) = rule["displaced"]
    assert {displaced["column"], displaced["gave_way_to"]} == {"rate", "grade"}
    assert displaced["association"] == pytest.approx(X["rate"].corr(X["grade"], method="spearman"))
    assert f'gave way to "{displaced["gave_way_to"]}"' in " ".join(str(ruled).split())


@pytest.mark.parametrize(
    ("model", "scoring", "cv"),
    [
        (LogisticRegression(), "recall", StratifiedKFold(3, shuffle=True, random_state=1)),
        (DecisionTreeClassifier(random_state=0), make_scorer(fbeta_score, beta=2), KFold(3)),
        (Ridge(), "r2", ShuffleSplit(4, test_size=12, random_state=0)),
        (Ridge(), "neg_median_absolute_error", KFold(2)),
    ],
)
def test_the_score_with_all_columns_is_cross_val_scores(model, scoring, cv):
    X, y = loans(150)
    X = X[["rate", "bureau_score", "income"]]
    if isinstance(model, Ridge):
        y = y + X["rate"]
    advice = fsbench.select(X, y, model=model, metric=scoring, cv=cv, jobs=1)
    expected = cross_val_score(model, X, y, scoring=scoring, cv=cv).mean()
    assert advice.findings["all_features"] == pytest.approx(expected, abs=1e-12)


def test_a_tuned_model_reports_its_parameters():
    X, y = loans(200)
    search = GridSearchCV(
        DecisionTreeClassifier(random_state=0), {"min_samples_leaf": [5, 500]}, scoring="roc_auc", cv=2
    )
    kept = {"features": ["rate"]}
    advice = fsbench.select(X[["rate", "noise"]], y, model=search, method="fixed", param=kept, cv=2, jobs=1)
    assert advice.findings["model_parameters"] == {"min_samples_leaf": 5}
    assert "min_samples_leaf=5" in str(advice)


def test_more_overlapping_splits_do_not_narrow_the_intervals_for_ever():
    frame, options = planted(rows=150), {"method": "fixed", "param": {"features": ["strong"]}, "model": "nb"}

    def widths(cv):
        found = fsbench.select(frame, "label", cv=cv, **options).findings
        return np.array([np.ptp(found["interval"]), np.ptp(found["gain_interval"])])

    folds = list(KFold(5, shuffle=True, random_state=0).split(frame))
    # Treating the splits as independent would halve both widths.
    assert (widths(folds * 8) > 0.75 * widths(folds * 2)).all()


def test_the_command_takes_a_model_a_metric_and_a_fold_column(cli):
    Path("mine.py").write_text(
        "from sklearn.tree import DecisionTreeClassifier as Tree\n"
        "def errors(y_true, y_pred):\n    return (y_true != y_pred).mean()\n"
    )
    frame = planted().assign(part=np.arange(90) // 30)
    words = ["--target", "label", "--method", "anova", "--k", "1,5", "--fold-column", "part", "--jobs", 1]
    own = ["--model", "mine:Tree", "--model-param", "max_depth=1", "--metric", "mine:errors"]
    found = json.loads(cli("select", saved(frame, "t.csv"), *words, *own, "--json").stdout)
    stump = DecisionTreeClassifier(max_depth=1)
    expected = 1 - cross_val_score(stump, frame[["strong"]], frame["label"], cv=KFold(3)).mean()
    assert (found["features"], found["folds"], found["metric"]) == (["strong"], 3, "errors")
    assert found["estimate"] == pytest.approx(expected) and found["found"]
    assert "Of the sizes 1 and 5, this one scores best" in found["verdict"]


def test_a_model_or_metric_that_raises_is_named():
    class Broken(LogisticRegression):
        def fit(self, X, y):
            raise RuntimeError("out of licence")

    def fragile(y_true, y_pred):
        raise RuntimeError("no costs loaded")

    quick = {"method": "anova", "k": 1, "jobs": 1}
    with pytest.raises(fsbench.FsbenchError, match=r"Broken.*out of licence"):
        fsbench.select(planted(), "label", model=Broken(), **quick)
    with pytest.raises(fsbench.FsbenchError, match=r"fragile.*no costs loaded"):
        fsbench.select(planted(), "label", model="nb", metric=fragile, **quick)


def test_the_positive_class_of_recall_is_named():
    X, y = loans()
    labels, options = np.where(y, "bad", "good"), {"metric": "recall@10%", "method": "anova", "k": 2}
    unnamed = fsbench.select(X, labels, model="lda", **options)
    assert (
        unnamed.findings["positive"]["class"] == "good" and "`positive=`" in unnamed.findings["warnings"][0]
    )
    named = fsbench.select(X, labels, model="lda", positive="bad", **options)
    flagged = named.predictions.nlargest(40, "p_bad")
    assert f'class "bad", {(flagged["true"] == "bad").sum()} are found by flagging the 40' in str(named)
    assert not named.findings["warnings"]


def test_a_model_and_metric_that_exist_only_in_this_process_reach_the_workers():
    class LocalLogistic(LogisticRegression):
        pass

    X, y = loans(150)
    options = {"model": LocalLogistic(), "metric": lambda truth, prob: np.mean((truth - prob) ** 2), "cv": 2}
    alone, shared = (fsbench.select(X.iloc[:, :3], y, jobs=jobs, **options) for jobs in (1, 2))
    assert (shared.features, shared.estimate) == (alone.features, alone.estimate)
