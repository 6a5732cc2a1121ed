"""`python -m benchmarks.error_control PART [METHOD...]`: false and true findings on simulated tables.

independent    500 independent rows and 500 columns: `ipss` and the `ipss` package
dependent      time series, groups and panels of 300 rows: `ipss`, and `boruta` with both kinds of shadows

A row that is already in results/published is not computed again. To measure it anew, delete its line.
"""

import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.signal import lfilter

import fsbench
from fsbench.core.dataset import Dataset
from fsbench.selectors.choose import choose
from fsbench.selectors.problem import Problem
from fsbench.selectors.registry import SELECTORS

ROWS, COLUMNS, TRUE, FDR = 500, 500, 15, 0.1
SEEDS = range(6, 56)  # the selector's settings were developed on other seeds
DESIGNS = ("independent", "correlated blocks", "nonlinear")
_FEW_TABLES = 8  # for the package, which is slower
_BLOCK, _CORRELATION, _SIGNAL_TO_NOISE = 10, 0.6, 2.0
_SHAPES = (np.abs, np.square, lambda x: np.sin(2 * x), lambda x: np.tanh(2 * x), lambda x: np.exp(-(x**2)))
_PUBLISHED = Path(__file__).parents[1] / "results" / "published"


def simulated(design: str, seed: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """X, y and the true columns. An even seed gives a numeric target, and an odd one two classes."""
    random = np.random.default_rng([DESIGNS.index(design), seed])
    X = random.normal(size=(ROWS, COLUMNS))
    if design == "correlated blocks":
        common = random.normal(size=(ROWS, COLUMNS // _BLOCK)).repeat(_BLOCK, axis=1)
        X = np.sqrt(_CORRELATION) * common + np.sqrt(1 - _CORRELATION) * X
    true = random.choice(COLUMNS, TRUE, replace=False)
    effects = X[:, true].T
    if design == "nonlinear":
        effects = np.array([_SHAPES[i % len(_SHAPES)](column) for i, column in enumerate(effects)])
    sizes = random.uniform(0.5, 1, TRUE) * random.choice([-1, 1], TRUE)
    signal = (sizes / effects.std(axis=1)) @ effects
    y = signal + random.normal(0, signal.std() / np.sqrt(_SIGNAL_TO_NOISE), ROWS)
    return X, (y > np.median(y)).astype(int) if seed % 2 else y, true


def ours(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return fsbench.make_selector("ipss").fit(X, y).get_support(indices=True)


def package(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    from ipss import ipss

    return np.array([j for j, q in ipss(X, y)["q_values"].items() if q <= FDR], int)


def _save(name: str, row: dict[str, Any], keys: list[str]) -> None:
    """Add the row to a result file, in place of an earlier row with the same keys."""
    path, rows = _PUBLISHED / f"error-control-{name}.csv", pd.DataFrame([row], dtype=str)
    if path.exists():
        rows = pd.concat([pd.read_csv(path, dtype=str), rows]).drop_duplicates(keys, keep="last")
    rows.sort_values(keys).to_csv(path, index=False)
    print(*row.values(), sep=" | ", flush=True)


def _is_saved(name: str, method: str, design: str) -> bool:
    saved = pd.read_csv(_PUBLISHED / f"error-control-{name}.csv")
    return bool(((saved["Method"] == method) & (saved == design).any(axis=1)).any())


def independent(labels: list[str]) -> None:
    methods = {"ipss": ours, "ipss package": package}
    ours(*simulated(DESIGNS[0], 0)[:2])  # compiles the kernel
    for design in DESIGNS:
        for label in (label for label in labels or methods if not _is_saved("independent", label, design)):
            measured = []
            for seed in SEEDS if label == "ipss" else SEEDS[:_FEW_TABLES]:
                (X, y, true), start = simulated(design, seed), time.process_time()
                is_true = np.isin(methods[label](X, y), true)
                false_share = (~is_true).sum() / max(len(is_true), 1)
                measured.append((is_true.sum() / TRUE, false_share, time.process_time() - start))
            for count in {len(measured), _FEW_TABLES}:
                found, false, seconds = np.mean(measured[:count], axis=0)
                row = {
                    "Design": design,
                    "Tables": count,
                    "Method": label,
                    "True columns found": f"{found:.2f}",
                }
                row |= {"False share": f"{false:.3f}", "CPU seconds": f"{seconds:.1f}"}
                _save("independent", row, ["Design", "Tables", "Method"])


def _series(random: np.random.Generator, autocorrelation: float, *shape: int) -> np.ndarray:
    """Independent AR(1) series of unit variance along the last axis; at 1, random walks."""
    steps = random.normal(size=(*shape[:-1], 100 + shape[-1])) * (np.sqrt(1 - autocorrelation**2) or 0.1)
    return lfilter([1], [1, -autocorrelation], steps)[..., 100:]


def _days(autocorrelation: float, random: np.random.Generator, count: int) -> tuple[np.ndarray, dict]:
    return _series(random, autocorrelation, count, 300), {"time": np.arange(300.0)}


def _groups(random: np.random.Generator, count: int) -> tuple[np.ndarray, dict]:
    group = np.arange(300) // 30
    return random.normal(size=(count, 10))[:, group] + random.normal(0, 0.3, (count, 300)), {"groups": group}


def _panel(random: np.random.Generator, count: int) -> tuple[np.ndarray, dict]:
    """Each column is the sum of a level per group, a series shared by the groups, and one of each group's."""
    group, day = np.divmod(np.arange(300), 50)
    parts = (
        random.normal(size=(count, 6, 1)),
        _series(random, 0.9, count, 1, 50),
        _series(random, 0.9, count, 6, 50),
    )
    return sum(parts).reshape(count, 300) / np.sqrt(3), {"groups": group, "time": day.astype(float)}


DEPENDENCE: dict[str, Callable[..., tuple[np.ndarray, dict]]] = {
    "Days, autocorrelation 0": partial(_days, 0),
    "Days, autocorrelation 0.7": partial(_days, 0.7),
    "Days, autocorrelation 0.9": partial(_days, 0.9),
    "Days, random walks": partial(_days, 1),
    "Groups, 10 of 30 rows": _groups,
    "Panel, 6 groups × 50 days": _panel,
}


def dependent_table(design: str, seed: int, has_signal: bool) -> Dataset:
    """12 to 20 columns and a target, all unrelated; or with the first column added to the target."""
    random = np.random.default_rng([list(DEPENDENCE).index(design), seed])
    count = int(random.integers(12, 21))
    values, roles = DEPENDENCE[design](random, count + 1)
    y, names = values[-1] + has_signal * values[0], tuple(map(str, range(count)))
    return Dataset(np.ascontiguousarray(values[:-1]), y, names, (None,) * count, (), **roles)


def dependent(labels: list[str]) -> None:
    methods = {
        "ipss": SELECTORS["ipss"](fdr=FDR),
        "boruta": SELECTORS["boruta"](),
        "boruta, structured shadows": SELECTORS["boruta"](shadows="structured"),
    }
    for label in labels or methods:
        designs, n_null, n_signal = list(DEPENDENCE), 30, 10
        if label != "ipss":
            designs, n_null, n_signal = designs[2:3], 10, 5
        for design in (design for design in designs if not _is_saved("dependent", label, design)):
            null, signal = (
                [
                    choose(
                        methods[label], Problem.of(dependent_table(design, seed, has), (seed,)), None
                    ).features
                    for seed in range(count)
                ]
                for has, count in ((False, n_null), (True, n_signal))
            )
            row = {"Method": label, "Rows": design}
            row["Null tables with a finding"] = f"{sum(len(kept) > 0 for kept in null)} of {n_null}"
            row["Findings per null table"] = f"{np.mean([len(kept) for kept in null]):.1f}"
            row["True column found"] = f"{sum(0 in kept for kept in signal)} of {n_signal}"
            _save("dependent", row, ["Method", "Rows"])


if __name__ == "__main__":
    {"independent": independent, "dependent": dependent}[sys.argv[1]](sys.argv[2:])
