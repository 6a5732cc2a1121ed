"""The tables and train/test splits on which `auto`'s choice of size is measured.

This module uses only names that release 92b365c also has, so that both versions see the same rows.
"""

import os
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from fsbench.core.dataset import Dataset
from fsbench.core.fold import Fold
from fsbench.core.splits import Splitter
from fsbench.data.load import load_dataset
from fsbench.data.spec import DataSpec

WIDE = ("blocks", "riboflavin", "colon", "leukemia", "lymphoma", "prostate-ge", "tox-171")
WIDE_HELD_OUT = ("leukemia", "lymphoma", "tox-171")
# Chosen and run once, after the method was final
FURTHER = (
    *("cmc", "eye-movements", "ionosphere", "musk1", "vehicle", "waveform-5000"),
    *("sklearn:breast_cancer", "sklearn:diabetes"),
)
# The rows, and the weights of the true columns among 15
SHORT_DESIGNS = {
    "A rare flag, 600 rows": (600, []),
    "Three strong columns, 120 rows": (120, [1.2, 0.8, 0.6]),
    "Three strong columns, 300 rows": (300, [1.2, 0.8, 0.6]),
    "Eight mostly weak columns, 120 rows": (120, [1, 0.4, 0.3, 0.3, 0.25, 0.25, 0.2, 0.2]),
    "Eight mostly weak columns, 400 rows": (400, [1, 0.4, 0.3, 0.3, 0.25, 0.25, 0.2, 0.2]),
    "A numeric target, 300 rows": (300, [1, 0.5, 0.3, 0.2, 0.2]),
}
MOST_TRAINING_ROWS = 4000
_SHORT_TABLE_ROWS = 2100


def manifest() -> pd.DataFrame:
    path = Path(os.environ["FSBENCH_DATA"]) / "modern" / "manifest.csv"
    return pd.read_csv(path, keep_default_na=False).set_index("name").sort_index()


def held_out_names() -> list[str]:
    """Every third table by name, from the second. They were first run when the method was complete."""
    return list(manifest().index[1::3])


def simulated(X: np.ndarray, y: np.ndarray, n_classes: int = 0) -> Dataset:
    names, classes = tuple(f"x{j}" for j in range(X.shape[1])), tuple(map(str, range(n_classes)))
    target = y.astype(np.int64 if n_classes else float)
    return Dataset(np.ascontiguousarray(X.T), target, names, (None,) * X.shape[1], classes)


def correlated_blocks(n_rows: int, seed: int) -> Dataset:
    """2,000 columns in blocks of ten that correlate at 0.5; eight true ones, of weights 0.6 to 1.2."""
    random = np.random.default_rng(seed)
    X = (random.normal(size=(n_rows, 200)).repeat(10, axis=1) + random.normal(size=(n_rows, 2000))) / 2**0.5
    true = 10 * random.choice(200, 8, replace=False)
    return simulated(X, X[:, true] @ np.linspace(0.6, 1.2, 8) + random.normal(size=n_rows))


def short_simulation(design: str, seed: int) -> Fold:
    """A short table, and 3,000 more rows to test on."""
    (n_train, weights), random = SHORT_DESIGNS[design], np.random.default_rng(seed)
    n_rows = n_train + 3000
    X = random.normal(size=(n_rows, 15))
    signal = X[:, : len(weights)] @ weights
    if "flag" in design:
        y = random.random(n_rows) < 0.05
        X[:, 0] = random.random(n_rows) < np.where(y, 0.67, 0.004)
        data = simulated(X, y, 2)
    elif "numeric" in design:
        data = simulated(X, signal + random.normal(size=n_rows))
    else:
        data = simulated(X, signal + random.logistic(size=n_rows) > 0, 2)
    return Fold.cut(data, (np.arange(n_train), np.arange(n_train, n_rows)))


@cache
def table(name: str) -> Dataset:
    if name not in manifest().index:
        return load_dataset(DataSpec(name))
    entry = manifest().loc[name]
    return load_dataset(DataSpec(name, group=entry["group"] or None, time=entry["time"] or None))


def splits(name: str) -> Iterator[Fold]:
    """Five splits of a wide table, three of a short or grouped one, and one of a long one, thinned."""
    if name == "blocks":
        for seed in range(5):
            yield Fold.cut(correlated_blocks(1120, seed), (np.arange(120), np.arange(120, 1120)))
        return
    data = table(name)
    if name in WIDE or data.n_rows < _SHORT_TABLE_ROWS or data.groups is not None:
        for split in Splitter(folds=5 if name in WIDE else 3).splits(data, 0, 0):
            yield Fold.cut(data, split)
        return
    train, test = Splitter(test_fraction=1 / 3).splits(data, 0, 0)[0]
    thinned = np.sort(np.random.default_rng(0).permutation(train)[:MOST_TRAINING_ROWS])
    yield Fold.cut(data, (thinned, test))
