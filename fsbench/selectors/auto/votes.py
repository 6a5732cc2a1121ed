"""One order of the columns from the orders of several folds."""

import numpy as np

from fsbench.selectors.auto.near_copies import DistinctOrder, copies_last
from fsbench.selectors.problem import Problem

_VOTED_PLACES = 300  # later places go by mean rank


def agreed_order(problem: Problem, by_fold: list[DistinctOrder], n_rows: np.ndarray) -> DistinctOrder:
    """The folds vote twice. The first vote picks among near copies, and the second pools their support.

    `n_rows` holds each fold's number of training rows.
    """
    places = np.array([each.places for each in by_fold])
    first = copies_last(problem, _by_votes(places, n_rows))
    np.minimum.at(places.T, first.originals, places.T.copy())
    distinct = first.distinct[_by_votes(places[:, first.distinct], n_rows)]
    return first._replace(order=np.r_[distinct, first.order[first.n_distinct :]])


def _by_votes(places: np.ndarray, n_rows: np.ndarray) -> np.ndarray:
    """Place s goes to the column that most folds have among their best s. `places` is (folds, columns).

    A mean rank would bury two substitutes that split the folds between them. A fold's vote is in proportion
    to its training rows, which differ under time order. A fold abstains on a column that is constant in its
    training rows, such as a year that has not changed yet.
    """
    varies = np.isfinite(places)
    weights = np.ceil(10 * n_rows / n_rows.max())[:, None] * varies
    turnout = np.maximum(weights.sum(axis=0), 1)
    mean_places = (weights * np.where(varies, places, 0)).sum(axis=0) / turnout
    by_mean = np.lexsort((mean_places, ~varies.any(axis=0)))
    contenders = by_mean[places[:, by_mean].min(axis=0) < _VOTED_PLACES]
    voted = np.zeros(min(_VOTED_PLACES, len(contenders)), np.int64)
    for place in range(len(voted)):
        votes = (weights[:, contenders] * (places[:, contenders] <= place)).sum(axis=0)
        winner = (votes / turnout[contenders]).argmax()
        voted[place], contenders = contenders[winner], np.delete(contenders, winner)
    return np.r_[voted, by_mean[~np.isin(by_mean, voted)]]
