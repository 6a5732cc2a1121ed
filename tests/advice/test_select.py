import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tests.studies import planted, saved


@pytest.fixture
def select(cli):
    def run(*words):
        outcome = cli("select", *words, "--json")
        assert outcome.exit_code == 0, outcome.stderr
        return json.loads(outcome.stdout)

    return run


def test_noise_is_called_noise(select):
    verdicts = [select(f"synthetic:noise?rows=100&features=15&seed={seed}")["verdict"] for seed in range(20)]
    assert sum(verdict.startswith("Nothing was found") for verdict in verdicts) >= 17


def test_a_planted_signal_is_found_and_the_files_agree_with_the_answer(select):
    frame = planted(rows=200, noise=12).assign(seen="2024-03-01")
    frame.loc[5, "label"] = None
    frame.to_csv("t.csv", sep=";", decimal=",", index=False)
    found = select("t.csv", "--target", "Label", "--out", "out", "--positive", "C1")
    assert found["found"] and {"strong", "weak"} <= set(found["features"]) and len(found["features"]) < 6
    assert found["interval"][0] < found["estimate"] < found["interval"][1] and '"seen"' in " ".join(
        found["warnings"]
    )
    reduced, typed = pd.read_csv("out/reduced.csv", dtype=str), pd.read_csv("t.csv", sep=";", dtype=str)
    assert set(reduced) == {*found["features"], "label"} and reduced.equals(typed[reduced.columns])
    predictions = pd.read_csv("out/predictions.csv")
    assert predictions["true"].tolist() == frame["label"].iloc[predictions["row"] - 1].tolist()
    right = predictions["true"] == predictions["predicted"]
    assert right.groupby(predictions["fold"]).mean().mean() == pytest.approx(found["estimate"])
    assert right[predictions["true"] == "c1"].mean() == pytest.approx(found["positive"]["recall"])
    assert "strong" in Path("out/report.html").read_text()


@pytest.mark.parametrize("method", ["auto", "ig", "sfs", "dss", "sklearn.feature_selection:f_classif"])
def test_k_and_kept_columns(select, method):
    found = select(
        saved(planted(), "t.csv"), "--method", method, "--k", 1, "--always-keep", "n0", "--drop", "strong"
    )
    assert found["features"] == ["n0", "weak"]


def test_a_test_table_is_matched_by_name_and_level(select, cli):
    frame = planted(classes=3).assign(site=["a", "b", "c"] * 30)[["n0", "site", "label"]]
    saved(frame, "t.csv")
    saved(frame[frame["site"] != "a"].iloc[:, ::-1], "new.csv")
    assert select("t.csv", "--test", "new.csv", "--positive", "c2")["test"] == {
        "rows": 60,
        "estimate": 1,
        "all_features": 1,
    }
    outcome = cli("select", "t.csv", "--test", saved(frame.drop(columns="site"), "short.csv"))
    assert outcome.exit_code == 2 and '"site"' in outcome.stderr


def test_a_label_is_matched_however_its_accent_is_stored(select):
    joined, apart = "gu\u00e9ri", "gue\u0301ri"
    rows = "".join(f"{i % 2 + i / 1000},{[apart, 'ill', joined, 'ill'][i % 4]}\n" for i in range(40))
    Path("t.csv").write_text(f"a,y\n{rows}", encoding="utf-8")
    header = f"@relation r\n@attribute a numeric\n@attribute y {{{apart},ill,{joined}}}\n@data\n"
    Path("t.arff").write_text(header + rows, encoding="utf-8")
    found = select("t.arff", "--test", "t.csv", "--positive", apart, "--method", "ig")
    assert found["positive"]["class"] == joined and found["test"]["estimate"] == 1


def test_groups_turn_a_false_finding_into_none(select):
    rng, patient = np.random.default_rng(0), np.arange(240) // 6
    frame = pd.DataFrame(rng.normal(size=(40, 5))[patient] + rng.normal(0, 0.01, (240, 5))).add_prefix("x")
    saved(frame.assign(patient=patient, label=patient % 2), "t.csv")
    assert select("t.csv", "--drop", "patient", "--classifier", "knn")["estimate"] > 0.9
    assert not select("t.csv", "--group", "patient", "--classifier", "knn")["found"]


def test_the_verdict_doubts_a_kept_column_that_looks_like_a_leak(select):
    saved(planted().eval("outcome = label"), "t.csv")
    assert 'suspected id or leak ("outcome")' in select("t.csv", "--target", "label")["verdict"]
    assert "Caution" not in select("t.csv", "--target", "label", "--drop", "outcome")["verdict"]


def test_the_text_names_the_reading_and_the_input_is_never_replaced(cli):
    text = cli(
        "select", saved(planted(), "reduced.csv"), "--method", "jm_mc", "--classifier", "logistic"
    ).stdout
    assert all(
        words in text for words in ("90 rows", '"label"', "strong", "10 of 10 folds", "With all features")
    )
    assert cli("select", "reduced.csv", "--out", ".").exit_code == 2
