"""One order of the columns from filters that see different things."""

import numpy as np
from scipy.stats import rankdata

from fsbench.selectors.filters.embedded import L1
from fsbench.selectors.filters.greedy import JMI
from fsbench.selectors.filters.moments import Anova
from fsbench.selectors.filters.relieff import ReliefF
from fsbench.selectors.problem import Problem
from fsbench.selectors.ranker import order_by_score

_RELIEF_PAIRS = 5_000_000
_GREEDY_PICKS = 60


def consensus_order(problem: Problem) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The consensus order, ReliefF's own, and each column's mean reciprocal rank."""
    rows = problem.rows
    relief = ReliefF(samples=max(_RELIEF_PAIRS // rows.n_rows, 300))._score(problem)
    ranks = [rankdata(-relief), rankdata(-Anova()._score(problem))]
    picked = JMI(bins="mdl")._rank(problem, min(_GREEDY_PICKS, rows.n_features)).order
    ranks.append(np.full(rows.n_features, np.inf))
    ranks[-1][picked] = 1 + np.arange(len(picked))
    if rows.n_features > max(rows.n_rows, 100):
        ranks.append(rankdata(-L1()._score(problem)))
    scores = np.mean([1 / rank for rank in ranks], axis=0)
    return order_by_score(scores, problem, "seeded"), order_by_score(relief, problem, "seeded"), scores
