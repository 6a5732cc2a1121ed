"""Deterministic searches: sequential selection and exhaustive search."""

import itertools
import math
from typing import Annotated

import numpy as np
from pydantic import Field

from fsbench.errors import InputError
from fsbench.selectors.base import parameters
from fsbench.selectors.problem import Problem
from fsbench.selectors.ranker import TieRule, tie_order
from fsbench.selectors.searches.evaluator import Evaluator
from fsbench.selectors.searches.search import Wrapper

Patience = Annotated[int, Field(ge=1, description="with a free size, steps without a gain before it stops")]


@parameters
class Stepwise(Wrapper):
    ties: TieRule = "seeded"

    def _preference(self, problem: Problem) -> np.ndarray:
        """The order in which ties between features are broken."""
        return np.lexsort((tie_order(problem, self.ties), problem.rows.constant))


def _best_step(evaluate: Evaluator, subset: np.ndarray, toggles: np.ndarray) -> tuple[np.ndarray, float]:
    fitness = evaluate._score_toggled(subset, toggles)
    return np.setxor1d(subset, toggles[fitness.argmax()]), float(fitness.max())


def _add(evaluate: Evaluator, subset: np.ndarray, preference: np.ndarray) -> tuple[np.ndarray, float]:
    return _best_step(evaluate, subset, preference[~np.isin(preference, subset)])


def _drop(evaluate: Evaluator, subset: np.ndarray, preference: np.ndarray) -> tuple[np.ndarray, float]:
    return _best_step(evaluate, subset, preference[np.isin(preference, subset)][::-1].copy())


@parameters
class SFS(Stepwise):
    """Sequential forward selection.

    Starts empty and adds, each step, the feature that gives the best inner-CV score.
    """

    name = "sfs"
    source = "Whitney (1971)"

    patience: Patience = 5

    def _propose(self, evaluate: Evaluator, problem: Problem) -> None:
        preference = self._preference(problem)
        subset = np.arange(0)
        best_at: dict[int, float] = {}
        while len(subset) < (evaluate.k or evaluate.n_features):
            subset, fitness = _add(evaluate, subset, preference)
            best_at[len(subset)] = max(fitness, best_at.get(len(subset), -np.inf))
            subset = self._backtrack(evaluate, subset, preference, best_at)
            if evaluate.k is None and len(subset) - max(best_at, key=best_at.__getitem__) >= self.patience:
                return

    def _backtrack(
        self, evaluate: Evaluator, subset: np.ndarray, preference: np.ndarray, best_at: dict[int, float]
    ) -> np.ndarray:
        return subset


@parameters
class SFFS(SFS):
    """Sequential forward floating selection.

    After each forward step, drops features for as long as that beats the best subset of the smaller size.
    """

    name = "sffs"
    source = "Pudil, Novovičová and Kittler (1994)"

    def _backtrack(
        self, evaluate: Evaluator, subset: np.ndarray, preference: np.ndarray, best_at: dict[int, float]
    ) -> np.ndarray:
        while len(subset) > 2:
            smaller, fitness = _drop(evaluate, subset, preference)
            if fitness <= best_at[len(smaller)]:
                break
            subset, best_at[len(smaller)] = smaller, fitness
        return subset


@parameters
class SBS(Stepwise):
    """Sequential backward selection.

    Starts with all features and drops, each step, the one whose loss leaves the best inner-CV score.
    With a free size it goes down to one feature and keeps the best subset on the way.
    """

    name = "sbs"
    source = "Marill and Green (1963)"

    def _planned_proposals(self, n_features: int, k: int | None) -> int:
        return 1 + sum(range((k or 1) + 1, n_features + 1))

    def _propose(self, evaluate: Evaluator, problem: Problem) -> None:
        preference = self._preference(problem)
        subset = np.arange(evaluate.n_features)
        evaluate._score(subset[None].astype(np.int32))
        while len(subset) > (evaluate.k or 1):
            subset, _ = _drop(evaluate, subset, preference)


@parameters
class Exhaustive(Stepwise):
    """Every subset of k features, or with a free size every subset.

    It refuses when there are more than `limit` of them.
    """

    name = "exhaustive"

    limit: Annotated[int, Field(ge=1, le=5_000_000, description="the most subsets that it will try")] = (
        100_000
    )

    def _planned_proposals(self, n_features: int, k: int | None) -> int:
        return min(subset_count(n_features, k), self.limit)

    def _propose(self, evaluate: Evaluator, problem: Problem) -> None:
        preference, width = self._preference(problem), evaluate.n_features
        if subset_count(width, evaluate.k) > self.limit:
            raise InputError(
                f'"exhaustive" has more than {self.limit:,} subsets of {width} columns to try. '
                "Lower k, raise its `limit`, or use sffs."
            )
        try_every_subset(evaluate, preference)


def try_every_subset(evaluate: Evaluator, preference: np.ndarray) -> None:
    for size in [evaluate.k] if evaluate.k else range(1, evaluate.n_features + 1):
        combinations = itertools.combinations(preference.tolist(), size)
        while batch := list(itertools.islice(combinations, 1024)):
            evaluate._score(np.sort(np.array(batch, np.int32), axis=1))


def subset_count(n_features: int, k: int | None) -> int:
    return math.comb(n_features, k) if k else 2**n_features - 1
