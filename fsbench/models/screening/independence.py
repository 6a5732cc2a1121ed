"""Tests of whether the target differs between the bins of a feature."""

from abc import ABC, abstractmethod

import numpy as np
import scipy  # loads scipy.special on first use

from fsbench.core.dataset import Dataset
from fsbench.core.targets import SurvivalTarget

MOST_BINS = 6
_LEAST_EXPECTED = 5  # rows or events per cell, for the normal approximation of a trend


class BinTests(ABC):
    """The tests take a table with a row per bin, and give a p-value."""

    @abstractmethod
    def tabulate(self, codes: np.ndarray, filled: np.ndarray, zero_bin: int) -> np.ndarray:
        """The rows at the positions `filled` are in the bins `codes`, and all others are in `zero_bin`."""

    @abstractmethod
    def any_difference(self, table: np.ndarray) -> float: ...

    @abstractmethod
    def trend(self, table: np.ndarray) -> float: ...


def tests_against(rows: Dataset) -> BinTests:
    if rows.events is not None:
        return _LogRankTests(SurvivalTarget(rows.y, None, rows.events))
    if rows.classes:
        return _ContingencyTests(np.unique(rows.y, return_inverse=True)[1], is_ordered=False)
    return _ContingencyTests(quantile_bins(rows.y), is_ordered=True)


def quantile_bins(values: np.ndarray) -> np.ndarray:
    """Codes of bins with about 10 rows or more. Equal values share a bin."""
    ordered, bins = np.sort(values), min(MOST_BINS, max(len(values) // 10, 1))
    doubled_ranks = ordered.searchsorted(values, "left") + ordered.searchsorted(values, "right")
    return doubled_ranks * bins // (2 * len(values) or 1)


class _ContingencyTests(BinTests):
    """The table counts the rows of each class, or of each quantile bin of a numeric target."""

    def __init__(self, target: np.ndarray, is_ordered: bool) -> None:
        self._target, self._totals, self._is_ordered = target, np.bincount(target), is_ordered

    def tabulate(self, codes: np.ndarray, filled: np.ndarray, zero_bin: int) -> np.ndarray:
        height, width = max(codes.max(initial=0), zero_bin) + 1, len(self._totals)
        table = np.bincount(codes * width + self._target[filled], minlength=height * width).reshape(
            height, -1
        )
        table[zero_bin] += self._totals - table.sum(axis=0)
        return table[:, self._totals > 0]

    def any_difference(self, table: np.ndarray) -> float:
        """The G-test, with Williams's correction for small counts."""
        table = table[table.any(axis=1)]
        sizes, totals, n = table.sum(axis=1), table.sum(axis=0), table.sum()
        if not (freedom := (len(sizes) - 1) * (len(totals) - 1)):
            return 1.0
        statistic = 2 * scipy.special.xlogy(table, table * n / np.outer(sizes, totals)).sum()
        excess = ((n / sizes).sum() - 1) * ((n / totals).sum() - 1) / (6 * n * freedom)
        return float(scipy.special.chdtrc(freedom, max(statistic, 0) / (1 + excess)))

    def trend(self, table: np.ndarray) -> float:
        """Spearman's test for a numeric target, or Kruskal and Wallis's for classes, on the bins' ranks."""
        table = table[:, table.any(axis=0)]
        sizes, totals, n = table.sum(axis=1), table.sum(axis=0), table.sum()
        if len(totals) < 2 or (n - sizes.max()) * (n - totals.max()) < _LEAST_EXPECTED * n:
            return 1.0
        sums = _standard_ranks(sizes) @ table
        if self._is_ordered:
            return float(scipy.special.chdtrc(1, (sums @ _standard_ranks(totals)) ** 2 / n))
        return float(scipy.special.chdtrc(len(totals) - 1, (sums**2 / totals).sum()))


class _LogRankTests(BinTests):
    """The table has each bin's observed and expected events. Their variance is taken to be Poisson's.

    That variance is slightly conservative, and needs no pass over the risk sets. A contingency test of binned
    martingale residuals would be wrong: a feature that affects only censoring changes their distribution.
    """

    def __init__(self, outcome: SurvivalTarget) -> None:
        self._events = np.array([outcome.events, outcome.events - outcome.martingale_residuals()])
        self._totals = self._events.sum(axis=1)

    def tabulate(self, codes: np.ndarray, filled: np.ndarray, zero_bin: int) -> np.ndarray:
        table = np.array([np.bincount(codes, part[filled], zero_bin + 1) for part in self._events], float).T
        table[zero_bin] += self._totals - table.sum(axis=0)
        return np.where(table > 1e-9, table, 0)  # an empty zero bin is left with a rounding error

    def any_difference(self, table: np.ndarray) -> float:
        """The likelihood-ratio form of the log-rank test, with Williams's correction for small counts."""
        observed, expected = table[table[:, 1] > 0].T
        if (freedom := len(expected) - 1) < 1:
            return 1.0
        statistic = 2 * scipy.special.xlogy(observed, observed / expected).sum()
        # A bin of a few early rows expects almost no event, and must not cancel the evidence of the others.
        excess = ((1 / np.maximum(expected, 0.5)).sum() - 1 / expected.sum()) / (6 * freedom)
        return float(scipy.special.chdtrc(freedom, max(statistic, 0) / (1 + excess)))

    def trend(self, table: np.ndarray) -> float:
        """The log-rank test for a trend, on the bins' ranks."""
        observed, expected = table.T
        if expected.sum() - expected.max() < _LEAST_EXPECTED or not observed.any():
            return 1.0
        return float(scipy.special.chdtrc(1, (_standard_ranks(expected) @ observed) ** 2 / observed.sum()))


def _standard_ranks(sizes: np.ndarray) -> np.ndarray:
    """The mid-ranks of bins of these sizes, scaled to mean 0 and variance 1 over their rows."""
    ranks = sizes.cumsum() - sizes / 2 - sizes.sum() / 2
    return ranks / np.sqrt(np.average(ranks**2, weights=sizes))
