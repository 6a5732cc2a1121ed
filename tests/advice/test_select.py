import json
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tests.studies import planted, run_folds, saved


def test_naive_bayes_gives_the_first_releases_columns_and_estimate(cli):
    found = json.loads(cli("select", "sklearn:wine", "--classifier", "nb", "--json").stdout)
    assert found["features"] == ["flavanoids", "proline", "alcohol", "color_intensity", "hue", "magnesium"]
    assert [found["estimate"], found["all_features"]] == pytest.approx(
        [0.9660130718954247, 0.9774509803921569]
    )
    assert found["gain_interval"] == pytest.approx([-0.036513728545127376, 0.013637911551663315])


def test_noise_is_called_noise(select):
    verdicts = [
        select(f"synthetic:noise?rows=100&features=15&seed={seed}", "--method", "anova", "--k", "2,3")[
            "verdict"
        ]
        for seed in range(20)
    ]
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
    assert select("t.csv", "--drop", "patient", model="knn")["estimate"] > 0.9
    assert not select("t.csv", "--group", "patient", model="knn")["found"]


def test_the_verdict_doubts_a_kept_column_that_looks_like_a_leak(select):
    saved(planted().assign(outcome=lambda frame: frame["label"]), "t.csv")
    assert 'suspected id or leak ("outcome")' in select("t.csv", "--target", "label")["verdict"]
    assert "Caution" not in select("t.csv", "--target", "label", "--drop", "outcome")["verdict"]


def test_the_text_names_the_reading_and_the_input_is_never_replaced(cli):
    text = cli("select", saved(planted(), "reduced.csv"), "--method", "jm_mc", "--classifier", "lda").stdout
    assert all(
        words in text for words in ("90 rows", '"label"', "strong", "10 of 10 folds", "With all features")
    )
    assert cli("select", "reduced.csv", "--out", ".").exit_code == 2


def test_the_curve_is_the_nested_estimate_of_each_size(select):
    table = saved(planted(rows=150), "t.csv")
    compared = select(table, "--method", "anova", "--k", "1,2,4")
    curve = {point["size"]: point for point in compared["curve"]}
    assert list(curve) == [1, 2, 4, 7] and curve[7]["estimate"] == compared["all_features"]
    assert compared["estimate"] == max(curve[size]["estimate"] for size in (1, 2, 4))
    config = {"datasets": table, "selectors": ["anova"], "k": [1, 2, 4], "cv": 10}
    studied = run_folds(config, "study", jobs=1).query("selector == 'anova'").groupby("k")["accuracy"].mean()
    assert [curve[size]["estimate"] for size in (1, 2, 4)] == pytest.approx(studied.tolist())
    loose, tight = (select(table, "--method", "anova", "--within", d) for d in (0.2, 0))
    assert loose["features"] == ["strong"]
    assert tight["estimate"] == max(point["estimate"] for point in tight["curve"])


def test_the_interval_is_that_of_a_new_batch_half_as_large(select):
    """Stratified folds all score the same here, but a new batch has its own share of the rare class."""
    frame = pd.DataFrame({"x": np.arange(2000) % 2, "label": np.arange(2000) % 1000 < 100})
    low, high = select(saved(frame, "t.csv"))["interval"]
    assert (high - low) / 2 == pytest.approx(1.96 * np.sqrt(0.1 * 0.9 * (1 / 2000 + 1 / 1000)), rel=0.3)


def test_the_suspects_are_named_and_scored_without(select):
    frame = planted(rows=200).drop(columns="strong")
    frame["boat"] = np.where(frame["label"] == "c1", np.arange(200) % 3, np.nan)
    frame["ticket"] = [f"T{row // 2 if row < 80 else row}" for row in range(200)]
    found = select(saved(frame, "t.csv"), "--target", "label", "--method", "ig", "--k", 3)
    assert found["suspects"] == [{"column": "ticket", "kind": "id"}, {"column": "boat", "kind": "leak"}]
    clean = select("t.csv", "--target", "label", "--method", "ig", "--k", 3, "--drop", "boat,ticket")
    assert found["without_suspects"]["estimate"] == clean["estimate"] and found["features"][0] != "ticket"


def test_pasted_rows_stay_in_one_fold(select):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(120, 5))).add_prefix("x")
    frame["label"] = np.where(np.arange(120) < 20, "ill", "well")
    found = select(saved(pd.concat([frame, *[frame[:20]] * 4]), "t.csv"), model="knn")
    assert not found["found"] and "80 of the 200 rows are copies" in found["warnings"][0]


def test_a_class_is_named_as_the_file_spells_it(select):
    table = saved(planted().assign(label=[0.0, 1.0] * 45), "t.csv")
    assert select(table, "--positive", "1.0", "--method", "fixed", "--param", "features=weak,n1")["positive"]


def test_a_warning_of_every_fold_is_printed_once(cli):
    Path("noisy.py").write_text(
        "import warnings\ndef scores(X, y):\n    warnings.warn('Careful.')\n    return X.std(axis=0)\n"
    )
    with warnings.catch_warnings(action="always"):
        outcome = cli("select", saved(planted(), "t.csv"), "--method", "noisy:scores", "--model", "nb")
    assert (outcome.exit_code, outcome.stderr.count("Careful.")) == (0, 1)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--fdr", 0.1, "--k", 3], "Leave out --k"),
        (["--fdr", 10], "between 0 and 1"),
        (["--k", "3,auto"], "mixes sizes"),
        (["--within", "nan"], "--within cannot"),
        (["--metric", "r2"], "needs numbers"),
        (["--target", "weak", "--model", "nb"], "needs classes"),
        (["--target", "weak", "--positive", "1"], "read as a number"),
    ],
)
def test_refusals(cli, words, message):
    outcome = cli("select", saved(planted(), "t.csv"), *words, "--jobs", 1)
    assert outcome.exit_code == 2 and message in outcome.stderr


def test_rank_takes_quantities_and_refuses_what_cannot(cli):
    table = saved(planted().drop(columns="label"), "t.csv")
    assert cli("rank", table, "--method", "correlation").stdout.splitlines()[1].startswith("strong,")
    assert "needs classes" in cli("rank", table, "--method", "ig").stderr
