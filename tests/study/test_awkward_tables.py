"""Ordinary but awkward tables, through every selector."""

import json

import numpy as np
import pandas as pd
import pytest

from fsbench.selectors.ranker import Ranker
from fsbench.selectors.registry import SELECTORS
from tests.studies import NAMES, planted, quick_entries, run_folds, saved

# `random`, `fixed` and `variance` never look at the class, and `all` keeps everything.
INFORMED = [name for name in NAMES if name not in ("random", "fixed", "variance", "all")]


@pytest.fixture
def study(tmp_path):
    def run(frame, names=NAMES, dataset=None, **config):
        entry = {"path": saved(frame, tmp_path / "t.csv"), "target": "label"} | (dataset or {})
        folds = run_folds(
            {"datasets": [entry], "selectors": quick_entries(names), "k": 2, "cv": 3} | config, tmp_path
        )
        assert folds.loc[folds["status"] != "ok", ["selector", "error"]].to_numpy().tolist() == []
        assert np.isfinite(folds[["accuracy", "f_measure"]]).all(axis=None)
        return folds.assign(features=folds["features"].map(json.loads))

    return run


def lacking(folds, feature):
    return set(folds.loc[[feature not in features for features in folds["features"]], "selector"])


@pytest.mark.parametrize("copy", [["x", "z", "y"], [0, 1, 2]], ids=["text", "number"])
def test_a_copy_of_the_label_is_chosen_and_warned_of(study, caplog, copy):
    frame = planted(noise=3, classes=3).drop(columns="strong").assign(copy=copy * 30)
    assert lacking(study(frame, INFORMED, k=1), "copy") == set()
    assert any("copy" in line and "leak" in line for line in caplog.messages)


def test_constant_and_empty_columns_never_displace_an_informative_one(study):
    frame = planted(noise=0).assign(flat=7.0, empty=np.nan, once=[1.0] + [0.0] * 89)
    frame["flat_in_one_class"] = np.where(frame["label"] == "c0", 0, frame["weak"])
    folds = study(frame, [name for name in NAMES if name not in ("all", "fixed")], k=1)
    assert lacking(folds, "flat") == lacking(folds, "empty") == set(folds["selector"])
    assert not any({"flat", "empty"} & set(features) for features in folds["features"])


def test_ties_at_the_cut_are_seeded_unless_column_order_is_asked_for(tmp_path):
    frame = planted(noise=0)
    twins = pd.DataFrame({f"x{j}": frame["strong"] for j in range(12)}).assign(label=frame["label"])
    names = [
        n for n in NAMES if issubclass(SELECTORS[n], Ranker) and n not in ("random", "forest", "l1", "rfe")
    ]
    selectors = [*names, *({"name": name, "ties": "column", "label": f"{name}!"} for name in names)]
    folds = run_folds(
        {"datasets": saved(twins, tmp_path / "t.csv"), "selectors": selectors, "k": 2}, tmp_path
    )
    distinct = folds.groupby("selector")["features"].unique()
    assert all(len(distinct[name]) > 5 and list(distinct[f"{name}!"]) == ['["x0", "x1"]'] for name in names)


@pytest.mark.parametrize("classifier", ["nb", "knn", "lda"])
def test_missing_values_text_and_levels_seen_only_in_the_test_fold(study, caplog, classifier):
    frame = planted(noise=2).drop(columns="strong")
    frame["site"] = np.where(frame["label"] == "c0", "north", "south")
    frame.loc[[0, 1], "site"], frame.loc[5, "site"] = ["south", "north"], "rare"
    frame.loc[[7, 20], ["weak", "site"]] = None
    frame.loc[[30, 31, 32], "label"] = None
    folds = study(frame, classifiers=[classifier])
    assert folds.loc[folds["selector"].isin(INFORMED)].groupby("selector")["accuracy"].mean().min() > 0.8
    assert any("3 " in line and "label" in line for line in caplog.messages)


@pytest.mark.parametrize("sizes", [[20, 20, 1], [7] * 8])
def test_classes_smaller_than_the_fold_count(study, caplog, sizes):
    y = np.repeat(np.arange(len(sizes)), sizes)
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(len(y), 3)) + 9 * y[:, None]).add_prefix("x")
    folds = study(frame.assign(label=[f"c{code}" for code in y]), cv=10)
    assert [f'"c{len(sizes) - 1}"' in line for line in caplog.messages if "fewer rows" in line] == [True]
    assert folds["auc"].min() > 0.6


def test_k_above_the_column_count_is_capped_warned_of_and_recorded(study, caplog):
    folds = study(planted(noise=1), k=50)
    assert set(folds.loc[folds["k"] == "50", "n_selected"]) == {3}
    assert sum("capped at the 3 columns" in line for line in caplog.messages) == 1


def test_always_keep_is_in_every_subset_and_does_not_count(study):
    folds = study(planted(), dataset={"always_keep": ["n3"]}, k=[1, {"same_as": "jm_mc"}])
    assert lacking(folds, "n3") == set()
    assert set(folds.loc[folds["k"] == "1", "n_selected"]) == {2}
    own = folds[folds["selector"] == "jm_mc"].set_index("fold")["n_selected"]
    matched = folds[folds["k"] == "same_as:jm_mc"]
    assert matched["n_selected"].tolist() == own[matched["fold"]].tolist()


def test_a_wrapper_judges_subsets_with_the_kept_columns_in(study):
    frame = planted(rows=300, noise=2)
    frame["twin"] = frame["strong"] + 1e-3 * frame["n0"] ** 2
    frame["fixes"] = frame["strong"] - 3 * (frame["label"] == "c1") + 0.1 * frame["n1"] ** 2
    folds = study(frame, ["sfs", "exhaustive", "auto"], {"always_keep": "strong"}, k=1, classifiers="lda")
    assert lacking(folds, "fixes") == set()


def test_the_same_data_twice_is_warned_of(tmp_path, caplog):
    folds = run_folds({"datasets": ["sklearn:iris", "sklearn:iris"], "selectors": ["ig"]}, tmp_path)
    assert set(folds["dataset"]) == {"iris", "iris-2"}
    assert sum('same data as "iris"' in line for line in caplog.messages) == 1
