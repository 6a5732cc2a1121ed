"""Harrell's and Uno's concordance indexes, in n log n. A row of weight w counts as w rows.

A pair of rows is comparable if the earlier time is an event, or if the times are equal and only one is an
event. `risks` is (subsets, test rows). An index is NaN if no pair is comparable.
"""

import numpy as np

from fsbench.core.dataset import Dataset
from fsbench.kernels.survival.concordance import concordant_weight


def harrell_c(test: Dataset, risks: np.ndarray) -> np.ndarray:
    """The share of comparable pairs in which the earlier event has the higher risk. Ties count a half."""
    return _concordance(test, risks, test.row_weights)


def uno_c(test: Dataset, risks: np.ndarray) -> np.ndarray:
    """As Harrell's, with a pair weighted by 1 / G², where G is the chance of being uncensored at its event.

    G is estimated on the training rows. Events at times when it has fallen to zero are left out.
    """
    shares = test.uncensored_share
    assert shares is not None, "Uno's C needs test rows from Fold.cut or Fold.of."
    weights = np.divide(test.row_weights, shares**2, out=np.zeros(test.n_rows), where=shares > 0)
    return _concordance(test, risks, weights)


def _concordance(test: Dataset, risks: np.ndarray, first_weights: np.ndarray) -> np.ndarray:
    """`first_weights` apply to a row where it is the earlier one of a pair."""
    assert test.events is not None
    event_times = np.unique(test.y[test.events])
    # Levels fall as time passes. A censored row is one level below the events that it is known to outlast.
    levels = len(event_times) - event_times.searchsorted(test.y, "right") + test.events
    later = np.r_[0, np.bincount(levels, test.row_weights).cumsum()][levels]
    event_weights = first_weights * test.events
    if not (comparable := event_weights @ later):
        return np.full(len(risks), np.nan)
    risks = np.array(risks, float, order="C")
    pairs = levels, len(event_times) + 1, event_weights, np.array(test.row_weights)
    concordant = concordant_weight(risks, risks.argsort(axis=1), *pairs)
    return np.where(np.isnan(risks).any(axis=1), np.nan, concordant / comparable)
