"""Small censored tables with tied times."""

from dataclasses import replace

import numpy as np

from tests.tables import as_dataset


def censored(seed, n=120, width=5, tied=True, weighted=False, nominal=False):
    """Columns 0 and 1 raise the hazard. With `nominal`, the last column has three levels and matters too."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, width))
    log_risks = X[:, 0] + 0.6 * X[:, 1]
    if nominal:
        X[:, -1] = rng.integers(3, size=n)
        log_risks += X[:, -1] == 1
    due, cut_off = 10 * rng.exponential(np.exp(-log_risks)), rng.exponential(15, n)
    if tied:
        due, cut_off = np.ceil(due), np.ceil(cut_off)
    weights = rng.integers(1, 4, n).astype(float) if weighted else None
    table = as_dataset(X, np.minimum(due, cut_off), [width - 1] * nominal, True, weights=weights)
    return replace(table, events=due <= cut_off)


def repeated(table):
    """The unweighted table in which each row stands as often as its weight says."""
    return replace(
        table.take(np.repeat(np.arange(table.n_rows), table.row_weights.astype(int))), weights=None
    )


def halves(table):
    return np.arange(table.n_rows // 2), np.arange(table.n_rows // 2, table.n_rows)
