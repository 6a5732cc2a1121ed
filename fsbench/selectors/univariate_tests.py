"""Whether a column, taken alone, has anything to do with the target."""

from collections.abc import Iterator

import numpy as np
import scipy  # loads scipy.special on first use

from fsbench.core.dataset import Dataset

_BINS = 6
_LEAST_EXPECTED = 5  # rows per cell, for the normal approximation of a trend


def independence_p_values(rows: Dataset) -> np.ndarray:
    """Per feature: twice the lesser p of a G-test, which sees any shape, and a keener test for a trend.

    Gaps are a bin of their own. Weights play no part, since they add no evidence.
    """
    target = np.unique(rows.y, return_inverse=True)[1] if rows.classes else _quantile_bins(rows.y)
    totals = np.bincount(target)
    p_values = np.ones(rows.n_features)
    for j, (filled, values) in enumerate(_non_zeros(rows)):
        if rows.n_levels[j]:
            codes = np.nan_to_num(values, nan=rows.n_levels[j]).astype(int)
            table = _counts(codes, target[filled], totals, zero_bin=0)
            p_values[j] = _g_test(table)
        else:
            known = ~np.isnan(values)
            codes = np.zeros(len(values), int)
            codes[known] = _quantile_bins(values[known])
            zero_bin = codes[values < 0].max(initial=-1) + 1
            codes[values > 0] += 1
            codes[~known] = _BINS + 1
            table = _counts(codes, target[filled], totals, zero_bin)
            p_values[j] = min(2 * _g_test(table), 2 * _trend_test(table[: _BINS + 1], not rows.classes), 1)
    return p_values


def discoveries(p_values: np.ndarray, rate: float) -> np.ndarray:
    """Benjamini and Hochberg's, at this false discovery rate."""
    ordered = np.sort(p_values)
    passing = ordered[ordered <= rate * np.arange(1, len(ordered) + 1) / len(ordered)]
    return p_values <= passing.max(initial=-1)


def _non_zeros(rows: Dataset) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Each feature's rows and values but for the zeros, so that a sparse table costs what it holds."""
    for j in range(rows.n_features):
        if rows.is_sparse:
            span = slice(*rows.columns.indptr[j : j + 2])
            yield rows.columns.indices[span], rows.columns.data[span]
        else:
            yield (filled := np.flatnonzero(rows.columns[j])), rows.columns[j, filled]


def _quantile_bins(values: np.ndarray) -> np.ndarray:
    """Equal values share a bin. A bin has about 10 rows or more."""
    ordered, bins = np.sort(values), min(_BINS, max(len(values) // 10, 1))
    return (
        (ordered.searchsorted(values, "left") + ordered.searchsorted(values, "right"))
        * bins
        // (2 * len(values) or 1)
    )


def _counts(codes: np.ndarray, target: np.ndarray, totals: np.ndarray, zero_bin: int) -> np.ndarray:
    height = max(codes.max(initial=0), zero_bin) + 1
    table = np.bincount(codes * len(totals) + target, minlength=height * len(totals)).reshape(height, -1)
    table[zero_bin] += totals - table.sum(axis=0)
    return table[:, totals > 0]


def _g_test(table: np.ndarray) -> float:
    """With Williams's correction for small counts."""
    table = table[table.any(axis=1)]
    sizes, totals, n = table.sum(axis=1), table.sum(axis=0), table.sum()
    if not (freedom := (len(sizes) - 1) * (len(totals) - 1)):
        return 1.0
    statistic = 2 * scipy.special.xlogy(table, table * n / np.outer(sizes, totals)).sum()
    excess = ((n / sizes).sum() - 1) * ((n / totals).sum() - 1) / (6 * n * freedom)
    return float(scipy.special.chdtrc(freedom, max(statistic, 0) / (1 + excess)))


def _trend_test(table: np.ndarray, ordered_target: bool) -> float:
    """On the bins' ranks: Spearman's test for a quantity, and Kruskal and Wallis's for classes."""
    table = table[:, table.any(axis=0)]
    sizes, totals, n = table.sum(axis=1), table.sum(axis=0), table.sum()
    if len(totals) < 2 or (n - sizes.max()) * (n - totals.max()) < _LEAST_EXPECTED * n:
        return 1.0
    sums = _standard_ranks(sizes) @ table
    if ordered_target:
        return float(scipy.special.chdtrc(1, (sums @ _standard_ranks(totals)) ** 2 / n))
    return float(scipy.special.chdtrc(len(totals) - 1, (sums**2 / totals).sum()))


def _standard_ranks(sizes: np.ndarray) -> np.ndarray:
    ranks = sizes.cumsum() - sizes / 2 - sizes.sum() / 2
    return ranks / np.sqrt(np.average(ranks**2, weights=sizes))
