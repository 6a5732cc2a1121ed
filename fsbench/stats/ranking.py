"""Mean ranks from comparisons in pairs, and their intervals over datasets."""

import numpy as np
from scipy import special

from fsbench.stats.significance import LEVEL


def mean_ranks(wins: np.ndarray) -> np.ndarray:
    """Each selector's mean rank: 1 plus, over its rivals, the share of the comparisons that the rival wins.

    `wins[d, a, b]` is the share of the comparisons on dataset d that selector a wins against b, where a tie
    counts half. It is NaN where either selector has no result. If every comparison involves all selectors,
    this is the ordinary mean rank.
    """
    return _weighted_ranks(wins, np.ones((1, len(wins))))[0]


def rank_intervals(wins: np.ndarray) -> np.ndarray:
    """The 95% t-interval of each mean rank over datasets, as (2, selectors), within the possible ranks.

    The standard error is the jackknife's, which is the usual one where no comparison is missing. A bootstrap
    interval would be too narrow with the few datasets that many studies have.
    """
    counts, n_selectors = (~np.isnan(wins)).any(axis=2).sum(axis=0), wins.shape[1]
    errors = _weighted_ranks(wins, 1 - np.eye(len(wins))).std(axis=0) * np.sqrt(len(wins) - 1)
    # A selector with a single dataset has no degree of freedom, and gets NaN.
    reach = special.stdtrit(counts - 1, 1 - LEVEL / 2) * errors
    return np.clip(mean_ranks(wins) + np.outer([-1, 1], reach), 1, n_selectors)


def _weighted_ranks(wins: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The mean ranks under each row of dataset weights. Two selectors that share no dataset tie."""
    is_known = ~np.isnan(wins)
    if is_known.all():  # then the rivals can be summed first, which is far quicker
        return weights @ wins.sum(axis=1) / weights.sum(axis=1, keepdims=True) + 0.5
    won, compared = np.tensordot(weights, np.nan_to_num(wins), 1), np.tensordot(weights, is_known * 1.0, 1)
    shares = np.divide(won, compared, out=np.full(won.shape, 0.5), where=compared > 0)
    # A selector's tie with itself supplies the other half of the 1.
    return shares.sum(axis=1) + 0.5
