import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import fsbench
from tests.report.made_up import HOSTILE, table
from tests.studies import planted, saved, skip_figures, written

PRINTED = Path(__file__).parents[2] / "configs/published/jm2022.csv"
# Table 8 of Sen et al. (2022): JM_mc against these.
RIVALS = ["jm_ave", "jm_bh", "ig", "gr", "su", "cs", "oner", "relieff"]
TABLE_8 = {
    "accuracy": [2.8064, 2.8106, 3.0426, 2.4326, 2.3565, 3.6508, 3.1191, 2.0441],
    "f_measure": [3.2725, 3.161, 2.9622, 2.5773, 2.6682, 3.6987, 3.345, 2.6324],
    "auc_labels": [2.0846, 2.4, 1.6373, 0.5347, 0.7167, 1.171, 2.407, 2.6943],
    "seconds": [1.0765, 1.2666, -0.3726, -0.2946, -0.1974, 0.0358, -0.0727, -2.0455],
}


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    frame = planted(noise=4).rename(columns={"strong": HOSTILE[0], "weak": HOSTILE[1]})
    frame["label"] = frame["label"].map({"c0": HOSTILE[3], "c1": HOSTILE[4]})
    datasets = [
        {"path": saved(frame, folder / "t.csv"), "name": HOSTILE[1]},
        "sklearn:wine",
        "synthetic:corral",
    ]
    selectors = [*({"name": "ig", "label": label} for label in HOSTILE[:2]), "all", "random"]
    selectors += [
        {"name": name, "label": label}
        for name, label in zip(["sfs", "mi", "su", "cs"], HOSTILE[2:], strict=True)
    ]
    with pytest.MonkeyPatch.context() as patch:
        skip_figures(patch)
        folds = fsbench.run({"datasets": datasets, "selectors": selectors, "k": [2, 4], "cv": 5}, folder)
    return folder, folds


def test_tables_follow_from_the_folds(study):
    folder, folds = study
    at_4 = folds[folds["k"].isin(["4", ""])]
    means = at_4.groupby(["dataset", "selector"])["accuracy"].agg(["mean", "std"])
    ours = table(folder, "accuracy").query("k == '4'").set_index(["dataset", "selector"])
    for selector in ("all", "random"):
        np.testing.assert_allclose(
            ours.loc[("wine", selector), ["mean", "sd"]].astype(float), means.loc["wine", selector]
        )
        test = table(folder, "t_tests").query("k == '4' and metric == 'accuracy' and selector == @selector")
        expected = stats.ttest_rel(*(means["mean"].xs(label, level=1) for label in (HOSTILE[0], selector)))
        assert test[["t", "p"]].to_numpy().tolist() == [pytest.approx(tuple(expected))]
    classes = table(folder, "per_class").query("k == '4' and dataset == 'wine' and selector == 'all'")
    assert np.average(classes["recall"], weights=classes["tested"]) == pytest.approx(
        means.loc["wine", "all"]["mean"], abs=2e-3
    )
    recovery = table(folder, "recovery").query("selector == 'all'")
    assert recovery[["recall", "irrelevant"]].to_numpy().tolist() == [[1, 2]] * 2


def test_an_interval_stays_within_what_a_score_can_be(study):
    assert table(study[0], "within")["high"].max() == 1


def test_identical_selectors_get_a_reason_and_no_nan(study):
    twins = table(study[0], "t_tests").query("metric == 'accuracy'").query(f"selector == '{HOSTILE[1]}'")
    assert twins["note"].tolist() == ["identical"] * 2 and twins["p"].isna().all()
    assert not any(
        re.search(r"\b(nan|inf|None)\b", path.read_text()) for path in (study[0] / "tables").iterdir()
    )


def test_names_stay_text(study):
    page = (study[0] / "report.html").read_text()
    assert "<b>" not in page and "&lt;b&gt;x" in page and not re.search(r'(src|href)="(https?:|//)', page)
    for path in [study[0] / "folds.csv", *study[0].glob("tables/*.csv")]:
        assert not re.search(r'(^|,)"?=1', path.read_text(), re.MULTILINE), path
    assert "<b>" not in (study[0] / "tables/accuracy.md").read_text()


def test_the_printed_tables_give_the_printed_t_values(cli):
    assert cli("report", "--scores", PRINTED, "--out", "out").exit_code == 0
    tests = table("out", "t_tests").set_index(["metric", "selector"])
    for metric, printed in TABLE_8.items():
        assert tests["t"][metric][RIVALS].tolist() == pytest.approx(printed, abs=1e-4)


def test_scores_under_names_that_differ_only_by_case_are_warned_of(cli):
    rows = [("a", "Mine", 0.9), ("b", "mine", 0.8), ("a", "rival", 0.7), ("b", "rival", 0.6)]
    path = saved(pd.DataFrame(rows, columns=["dataset", "method", "accuracy"]), "s.csv")
    assert '"Mine" and "mine" in "method" differ only by case' in cli("report", "--scores", path).stderr


def test_with_time_as_the_metric_lower_is_better_and_missing_cells_are_shown(cli):
    rows = [(f"d{i}", name, cost * (i + 1)) for i in range(9) for name, cost in (("slow", 9), ("quick", 1))]
    outcome = cli(
        "report",
        "--scores",
        saved(pd.DataFrame(rows[1:], columns=["Dataset", "Method", "Seconds"]), "s.csv"),
        "--out",
        "o",
    )
    assert (
        '"quick" is significantly better' in " ".join(outcome.stdout.split())
        and "over 8 datasets" in outcome.stdout
    )
    assert "| d0 | **1.0000** | missing |" in Path("o/tables/timing.md").read_text()
    assert table("o", "summary").set_index("selector")["seconds_rank"].to_dict() == {"quick": 1, "slow": 2}


def test_an_optimistic_study_says_so_in_every_table_and_stale_files_go(cli):
    Path("p.csv").write_text("dataset,method,accuracy\nIris,IG,0.5\nvehicle,ig,0.9\n")
    config = {
        "datasets": ["sklearn:iris", "vehicle"],
        "selectors": ["ig", "sfs"],
        "cv": 3,
        "selection_sees": "all",
    }
    outcome = cli("run", written(config | {"published": "p.csv"}, "c.yaml"), "--offline", "--out", "o")
    assert (
        "optimistic" in outcome.stdout
        and "Missing, and left out of every mean and test: vehicle" in outcome.stdout
    )
    assert all("optimistic" in path.read_text() for path in Path("o/tables").iterdir())
    assert table("o", "published_summary")[["n", "printed"]].to_numpy().tolist() == [[1, 0.5]]
    Path("o/tables/mine.csv").touch()
    cli("run", written(config, "c.yaml"), "--offline", "--out", "o")
    assert Path("o/tables/mine.csv").exists() and not Path("o/tables/published.csv").exists()
