"""Keys, subsets, scores and stores of the release that wrote store format 1."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml

import fsbench
from fsbench import make_selector
from fsbench.report.analysis.build import compare_study
from fsbench.report.analysis.csv_frames import folds_frame, traces_frame
from fsbench.report.analysis.view_options import Choices
from fsbench.report.text.methods import Methods
from fsbench.store.database import Store
from fsbench.store.reading import read_study
from fsbench.study import run as runner
from fsbench.study.config.model import load_config

HERE = Path(__file__).parent
STUDIES = yaml.safe_load((HERE / "studies.yaml").read_text())
FITS = json.loads((HERE / "fits.json").read_text())
each_study = pytest.mark.parametrize("name", STUDIES)


@pytest.fixture(autouse=True)
def _beside_the_table(monkeypatch):
    monkeypatch.chdir(HERE)


def assert_equal_to_file(frame, path):
    """Columns added since may stand beside the released ones."""
    expected = pd.read_csv(path, dtype=str).fillna("")
    assert len(frame) == len(expected)
    for column in expected:
        if pd.api.types.is_numeric_dtype(frame[column]):
            np.testing.assert_allclose(frame[column].astype(float), pd.to_numeric(expected[column]), 1e-9)
        else:
            assert frame[column].tolist() == expected[column].tolist()


@each_study
def test_keys_subsets_scores_and_traces_are_the_released_ones(name, tmp_path):
    study = runner.run_study(load_config(STUDIES[name]), tmp_path)
    with Store(tmp_path) as store:
        assert list(store.read_design()[1].values()) == (HERE / name / "keys.txt").read_text().split()
    assert_equal_to_file(folds_frame(study), HERE / name / "scores.csv")
    assert_equal_to_file(traces_frame(study), HERE / name / "steps.csv")


@each_study
def test_a_released_store_resumes_with_nothing_recomputed(name, tmp_path, caplog):
    shutil.copy(HERE / name / "results.sqlite", tmp_path)
    before = read_study([tmp_path]).results
    with caplog.at_level("INFO", "fsbench"), pytest.MonkeyPatch.context() as patch:
        patch.setattr(runner.logger.parent, "propagate", True)
        study = runner.run_study(load_config(STUDIES[name]), tmp_path)
    assert any(message.startswith("0 tasks to run") for message in caplog.messages)
    assert study.results == before == read_study([tmp_path]).results


@each_study
def test_the_methods_text_of_a_released_store(name):
    expected = (HERE / name / "paragraph.txt").read_text().strip()
    assert Methods(compare_study(read_study([HERE / name]), Choices())).as_text() == expected


@pytest.mark.parametrize("name", FITS)
def test_fit_gives_the_released_subset_and_scores(name):
    frame, expected = pd.read_csv("table.csv").drop(columns="patient"), FITS[name]
    fitted = make_selector(name, k=3, **expected["parameters"]).fit(frame.iloc[:, :-1], frame["label"])
    assert fitted.get_feature_names_out().tolist() == expected["features"]
    scores = getattr(fitted, "scores_", [])
    np.testing.assert_allclose(scores, np.array(expected["scores"], float), rtol=1e-6, atol=1e-12)


def test_every_released_selector_class_is_exported():
    assert {type(make_selector(name)) for name in FITS} <= {
        getattr(fsbench, name) for name in fsbench.__all__
    }
