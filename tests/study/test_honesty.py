"""Nothing learns from test rows, unless the config asks for it."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_wine
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.metrics import f1_score, roc_auc_score

from fsbench.core.splits import Splitter
from tests.studies import NAMES, QUICK_SEARCH, planted, quick_entries, run_folds, saved
from tests.tables import labelled


def noise_tables(folder, count, rows, columns):
    rng = np.random.default_rng(0)
    frames = (pd.DataFrame(rng.normal(size=(rows, columns)).round(3)).add_prefix("x") for _ in range(count))
    return [
        saved(f.assign(label=["a", "b"] * (rows // 2)), folder / f"{i}.csv") for i, f in enumerate(frames)
    ]


def test_every_selector_scores_chance_on_noise(tmp_path):
    config = {"datasets": noise_tables(tmp_path, 30, 60, 16), "selectors": quick_entries(), "k": 3, "cv": 3}
    folds = run_folds(config | {"inner_folds": 2}, tmp_path)
    means = folds.groupby("selector")["accuracy"].mean()
    assert set(folds["status"]) == {"ok"} and set(means.index) == set(NAMES)
    assert means[(means - 0.5).abs() > 0.05].to_dict() == {}


def test_wide_noise_fools_only_selection_that_sees_all_rows(tmp_path):
    config = {"datasets": noise_tables(tmp_path, 8, 100, 2000), "selectors": ["anova"], "k": 20, "cv": 5}
    assert run_folds(config, tmp_path)["accuracy"].mean() == pytest.approx(0.5, abs=0.05)
    assert run_folds(config | {"selection_sees": "all"}, tmp_path)["accuracy"].mean() > 0.8


@pytest.mark.parametrize("k", [3, "auto"])
def test_changing_a_folds_test_values_never_changes_its_subset(tmp_path, k):
    frame = planted(rows=60, noise=4, classes=3)
    frame.insert(0, "colour", np.random.default_rng(0).choice(["red", "green", "teal"], 60))
    frame.loc[::7, ["weak", "colour"]] = None
    _, test = Splitter(folds=3).splits(labelled(np.arange(60) % 3), 0, 0)[0]
    changed = frame.copy()
    changed.loc[test, "colour"] = "amber"
    changed.iloc[test, 1:-1] = np.random.default_rng(1).normal(size=(len(test), 6)) * 1000
    datasets = [saved(frame, tmp_path / "before.csv"), saved(changed, tmp_path / "after.csv")]
    folds = run_folds({"datasets": datasets, "selectors": quick_entries(), "k": k, "cv": 3}, tmp_path)
    assert set(folds["status"]) == {"ok"}
    subsets = folds.pivot(index=["fold", "selector"], columns="dataset", values="features")
    assert subsets.loc[0, "before"].equals(subsets.loc[0, "after"])
    assert not subsets.loc[1, "before"].equals(subsets.loc[1, "after"])


def test_groups_stop_features_that_only_identify_the_patient(tmp_path):
    rng = np.random.default_rng(0)
    patient = np.repeat(np.arange(120), 4)
    frame = pd.DataFrame(rng.normal(size=(120, 6))[patient] + 0.01 * rng.normal(size=(480, 6))).add_prefix(
        "x"
    )
    frame = frame.assign(patient=[f"p{n}" for n in patient], label=np.array(["a", "b"])[patient % 2])
    path = saved(frame, tmp_path / "visits.csv")
    datasets = [
        {"path": path, "name": "whole", "group": "patient"},
        {"path": path, "name": "split", "drop": "patient"},
    ]
    config = {"datasets": datasets, "selectors": ["ga"], "k": 3, "search": QUICK_SEARCH}
    folds = run_folds(config | {"classifiers": {"name": "knn", "neighbors": 1}}, tmp_path)
    means = folds.groupby("dataset")[["accuracy", "fitness"]].mean()
    assert means.loc["split"].min() > 0.95
    assert means.loc["whole"].max() < 0.65
    assert not folds["features"].str.contains("patient").any()


def test_scores_equal_a_plain_scikit_learn_loop(tmp_path):
    config = {"datasets": ["sklearn:wine"], "selectors": ["ig"], "k": 3, "classifiers": ["lda"], "seed": 5}
    X, y = load_wine(return_X_y=True, as_frame=True)
    splits = Splitter(folds=10).splits(labelled(y.to_numpy()), 5, 0)
    for row in run_folds(config, tmp_path).itertuples():
        train, test = splits[row.fold]
        kept = X[json.loads(row.features)].to_numpy()
        model = LinearDiscriminantAnalysis().fit(kept[train], y[train])
        assert row.accuracy == pytest.approx(model.score(kept[test], y[test]))
        assert row.f_measure == pytest.approx(f1_score(y[test], model.predict(kept[test]), average="macro"))
        assert row.auc == pytest.approx(
            roc_auc_score(y[test], model.predict_proba(kept[test]), multi_class="ovo")
        )


def test_when_selection_sees_all_the_fitness_is_the_reported_score(tmp_path):
    config = {"datasets": ["sklearn:wine"], "selectors": ["ga", "random"], "k": 3, "search": QUICK_SEARCH}
    folds = run_folds(config | {"selection_sees": "all", "cv": {"folds": 5, "repeats": 2}}, tmp_path)
    assert set(folds.groupby(["selector", "repeat"])["features"].nunique()) == {1}
    means = folds[folds["selector"] == "ga"].groupby("repeat")[["accuracy", "fitness"]].mean()
    np.testing.assert_allclose(means["accuracy"], means["fitness"])
