"""Runs the manual's examples, and checks its links and tables. docs/writing-docs.md describes the format."""

import doctest
import inspect
import re
from dataclasses import fields

import pandas as pd
import pytest

import fsbench
from docs.tools.examples import PAGES, ROOT, examples, run
from docs.tools.refresh import with_current_tables
from docs.tools.selector_reference import every_selector
from fsbench.data.sources.examples import EXAMPLES
from fsbench.models.registry import MODELS
from fsbench.selectors.base import STUDY_PARAMETERS
from fsbench.selectors.registry import SELECTORS
from fsbench.study.config.schema import DATASET_KEYS, KEYS

MOST_ROWS = 600  # of the example tables. The README's command runs on the whole table.


def page_id(page):
    return f"{page.parent.name}/{page.name}" if page.parent != ROOT else page.name


def documentation(name):
    return getattr(fsbench, name).__doc__ or ""


def example_pages():
    with_figures = ("new-selector.md", "evolutionary.md", "survival.md")
    for page in (page for page in PAGES if examples(page.read_text())):
        yield pytest.param(page, id=page_id(page), marks=[pytest.mark.figures] * (page.name in with_figures))


@pytest.mark.parametrize("page", list(example_pages()))
def test_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")  # starting workers would cost more than the examples
    if page.name != "README.md":
        for name, example in EXAMPLES.items():
            monkeypatch.setitem(EXAMPLES, name, example._replace(rows=MOST_ROWS))
    list(run(examples(page.read_text(), with_shortcuts=True)))
    if page.name == "extending.md":
        check_the_plugins(pd.read_csv("results/mine/folds.csv").groupby("selector"))


@pytest.mark.parametrize("name", [name for name in fsbench.__all__ if ">>>" in documentation(name)])
def test_docstring_examples_run(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")
    test = doctest.DocTestParser().get_doctest(
        documentation(name), {name: getattr(fsbench, name)}, name, None, None
    )
    assert doctest.DocTestRunner().run(test).failed == 0


def test_the_reference_has_every_public_name():
    reference = (ROOT / "docs/reference/api.md").read_text() + every_selector()
    listed = re.findall(r"(?:^::: |Its class is `)fsbench\.(\w+)", reference, re.MULTILINE)
    assert sorted(listed) == sorted(fsbench.__all__)


@pytest.mark.parametrize("name", ["select", "run", "load", "load_example", "Selector"])
def test_help_explains_every_option(name):
    entries = re.findall(r"^ *\**(\w[\w, ]*?)(?: : .*)?\n +\S", inspect.getdoc(getattr(fsbench, name)), re.M)
    explained = {option for entry in entries for option in entry.split(", ")}
    assert sorted(inspect.signature(getattr(fsbench, name)).parameters.keys() - explained) == []


def check_the_plugins(folds):
    assert (
        folds.get_group("fisher")["features"].tolist() == folds.get_group("SelectKBest")["features"].tolist()
    )
    assert (
        folds.get_group("EDA")["n_selected"].nunique() > 2 and folds.get_group("EDA")["fitness"].min() > 0.95
    )


def test_every_key_method_and_parameter_is_in_the_manual():
    config = methods = "".join(page.read_text() for page in PAGES)
    assert not [key for key in (*KEYS, *DATASET_KEYS) if f"`{key}`" not in config]
    for name, kind in [*SELECTORS.items(), *MODELS.items()]:
        words = {name, *(field.name for field in fields(kind))} - set(STUDY_PARAMETERS)
        assert not [word for word in words if not re.search(f"`{word}[`:]", methods)], name


def test_measured_tables_match_their_result_files():
    stale = [page_id(page) for page in PAGES if with_current_tables(page.read_text()) != page.read_text()]
    assert stale == [], "Run `python -m docs.tools.refresh`."


def test_a_measured_table_is_rewritten_from_its_file(tmp_path):
    (tmp_path / "scores.csv").write_text("Selector,AUC\na|b,0.912345678\nall,0.90\n")
    marker = f"<!-- table: {tmp_path / 'scores.csv'} -->"
    lines = with_current_tables(f"{marker}\n| old | 0.99 |\n<!-- end -->\nafter").split("\n")
    table = ["| Selector | AUC |", "| --- | ---: |", r"| a\|b | 0.9123 |", "| all | 0.90 |"]
    assert lines == [marker, "", *table, "", "<!-- end -->", "after"]


@pytest.mark.parametrize("page", [*PAGES, *ROOT.glob("*/README.md")], ids=page_id)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            titles = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles]
