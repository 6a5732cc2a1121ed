"""Selectors that are programs of their own."""

import json
import shutil
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from fsbench.core.splits import Splitter
from fsbench.errors import FsbenchError, InputError
from fsbench.selectors.command import read_answer
from tests.studies import planted, run_folds, saved
from tests.tables import labelled

PYTHON = [sys.executable, "-S"]
# Keeps a copy of what it is given, and ranks by the distance between the class means.
SCRIPT = """
import csv, shutil, statistics, sys
from sign import SIGN
log, path, k, seed = sys.argv[1:]
shutil.copy(path, f"{log}/{k}-{seed}.csv")
names, *rows = csv.reader(open(path))
for j, name in enumerate(names[:-1]):
    means = [statistics.fmean(float(row[j]) for row in rows if row[-1] == c) for c in ("c0", "c1")]
    print(f"{name},{SIGN * abs(means[0] - means[1])}")
"""


@pytest.fixture
def study(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    base = {"datasets": saved(planted(), "t.csv"), "k": 2, "cv": 2}
    return lambda *selectors, **config: run_folds(base | {"selectors": selectors} | config, "out", jobs=1)


def test_a_command_sees_training_rows_only_and_reruns_when_a_file_is_edited(study, tmp_path):
    Path("mine.py").write_text(SCRIPT), Path("sign.py").write_text("SIGN = 1"), Path("seen").mkdir()
    entry = {"command": [*PYTHON, "mine.py", tmp_path / "seen"], "depends": "sign.py"}
    first = study(entry)
    assert set(first["selector"]) == {"mine"} and set(first["features"]) == {'["strong", "weak"]'}
    seen = sorted(pd.read_csv(path).to_csv(index=False) for path in Path("seen").glob("2-*.csv"))
    splits = Splitter(folds=2).splits(labelled(np.arange(90) % 2), 0, 0)
    assert seen == sorted(planted().iloc[train].to_csv(index=False) for train, _ in splits)
    assert study(entry).equals(first)
    Path("sign.py").write_text("SIGN = -1")
    assert not study(entry)["features"].str.contains("strong").any()
    Path("mine.py").write_text("print('weak')")
    assert set(study(entry, k="free")["features"]) == {'["weak"]'}


def test_a_command_that_fails_says_why_and_the_others_finish(study):
    crashes = {"command": [*PYTHON, "-c", "raise SystemExit('no licence')"], "label": "crashes"}
    chats = {"command": [*PYTHON, "-c", "print('Loading...')"], "label": "chats"}
    errors = study(crashes, chats, "anova").groupby("selector")["error"].first()
    assert errors["crashes"] == "The command exited with status 1. no licence" and errors["anova"] == ""
    assert '"Loading..."' in errors["chats"] and "standard error" in errors["chats"]


def test_a_command_that_declares_survival_gets_the_event_and_then_the_time(study):
    code = "import sys; *names, event, time = open(sys.argv[1]).readline().split(','); print(names[0])"
    entry = {"command": [*PYTHON, "-c", f"{code}; assert (event, time.strip()) == ('relapsed', 'months')"]}
    config = {"datasets": "example:relapse?rows=100", "models": "linear"}
    with pytest.raises(InputError, match=r"add `tasks: \[survival\]`"):
        study(entry, **config)
    assert study(entry | {"tasks": "survival"}, **config)["error"].tolist() == ["", ""]


def test_a_command_cannot_depend_on_the_data_file(study):
    with pytest.raises(InputError, match="would show it the test rows"):
        study({"command": [*PYTHON, "-c", "", "t.csv"]})


@pytest.mark.parametrize(
    ("printed", "features", "scores"),
    [
        ('"feature","score"\r\n"a,b",1e-3\r\n\r\nc d , NA\r\n', [0, 1], [0.001, np.nan]),
        ("a,b,2\nX2nd,-Inf", [0, 2], [2, -np.inf]),
        ("c.d\na,b\n", [1, 0], None),
        ('"2nd"', [2], None),
    ],
)
def test_output_is_read_as_programs_write_it(printed, features, scores):
    np.testing.assert_equal(read_answer(printed, ["a,b", "c d", "2nd"]), (np.array(features), scores))


@pytest.mark.parametrize("printed", ["a,1\nb", "a\na", "a,high", "a,NA", "z,1"])
def test_unclear_output_is_refused(printed):
    with pytest.raises(FsbenchError):
        read_answer(printed, ["a", "b"])


R_SCRIPT = """
source("helpers.R")
arguments <- tail(commandArgs(trailingOnly = TRUE), 3)
train <- read.csv(arguments[1])
scores <- sapply(train[-ncol(train)], f_statistic, classes = factor(train[[ncol(train)]]))
cat(sprintf("%s,%.17g\\n", names(scores), scores), sep = "")
"""
R_HELPER = "f_statistic <- function(x, classes) anova(lm(x ~ classes))$`F value`[1]\n"


@pytest.mark.skipif(not shutil.which("Rscript"), reason="needs R")
def test_an_r_script_gets_the_results_of_its_built_in_twin(study):
    Path("mine.R").write_text(R_SCRIPT), Path("helpers.R").write_text(R_HELPER)
    entry = {"command": ["Rscript", "mine.R"], "depends": ["helpers.R"], "label": "in R"}
    folds = study(entry, "anova", datasets="sklearn:breast_cancer", k=4).set_index("selector")
    assert folds.loc["in R", "features"].tolist() == folds.loc["anova", "features"].tolist()
    assert " " in json.loads(folds["features"].iloc[0])[0]  # a name that R rewrites
