"""`python -m benchmarks.error_control [TABLES]`: false and true findings on simulated tables.

`ipss` runs on 50 tables of each design, and the slower methods on the first TABLES of them.
"""

import sys
import time
from collections.abc import Callable

import numpy as np
from joblib import Parallel, delayed
from threadpoolctl import threadpool_limits

import fsbench

ROWS, COLUMNS, TRUE, FDR = 500, 500, 15, 0.1
SEEDS = range(6, 56)  # the selector's settings were developed on others
DESIGNS = ("independent", "correlated blocks", "nonlinear")
_BLOCK, _CORRELATION, _SIGNAL_TO_NOISE = 10, 0.6, 2.0
_SHAPES = (np.abs, np.square, lambda x: np.sin(2 * x), lambda x: np.tanh(2 * x), lambda x: np.exp(-(x**2)))


def simulated(design: str, seed: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """X, y and the true columns. An even seed gives a quantity, and an odd one two classes."""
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
    return fsbench.make_selector("ipss", fdr=FDR).fit(X, y).get_support(indices=True)


def package(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    from ipss import ipss

    return np.array([j for j, q in ipss(X, y)["q_values"].items() if q <= FDR], int)


def boruta(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return fsbench.make_selector("boruta").fit(X, y).get_support(indices=True)


def measure(method: Callable[..., np.ndarray], design: str, seed: int) -> tuple[float, float, float]:
    """The share of true columns found, the share of findings that are false, and CPU seconds."""
    X, y, true = simulated(design, seed)
    start = time.process_time()
    with threadpool_limits(1):
        found = method(X, y)
    hits = np.isin(found, true).sum()
    return hits / TRUE, (len(found) - hits) / max(len(found), 1), time.process_time() - start


def measure_all(method: Callable[..., np.ndarray], design: str, seeds: range) -> list[tuple[float, ...]]:
    return Parallel(-1)(delayed(measure)(method, design, seed) for seed in seeds)


def main(shared: int) -> None:
    print("| Design | Method | Tables | True columns found | False share | CPU time |\n" + "| --- " * 6 + "|")
    ours(*simulated(DESIGNS[0], 0)[:2])  # compiles the kernel
    for design in DESIGNS:
        own = measure_all(ours, design, SEEDS)
        rows = [("`ipss`", own), ("`ipss`", own[:shared])]
        for label, method in (("`ipss` package", package), ("`boruta`", boruta)):
            rows.append((label, measure_all(method, design, SEEDS[:shared])))
        for label, measured in rows:
            found, false, seconds = np.mean(measured, axis=0)
            cells = f"{len(measured)} | {found:.2f} | {false:.3f} | {seconds:.1f} s"
            print(f"| {design} | {label} | {cells} |", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else len(SEEDS))
