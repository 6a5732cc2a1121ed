"""Testing each column, taken alone, for independence of the target."""

from collections.abc import Iterator

import numpy as np

from fsbench.core.dataset import Dataset
from fsbench.models.screening.independence import MOST_BINS, quantile_bins, tests_against


def independence_p_values(rows: Dataset) -> np.ndarray:
    """A p-value per feature, from its levels or quantile bins. Missing values have a bin of their own.

    A numeric feature gets twice the lesser p-value of a test that sees any shape and a more powerful test for
    a trend. Weights play no part, since they add no evidence.
    """
    tests, p_values = tests_against(rows), np.ones(rows.n_features)
    for j, (filled, values) in enumerate(_non_zeros(rows)):
        if rows.n_levels[j]:
            codes = np.nan_to_num(values, nan=rows.n_levels[j]).astype(int)
            p_values[j] = tests.any_difference(tests.tabulate(codes, filled, zero_bin=0))
        else:
            known = ~np.isnan(values)
            codes = np.zeros(len(values), int)
            codes[known] = quantile_bins(values[known])
            zero_bin = codes[values < 0].max(initial=-1) + 1
            codes[values > 0] += 1
            codes[~known] = MOST_BINS + 1
            table = tests.tabulate(codes, filled, zero_bin)
            p_values[j] = min(2 * tests.any_difference(table), 2 * tests.trend(table[: MOST_BINS + 1]), 1)
    return p_values


def discoveries(p_values: np.ndarray, rate: float) -> np.ndarray:
    """Which hypotheses Benjamini and Hochberg's procedure rejects at this false discovery rate."""
    ordered = np.sort(p_values)
    passing = ordered[ordered <= rate * np.arange(1, len(ordered) + 1) / len(ordered)]
    return p_values <= passing.max(initial=-1)


def look_like_noise(p_values: np.ndarray, level: float = 0.05) -> bool:
    """Whether neither one small p-value (Bonferroni) nor many smallish ones (Fisher) are significant."""
    from scipy.special import chdtrc  # slow to import, and `rank` does without it

    if not len(p_values) or p_values.min() * len(p_values) <= level:
        return False
    return bool(chdtrc(2 * len(p_values), -2 * np.log(p_values).sum()) > level)


def _non_zeros(rows: Dataset) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The rows and values of each feature's non-zero entries, so that a sparse table stays cheap."""
    for j in range(rows.n_features):
        if rows.is_sparse:
            span = slice(*rows.columns.indptr[j : j + 2])
            yield rows.columns.indices[span], rows.columns.data[span]
        else:
            yield (filled := np.flatnonzero(rows.columns[j])), rows.columns[j, filled]
