import os
from pathlib import Path

import pytest
from click.testing import CliRunner

from fsbench.cli import main

# Resolved once, so that tests can change folder.
REAL_DATA = [
    Path(folder).resolve() for folder in os.environ.get("FSBENCH_DATA", "").split(os.pathsep) if folder
]


@pytest.fixture(autouse=True)
def _no_outside_world(monkeypatch, tmp_path_factory):
    """No test reads the user's cache or data, or reaches a real service."""
    monkeypatch.delenv("FSBENCH_DATA", raising=False)
    monkeypatch.setenv("FSBENCH_CACHE", str(tmp_path_factory.mktemp("cache")))
    for service in ("OPENML", "UCI", "GITHUB"):
        monkeypatch.setenv(f"FSBENCH_{service}_URL", "unset://")


@pytest.fixture
def real_data(_no_outside_world, monkeypatch):
    """The folder of real datasets, which catalogue names then resolve to."""
    if not REAL_DATA:
        pytest.skip("needs FSBENCH_DATA")
    monkeypatch.setenv("FSBENCH_DATA", os.pathsep.join(map(str, REAL_DATA)))
    return REAL_DATA[0]


@pytest.fixture
def reference(real_data):
    """The folder of Weka's and R's full outputs, beside the real datasets."""
    folder = real_data.parent / "reference"
    if not folder.is_dir():
        pytest.skip("needs a `reference` folder beside FSBENCH_DATA")
    return folder


@pytest.fixture
def cli(tmp_path, monkeypatch):
    """Runs `fsbench` in an empty folder. An error that is not turned into a message fails the test."""
    monkeypatch.chdir(tmp_path)
    return lambda *words: CliRunner().invoke(main, [str(word) for word in words], catch_exceptions=False)
