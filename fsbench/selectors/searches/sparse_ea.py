"""SparseEA on binary strings."""

import numpy as np

from fsbench.selectors.searches.evaluator import Evaluator
from fsbench.selectors.searches.front import FrontSearch, Population, tournament_winners
from fsbench.selectors.searches.masks import random_part, repaired, to_masks

_MOST_FOR_SINGLES = 0.75  # the share of the budget that single columns may take


class SparseEA(FrontSearch):
    """SparseEA: a Pareto front of error against size, for problems whose best subsets are small.

    Each column is first scored alone, within the budget. Crossover and mutation then each add or drop one
    column, which a tournament on those scores picks. Survival is NSGA-II's, among distinct objective values.
    """

    name = "sparse_ea"
    source = "Tian, Zhang, Wang and Jin (2020)"

    def search(self, evaluate: Evaluator, start: np.ndarray, rng: np.random.Generator) -> None:
        merit, singles = self._score_singles(evaluate, rng)
        first = np.array([_first_mask(merit, rng) for _ in range(self.population)])
        pool = Population.scored(repaired(first, evaluate.k, rng), evaluate) + singles
        while True:
            parents = self._survivors(pool, rng)
            mothers, fathers = (tournament_winners(parents, self.population, rng) for _ in range(2))
            children = _stepped(mothers, mothers != fathers, merit, rng)
            children = _stepped(children, np.ones_like(children), merit, rng)
            pool = parents + Population.scored(repaired(children, evaluate.k, rng), evaluate)

    def _score_singles(self, evaluate: Evaluator, rng: np.random.Generator) -> tuple[np.ndarray, Population]:
        """Each column's fitness alone (-inf if the budget did not reach it), and the best single column."""
        width = evaluate.n_features
        features = rng.permutation(width)[: max(int(_MOST_FOR_SINGLES * self._budget()), 1)]
        merit, kept = np.full(width, -np.inf), None
        for first in range(0, len(features), self.population):
            batch = features[first : first + self.population]
            scored = Population.scored(repaired(to_masks(batch[:, None], width), evaluate.k, rng), evaluate)
            merit[batch] = scored.fitness
            kept = self._survivors(scored if kept is None else kept + scored, rng)
        assert kept is not None
        return merit, kept

    def _survivors(self, pool: Population, rng: np.random.Generator) -> Population:
        return pool[np.unique(pool.objectives, axis=0, return_index=True)[1]].best(self.population, rng)


def _first_mask(merit: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The winners of a random number of tournaments between two columns."""
    one, other = rng.integers(len(merit), size=(2, rng.integers(len(merit)) + 1))
    mask = np.zeros(len(merit), bool)
    mask[np.where(merit[one] >= merit[other], one, other)] = True
    return mask


def _stepped(masks: np.ndarray, free: np.ndarray, merit: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """At even odds, drop the worse of two `free` columns of each mask, or add the better of two."""
    adding = rng.random(len(masks)) < 0.5
    choices = free & (masks ^ adding[:, None])
    one, other = (random_part(choices, 1, rng).argmax(axis=1) for _ in range(2))
    chosen = np.where((merit[one] > merit[other]) == adding, one, other)
    rows = np.flatnonzero(choices.any(axis=1))
    stepped = masks.copy()
    stepped[rows, chosen[rows]] = adding[rows]
    return stepped
