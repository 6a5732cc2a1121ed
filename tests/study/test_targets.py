"""Numeric targets, time, weights, decoys and sparse tables in a study."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import numpy as np
import pytest
from scipy import sparse
from sklearn.datasets import dump_svmlight_file

from fsbench.models.bayes import NaiveBayes
from fsbench.models.registry import MODELS
from fsbench.parameters import AddedLater
from fsbench.report.analysis.csv_frames import folds_frame
from fsbench.store.reading import read_study
from fsbench.study.config.model import load_config
from fsbench.study.run import run_study
from tests.studies import planted, run_folds, saved, written

BOTH = {"datasets": ["classes.csv", "prices.csv"], "selectors": "sfs", "k": 2, "cv": 2}


@pytest.fixture(autouse=True)
def _tables(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    frame = planted()
    saved(frame, "classes.csv")
    saved(frame.assign(day=np.arange(90) // 3, share=1 + np.arange(90) % 4), "roles.csv")
    saved(frame.drop(columns="label").assign(price=frame["strong"] + frame["weak"] / 2), "prices.csv")


@pytest.mark.parametrize(
    ("metric", "expected"),
    [(None, ["accuracy", "r2"]), ("auc", ["auc", "r2"]), (["mae", "auc"], ["auc", "mae"])],
)
def test_each_dataset_gets_a_model_and_metric_that_fit_it(metric, expected, caplog):
    with caplog.at_level("INFO", "fsbench"):
        study = run_study(load_config(BOTH | {"metric": metric}), Path("out"), jobs=1)
    assert [(d.task, d.metric) for d in study.design.datasets] == list(
        zip(["classification", "regression"], expected, strict=True)
    )
    folds = folds_frame(study).set_index("dataset")
    assert folds["classifier"].to_dict() == {"classes": "nb", "prices": "linear"}
    assert folds.loc["prices", "r2"].min() > 0.99 and folds.loc["prices", "accuracy"].isna().all()
    assert 'The model is "linear"' in caplog.text
    assert ('The metric is "r2"' in caplog.text) == (metric == "auc")


@pytest.mark.parametrize(
    ("changes", "name"),
    [
        ({"selectors": ["jm_mc", "sfs"]}, "jm_mc"),
        ({"models": "nb"}, "nb"),
        ({"models": "linear", "judge": "lda"}, "lda"),
        ({"datasets": "classes.csv", "metric": "r2"}, "r2"),
        ({"datasets": "classes.csv", "models": {"import": "sklearn.linear_model:Ridge"}}, "Ridge"),
        (
            {
                "datasets": {"path": "roles.csv", "target": "label", "weight": "share"},
                "models": {"import": "sklearn.neighbors:KNeighborsClassifier"},
            },
            "KNeighborsClassifier",
        ),
    ],
)
def test_a_mismatch_is_refused_by_name_before_any_work(cli, changes, name):
    outcome = cli("run", written(BOTH | changes, "c.yaml"))
    assert outcome.exit_code == 2 and f'"{name}"' in outcome.stderr.partition("Error:")[2]
    assert not Path("results").exists()


def test_time_weights_and_decoys_are_recorded_and_counted(caplog):
    entry = {"path": "roles.csv", "target": "label", "time": "day", "weight": "share"}
    config = {"datasets": entry | {"decoys": {"noise": 3, "shuffled": 2}}, "selectors": ["all", "random"]}
    folds = run_folds(config | {"models": "linear", "k": 6, "cv": {"folds": 2, "repeats": 2}}, "out", jobs=1)
    record = read_study([Path("out")]).design.datasets[0]
    assert (record.timed, record.weighted, len(record.decoys)) == (True, True, 5)
    named = [sum(name.startswith("decoy:") for name in json.loads(kept)) for kept in folds["features"]]
    assert folds["decoys_selected"].tolist() == named and len(set(named)) > 1
    assert "the same in every repeat" in caplog.text


def test_a_class_that_arrives_late_is_warned_of(caplog):
    frame = planted().assign(day=np.arange(90))
    frame.loc[80:, "label"] = "new"
    entry = {"path": saved(frame, "late.csv"), "target": "label", "time": "day"}
    run_folds({"datasets": entry, "selectors": "all", "cv": 2}, "out", jobs=1)
    assert 'before any row of theirs is trained on: "new"' in caplog.text


def test_a_sparse_table_runs_and_its_twin_is_noticed(caplog):
    X = sparse.random_array((300, 5000), density=0.002, random_state=0).tolil()
    y = np.arange(300) % 2
    X[:, [7]] = y[:, None]
    dump_svmlight_file(sparse.csr_matrix(X), y, "words.svm", zero_based=False)
    Path("thin.py").write_text("def total(X, y): return y @ X.tocsc()\ntotal.takes_sparse = True")
    selectors = ["anova", {"import": "thin:total"}, {"import": "sklearn.feature_selection:chi2"}]
    config = {"datasets": ["words.svm", "words.svm"], "selectors": selectors, "k": 1, "cv": 2}
    assert set(run_folds(config, "out", jobs=1)["accuracy"]) == {1.0}
    assert "the same data" in caplog.text


def test_an_empty_subset_is_a_result_where_the_selector_may_keep_nothing():
    Path("strict.py").write_text(
        "import numpy as np, fsbench\n"
        "from fsbench.selectors.problem import Selection\n"
        "class Strict(fsbench.AllFeatures):\n"
        "    may_keep_nothing = True\n"
        "    def _select(self, problem, k): return Selection(np.arange(0))\n"
    )
    folds = run_folds({"datasets": "classes.csv", "selectors": {"import": "strict:Strict"}, "cv": 2}, "out")
    assert folds[["status", "n_selected", "auc"]].to_numpy().tolist() == [["ok", 0, pytest.approx(0.5)]] * 2


def test_a_parameter_added_later_enters_the_key_only_when_it_changes_something(monkeypatch):
    def identity(**parameters):
        config = BOTH | {"models": {"name": "nb", **parameters}}
        return load_config(config).classifiers[0].identity()

    @dataclass(frozen=True)
    class Grown(NaiveBayes):
        shrink: Annotated[float, AddedLater(released=0)] = 0

    released = identity()
    monkeypatch.setitem(MODELS, "nb", Grown)
    assert identity() == identity(shrink=0) == released != identity(shrink=0.5)
