"""Filters make a shortlist, and stepwise searches pick from it by the probability of the true class."""

from dataclasses import replace

import numpy as np

from fsbench.models.registry import make_model
from fsbench.selectors.auto.row_budget import affordable
from fsbench.selectors.auto.soft_score import SoftScore
from fsbench.selectors.consensus import Consensus, consensus, is_wide
from fsbench.selectors.inner_cv import as_batch
from fsbench.selectors.problem import Problem, Selection
from fsbench.selectors.sizes import size_ladder

_PATIENCE, _LEAST_GAIN = 8, 2e-4
_WIDE_SIZES = (1, 2, 3, 5, 8, 12, 20, 30, 50, 100)
_WIDE_DEFAULT = 50


def select(problem: Problem, k: int | None, tolerance: float) -> Selection:
    """With more columns than rows a search would fit noise, so the top of the filters' consensus is kept."""
    if problem.rows.is_sparse:
        problem = replace(problem, training=problem.training.dense)
    inner, agreed = problem.validation, consensus(problem)
    if is_wide(problem.rows):
        score = SoftScore(inner)
        chosen = agreed.order[: k or _wide_size(problem, score)]
    else:
        score = SoftScore(affordable(problem, inner.model))
        _search(problem, score, agreed, k, tolerance)
        chosen = score.choice(tolerance, k)
    fitness = float(score.inner.score(as_batch([chosen]))[0])
    return Selection(agreed.order[np.isin(agreed.order, chosen)], agreed.scores, fitness, score.evaluations)


def _search(problem: Problem, score: SoftScore, agreed: Consensus, k: int | None, tolerance: float) -> None:
    usable, compiled = max((~problem.rows.constant).sum(), k or 1), score.inner.model.compiled
    sizes = [k] if k else size_ladder(usable, growth=1.15 if compiled else 2)
    prefixes = [order[:size] for order in (agreed.order, agreed.relief_order) for size in sizes]
    if compiled:
        _stepwise(score, prefixes, agreed.order[:usable], k)
        return
    # Refitting at every step would take hours, so quick classifiers search and the model scores.
    score.measure(prefixes)
    for stand_in in ("lda", "knn"):
        proxy = SoftScore(affordable(problem, make_model(stand_in)))
        _stepwise(proxy, prefixes, agreed.order[:usable], k)
        score.measure([proxy.choice(tolerance, k)])


def _stepwise(score: SoftScore, prefixes: list[np.ndarray], order: np.ndarray, k: int | None) -> None:
    """Forward from nothing; and backward from the best prefix, to keep columns that work only together."""
    pool = order[: max(score.inner.model.reach[0], k or 0)]
    start = np.sort(prefixes[score.measure(prefixes).argmax()])
    subset, top, stale = np.arange(0), -np.inf, 0
    while len(subset) < (k or len(pool)) and (k or stale < _PATIENCE):
        subset, value = score.step(subset, pool[~np.isin(pool, subset)])
        top, stale = (value, 0) if value > top + _LEAST_GAIN else (top, stale + 1)
    subset, top, stale = start, -np.inf, 0
    while k is None and 1 < len(subset) <= len(pool) and stale < 3:
        subset, value = score.step(subset, subset)
        top, stale = max(top, value), stale + 1 if value < top - 20 * _LEAST_GAIN else 0


def _wide_size(problem: Problem, score: SoftScore) -> int:
    """The default, unless another size beats it by a standard error when each split ranks for itself."""
    per_split = []
    for split, fold in enumerate(score.inner.folds()):
        order = consensus(problem.within(fold)).order
        per_split.append(score.on_split(split, [order[:size] for size in _WIDE_SIZES]))
    gains = np.array(per_split) - np.array(per_split)[:, [_WIDE_SIZES.index(_WIDE_DEFAULT)]]
    errors = gains.std(axis=0) / np.sqrt(max(len(gains) - 1, 1))
    return _WIDE_SIZES[(gains.mean(axis=0) - errors).round(4).argmax()]
