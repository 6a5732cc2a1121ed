"""The duplication-analysis-based evolutionary algorithm."""

import math
from typing import Annotated

import numpy as np
from pydantic import Field

from fsbench.kernels.masks import sizes_of
from fsbench.selectors.searches.evaluator import Evaluator
from fsbench.selectors.searches.front import FrontSearch, Population
from fsbench.selectors.searches.masks import distinct, flipped, random_part, repaired

_LOCAL_MATING, _NICHE_SHARE, _BALANCED_MUTATION = 0.8, 0.2, 0.2


class DAEA(FrontSearch):
    """DAEA: a Pareto front of error against size, with near-duplicate subsets thinned out.

    On a wide table it starts from small subsets. Each member mates with a neighbour in objective space, and
    takes over some of the bits in which they differ. The last front to survive favours rare sizes.
    """

    name = "daea"
    source = "Xu, Xue and Zhang (2021)"

    # It compares every pair of members.
    population: Annotated[int, Field(ge=2, le=2000, description="subsets per iteration")] = 50

    def search(self, evaluate: Evaluator, start: np.ndarray, rng: np.random.Generator) -> None:
        largest = 3 * self.population
        if evaluate.k is None and largest < evaluate.n_features:
            start = random_part(np.ones_like(start), rng.integers(1, largest + 1, self.population), rng)
        parents = Population.scored(start, evaluate)
        while True:
            differing = parents.masks != parents.masks[_mates(parents, rng)]
            children = repaired(_mutated(parents.masks ^ _taken_over(differing, rng), rng), evaluate.k, rng)
            pool = parents + Population.scored(children[distinct(children)], evaluate)
            parents = self._survivors(pool, rng)

    def _survivors(self, pool: Population, rng: np.random.Generator) -> Population:
        count, unique = self.population, distinct(pool.masks)
        if len(unique) <= count:
            return pool[np.r_[unique, rng.choice(len(pool), count - len(unique), replace=False)]]
        pool = pool[rng.permutation(unique)]
        thinned = pool[~look_alikes(pool)]
        return spread_over_sizes(thinned if len(thinned) > count else pool, count)


def _mates(parents: Population, rng: np.random.Generator) -> np.ndarray:
    """Each member's mate, which is usually one of its nearest neighbours in objective space."""
    count, extents = len(parents), np.ptp(parents.objectives, axis=0)
    sizes, errors = (parents.objectives / np.where(extents > 0, extents, 1)).T
    distances = (sizes[:, None] - sizes) ** 2 + (errors[:, None] - errors) ** 2
    np.fill_diagonal(distances, np.inf)
    niche = min(max(4, math.ceil(_NICHE_SHARE * count)), count - 1)
    reach = np.where(rng.random(count) < _LOCAL_MATING, niche, count - 1)
    return distances.argsort(axis=1, kind="stable")[np.arange(count), rng.integers(reach)]


def _taken_over(differing: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Some but not all of the bits in which two parents differ."""
    totals = sizes_of(differing)
    return random_part(differing, np.where(totals > 1, rng.integers(1, np.maximum(totals, 2)), 0), rng)


def _mutated(masks: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Most children get bit flips, which only grow a small subset. The rest drop as many as they add."""
    balanced = rng.random(len(masks)) < _BALANCED_MUTATION
    masks[~balanced] = flipped(masks[~balanced], 1 / masks.shape[1], rng)
    for side in (masks[balanced], ~masks[balanced]):
        sizes = sizes_of(side)
        masks[balanced] ^= random_part(side, rng.binomial(sizes, 1 / (sizes + 1)), rng)
    return masks


def look_alikes(pool: Population) -> np.ndarray:
    """The members that are too similar to another of equal error and size, except the first of each set."""
    equal = (pool.sizes[:, None] == pool.sizes) & (pool.fitness[:, None] == pool.fitness)
    np.fill_diagonal(equal, False)
    in_use = pool.masks[:, pool.masks.any(axis=0)].astype(np.float32)
    most_shared = np.where(equal, in_use @ in_use.T, 0).max(axis=1)
    least_difference = 0.8 - 0.6 * (pool.sizes - 1) / (pool.masks.shape[1] - 1)
    alike = (pool.sizes - most_shared) / pool.sizes < least_difference
    return alike & np.tril(equal & alike).any(axis=1)


def spread_over_sizes(pool: Population, count: int) -> Population:
    """Keep whole fronts. From the next front, keep taking the least crowded member of the rarest size."""
    last = np.sort(pool.fronts)[count - 1]
    chosen, waiting = np.flatnonzero(pool.fronts < last), np.flatnonzero(pool.fronts == last)
    waiting = waiting[np.argsort(-pool.crowding[waiting], kind="stable")]
    sizes = pool.sizes[np.r_[chosen, waiting]]
    earlier_of_its_size = np.tril(sizes[:, None] == sizes, -1).sum(axis=1)[len(chosen) :]
    return pool[np.r_[chosen, waiting[np.argsort(earlier_of_its_size, kind="stable")]][:count]]
