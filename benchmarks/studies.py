"""Whole runs of the command: on two cores against one, and at growing sizes."""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import pandas as pd
import psutil

from benchmarks.timing import Line

_FILTERS = ["jm_mc", "ig", {"name": "relieff", "samples": 1000}, "mrmr"]


def _run(config: dict, jobs: int) -> tuple[float, float, float, list[str]]:
    """Seconds, the peak megabytes of the driver and of the largest worker, and the subsets."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "c.yaml").write_text(json.dumps(config))
        command = [
            sys.executable,
            "-m",
            "fsbench",
            "run",
            f"{folder}/c.yaml",
            "--out",
            folder,
            "--jobs",
            str(jobs),
        ]
        start, peaks = time.perf_counter(), {}
        process = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        while process.poll() is None:
            with suppress(psutil.Error):
                for each in (process, *process.children(recursive=True)):
                    peaks[each.pid] = max(peaks.get(each.pid, 0), each.memory_info().rss / 1e6)
            time.sleep(0.05)
        elapsed = time.perf_counter() - start
        assert process.returncode == 0
        subsets = pd.read_csv(Path(folder, "folds.csv"))["features"].tolist()
    return elapsed, peaks.pop(process.pid), max(peaks.values()), subsets


def cores() -> Iterator[Line]:
    config = {
        "datasets": ["waveform-5000"],
        "selectors": ["relieff", "dss", "ga", "pso", "de"],
        "cv": {"repeats": 8},
    }
    _run(config | {"cv": 2}, 2)
    (two, *_, subsets), (one, *_, same) = _run(config, 2), _run(config, 1)
    assert subsets == same
    yield Line(
        "a study on 2 cores, start-up and report included", "itself on 1", two, one, 1.7, "same subsets"
    )


def growth() -> Iterator[list[object]]:
    for label, rows, columns, repeats in (
        ("usual", 2000, 100, 1),
        ("10 × the rows", 20_000, 100, 1),
        ("10 × the columns", 2000, 1000, 1),
        ("10 × the tasks", 2000, 100, 10),
        ("wide", 200, 50_000, 1),
        ("long", 200_000, 100, 1),
    ):
        selectors = [*_FILTERS, {"name": "dss", "iterations": 5}, "auto"]
        config = {"datasets": [f"synthetic:madelon?rows={rows}&features={columns}"], "selectors": selectors}
        elapsed, driver, worker, subsets = _run(config | {"k": 10, "cv": {"folds": 4, "repeats": repeats}}, 2)
        yield [
            label,
            f"{rows:,} × {columns:,}",
            len(subsets),
            f"{elapsed:.0f} s",
            f"{driver:.0f} MB",
            f"{worker:.0f} MB",
        ]
