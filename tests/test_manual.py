"""Runs the manual's examples.

A block that starts with a file's name in a comment is saved under that name. Other `python` blocks and the
lines of `sh` blocks are run. `bash` and `py` blocks need a network or a cluster, and are not.
"""

import re
import shlex
from dataclasses import fields
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from fsbench.models.registry import MODELS
from fsbench.selectors.base import STUDY_PARAMETERS
from fsbench.selectors.registry import SELECTORS
from fsbench.study.config.model import _DATASET_KEYS, _KEYS
from tests.studies import planted

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
BLOCK = re.compile(r"^```(sh|python|yaml)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def write_patients():
    for seed, name in enumerate(["patients", "new-patients"]):
        frame, rows = planted(rows=120, seed=seed), np.arange(120)
        frame = frame.assign(id=rows, patient=rows % 60, age=30 + rows % 47, site=rows % 3)
        frame["diagnosis"] = frame.pop("label").map({"c0": "well", "c1": "ill"})
        frame.to_csv(f"{name}.csv", index=False)
        frame.to_excel(f"{name}.xlsx", sheet_name="Visits", index=False)


@pytest.mark.parametrize("page", [p for p in PAGES if BLOCK.search(p.read_text())], ids=lambda p: p.name)
def test_examples_run(page, cli):
    write_patients()
    for language, text in BLOCK.findall(page.read_text()):
        if named := re.match(r"# (\S+\.(py|yaml))\n", text):
            Path(named[1]).write_text(text)
        elif language == "python":
            exec(text, {})
        else:
            assert language == "sh", "name the config in its first line"
            for program, *words in (shlex.split(line, comments=True) for line in text.splitlines()):
                outcome = cli(*words)
                assert (program, outcome.exit_code) == ("fsbench", 0), outcome.stderr
    if page.name == "extending.md":
        check_the_plugins(pd.read_csv("results/mine/folds.csv").groupby("selector"))


def check_the_plugins(folds):
    assert (
        folds.get_group("fisher")["features"].tolist() == folds.get_group("SelectKBest")["features"].tolist()
    )
    assert (
        folds.get_group("EDA")["n_selected"].nunique() > 2 and folds.get_group("EDA")["fitness"].min() > 0.95
    )


def test_every_key_method_and_parameter_is_in_the_manual():
    config = methods = "".join(page.read_text() for page in PAGES)
    assert not [key for key in (*_KEYS, *_DATASET_KEYS) if f"`{key}`" not in config]
    for name, kind in [*SELECTORS.items(), *MODELS.items()]:
        words = {name, *(field.name for field in fields(kind))} - set(STUDY_PARAMETERS)
        assert not [word for word in words if not re.search(f"`{word}[`:]", methods)], name


@pytest.mark.parametrize(
    "page", [*PAGES, *ROOT.glob("*/README.md")], ids=lambda p: f"{p.parent.name}/{p.name}"
)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            titles = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles]
