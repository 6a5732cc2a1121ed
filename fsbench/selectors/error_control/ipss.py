"""A variant of integrated path stability selection."""

import math
from dataclasses import replace
from typing import Annotated

import numpy as np
from pydantic import Field

from fsbench.core.capabilities import ANY_TARGET
from fsbench.core.dataset import Dataset
from fsbench.selectors.base import BaseSelector, parameters
from fsbench.selectors.error_control.resampling import donor_rows, halves
from fsbench.selectors.error_control.terms import Terms
from fsbench.selectors.problem import Problem, Selection

_MOST_ROWS = 5000
_COMPETITORS = (40, 240)  # columns and shadows fitted on a half: one per row, within these limits
_TIMED_SHADOW_SETS = (20, 100)  # under time order: one over the rate, within these limits
_NEAR_COPY = 0.98  # a correlation of ranks
_ROUNDS, _RATE = 100, 0.6
_SCREENS, _SCREEN_ROUNDS, _SCREEN_SHARE, _SCREEN_RATE = 4, 150, 0.2, 0.3
_THRESHOLDS = np.logspace(0, -4, 100)  # as shares of the largest importance
_DELTA = 2.0  # a threshold t weighs t to the power of minus this
_LARGEST_BOUND = 0.05


@parameters
class IPSS(BaseSelector):
    """Keep every column that matters, at an estimated false discovery rate. The subset may be empty.

    This is a variant of integrated path stability selection, whose rate is checked by simulation.
    One-column boosting (stumps, lines and Vs) runs on complementary halves of the rows. A column's score is
    how steadily its gain passes a range of thresholds. The expected number of false findings at that score is
    the paper's bound, or the count among shuffled copies of the columns (shadows) if that is larger.
    Halves and shadows respect groups and time order. Near copies are kept or dropped together. Effects that
    show only in an interaction are missed.
    """

    name = "ipss"
    source = "Melikechi, Dunson and Miller (2025)"
    serves, takes_weights = ANY_TARGET, True
    stochastic = True
    may_keep_nothing = True

    fdr: Annotated[float, Field(gt=0, lt=1, description="the share of findings that may be false")] = 0.1
    pairs: Annotated[int, Field(ge=2, description="pairs of complementary halves")] = 100

    def _revision_on(self, data: Dataset) -> int:
        return self.revision if data.time is None else 2

    def _select(self, problem: Problem, k: int | None) -> Selection:
        random = problem.random("ipss")
        rows = _sampled(problem.native_rows, random)
        n_features = rows.n_features
        n_competitors = int(np.clip(rows.n_rows // 2, *_COMPETITORS))
        n_sets, extra_shadows = max(math.ceil(n_competitors / n_features) - 1, 1), 0
        if rows.time is not None:
            # The bound assumes independent rows, so here the shadows alone hold the rate. As in a
            # permutation test, that takes enough of them, and one more than were seen to reach a score.
            n_sets, extra_shadows = max(n_sets, int(np.clip(math.ceil(1 / self.fdr), *_TIMED_SHADOW_SETS))), 1
        terms = Terms.of(rows).with_shadows([donor_rows(rows, random) for _ in range(n_sets)])
        screened, representative = _screened(terms, n_competitors, random), np.arange(len(terms.bins))
        representative[screened] = screened[_representatives(terms.bins[screened], screened // n_features)]
        competitors = np.unique(representative[screened])
        scores = np.zeros(len(terms.bins))
        importances = self._importances(terms.with_features(competitors), rows, random)
        scores[competitors], bound = integrated_paths(importances)
        scores, shadows = scores[:n_features], np.sort(scores[n_features:])
        among_shadows = (len(shadows) - np.searchsorted(shadows, scores) + extra_shadows) / n_sets
        by_bound = np.divide(bound, scores, out=np.full(n_features, np.inf), where=scores > 0)
        q = q_values(np.maximum(by_bound, among_shadows))
        scores, q = scores[representative[:n_features]], q[representative[:n_features]]
        order = np.argsort(-scores, kind="stable")
        return Selection(order[q[order] <= self.fdr], scores, q_values=q)

    def _importances(self, terms: Terms, rows: Dataset, random: np.random.Generator) -> np.ndarray:
        """Each feature's share of the gain on each half: (halves, features)."""
        found, rounds = [], min(_ROUNDS, max(rows.n_rows // 2, 20))
        for _ in range(self.pairs):
            for half in halves(rows, random):
                # Columns are offered in a new order in each round, since the first of equals wins.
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
    """The lowest share of false findings in any list that is cut at or after each feature."""
    order = np.argsort(expected_false)
    shares = expected_false[order] / np.arange(1, len(order) + 1)
    q = np.empty(len(order))
    q[order] = np.minimum.accumulate(shares[::-1])[::-1]
    return np.minimum(q, 1)


def _sampled(rows: Dataset, random: np.random.Generator) -> Dataset:
    """A sample of about `_MOST_ROWS` rows at most, in which rare classes keep more of their rows."""
    if rows.time is not None and not np.ptp(rows.time):
        rows = replace(rows, time=None)
    if rows.n_rows <= _MOST_ROWS:
        return rows
    counts = np.bincount(rows.strata)
    probabilities = np.maximum(_MOST_ROWS / rows.n_rows, _MOST_ROWS / 4 / len(counts) / counts[rows.strata])
    return rows.take(np.flatnonzero(random.random(rows.n_rows) < probabilities))


def _screened(terms: Terms, count: int, random: np.random.Generator) -> np.ndarray:
    """The most promising features. Shadows pass the same screen, so they share its selection bias."""
    n_features, n_rows = terms.bins.shape
    if n_features <= count:
        return np.arange(n_features)
    gains = np.zeros(n_features)
    for _ in range(_SCREENS):
        offered = random.integers(n_features, size=(_SCREEN_ROUNDS, int(_SCREEN_SHARE * n_features)))
        gains += terms.gains(np.arange(n_rows), offered, _SCREEN_RATE)
    return np.lexsort((random.permutation(n_features), -gains))[:count]


def _representatives(bins: np.ndarray, shadow_set: np.ndarray) -> np.ndarray:
    """For each feature, the first of its near copies. If they competed, each would seem unstable."""
    centred = bins - bins.mean(axis=1, keepdims=True)
    units = centred / np.maximum(np.linalg.norm(centred, axis=1, keepdims=True), 1e-12)
    alike = (abs(units @ units.T) >= _NEAR_COPY) & (shadow_set == shadow_set[:, None])
    first_copies = np.arange(len(bins))
    for j in range(len(bins)):
        earlier = np.flatnonzero(alike[j, :j] & (first_copies[:j] == np.arange(j)))
        if len(earlier):
            first_copies[j] = earlier[0]
    return first_copies
