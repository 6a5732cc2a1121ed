"""The score test of a Cox model with one feature, under Breslow's rule for tied times."""

from typing import Any

import numpy as np
import scipy  # loads scipy.special on first use

from fsbench.core.column_entries import dense_if_small, entries_of, row_counts
from fsbench.core.dataset import Dataset
from fsbench.core.encoding import MOST_INDICATORS
from fsbench.kernels.survival.score_test import scores_and_variances
from fsbench.models.screening.columns import numeric_blocks, ratio


def score_statistics(rows: Dataset) -> np.ndarray:
    """Each feature's χ² on one degree of freedom. `rows` has no missing values."""
    rows, statistics = dense_if_small(rows), np.zeros(rows.n_features)
    assert rows.events is not None
    null = _NullModel(rows.y, rows.events, row_counts(rows))
    for features, values in numeric_blocks(rows):
        statistics[features] = null.test_numbers(values)
    for j in np.flatnonzero(rows.n_levels):
        statistics[j] = null.test_levels(rows.columns[j].astype(np.int64))
    return np.where(rows.constant, 0, statistics)


class _NullModel:
    """The Cox model with no feature, with its rows ordered from the latest time to the earliest."""

    def __init__(self, time: np.ndarray, events: np.ndarray, counts: np.ndarray) -> None:
        self._order = np.argsort(-time, kind="stable")
        self._stages = np.unique(time[events]).searchsorted(time[self._order], "right")
        self._counts, observed = counts[self._order], (counts * events)[self._order]
        deaths = np.bincount(self._stages, observed)
        at_risk = np.bincount(self._stages, self._counts)[::-1].cumsum()[::-1]
        self._expected = self._counts * np.cumsum(deaths / at_risk)[self._stages]
        self._residuals, self._mean_weights = observed - self._expected, deaths / at_risk**2

    def test_numbers(self, values: Any) -> np.ndarray:
        if isinstance(values, np.ndarray):
            ordered = (values - values.mean(axis=1, keepdims=True)).take(self._order, axis=1)
        else:
            ordered = values[:, self._order].sorted_indices()
        per_row = self._counts, self._expected, self._residuals, self._mean_weights.cumsum()[self._stages]
        scores, variances = scores_and_variances(*entries_of(ordered), *per_row)
        return ratio(scores**2, variances)

    def test_levels(self, codes: np.ndarray) -> float:
        """The log-rank test. Levels beyond the commonest hundred are pooled."""
        places = np.argsort(np.argsort(-np.bincount(codes[self._order], self._counts), kind="stable"))
        codes = np.minimum(places, MOST_INDICATORS)[codes[self._order]]
        height, width = len(self._mean_weights), codes.max() + 1
        leaving = np.bincount(self._stages * width + codes, self._counts, height * width).reshape(height, -1)
        at_risk = leaving[::-1].cumsum(axis=0)[::-1]
        expected = np.bincount(codes, self._expected)
        variances, axes = np.linalg.eigh(np.diag(expected) - at_risk.T * self._mean_weights @ at_risk)
        varying = variances > 1e-10 * expected.max()
        scores = np.bincount(codes, self._residuals) @ axes[:, varying]
        return _on_one_degree(float((scores**2 / variances[varying]).sum()), int(varying.sum()))


def _on_one_degree(statistic: float, freedom: int) -> float:
    """The χ² on one degree of freedom that has the same p-value."""
    if freedom <= 1:
        return statistic
    if (p_value := scipy.special.chdtrc(freedom, statistic)) > 1e-300:
        log_p = np.log(p_value)
    else:  # the first terms of the incomplete gamma function's expansion
        a, x = freedom / 2, statistic / 2
        log_p = (a - 1) * np.log(x) - x - scipy.special.gammaln(a) - np.log1p(-(a - 1) / x)
    return float(scipy.special.ndtri_exp(log_p - np.log(2)) ** 2)
