"""The bases of wrapper searches."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from fsbench.core.capabilities import ANY_TARGET
from fsbench.selectors.base import SizedSelector, parameters
from fsbench.selectors.problem import Problem, Selection
from fsbench.selectors.searches.evaluator import BudgetSpent, Evaluator
from fsbench.selectors.searches.masks import non_empty, to_masks
from fsbench.selectors.sizes import size_ladder

_LARGEST_AUTO_SIZE = 64


@parameters
class Wrapper(SizedSelector):
    """A selector that maximises the classifier's inner-CV score."""

    wraps_model = True
    takes_free = True
    serves, takes_weights = ANY_TARGET, True  # if the model takes them too

    size_penalty: Annotated[
        float, Field(ge=0, lt=1, description="p in the fitness (1 − p) × metric + p × (1 − selected / total)")
    ] = 0.0

    def _propose(self, evaluate: Evaluator, problem: Problem) -> None:
        raise NotImplementedError

    def _budget(self) -> int | None:
        return None

    def _penalty(self) -> float:
        return self.size_penalty

    def _planned_proposals(self, n_features: int, k: int | None) -> int:
        """An estimate of the most subsets that one run proposes."""
        return self._budget() or n_features * (k or n_features // 2)

    def _select(self, problem: Problem, k: int | None) -> Selection:
        evaluate = Evaluator(problem, k, self._penalty(), self._budget())
        with suppress(BudgetSpent):
            if evaluate.n_features in (k, 1):
                evaluate(np.ones(evaluate.n_features, bool))
            else:
                self._propose(evaluate, problem)
        return evaluate._selection()


@parameters
class Search(Wrapper):
    """The base of population searches, yours included: implement `search`.

    A subclass's annotated class attributes become its parameters. One that needs a fixed size sets
    `takes_free = False`; under `k: auto` it then runs at sizes 1, 2, 4, ... 64, on a full budget each.
    """

    stochastic = True

    population: Annotated[int, Field(ge=2, le=100_000, description="subsets per iteration")] = 50
    iterations: Annotated[int, Field(ge=0, description="iterations after the starting population")] = 100
    evaluations: Annotated[int | None, Field(ge=1, description="cap on proposals, cache hits included")] = (
        None
    )

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        dataclass(kw_only=True, eq=False, repr=False)(cls)

    def search(self, evaluate: Evaluator, start: np.ndarray, rng: np.random.Generator) -> None:
        """Pass boolean masks to `evaluate`, which ends the search when the budget is spent.

        Parameters
        ----------
        evaluate : Evaluator
            Gives the fitness of a batch of masks, where larger is better.
        start : ndarray of bool, of shape (population, n_features)
            The population that every search on this split starts from.
        rng : numpy.random.Generator
            Seeded for this split and run. Take all random numbers from it.
        """
        raise NotImplementedError

    def _select(self, problem: Problem, k: int | None) -> Selection:
        if k is not None or self.takes_free:
            return super()._select(problem, k)
        sizes = size_ladder(min(problem.rows.n_features, _LARGEST_AUTO_SIZE), growth=2)
        found = [self._select(problem, size) for size in sizes]
        best = max(found, key=lambda selection: selection.fitness or 0.0)
        evaluations = sum(selection.evaluations or 0 for selection in found)
        by_size = [entry for selection in found for entry in selection.by_size]
        return Selection(best.features, None, best.fitness, evaluations, by_size=by_size)

    def _propose(self, evaluate: Evaluator, problem: Problem) -> None:
        self.search(evaluate, self._start(problem, evaluate.k), problem.random("search"))

    def _budget(self) -> int:
        full = self.population * (self.iterations + 1)
        return min(full, self.evaluations or full)

    def _start(self, problem: Problem, k: int | None) -> np.ndarray:
        random, n_features = problem.random("starting population"), problem.rows.n_features
        if k is not None:
            drawn = [random.choice(n_features, k, replace=False) for _ in range(self.population)]
            return to_masks(np.array(drawn), n_features)
        return non_empty(random.random((self.population, n_features)) < 0.5, random)
