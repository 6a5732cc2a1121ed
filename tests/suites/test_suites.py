"""Suites: a newcomer runs alone, and is placed among rivals whose results are stored."""

import json
import lzma
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest

from fsbench.report.analysis.csv_frames import folds_frame
from fsbench.study.config.model import load_config
from fsbench.study.run import plan_study
from fsbench.suites.build import build
from fsbench.suites.manifest import NAMES, Suite
from fsbench.suites.run import SuiteRun
from fsbench.suites.stored_results import StoredResults, provenance
from tests.studies import run_folds

STUDY = {
    "datasets": ["sklearn:iris", "sklearn:wine"],
    "selectors": ["anova", "variance", "jm_mc", "random", "all"],
    "k": [1, 3],
    "models": ["nb", "knn"],
    "metric": "accuracy",
    "cv": {"folds": 3},
    "report": {"time_reference": "variance"},
}
F_TEST = (
    "from sklearn.feature_selection import f_classif\n\ndef score(X, y):\n    return f_classif(X, y)[0]\n"
)
CELL = ["dataset", "classifier", "k", "fold"]


@pytest.fixture(scope="module")
def small_suite(tmp_path_factory):
    suite = Suite("small", 1, "Two tables.", STUDY, tmp_path_factory.mktemp("stored"))
    build(suite, tmp_path_factory.mktemp("work"))
    return suite


@pytest.fixture
def suite_cli(cli, small_suite, monkeypatch):
    monkeypatch.setattr(Suite, "named", lambda name: small_suite)
    Path("mine.py").write_text(F_TEST)
    return lambda *words: cli("suite", *words)


def scores_of(folds, selector):
    return folds[folds["selector"] == selector].set_index(CELL)[["features", "accuracy", "auc"]].sort_index()


def test_a_plug_in_that_equals_a_rival_gets_its_scores_and_the_folder_verifies(suite_cli, cli):
    result = suite_cli("run", "small", "--selector", "mine:score", "--out", "out", "--json", "--jobs", 1)
    assert result.exit_code == 0, result.output
    answer = json.loads(result.stdout)
    board = {row["selector"]: row for row in answer["board"]}
    assert [row["mean_rank"] for row in answer["board"]] == sorted(row["mean_rank"] for row in board.values())
    assert [name for name, row in board.items() if not row["stored"]] == ["score"]
    assert board["score"]["score"] == pytest.approx(board["anova"]["score"])
    assert board["score"]["mean_rank"] == pytest.approx(board["anova"]["mean_rank"])
    assert board["score"]["mean_rank"] < board["random"]["mean_rank"]
    assert answer["warnings"] == []
    assert "24 tasks to run" in result.stderr
    folds = pd.read_csv("out/folds.csv")
    pd.testing.assert_frame_equal(scores_of(folds, "score"), scores_of(folds, "anova"))
    assert Path("out/report.html").exists()
    methods = " ".join(Path("out/methods.txt").read_text().split())
    assert "stored with fsbench for the suite small (version 1)" in methods
    assert cli("verify", "out", "--sample", "all").exit_code == 0


def test_stored_results_are_those_of_an_ordinary_study(small_suite, tmp_path):
    adopted = folds_frame(SuiteRun(small_suite, ["anova"]).run(tmp_path / "suite", jobs=1))
    computed = run_folds(STUDY, tmp_path / "study", jobs=1)
    for selector in small_suite.rivals:
        pd.testing.assert_frame_equal(scores_of(adopted, selector), scores_of(computed, selector))


def test_stored_results_that_differ_here_are_reported(small_suite, tmp_path):
    edited = replace(small_suite, folder=tmp_path)
    (tmp_path / "small.json").write_text(json.dumps(provenance(small_suite)))
    rows = pd.read_csv(small_suite.folder / "small.csv.xz", dtype=str).assign(accuracy="0.123")
    (tmp_path / "small.csv.xz").write_bytes(lzma.compress(rows.to_csv(index=False).encode()))
    entry = SuiteRun(edited, ["anova"])
    entry.run(tmp_path / "out", jobs=1)
    assert "came out differently on this machine" in entry.warnings[0] and "numpy" in entry.warnings[0]
    again = SuiteRun(edited, ["anova"], recompute=True)
    assert 0.123 not in set(folds_frame(again.run(tmp_path / "again", jobs=1))["accuracy"])


def test_rivals_are_computed_anew_on_a_table_that_changed(small_suite, tmp_path):
    changed = ["sklearn:iris", {"source": "sklearn:wine", "max_rows": 90}]
    entry = SuiteRun(replace(small_suite, study=STUDY | {"datasets": changed}), ["anova"])
    study = entry.run(tmp_path, jobs=1)
    assert 'computed anew, on "wine"' in entry.warnings[0]
    assert {result.n_test for cell, result in study.results.items() if cell.dataset == "wine"} == {30}


def test_a_newcomer_that_fails_has_no_place(suite_cli):
    Path("broken.py").write_text("def score(X, y):\n    raise ValueError('out of ideas')\n")
    result = suite_cli("run", "small", "--selector", "broken:score", "--jobs", 1)
    assert result.exit_code == 1
    assert '"score" has no place' in result.stdout and "out of ideas" in result.stderr
    assert "anova" in result.stdout


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["show", "quik"], 'Did you mean "quick"?'),
        (["run", "quick", "--selector", "mrmrr"], 'Did you mean "mrmr"?'),
        (["run", "quick", "--selector", "{name: mrmr"], "is no YAML mapping"),
        (["run", "quick", "--selector", "absent:score"], "absent"),
    ],
)
def test_bad_input_is_refused(cli, words, message):
    result = cli("suite", *words)
    assert result.exit_code == 2 and message in result.stderr


@pytest.mark.parametrize("name", NAMES)
def test_a_shipped_board_lists_every_rival(cli, name):
    suite = Suite.named(name)
    assert provenance(suite)["version"] == suite.version
    assert len(suite.rivals) >= 20 and "forest" in suite.rivals
    assert set(suite.rivals) <= set(cli("suite", "show", name).stdout.split())
    assert suite.title in cli("suite", "list").stdout


@pytest.mark.parametrize("name", NAMES)
def test_shipped_results_have_the_keys_of_todays_plan(name, request):
    """If this fails, a method's revision has changed: raise the suite's version, and run `make suites`."""
    if name != "quick":
        request.getfixturevalue("real_data")
    suite = Suite.named(name)
    first_tables = suite.config() | {"datasets": suite.study["datasets"][:8]}
    keys = plan_study(load_config(first_tables), offline=True).plan.keys
    assert keys and set(StoredResults.read(suite).matching(keys)) == set(keys)


def test_shipped_results_fit_in_five_megabytes():
    assert 0 < sum(file.stat().st_size for file in Suite.named("quick").folder.iterdir()) < 5_000_000
