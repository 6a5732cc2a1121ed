"""Integrated path stability selection."""

import math
from dataclasses import replace
from typing import Annotated

import numpy as np
from pydantic import Field

from fsbench.core.capabilities import ANY_TARGET
from fsbench.core.dataset import Dataset
from fsbench.core.splits import Splitter
from fsbench.selectors.base import Selector, parameters
from fsbench.selectors.error_control.terms import Terms
from fsbench.selectors.problem import Problem, Selection

_MOST_ROWS = 5000
_RIVALS = (40, 240)  # the columns and shadows that compete on a half: one per row, within these limits
_NEAR_COPY = 0.98  # a correlation of ranks
_ROUNDS, _RATE = 100, 0.6
_SCREENS, _SCREEN_ROUNDS, _SCREEN_SHARE, _SCREEN_RATE = 4, 150, 0.2, 0.3
_THRESHOLDS = np.logspace(0, -4, 100)  # as shares of the largest importance
_DELTA = 2.0  # a threshold t weighs t to the power of minus this
_LARGEST_BOUND = 0.05


@parameters
class IPSS(Selector):
    """Keep every column that matters, at an estimated false discovery rate. That may be none.

    One-column boosting (stumps, lines and Vs) runs on complementary halves of the rows. A column's score is
    how steadily its gain passes a range of thresholds. The false findings expected at that score are the
    method's bound, or the count among shuffled shadows of the columns if that is more. Near copies are kept
    or dropped together. Effects that show only in an interaction are missed.
    """

    name = "ipss"
    source = "Melikechi, Dunson and Miller (2025)"
    serves, takes_weights = ANY_TARGET, True
    stochastic = True
    may_keep_nothing = True

    fdr: Annotated[float, Field(gt=0, lt=1, description="the share of findings that may be false")] = 0.1
    pairs: Annotated[int, Field(ge=2, description="pairs of complementary halves")] = 100

    def _select(self, problem: Problem, k: int | None) -> Selection:
        random = problem.random("ipss")
        rows = _thinned(problem.native_rows, random)
        n_features = rows.n_features
        n_rivals = int(np.clip(rows.n_rows // 2, *_RIVALS))
        n_shuffles = max(math.ceil(n_rivals / n_features) - 1, 1)
        terms = Terms.of(rows).with_shadows([_shuffle(rows, random) for _ in range(n_shuffles)])
        screened, leader = _screened(terms, n_rivals, random), np.arange(len(terms.bins))
        leader[screened] = screened[_leaders(terms.bins[screened], screened // n_features)]
        rivals = np.unique(leader[screened])
        scores = np.zeros(len(terms.bins))
        scores[rivals], bound = integrated_paths(self._importances(terms.with_features(rivals), rows, random))
        scores, shadows = scores[:n_features], np.sort(scores[n_features:])
        among_shadows = (len(shadows) - np.searchsorted(shadows, scores)) / n_shuffles
        by_bound = np.divide(bound, scores, out=np.full(n_features, np.inf), where=scores > 0)
        q = q_values(np.maximum(by_bound, among_shadows))
        scores, q = scores[leader[:n_features]], q[leader[:n_features]]
        order = np.argsort(-scores, kind="stable")
        return Selection(order[q[order] <= self.fdr], scores, q_values=q)

    def _importances(self, terms: Terms, rows: Dataset, random: np.random.Generator) -> np.ndarray:
        """(halves, features)"""
        found, rounds = [], min(_ROUNDS, max(rows.n_rows // 2, 20))
        for _ in range(self.pairs):
            for half in Splitter(test_fraction=0.5).drawn(rows, random)[0]:
                # In a new order each time, since the first of equal columns wins.
                offered = random.permuted(np.tile(np.arange(len(terms.bins)), (rounds, 1)), axis=1)
                found.append(terms.gains(half, offered, _RATE))
        return np.array(found)


def integrated_paths(importances: np.ndarray) -> tuple[np.ndarray, float]:
    """Each feature's mean of (2x − 1)³ along its path of selection probabilities x, and the bound.

    The false findings expected among the features that reach a mean of m are at most the bound over m.
    """
    pairs, p = len(importances) // 2, importances.shape[1]
    if not importances.any():
        return np.zeros(p), 1.0
    paths = np.array([(importances >= t).mean(axis=0) for t in _THRESHOLDS * importances.max()])
    passing = paths.sum(axis=1)
    bounds = (
        passing**2 / p + 3 * (pairs - 1) * passing**4 / p**3 + (pairs - 1) * (pairs - 2) * passing**6 / p**5
    ) / pairs**2
    measure = _THRESHOLDS ** (1 - _DELTA)  # the grid's steps grow with the threshold
    running = (bounds * measure).cumsum() / measure.cumsum()
    end = max(int((running <= _LARGEST_BOUND).sum()), 1)
    steadiness = np.maximum(2 * paths[:end] - 1, 0) ** 3
    return np.average(steadiness, axis=0, weights=measure[:end]), float(running[end - 1])


def q_values(expected_false: np.ndarray) -> np.ndarray:
    """The least share of false findings in any list that is cut at or after each feature."""
    order = np.argsort(expected_false)
    shares = expected_false[order] / np.arange(1, len(order) + 1)
    q = np.empty(len(order))
    q[order] = np.minimum.accumulate(shares[::-1])[::-1]
    return np.minimum(q, 1)


def _thinned(rows: Dataset, random: np.random.Generator) -> Dataset:
    """At most about `_MOST_ROWS`, at the cost of the common classes. Rows of one time become a group."""
    if rows.time is not None:
        moments = np.unique(rows.time, return_inverse=True)[1]
        rows = replace(rows, time=None, groups=moments if rows.groups is None else rows.groups)
    if rows.n_rows <= _MOST_ROWS:
        return rows
    counts = np.bincount(rows.strata)
    chances = np.maximum(_MOST_ROWS / rows.n_rows, _MOST_ROWS / 4 / len(counts) / counts[rows.strata])
    return rows.take(np.flatnonzero(random.random(rows.n_rows) < chances))


def _shuffle(rows: Dataset, random: np.random.Generator) -> np.ndarray:
    """A row to take each row's values from. A group takes from one other, so it stays as much alike."""
    if rows.groups is None:
        return random.permutation(rows.n_rows)
    _, group, sizes = np.unique(rows.groups, return_inverse=True, return_counts=True)
    donor = random.permutation(len(sizes))[group]
    return np.argsort(group, kind="stable")[(sizes.cumsum() - sizes)[donor] + random.integers(sizes[donor])]


def _screened(terms: Terms, count: int, random: np.random.Generator) -> np.ndarray:
    """The likeliest features. Shadows pass the same screen, so they have the same luck."""
    n_features, n_rows = terms.bins.shape
    if n_features <= count:
        return np.arange(n_features)
    gains = np.zeros(n_features)
    for _ in range(_SCREENS):
        offered = random.integers(n_features, size=(_SCREEN_ROUNDS, int(_SCREEN_SHARE * n_features)))
        gains += terms.gains(np.arange(n_rows), offered, _SCREEN_RATE)
    return np.lexsort((random.permutation(n_features), -gains))[:count]


def _leaders(bins: np.ndarray, shuffle: np.ndarray) -> np.ndarray:
    """For each feature, the first of its near copies. Competing, they would split one column's votes."""
    centred = bins - bins.mean(axis=1, keepdims=True)
    units = centred / np.maximum(np.linalg.norm(centred, axis=1, keepdims=True), 1e-12)
    alike = (abs(units @ units.T) >= _NEAR_COPY) & (shuffle == shuffle[:, None])
    leaders = np.arange(len(bins))
    for j in range(len(bins)):
        earlier = np.flatnonzero(alike[j, :j] & (leaders[:j] == np.arange(j)))
        if len(earlier):
            leaders[j] = earlier[0]
    return leaders
