import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest

from fsbench.report.analysis.csv_frames import folds_frame
from fsbench.store.lock import run_lock
from fsbench.store.reading import read_study
from tests.studies import run_folds, wait_until, without_times, written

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


@pytest.mark.parametrize("damage", ["cut short", "overwritten"])
def test_a_damaged_store_says_how_to_save_what_is_left_and_that_works(cli, damage):
    config = written({"datasets": "sklearn:iris", "selectors": "ig", "cv": {"repeats": 10}}, "c.yaml")
    whole, path = run_folds(config, "out"), Path("out/results.sqlite")
    content = path.read_bytes()
    start = len(content) // 4096 * 3 // 4 * 4096
    damaged = (
        content[:start] if damage == "cut short" else content[:start] + bytes(8192) + content[start + 8192 :]
    )
    path.write_bytes(damaged)
    outcome = cli("run", config, "--out", "out")
    assert outcome.exit_code == 2 and "results.damaged.sqlite" in outcome.stderr
    assert path.read_bytes() == damaged
    path.rename("out/results.damaged.sqlite")
    mended = run_folds(config, "out")
    assert without_times(mended).equals(without_times(whole))
    assert 30 < (mended["total_seconds"] == whole["total_seconds"]).sum() < 100
    assert folds_frame(read_study([Path("out")])).equals(mended)


def test_a_disk_without_locks_gets_advice_that_fits(cli, old, monkeypatch):
    def refuse(*_, **__):
        error = sqlite3.OperationalError("disk I/O error")
        error.sqlite_errorname = "SQLITE_IOERR_RDLOCK"
        raise error

    monkeypatch.setattr(sqlite3, "connect", refuse)
    message = cli("report", old).stderr
    assert "local disk" in message and "free space" not in message


def test_a_second_run_waits_its_turn_and_says_so(tmp_path, caplog):
    config = {"datasets": "sklearn:iris", "selectors": "ig", "cv": 2}
    with ThreadPoolExecutor() as pool:
        with run_lock(tmp_path, (1, 1)):
            second = pool.submit(run_folds, config, tmp_path)
            wait_until(lambda: "Another run" in caplog.text or second.done())
            assert not second.done()
        assert len(second.result()) == 2
