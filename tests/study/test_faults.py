"""Interrupted, killed and starved runs, and real Dask clusters, all end in the unbroken run's results."""

import multiprocessing
import os
import random
import resource
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from fsbench.errors import FsbenchError, InputError
from fsbench.execution.dask import client, remote
from fsbench.execution.local import spawn
from fsbench.execution.local.worker import CRASHED
from fsbench.report.analysis.csv_frames import folds_frame, fronts_frame
from fsbench.store import database
from fsbench.store.reading import read_study
from fsbench.study.config.model import load_config
from fsbench.study.run import run_study
from tests.studies import planted, run_folds, saved, start_fsbench, wait_until, without_times, written

PLUGIN = """
import time
def slow(X, y):
    time.sleep(0.06)
    return X[y == 1].mean(axis=0)
"""


def slow_study(folder):
    (folder / "plugin.py").write_text(PLUGIN)
    study = {
        "datasets": saved(planted(), folder / "t.csv"),
        "k": {"same_as": "jm_mc"},
        "cv": {"folds": 10, "repeats": 10},
    }
    return written(study | {"selectors": ["jm_mc", "ig", {"import": "plugin:slow"}]}, folder / "c.yaml")


@pytest.fixture
def config(tmp_path):
    return slow_study(tmp_path)


@pytest.fixture(scope="module")
def unbroken_folder(tmp_path_factory):
    return tmp_path_factory.mktemp("unbroken")


@pytest.fixture(scope="module")
def unbroken(unbroken_folder):
    return without_times(run_folds(slow_study(unbroken_folder), unbroken_folder, jobs=4))


def stored(folder):
    with suppress(FsbenchError):
        return len(folds_frame(read_study([folder])))
    return 0


def forked_run(config, out):
    """A driver in a process group of its own, without the seconds that starting Python takes."""

    def drive():
        os.setpgid(0, 0)
        spawn._SERVER.start_as_fork()  # these tasks use no OpenMP
        database._SECONDS_BETWEEN_COMMITS = 0  # so that kills land inside commits too
        run_folds(config, out, jobs=1)

    process = multiprocessing.get_context("fork").Process(target=drive)
    process.start()
    return process


def test_twenty_kills_lose_nothing(config, unbroken, tmp_path):
    rng, out, counts = random.Random(0), tmp_path / "out", [0]
    for kill in range(20):
        process = forked_run(config, out)
        if kill % 4:
            wait_until(lambda: stored(out) > counts[-1] or counts[-1] == len(unbroken))
        time.sleep(rng.uniform(0, 0.1))
        process.kill()
        process.join()
        counts.append(stored(out))
    assert counts == sorted(counts) and len(set(counts)) > 8
    assert without_times(run_folds(config, out)).equals(unbroken)


def test_ctrl_c_leaves_no_worker_and_says_how_to_resume(config, unbroken, tmp_path):
    def hear_ctrl_c():
        """A shell has its background jobs ignore it, and their children inherit that."""
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    process = start_fsbench(
        "run", config, "--out", tmp_path, "--jobs", 2, start_new_session=True, preexec_fn=hear_ctrl_c
    )
    wait_until(lambda: stored(tmp_path))
    workers = psutil.Process(process.pid).children(recursive=True)
    os.killpg(process.pid, signal.SIGINT)
    message = process.communicate(timeout=20)[1]
    assert process.returncode == 130 and "resume" in message and "Traceback" not in message
    assert workers and not psutil.wait_procs(workers, timeout=5)[1]
    assert without_times(run_folds(config, tmp_path, jobs=4)).equals(unbroken)


def test_a_killed_worker_and_a_second_run_on_the_folder_change_nothing(config, unbroken, tmp_path):
    first, second = forked_run(config, tmp_path), forked_run(config, tmp_path)
    wait_until(lambda: stored(tmp_path) and psutil.Process(first.pid).children())
    psutil.Process(first.pid).children()[0].kill()
    first.join(), second.join()
    assert first.exitcode == second.exitcode == 0
    assert without_times(folds_frame(read_study([tmp_path]))).equals(unbroken)


def test_a_full_disk_gets_a_message_and_the_run_resumes(config, unbroken, unbroken_folder, tmp_path):
    room = (unbroken_folder / "results.sqlite").stat().st_size * 2 // 3
    process = start_fsbench(
        "run",
        config,
        "--out",
        tmp_path,
        env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},  # Python would leave its caches cut short
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
    )
    message = process.communicate()[1]
    assert (
        process.returncode == 1
        and "results.sqlite could not be written" in message
        and "Traceback" not in message
    )
    assert 0 < stored(tmp_path) < len(unbroken)
    assert without_times(run_folds(config, tmp_path, jobs=4)).equals(unbroken)


def test_dask_with_a_worker_killed_mid_run(config, unbroken, tmp_path):
    distributed = pytest.importorskip("distributed")
    (elsewhere := tmp_path / "elsewhere").mkdir()
    common = [
        "--host",
        "127.0.0.1",
        "--no-dashboard",
        "--dashboard-address",
        "127.0.0.1:0",
        "--scheduler-file",
        "s.json",
    ]

    def start(*words):
        return subprocess.Popen(
            [Path(sys.executable).with_name("dask"), *words, *common],
            cwd=elsewhere,
            env=os.environ
            | {"DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES": "0"},  # so Dask gives up at once
            stderr=subprocess.DEVNULL,
        )

    started = [
        start("scheduler", "--port", "0"),
        *(start("worker", "--no-nanny", "--nthreads", "1") for _ in "ab"),
    ]
    try:
        with distributed.Client(scheduler_file=elsewhere / "s.json", timeout=60) as cluster:
            cluster.wait_for_workers(2, timeout=60)
            address = cluster.scheduler.address
        run = start_fsbench("run", config, "--out", tmp_path, "--scheduler", address)
        wait_until(lambda: stored(tmp_path) or run.poll() is not None)
        assert run.poll() is None, run.communicate()[1]
        # The workers had the data and the plug-in through the scheduler, and need the files no longer.
        (tmp_path / "plugin.py").unlink(), (tmp_path / "t.csv").unlink()
        started[1].kill()
        assert stored(tmp_path) < len(unbroken)
        message = run.communicate(timeout=120)[1]
        assert run.returncode == 0, message
    finally:
        for process in started:
            process.kill(), process.wait()
    assert without_times(folds_frame(read_study([tmp_path]))).equals(unbroken)


UNRULY = """
import os, time
import numpy as np
def draws(X, y):
    time.sleep(0.05)
    return np.random.rand(X.shape[1])
def dies(X, y): os._exit(3)
def hangs(X, y): time.sleep(600)
"""


@pytest.fixture
def threaded_cluster():
    distributed = pytest.importorskip("distributed")
    options = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(n_workers=1, threads_per_worker=3, processes=False, **options) as running:
        yield running.scheduler_address


def test_dask_threads_give_the_local_results_whatever_a_plugin_does(threaded_cluster, tmp_path):
    (tmp_path / "unruly.py").write_text(UNRULY)
    search = {"name": "nsga2", "iterations": 2, "grid": {"population": [4, 6]}}
    common = {"datasets": saved(planted(), tmp_path / "t.csv"), "k": 2, "cv": 3}
    experiment = {"selectors": [{"import": "unruly:draws"}, search], "runs": 2, "judge": "lda"}
    config = load_config(written(common | experiment, tmp_path / "c.yaml"))
    here, there = (
        run_study(config, tmp_path / "a"),
        run_study(config, tmp_path / "b", scheduler=threaded_cluster),
    )
    assert without_times(folds_frame(here)).equals(without_times(folds_frame(there)))
    assert fronts_frame(here).equals(fronts_frame(there)) and len(fronts_frame(here)) >= 12

    faults = {"selectors": [{"import": "unruly:dies"}, {"import": "unruly:hangs"}, "ig"], "timeout": 1}
    folds = run_folds(written(common | faults, tmp_path / "c.yaml"), tmp_path, scheduler=threaded_cluster)
    errors = folds.groupby("selector")["error"].agg(set).to_dict()
    assert errors == {"dies": {CRASHED}, "hangs": {"The task ran past the timeout of 1 seconds."}, "ig": {""}}


def test_a_run_says_when_its_cluster_has_no_workers_at_the_start_or_later(monkeypatch, caplog):
    class Cluster:
        workers = iter([{}, {"a": 1}, {}])

        def nthreads(self):
            return next(self.workers)

    monkeypatch.setattr(client, "_SECONDS_BETWEEN_LOOKS", -1)
    monkeypatch.setattr(client, "_SECONDS_BETWEEN_WARNINGS", -1)
    monkeypatch.setattr(client.logger, "handlers", [caplog.handler])
    monkeypatch.setattr(client.logger, "propagate", False)
    list(client._watching_workers([[], ["a result"], []], Cluster(), "tcp://head"))
    assert ["has no workers" in message for message in caplog.messages] == [True, True]


def test_a_dry_run_for_a_cluster_needs_dask(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    config = written({"datasets": "sklearn:iris", "selectors": "ig"}, "c.yaml")
    outcome = cli("run", config, "--dry-run", "--scheduler", "tcp://127.0.0.1:1")
    assert outcome.exit_code == 2 and "needs Dask" in outcome.stderr


def test_a_dask_worker_with_other_code_is_refused(threaded_cluster, tmp_path, monkeypatch):
    monkeypatch.setattr(remote, "build", lambda: threading.current_thread() is threading.main_thread())
    with pytest.raises(InputError, match="does not have this fsbench"):
        run_folds({"datasets": "sklearn:iris", "selectors": "ig"}, tmp_path, scheduler=threaded_cluster)
