"""NSGA-II on binary strings."""

from typing import Annotated

import numpy as np
from pydantic import Field

from fsbench.selectors.searches.evaluator import Evaluator
from fsbench.selectors.searches.front import FrontSearch, Population, tournament_winners
from fsbench.selectors.searches.masks import distinct, flipped, repaired

_BREEDING_ROUNDS = 10


class NSGA2(FrontSearch):
    """NSGA-II: a Pareto front of error against size, by non-dominated sorting and crowding distance.

    Parents win tournaments of two and exchange the bits between two random cuts. Each bit of a child then
    flips with chance `mutation` / columns. A child that repeats a living subset is bred again.
    """

    name = "nsga2"
    source = "Deb, Pratap, Agarwal and Meyarivan (2002)"

    crossover: Annotated[float, Field(ge=0, le=1, description="chance that two parents are crossed")] = 0.9
    mutation: Annotated[float, Field(ge=0, description="bits flipped per child, on average")] = 1.0

    def search(self, evaluate: Evaluator, start: np.ndarray, rng: np.random.Generator) -> None:
        pool = Population.scored(start, evaluate)[distinct(start)]
        while True:
            parents = pool.best(self.population, rng)
            children = self._new_children(parents, evaluate.k, rng)
            pool = parents + Population.scored(children, evaluate)
            if len(children) < self.population:  # a small space is used up, and the budget must still run out
                evaluate(parents.masks[: self.population - len(children)])

    def _new_children(self, parents: Population, k: int | None, rng: np.random.Generator) -> np.ndarray:
        living, wanted = parents.masks, len(parents) + self.population
        for _ in range(_BREEDING_ROUNDS):
            living = np.concatenate([living, repaired(self._children(parents, rng), k, rng)])
            living = living[distinct(living)[:wanted]]
            if len(living) == wanted:
                break
        return living[len(parents) :]

    def _children(self, parents: Population, rng: np.random.Generator) -> np.ndarray:
        pairs, width = self.population * 3 // 4, parents.masks.shape[1]  # with some to spare for repeats
        mothers, fathers = tournament_winners(parents, pairs, rng), tournament_winners(parents, pairs, rng)
        cuts = np.sort(rng.integers(1, width + 1, size=(2, pairs, 1), dtype=np.int32), axis=0)
        places = np.arange(width, dtype=np.int32)
        exchanged = (cuts[0] <= places) & (places < cuts[1]) & (mothers != fathers)
        exchanged[rng.random(pairs) >= self.crossover] = False
        children = np.concatenate([mothers ^ exchanged, fathers ^ exchanged])
        return flipped(children, min(self.mutation / width, 0.5), rng)
