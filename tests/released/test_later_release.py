"""Pickles that both releases really wrote, and a store of format 2."""

import pickle
import shutil
from pathlib import Path

import pandas as pd
import pytest
from sklearn.base import clone

import fsbench
from fsbench.store.reading import read_study
from fsbench.study.config.model import load_config
from fsbench.study.run import run_study

HERE = Path(__file__).parent


@pytest.mark.parametrize(("release", "count"), [("d08c029", 34), ("92b365c", 49)])
def test_every_selector_that_a_release_pickled_still_transforms(release, count):
    table = pd.read_csv(HERE / "table.csv").drop(columns=["patient", "label"])
    fitted = pickle.loads((HERE / "pickles" / f"{release}.pickle").read_bytes())
    assert len(fitted) == count
    for name, (selector, kept) in fitted.items():
        assert type(selector) is type(fsbench.make_selector(name))
        assert selector.set_output(transform="pandas").transform(table).equals(table[kept])
        assert clone(selector).get_params() == selector.get_params()


def test_a_store_of_format_2_resumes_with_nothing_recomputed(tmp_path):
    shutil.copy(HERE / "format-2" / "results.sqlite", tmp_path)
    before = read_study([tmp_path]).results
    # A recomputed result would differ at least in its times.
    assert run_study(load_config(HERE / "format-2" / "study.yaml"), tmp_path).results == before


def test_a_store_of_format_2_holds_the_results_that_are_computed_today(tmp_path):
    shutil.copy(HERE / "format-2" / "results.sqlite", tmp_path)
    released = read_study([tmp_path]).results
    today = run_study(load_config(HERE / "format-2" / "study.yaml"), tmp_path / "anew", jobs=1).results
    assert today.keys() == released.keys()
    for cell, result in released.items():
        assert (today[cell].key, today[cell].features) == (result.key, result.features)
        assert today[cell].metrics == pytest.approx(result.metrics, rel=1e-6)
