"""A results folder can be recomputed by anyone who has the data, and edits to it are found."""

import json
import shutil
import sqlite3
import sys
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import KFold

from fsbench.outputs import csv_text, write_files
from fsbench.report.analysis.csv_frames import folds_frame
from fsbench.store.encoding import decoded, encoded
from fsbench.store.reading import read_study
from fsbench.store.records import Result
from fsbench.study.config.model import load_config
from fsbench.study.run import KnownResults, run_study
from tests.studies import planted, run_folds, saved, without_times

CONFIG = f"""
datasets: [{{path: ../private/t.csv, drop: [007]}}]
selectors:
  - {{import: "kit.mine:score"}}
  - {{import: "../elsewhere/other.py:score", label: other}}
  - {{command: ["{Path(sys.executable).as_posix()}", -S, first.py]}}
  - {{name: ga, population: 4, iterations: 1, k: free, size_penalty: 1e-2}}
k: {{same_as: ga}}
cv: 2
"""
FILES = {
    "study/c.yaml": CONFIG,
    "study/kit/mine.py": "from .sign import SIGN\ndef score(X, y): return SIGN * X[y == 1].mean(axis=0)",
    "study/kit/sign.py": "SIGN = 1",
    "study/first.py": "print('n0')",
    "elsewhere/other.py": "def score(X, y): return X.std(axis=0)",
}


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    """A finished study whose own code has since been deleted."""
    root = tmp_path_factory.mktemp("author")
    for name, text in FILES.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    (root / "private").mkdir()
    saved(planted().rename(columns={"n1": "007"}), root / "private/t.csv")
    study = run_study(load_config(root / "study/c.yaml"), root / "results", jobs=1)
    report = {"tables/accuracy.md": "| ga | 0.9 |\n", "paper.tex": "Results\n"}
    write_files(root / "results", report | {"folds.csv": csv_text(folds_frame(study))})
    shutil.rmtree(root / "study"), shutil.rmtree(root / "elsewhere")
    return root


@pytest.fixture
def verify(cli, original):
    shutil.copytree(original / "results", "copy")
    return lambda *options: cli("verify", "copy", "--jobs", 1, *options)


def edit_last_result(change):
    with closing(sqlite3.connect("copy/results.sqlite")) as database, database:
        key, body = database.execute("SELECT key, body FROM results ORDER BY rowid DESC").fetchone()
        database.execute("UPDATE results SET body = ? WHERE key = ?", [change(body), key])
    Path("copy/folds.csv").unlink()


def test_a_copied_folder_passes_and_holds_no_data(verify, original):
    outcome = verify("--sample", "all")
    assert outcome.exit_code == 0 and "8 of 8 stored results" in outcome.stdout
    assert outcome.stdout.startswith("This runs the code")
    value = str(planted()["strong"][0]).encode()
    assert not any(value in path.read_bytes() for path in Path("copy").rglob("*") if path.is_file())
    assert f"numpy=={np.__version__}" in Path("copy/reproduce/versions.txt").read_text()
    tested = pd.read_csv("copy/reproduce/splits/t.csv")["test"].str.split().explode().str.split("-")
    assert sorted(row for ends in tested for row in range(int(ends[0]), int(ends[-1]) + 1)) == [*range(1, 91)]


def test_the_folders_config_runs_the_same_study(original, tmp_path):
    again = run_folds(original / "results/reproduce/config.yaml", tmp_path, jobs=1)
    stored = pd.read_csv(original / "results/folds.csv")
    assert len(again) == 8 and again["features"].tolist() == stored["features"].tolist()


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        (lambda r: replace(r, metrics=r.metrics | {"accuracy": 0.99}), "accuracy is stored as 0.99"),
        (lambda r: replace(r, features=[1, 2]), "the subset is stored as"),
    ],
)
def test_a_forged_result_is_found_by_recomputing(verify, change, expected):
    edit_last_result(lambda body: encoded(change(decoded(body)[0])))
    outcome = verify("--sample", "all")
    assert outcome.exit_code == 1 and expected in outcome.stdout


def test_an_edit_by_hand_is_found_by_any_sample_and_by_run(verify, original, caplog):
    def inflate(body):
        fields = json.loads(body)
        fields["metrics"]["accuracy"] = 0.99
        return json.dumps(fields)

    edit_last_result(inflate)
    outcome = verify("--sample", 1)
    assert outcome.exit_code == 1 and "accuracy is stored as 0.99" in outcome.stdout
    shutil.copy("copy/results.sqlite", shutil.copytree(original, "project") + "/results")
    with caplog.at_level("WARNING", "fsbench"), pytest.MonkeyPatch.context() as patch:
        patch.setattr("fsbench.study.run.logger.handlers", [caplog.handler])
        run_folds("project/results/reproduce/config.yaml", "project/results")
    assert "1 stored result(s) were changed" in caplog.text


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("reproduce/kit/sign.py", "1", "-1"),
        ("reproduce/first.py", "n0", "n2"),
        ("reproduce/kit/mine.py", "def", "fed"),
        ("reproduce/splits/t.csv", "other folds", "1-90"),
        ("folds.csv", ",ok,", ",ok,1"),
        ("tables/accuracy.md", "0.9", "0.99"),
    ],
)
def test_an_edited_file_is_named(verify, name, old, new):
    path = Path("copy", name)
    path.write_text(path.read_text().replace(old, new, 1))
    outcome = verify("--sample", 1)
    assert outcome.exit_code == 1 and str(path) in outcome.stdout


def test_an_edited_paper_is_only_noted_and_line_endings_do_not_count(verify):
    Path("copy/paper.tex").write_text("Our results")
    for path in map(Path("copy").joinpath, ["tables/accuracy.md", "folds.csv", "reproduce/config.yaml"]):
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    outcome = verify("--sample", 1)
    assert outcome.exit_code == 0 and 'wrote them: "paper.tex".' in outcome.stdout


def test_a_result_listed_for_another_selector_is_found_by_any_sample(verify):
    with closing(sqlite3.connect("copy/results.sqlite")) as database, database:
        rivals = "SELECT key FROM cells WHERE selector = 'ga' AND fold = 0"
        database.execute(f"UPDATE cells SET key = ({rivals}) WHERE selector = 'other' AND fold = 0")
    Path("copy/folds.csv").unlink()
    outcome = verify("--sample", 1)
    assert outcome.exit_code == 1 and "lists the result of t, ga" in outcome.stdout


def test_results_that_were_computed_elsewhere_with_fewer_metrics_are_verified_too(cli, original):
    """As a suite's stored rivals are."""
    config = load_config(original / "results/reproduce/config.yaml")
    results = read_study([original / "results"]).results.values()
    for out, shift, status in (("true", 0, 0), ("false", 0.01, 1)):
        known = [
            Result(each.key, features=each.features, metrics={"auc": each.metrics["auc"] - shift})
            for each in results
        ]
        run_study(config, Path(out), known=lambda *_, known=known: KnownResults(known, "a test", {}))
        assert cli("verify", out, "--sample", 2, "--jobs", 1).exit_code == status


def test_a_reviewer_names_the_folder_of_the_data_and_other_data_are_noticed(verify, original):
    Path("copy/reproduce/.data-paths.json").unlink()
    outcome = verify()
    assert outcome.exit_code == 2 and "t.csv" in outcome.stderr and "--data" in outcome.stderr
    assert verify("--data", original / "private", "--sample", 1).exit_code == 0
    saved(planted(seed=1).rename(columns={"n1": "007"}), "t.csv")
    outcome = verify()
    assert outcome.exit_code == 1 and "the data differ" in outcome.stdout


def test_a_study_of_python_objects_can_be_verified_and_a_table_in_one_is_not_saved(cli, caplog):
    table, scale = planted(), 2
    config = {
        "datasets": [{"path": saved(table, "t.csv"), "cv": KFold(2)}, {"path": "t.csv", "drop": "n0"}],
        "selectors": [{"import": lambda X, y: scale * X.std(axis=0), "label": "spread"}],
        "models": LogisticRegression(),
        "metric": lambda y_true, y_pred: (y_true == y_pred).mean(),
        "cv": [(np.arange(60), np.arange(60, 90))],
    }
    folds = run_folds(config, "out", jobs=1)
    assert cli("verify", "out", "--jobs", 1).exit_code == 0
    assert without_times(run_folds("out/reproduce/config.yaml", "again", jobs=1)).equals(without_times(folds))
    run_folds(config | {"selectors": lambda X, y: table.iloc[0, : X.shape[1]]}, "out", jobs=1)
    outcome = cli("verify", "out")
    assert outcome.exit_code == 2 and "held a table" in outcome.stderr
