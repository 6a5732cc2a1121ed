import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest

from tests.studies import written

FORMAT_1 = Path(__file__).parent / "format-1"


@pytest.fixture
def old(cli):
    return Path(shutil.copytree(FORMAT_1, "old"))


def test_a_store_of_format_1_opens_whole(cli, old):
    assert cli("report", old, "--out", "new").exit_code == 0
    expected = pd.read_csv(old / "expected.csv")
    assert set(expected["status"]) == {"ok", "failed"}
    pd.testing.assert_frame_equal(pd.read_csv("new/folds.csv")[expected.columns], expected)


def test_a_newer_format_is_refused_by_name_and_left_alone(cli, old):
    with closing(sqlite3.connect(old / "results.sqlite")) as connection:
        connection.execute("PRAGMA user_version = 99")
    before = (old / "results.sqlite").read_bytes()
    config = written({"datasets": "sklearn:iris", "selectors": "ig"}, "c.yaml")
    for outcome in cli("report", old), cli("run", config, "--out", old):
        assert outcome.exit_code == 2 and "format 99" in outcome.stderr
    assert (old / "results.sqlite").read_bytes() == before
