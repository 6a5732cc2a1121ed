"""Users' own models, metrics, splits and rules in a study, and survival targets."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import fbeta_score, make_scorer
from sklearn.model_selection import GridSearchCV, ShuffleSplit, StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier

from fsbench import InputError
from fsbench.report.analysis.csv_frames import folds_frame
from fsbench.store.reading import read_study
from fsbench.study import run
from fsbench.study.config.model import load_config
from tests.studies import planted, saved

TABLE = planted(noise=2).assign(site=list("abc") * 30, part=np.arange(90) // 30).drop(columns="strong")
X, y = TABLE.drop(columns=["label", "part"]), TABLE["label"]
DATA = {"path": "t.csv", "target": "label", "drop": "part"}
PAIRS = list(ShuffleSplit(3, test_size=0.5, random_state=0).split(X))


@pytest.fixture
def study(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    saved(TABLE, "t.csv")
    execute = run.execute

    def recording(batches, *rest):
        run_config.computed = [(b.dataset, task.classifier.label) for b in batches for task in b.tasks]
        return execute(batches, *rest)

    def run_config(**config):
        given = {"datasets": DATA, "selectors": "all", "cv": 2, "k": 2} | config
        return run.run_study(load_config(given), Path("out"), jobs=1)

    monkeypatch.setattr(run, "execute", recording)
    return run_config


def scores(study, metric):
    return [result.metrics[metric] for result in study.results.values()]


def pipeline():
    columns = make_column_transformer((OneHotEncoder(), ["site"]), remainder=StandardScaler())
    return make_pipeline(columns, LogisticRegression(C=0.3))


@pytest.mark.parametrize(
    ("metric", "name", "cv"),
    [
        (make_scorer(fbeta_score, beta=2, pos_label="c1"), "fbeta_score", ShuffleSplit(3, random_state=1)),
        ("neg_log_loss", "neg_log_loss", PAIRS),
        ("jaccard_macro", "jaccard_macro", StratifiedKFold(3)),
    ],
)
def test_objects_give_the_scores_of_cross_val_score_and_resume(study, metric, name, cv):
    found = study(models=pipeline(), metric=metric, cv=cv)
    np.testing.assert_allclose(scores(found, name), cross_val_score(pipeline(), X, y, scoring=metric, cv=cv))
    assert (found.design.datasets[0].test_overlap > 0.3) == (cv is PAIRS)
    study(models=pipeline().fit(X, y), metric=metric, cv=cv)
    assert study.computed == []


def test_a_fold_column_and_an_imported_splitter_give_their_folds(study):
    by_column = study(datasets={"path": "t.csv", "target": "label"}, cv={"column": "part"})
    imported = study(cv={"import": "sklearn.model_selection:KFold", "n_splits": 3})
    assert scores(by_column, "brier") == scores(imported, "brier")
    assert by_column.design.datasets[0].cv == {"column": "part", "folds": 3, "repeats": 1}
    assert "part" not in by_column.design.datasets[0].feature_names


def test_a_loss_function_is_minimised_and_recorded_as_one(study):
    def error(y_true, y_pred):
        return float(np.mean(y_true != y_pred))

    own, built_in = study(selectors="sfs", metric=error, k="free"), study(selectors="sfs", k="free")
    assert folds_frame(own)["features"].equals(folds_frame(built_in)["features"])
    np.testing.assert_allclose(scores(own, "own_error"), 1 - np.array(scores(built_in, "accuracy")))
    assert own.design.metrics["own_error"].direction == -1
    assert all(0 <= point["train_error"] < 1 for result in own.results.values() for point in result.front)


def test_a_tuned_model_has_its_choice_recorded(study):
    tuned = GridSearchCV(DecisionTreeClassifier(random_state=0), {"min_samples_leaf": [40, 5]}, cv=2)
    changed = study(models=tuned).design.classifiers[0].changed
    assert changed["estimator"] == "DecisionTreeClassifier(random_state=0)"
    assert [r.tuned for r in read_study([Path("out")]).results.values()] == [{"min_samples_leaf": 5}] * 2


def test_xgboost_is_a_name_for_classes_and_numbers(study):
    pytest.importorskip("xgboost")
    found = study(datasets=[DATA, "sklearn:diabetes"], models={"name": "xgboost", "n_estimators": 3})
    assert [result.error for result in found.results.values()] == [None] * 4
    with pytest.raises(InputError, match='"n_estimators"'):
        study(models={"name": "xgboost", "n_estimator": 3})


MODEL = "from sklearn.linear_model import LogisticRegression\ndef make(): return LogisticRegression(C={})"
METRIC = "def gain(estimator, X, y):\n    return {} * (estimator.predict(X) == y).mean()"
COUNTED = "def score(X, y):\n    with open('calls', 'a') as calls: calls.write('x')\n    return X.std(axis=0)"


def test_editing_a_model_or_metric_reruns_its_tasks_alone_and_selects_nothing_again(study):
    Path("counted.py").write_text(COUNTED)
    config = {"datasets": [DATA, "sklearn:diabetes"], "selectors": "counted:score"}

    def rerun(model="1", factor="1", **changes):
        Path("model.py").write_text(MODEL.format(model))
        Path("metric.py").write_text(METRIC.format(factor))
        return study(**config | changes), set(study.computed)

    models = {"datasets": DATA, "models": ["linear", "model:make"]}
    rerun(**models)
    assert rerun("2", **models)[1] == {("t", "make")}
    metrics = {"models": "linear", "metric": ["metric:gain", "r2"]}
    rerun(**metrics)
    doubled, computed = rerun(factor="2", **metrics)
    assert computed == {("t", "linear")}
    assert [r.metrics["gain"] / r.metrics["accuracy"] for r in list(doubled.results.values())[:2]] == [2, 2]
    assert Path("calls").read_text() == "x" * 4  # two datasets of two folds


def test_a_model_or_metric_that_raises_is_named_and_loses_nothing(study):
    Path("counted.py").write_text(COUNTED)
    Path("model.py").write_text(MODEL.format("-1"))
    Path("metric.py").write_text(METRIC.format("1 / 0"))
    errors = folds_frame(study(models=["nb", "model:make"])).groupby("classifier")["error"].first()
    assert errors["nb"] == "" and 'The model "make" failed' in errors["make"]
    config = {"selectors": "counted:score", "metric": "metric:gain"}
    (error,) = {result.error for result in study(**config).results.values()}
    assert error == 'The metric "gain" failed: ZeroDivisionError: division by zero (in metric, line 2)'
    Path("metric.py").write_text(METRIC.format("1"))
    assert min(scores(study(**config), "gain")) > 0.3 and Path("calls").read_text() == "xx"
    study(models="nb")
    assert study.computed == []


def test_rules_hold_in_every_fold_and_enter_the_key(study):
    saved(TABLE.assign(copy=TABLE["weak"] * 2), "t.csv")
    selectors = ["anova", "sfs", {"name": "mrmr", "k": {"same_as": "cfs"}}, "cfs"]
    study(selectors=selectors, k=4)
    rules = {"max_k": 3, "max_correlation": 0.9, "column_groups": {"noise": "n*"}}
    found = study(datasets=DATA | rules, selectors=selectors, k=4)
    assert len(study.computed) == 8 and found.design.datasets[0].rules["column_groups"] == {
        "noise": ["n0", "n1"]
    }
    for kept in map(set, folds_frame(found)["features"].map(json.loads)):
        assert not {"weak", "copy"} <= kept and ("n0" in kept) == ("n1" in kept) and len(kept - {"n1"}) <= 3
    with pytest.raises(InputError, match="must always be kept"):
        study(datasets=DATA | rules | {"always_keep": ["weak", "copy"]})


@pytest.mark.parametrize(
    ("changes", "used"),
    [
        ({"inner_folds": 900}, [45]),
        ({"datasets": DATA | {"group": "part", "drop": []}, "cv": {"leave_one_group_out": True}}, [2]),
    ],
)
def test_the_inner_folds_really_used_are_recorded_and_warned_of(study, changes, used):
    record = study(selectors="sfs", k=1, **changes).design.datasets[0]
    assert record.inner_folds == used and any(f"so {used[0]} are used" in text for text in record.warnings)
    assert study(selectors="ig", **changes).design.datasets[0].inner_folds == []


def test_each_search_is_recorded_with_what_it_ran_with(study):
    Path("mine.py").write_text(
        "import fsbench\nclass Mine(fsbench.Search):\n    rate: float = 0.5\n"
        "    def search(self, evaluate, start, rng): evaluate(start)"
    )
    search = {"population": 4, "iterations": 1, "size_penalty": 0.25}
    found = study(selectors=["ga", "nsga2", {"import": "mine:Mine", "rate": 0.1}], k="free", search=search)
    ga, nsga2, mine = found.design.selectors
    assert (ga.size_penalty, nsga2.size_penalty, mine.size_penalty) == (0.25, 0, 0.25)
    assert mine.changed == search | {"rate": 0.1} and mine.sizes == ["free"]
    assert not {"k", "classifier"} & {*mine.resolved, *mine.plugin["defaults"]}
    for cell, result in found.results.items():
        penalty = 0 if cell.selector == "nsga2" else 0.25
        expected = (1 - penalty) * result.inner_score + penalty * (1 - len(result.features) / 4)
        assert result.fitness == pytest.approx(expected)


def test_a_survival_study_runs_and_unfit_selectors_are_refused_or_skipped(study):
    config = {"datasets": "synthetic:survival?rows=200&features=6&informative=2", "models": "linear"}
    with pytest.raises(InputError, match='"jm_mc" needs'):
        study(selectors=["anova", "jm_mc"], **config)
    assert not Path("out").exists()
    found = study(selectors=["anova", "jm_mc", "sfs"], skip_unfit=True, **config)
    folds, record = pd.DataFrame(list(found.results)), found.design.datasets[0]
    assert set(folds["selector"]) == {"anova", "sfs"} and min(scores(found, "c_index")) > 0.6
    assert (record.task, record.metric, record.event) == ("survival", "c_index", "event")
