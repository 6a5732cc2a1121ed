"""Our own selector: a subset and its size, for the classifier at hand."""

import os
from dataclasses import replace
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from fsbench.models.registry import make_classifier
from fsbench.prepare.splits import inner_splits
from fsbench.selectors.base import SizedSelector, parameters
from fsbench.selectors.consensus import consensus_order
from fsbench.selectors.inner import InnerValidation, as_batch, parts
from fsbench.selectors.problem import Problem, Selection
from fsbench.selectors.sizes import size_ladder

X = lambda key, default: float(os.environ.get(key, default))

_LARGEST_POOL = 300
_NEIGHBOUR_POOL = 40  # kNN costs rows squared per subset
_MOST_ROWS = {"knn": 3000, None: 20_000}
_VALIDATION_ROWS = 1500  # a smaller table is split again and again, until this many rows were scored
_PATIENCE = 8


@parameters
class Auto(SizedSelector):
    """Filters shortlist the columns; stepwise searches on the inner-CV probability of the true class pick.

    It keeps the smallest subset within `tolerance` of the best. On a wide table, where a search would fit
    noise, it keeps the top of the filters' consensus instead.
    """

    name = "auto"
    source = "fsbench"
    follows_k = False
    takes_free = True
    wraps_classifier = True

    k: Annotated[Any, Field(description="auto, or a count or share to keep")] = "auto"
    tolerance: Annotated[float, Field(ge=0, le=1, description="score given up for a smaller subset")] = X(
        "TOL", 0.002
    )

    def _planned_proposals(self, n_features: int, k: int | None) -> int:
        return min(n_features, _LARGEST_POOL) * (k or min(n_features, 60))

    def _select(self, problem: Problem, k: int | None) -> Selection:
        rows, inner = problem.rows, problem.validation
        order, relief_order, scores = consensus_order(problem)
        if rows.n_features > max(rows.n_rows, 100):
            size = k or int(X("WIDE", 50))
            return Selection(order[:size], scores)
        judge = _Judge(_affordable(inner, problem))
        usable = max((~rows.constant).sum(), k or 1)
        widest = _NEIGHBOUR_POOL if inner.classifier.name == "knn" else _LARGEST_POOL
        pool = order[: min(max(widest, k or 0), usable)]
        ladder = [k] if k else size_ladder(usable, growth=1.15)
        prefixes = [ranking[:size] for ranking in (order, relief_order) for size in ladder]
        if inner.classifier.compiled:
            _search(judge, prefixes, pool, k)
        else:
            judge.measure(
                prefixes[: len(ladder) : 2] + prefixes[len(ladder) + 1 :: 2] + [order[: ladder[-1]]]
            )
            for stand_in in ("lda", "knn"):
                proxy = _Judge(_affordable(replace(inner, classifier=make_classifier(stand_in)), problem))
                _search(proxy, prefixes, pool[: max(_NEIGHBOUR_POOL, k or 0)], k)
                judge.measure([proxy.choice(self.tolerance, k)])
        chosen = judge.choice(self.tolerance, k)
        fitness = float(judge.inner.score(as_batch([chosen]))[0])
        return Selection(order[np.isin(order, chosen)], scores, fitness, judge.evaluations)


def _affordable(inner: InnerValidation, problem: Problem) -> InnerValidation:
    rows, random = inner.raw.rows, problem.random("auto")
    most = _MOST_ROWS.get(inner.classifier.name, _MOST_ROWS[None]) if inner.classifier.compiled else 3000
    splits = list(inner.splits)
    if rows.n_rows > most:
        kept = random.random(rows.n_rows) < most / rows.n_rows
        splits = [tuple(part[kept[part]] if kept[part].any() else part for part in split) for split in splits]
    elif inner.redrawable and inner.classifier.compiled:
        for _ in range(min(int(X("VAL", _VALIDATION_ROWS)) // rows.n_rows, 10) - 1):
            splits += inner_splits(rows.y, rows.groups, len(inner.splits), random)
    return replace(inner, splits=splits)


class _Judge:
    """Scores subsets by the probability given to the true class, and remembers the best of each size."""

    def __init__(self, inner: InnerValidation) -> None:
        self.inner, self.evaluations = inner, 0
        self._best: dict[int, tuple[float, np.ndarray]] = {}
        y = inner.raw.rows.y
        weights = np.ones(y.max() + 1) if inner.metric == "accuracy" else 1 / np.maximum(np.bincount(y), 1)
        self._weights = [weights[scorer.truth] for scorer in inner.scorers]
        self._total = sum(part.sum() for part in self._weights)

    def measure(self, subsets: list[np.ndarray]) -> np.ndarray:
        batch = self.inner.with_kept(as_batch(subsets))
        values = self._mean(lambda scorer, part: scorer.true_class_probability(part), batch)
        for subset, value in zip(subsets, values, strict=True):
            self._note(np.sort(subset), value)
        return values

    def step(self, base: np.ndarray, toggles: np.ndarray) -> tuple[np.ndarray, float]:
        """The best subset that differs from `base` by one of `toggles`."""
        whole = self.inner.base_with_kept(base)
        values = self._mean(lambda scorer, part: scorer.true_class_probability_toggled(whole, part), toggles)
        subset = np.setxor1d(base, toggles[values.argmax()])
        self._note(subset, values.max())
        return subset, values.max()

    def best_at(self, size: int) -> float:
        return self._best[size][0] if size in self._best else -np.inf

    def choice(self, tolerance: float, k: int | None) -> np.ndarray:
        top = max(value for value, _ in self._best.values())
        return self._best[k or min(size for size in self._best if self.best_at(size) >= top - tolerance)][1]

    def _mean(self, probabilities: Any, batch: np.ndarray) -> np.ndarray:
        self.evaluations += len(batch)
        total = np.zeros(len(batch))
        for scorer, weights in zip(self.inner.scorers, self._weights, strict=True):
            total += np.concatenate([probabilities(scorer, part) @ weights for part in parts(batch, scorer)])
        return (total / self._total).round(10)

    def _note(self, subset: np.ndarray, value: float) -> None:
        if value > self.best_at(len(subset)):
            self._best[len(subset)] = value, subset


def _search(judge: _Judge, prefixes: list[np.ndarray], pool: np.ndarray, k: int | None) -> None:
    start = np.sort(prefixes[judge.measure(prefixes).argmax()])
    subset, top, stale = np.arange(0), -np.inf, 0
    while len(subset) < (k or len(pool)) and (k or stale < X("PAT", _PATIENCE)):
        subset, value = judge.step(subset, pool[~np.isin(pool, subset)])
        top, stale = (value, 0) if value > top + 2e-4 else (top, stale + 1)
    if k is None and X("BACK", 1) and len(start) <= len(pool):
        subset, top, stale = start, -np.inf, 0
        while len(subset) > 1 and stale < 3:
            subset, value = judge.step(subset, subset)
            top, stale = max(top, value), (stale + 1 if value < top - 0.004 else 0)
