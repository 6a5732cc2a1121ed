"""`python -m benchmarks.survival_simulations PART`: `select` on simulated times, 70% of them censored.

noise    how often something is found when no column affects the hazard
fdr      the share of false findings at a false discovery rate of 0.1
memory   the default run on 100,000 × 50, from a CSV file

Each part writes its table to results/published.
"""

import logging
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from sksurv.util import Surv

import fsbench

_PUBLISHED = Path(__file__).parents[1] / "results" / "published"
_CENSORED, _TABLES = 0.7, 20
_CENSORING = {"At random": 0.0, "Depends on the last two columns": 1.0}


def simulated(seed: int, n_rows: int, n_columns: int, n_true: int, dependence: float) -> pd.DataFrame:
    """The first `n_true` columns affect the hazard, and with `dependence` the last two affect censoring."""
    random = np.random.default_rng(seed)
    X = random.normal(size=(n_rows, n_columns))
    due = random.exponential(np.exp(-X[:, :n_true] @ np.linspace(0.7, 0.3, n_true)))
    cut_off = random.exponential(np.exp(dependence * X[:, -2:].sum(axis=1)))
    cut_off *= np.quantile(due / cut_off, 1 - _CENSORED)
    return pd.DataFrame(X).add_prefix("x").assign(time=np.minimum(due, cut_off), event=due <= cut_off)


def _publish(name: str, rows: list[dict[str, object]]) -> None:
    pd.DataFrame(rows).to_csv(_PUBLISHED / f"survival-{name}.csv", index=False)
    print(pd.DataFrame(rows).to_string(index=False))


def noise() -> None:
    rows = []
    for censoring, dependence in _CENSORING.items():
        tables = (simulated(seed, 300, 20, 0, dependence) for seed in range(_TABLES))
        found = [fsbench.select(table, "time", event="event", jobs=1).findings["found"] for table in tables]
        rows.append({"Censoring": censoring, "Nothing found": f"{found.count(False)} of {_TABLES}"})
    _publish("noise", rows)


def fdr() -> None:
    """Of the selector that `select --fdr` runs on all rows to make its list."""
    rows = []
    for censoring, dependence in _CENSORING.items():
        for n_true in (0, 8):
            false_shares, true_shares = [], []
            for seed in range(_TABLES):
                table = simulated(seed, 500, 50, n_true, dependence)
                selector = fsbench.make_selector("ipss", fdr=0.1, random_state=seed)
                selector.fit(table.iloc[:, :-2], Surv.from_dataframe("event", "time", table))
                kept = selector.get_support()
                false_shares.append(kept[n_true:].sum() / max(kept.sum(), 1))
                true_shares.append(kept[:n_true].sum() / max(n_true, 1))
            error = np.std(false_shares, ddof=1) / np.sqrt(_TABLES)
            rate = {"False discovery rate ± SE": f"{np.mean(false_shares):.3f} ± {error:.3f}"}
            power = {"Share of true columns found": f"{np.mean(true_shares):.2f}" if n_true else ""}
            rows.append({"Censoring": censoring, "True columns": n_true} | rate | power)
    _publish("fdr", rows)


def memory() -> None:
    with tempfile.TemporaryDirectory() as folder:
        simulated(0, 100_000, 50, 8, 0).round(5).to_csv(Path(folder) / "table.csv", index=False)
        command = ["select", "table.csv", "--target", "time", "--event", "event", "--jobs", "1"]
        subprocess.run([sys.executable, "-m", "fsbench", *command], cwd=folder, check=True)
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    cost = {"CPU seconds": round(usage.ru_utime + usage.ru_stime), "Peak GB": round(usage.ru_maxrss / 1e6, 2)}
    _publish("memory", [{"Rows × columns": "100,000 × 50"} | cost])


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    {"noise": noise, "fdr": fdr, "memory": memory}[sys.argv[1]]()
