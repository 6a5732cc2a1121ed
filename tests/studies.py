"""Small tables and studies that several test modules use."""

import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
import yaml

from fsbench.report.analysis.csv_frames import folds_frame
from fsbench.selectors.registry import SELECTORS, make_selector
from fsbench.study.config.model import load_config
from fsbench.study.run import run_study

NAMES = sorted(name for name, kind in SELECTORS.items() if "classification" in kind.serves)
PAPER_METHODS = ["jm_mc", "ig", "gr", "su", "cs", "oner", "relieff", "dss", "ga", "pso", "de"]
QUICK_SEARCH = {"population": 20, "iterations": 2}
TIMES = ["select_seconds", "total_seconds"]


def quick_parameters(name):
    fields = SELECTORS[name].__dataclass_fields__
    return {
        key: value
        for key, value in (
            QUICK_SEARCH | {"trees": 10, "rounds": 12, "folds": 2, "repeats": 1, "pairs": 8}
        ).items()
        if key in fields
    }


def quick(name, **params):
    return make_selector(name, **(quick_parameters(name) | params))


def quick_entries(names=NAMES):
    return [{"name": name, **quick_parameters(name)} for name in names]


def planted(rows=90, noise=5, seed=0, classes=2):
    """Columns `strong` and `weak` tell the class; `n0`, `n1`, ... do not."""
    rng = np.random.default_rng(seed)
    y = np.arange(rows) % classes
    columns = {f"n{j}": rng.normal(size=rows) for j in range(noise)}
    columns |= {"strong": rng.normal(size=rows) + 3 * y, "weak": rng.normal(size=rows) + 1.5 * y}
    return pd.DataFrame(columns).round(5).assign(label=[f"c{code}" for code in y])


def saved(frame, path):
    frame.to_csv(path, index=False)
    return str(path)


def written(config, path):
    Path(path).write_text(yaml.safe_dump(config))
    return path


def run_folds(config, out, **options):
    """The rows of folds.csv, without the time that a report takes."""
    return folds_frame(run_study(load_config(config), Path(out), **options))


def skip_figures(monkeypatch):
    monkeypatch.setattr("fsbench.report.write.draw_figures", lambda *_: ([], {}))


def without_times(folds):
    order = ["dataset", "selector", "classifier", "k", "repeat", "fold"]
    return folds.drop(columns=TIMES).sort_values(order).reset_index(drop=True)


def start_fsbench(*words, **options):
    command = [sys.executable, "-m", "fsbench", *map(str, words)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options)


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
