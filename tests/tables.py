"""Small random tables with the kinds of columns that trip up numeric code."""

import numpy as np

from fsbench.core.dataset import Dataset
from fsbench.core.fold import Fold


def as_dataset(X, y, nominal=(), numeric=False, **fields):
    levels = tuple(
        tuple(map(str, range(int(np.nanmax(X[:, j])) + 1))) if j in nominal else None
        for j in range(X.shape[1])
    )
    names, classes = (
        tuple(map(str, range(X.shape[1]))),
        tuple(map(str, range(max(y) + 1))) if not numeric else (),
    )
    return Dataset(
        np.ascontiguousarray(X.T, float),
        np.asarray(y, float if numeric else np.int64),
        names,
        levels,
        classes,
        **fields,
    )


def imputed_split(dataset, n_train):
    fold = Fold.cut(dataset, (np.arange(n_train), np.arange(n_train, dataset.n_rows))).imputed
    return fold.train, fold.test


def smooth_split(seed, n=150, width=9, n_classes=3):
    """No ties, and no degenerate column."""
    rng = np.random.default_rng(seed)
    y = rng.permutation(n) % n_classes
    X = (rng.normal(size=(n, width)) + 0.7 * rng.normal(size=(n_classes, width))[y]) * rng.uniform(
        0.1, 30, width
    )
    return imputed_split(as_dataset(X, y), n * 2 // 3)


def awkward_split(seed):
    """Ties, a constant, a copy, a sum, a large offset, nominal columns, and a class with one row."""
    rng = np.random.default_rng(seed)
    n = int(rng.integers(30, 200))
    y = rng.integers(3, size=n)
    y[0] = 3
    steps, smooth = rng.integers(4, size=n) + (y == 1), rng.normal(size=n) + y
    columns = [steps, smooth, np.full(n, 0.1), smooth, smooth + steps, 1e9 + rng.integers(9, size=n)]
    columns += [rng.integers(3, size=n), (y + rng.integers(2, size=n)) % 4, (y == 2) * rng.normal(size=n)]
    return imputed_split(as_dataset(np.column_stack(columns), y, nominal=(6, 7)), n - 11)


def random_subsets(seed, width, count=12):
    rng = np.random.default_rng(seed)
    return [np.sort(rng.choice(width, rng.integers(1, width + 1), replace=False)) for _ in range(count)]


def labelled(y, groups=None, **fields):
    """All that a splitter looks at."""
    return as_dataset(np.zeros((len(y), 1)), y, groups=groups, **fields)
