"""Tables on which a careless evaluation gives a confident wrong answer."""

import json
import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter
from sklearn.metrics import r2_score

import fsbench
from fsbench.advice.evaluation import fold_work
from fsbench.advice.evaluation.cv_scores import ScoreGain
from tests.studies import planted, saved

QUICK = {"method": "correlation", "model": "linear", "jobs": 1}


def with_noise(rng, **columns):
    rows = len(next(iter(columns.values())))
    return pd.DataFrame(rng.normal(size=(rows, 4))).add_prefix("noise").assign(**columns)


def test_r2_is_pooled_over_small_folds():
    rng = np.random.default_rng(0)
    frame = with_noise(rng, x=rng.normal(size=70))
    advice = fsbench.select(frame, frame["x"] + rng.normal(size=70), k=1, **QUICK)
    assert advice.estimate == pytest.approx(r2_score(*advice.predictions[["true", "predicted"]].T.to_numpy()))
    assert -0.1 < advice.findings["chance"] < 0 and "all held-out rows at once" in str(advice)


@pytest.mark.parametrize("role", ["group", "time"])
@pytest.mark.parametrize("method", ["auto", "correlation"])
def test_a_signal_between_sites_or_periods_is_found(role, method):
    rng, site = np.random.default_rng(0), np.arange(300) // (60 if role == "group" else 1)
    frame = with_noise(rng, site=site, altitude=40 * site / site.max())
    frame["y"] = frame["altitude"] + rng.normal(0, 3, 300)
    advice = fsbench.select(frame, "y", method=method, jobs=1, **{role: "site"})
    assert "cannot extrapolate" in " ".join(str(advice).split())
    assert advice.features == ["altitude"] and advice.findings["found"]
    assert advice.estimate == pytest.approx(0.94, abs=0.03)
    # Guessing the mean of the other sites, or of the past, is worse than guessing the overall mean.
    assert advice.findings["chance"] < -0.3


def test_groups_alone_do_not_make_the_default_model_linear():
    rng = np.random.default_rng(0)
    frame = with_noise(rng, site=np.arange(300) // 60, x=rng.normal(size=300))
    frame["y"] = frame["x"] + frame["x"] ** 2
    advice = fsbench.select(frame, "y", group="site", method="correlation", k=1, cv=2, jobs=1)
    assert advice.findings["classifier"] == "lightgbm"


def test_riboflavin(real_data):
    advice = fsbench.select("riboflavin", fdr=0.1, param={"pairs": 20}, cv=3, jobs=1)
    assert advice.estimate == pytest.approx(r2_score(*advice.predictions[["true", "predicted"]].T.to_numpy()))
    q_values = {each["name"]: each["q"] for each in advice.findings["columns"] + advice.findings["dropped"]}
    assert all(q_values[name] < 1 for point in advice.findings["curve"][:-1] for name in point["features"])


def test_a_signal_that_the_model_cannot_see_is_not_called_nothing():
    rng, rows = np.random.default_rng(0), np.arange(600)
    frame = with_noise(rng, flag=(rows < 20) | (rows >= 598), fraud=rows < 30)
    blind = {"model_param": {"leaf_rows": 300, "trees": 2}, "model": "lightgbm", "jobs": 1}
    advice = fsbench.select(frame, "fraud", method="anova", k=1, **blind)
    assert "Nothing was found" not in advice.verdict and 'relates "flag" to the target' in advice.verdict
    assert "settings are trees=2, leaf_rows=300." in str(advice)


def test_a_signal_that_only_a_linear_model_sees_is_not_called_nothing():
    rng = np.random.default_rng(0)
    shared, small = rng.normal(size=(2, 200))
    X = np.c_[shared, shared + 0.1 * small]  # each is nearly unrelated to their difference
    blind = {"model_param": {"leaf_rows": 300, "trees": 2}, "model": "lightgbm", "jobs": 1}
    assert '"linear" does predict' in fsbench.select(X, small, method="anova", k=1, **blind).verdict


def test_a_test_table_needs_only_the_kept_columns():
    frame = planted(rows=200)
    known, new = frame[:120], frame[120:]
    options = {"method": "anova", "k": 1, "model": "nb"}
    whole = fsbench.select(known, "label", test=new, **options).findings["test"]
    narrow = fsbench.select(known, "label", test=new[["label", "strong"]], **options).findings["test"]
    assert narrow == whole | {"all_features": None} and whole["estimate"] > 0.7
    X, y = frame.drop(columns="label").to_numpy(), frame["label"].to_numpy()
    assert fsbench.select(X[:120], y[:120], test=(X[120:], y[120:]), **options).findings["test"] == whole


def test_a_test_table_that_differs_is_named_in_the_answer():
    frame = planted(rows=400)
    scaled = frame[200:].assign(strong=30 * frame["strong"], n0=30 * frame["n0"])
    advice = fsbench.select(frame[:200], "label", test=scaled, method="anova", k=1, model="nb")
    of_kept, of_others = advice.findings["warnings"]
    assert '"strong"' in of_kept and '"n0"' in of_others and "may mislead" in str(advice)


def test_the_curve_stops_where_the_ranking_does(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("two.py").write_text("def scores(X, y):\n    return [2, 1] + [0] * (X.shape[1] - 2)\n")
    advice = fsbench.select(planted(), "label", method="two:scores", k=1, model="nb")
    assert advice.curve["size"].tolist() == [1, 2, 7]


def test_a_point_of_the_curve_is_the_score_of_that_size_when_folds_choose_their_own():
    frame, options = planted(rows=60, noise=10), {"method": "anova", "model": "nb"}
    advice = fsbench.select(frame, "label", **options)
    exact = fsbench.select(frame, "label", k=len(advice.features), **options)
    assert advice.curve.set_index("size")["estimate"][len(advice.features)] == exact.estimate
    assert advice.estimate != exact.estimate


def test_a_typed_list_is_not_said_to_be_chosen():
    frame = planted().rename(columns={"strong": "size, in cm", "weak": "2024"})
    kept = {"features": ["size, in cm", 2024]}
    advice = fsbench.select(frame, "label", method="fixed", param=kept, model="nb")
    assert advice.features == ["size, in cm", "2024"] and advice.curve["size"].tolist() == [1, 2, 7]
    assert not any(words in str(advice) for words in ("chosen in", "of 10 folds", "selecting anew"))


def test_the_command_can_list_any_column_and_refuses_an_absent_one(select, cli):
    table = saved(planted().rename(columns={"strong": "size, in cm", "weak": "2024", "n0": "a=b"}), "t.csv")
    found = select(table, "--method", "fixed", "--param", "features=2024,size, in cm,a=b")
    assert set(found["features"]) == {"size, in cm", "2024", "a=b"}
    outcome = cli("select", table, "--method", "fixed", "--param", "features=height")
    assert outcome.exit_code == 2 and '"height"' in outcome.stderr


def test_unrelated_series_are_no_findings():
    series = lfilter([1], [1, -0.9], np.random.default_rng(0).normal(size=(300, 13)), axis=0)
    options = {"time": np.arange(300), "fdr": 0.1, "param": {"pairs": 20}, "model": "linear", "cv": 2}
    advice = fsbench.select(series[:, 1:], series[:, 0], jobs=1, **options)
    assert advice.features == [] and advice.verdict.startswith("Nothing was found")


def test_three_test_rows_are_too_few_for_a_test():
    pairs = [(np.arange(3, 90), [row]) for row in range(3)]
    advice = fsbench.select(planted(), "label", cv=pairs, method="anova", k=1, model="nb")
    assert "too few rows for a test" in advice.verdict and "significantly" not in advice.verdict
    assert advice.findings["p"] is advice.findings["gain_interval"] is None


@pytest.mark.parametrize("seed", range(6))
def test_the_verdict_agrees_with_its_interval(seed):
    frame = planted(rows=60 + 40 * seed, noise=30).sample(frac=1, random_state=seed)
    kept = {"features": [["strong"], ["weak"], ["strong", "weak"]][seed % 3]}
    found = fsbench.select(frame, "label", method="fixed", param=kept, model="nb").findings
    low, high = found["gain_interval"]
    assert ("significantly better" in found["verdict"].replace("better than chance", "")) == (low > 0)
    assert high < 0 or "significantly worse" not in found["verdict"]
    assert low <= 0 <= high or "can't tell" not in found["verdict"]


def test_the_correction_for_selection_bias_makes_no_loss_significant():
    measured = ScoreGain(-0.004, error=0.007, freedom=29)
    corrected = measured.less_bias(0.016)
    assert corrected.value == pytest.approx(-0.02) and corrected.interval[1] > 0 and corrected.p > 0.05


def test_a_failed_write_names_the_file_and_keeps_the_answer(cli, monkeypatch):
    def fail(source, target):
        raise OSError(27, "File too large")

    table = saved(planted(), "t.csv")
    monkeypatch.setattr("fsbench.advice.advise.answer_files", lambda found: {})
    monkeypatch.setattr(os, "replace", fail)
    outcome = cli("select", table, "--method", "anova", "--k", 1, "--model", "nb", "--out", "kept", "--json")
    assert outcome.exit_code == 1 and json.loads(outcome.stdout)["features"] == ["strong"]
    assert f"kept{os.sep}" in outcome.stderr and "could not be written: File too large" in outcome.stderr


def test_an_interrupt_exits_with_130(cli, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(fold_work, "choose", interrupt)
    assert cli("select", saved(planted(), "t.csv"), "--model", "nb", "--jobs", 1).exit_code == 130
