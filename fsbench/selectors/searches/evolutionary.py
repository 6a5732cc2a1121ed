"""GA, PSO and DE, with a fixed or a free subset size."""

from typing import Annotated

import numpy as np
from pydantic import Field

from fsbench.kernels.operators import breed, differential_trials, fly, kernel_seed
from fsbench.selectors.searches.evaluator import Evaluator
from fsbench.selectors.searches.masks import non_empty, to_subsets, top_k
from fsbench.selectors.searches.search import Search


class GA(Search):
    """Genetic algorithm on binary strings.

    Parents win tournaments of two. Uniform crossover keeps what they share and, with a fixed k, takes half
    of the rest. Mutation exchanges a selected feature for another, or with a free size adds and drops.
    A child that equals a parent is mutated once. The best parent replaces the worst child.
    """

    name = "ga"
    source = "Holland (1975); Siedlecki and Sklansky (1989)"

    crossover: Annotated[float, Field(ge=0, le=1, description="chance that a child has two parents")] = 0.8
    mutation: Annotated[float, Field(ge=0, le=1, description="chance of mutation per selected feature")] = (
        0.05
    )

    def search(self, evaluate: Evaluator, start: np.ndarray, rng: np.random.Generator) -> None:
        parents, fitness = start, evaluate(start)
        fixed = evaluate.k is not None
        while True:
            children = breed(parents, fitness, self.crossover, self.mutation, fixed, kernel_seed(rng))
            scores = evaluate(children if fixed else non_empty(children, rng))
            best, worst = fitness.argmax(), scores.argmin()
            children[worst], scores[worst] = parents[best], fitness[best]
            parents, fitness = children, scores


class PSO(Search):
    """Binary particle swarm optimisation.

    Each bit's velocity is pulled towards the particle's and the swarm's best subsets, and the bit is set
    with chance sigmoid(velocity). With a fixed k, the k bits with the highest draws are set. Velocities are
    limited so that a settled particle still changes about one feature per step, at any table width.
    """

    name = "pso"
    source = "Kennedy and Eberhart (1997)"

    inertia: Annotated[float, Field(ge=0, le=1, description="share of the velocity that is kept")] = 1.0
    cognitive: Annotated[float, Field(ge=0, description="pull of the particle's own best")] = 2.0
    social: Annotated[float, Field(ge=0, description="pull of the swarm's best")] = 2.0

    def search(self, evaluate: Evaluator, start: np.ndarray, rng: np.random.Generator) -> None:
        k, width = evaluate.k, evaluate.n_features
        limit = float(np.log(width) if k is None else np.log(k * (width - k)) / 2)
        pulls = (self.inertia, self.cognitive, self.social)
        position, velocity = start, np.where(start, limit, -limit)
        own_best, own_fitness = start.copy(), evaluate(start)
        while True:
            swarm_best = own_best[own_fitness.argmax()]
            odds = fly(position, velocity, own_best, swarm_best, *pulls, limit, kernel_seed(rng))
            position = non_empty(odds > 1, rng) if k is None else top_k(odds, k)
            fitness = evaluate(position)
            improved = fitness >= own_fitness
            own_best[improved], own_fitness[improved] = position[improved], fitness[improved]


class DE(Search):
    """Differential evolution, DE/rand/1 with uniform crossover.

    With a fixed k, a vector holds k feature numbers. Donors are aligned so that shared features share
    slots; the mutant is rounded and wrapped into range; repeated features are repaired, and a trial that
    equals its target exchanges one feature. With a free size, a vector holds a weight in [0, 1] per feature,
    selected above 0.5. A trial replaces its target unless it is worse.
    """

    name = "de"
    source = "Storn and Price (1997); Khushaba, Al-Ani and Al-Jumaily (2008)"

    weight: Annotated[float, Field(gt=0, le=2, description="F, the scale of the difference vector")] = 0.5
    crossover: Annotated[
        float, Field(ge=0, le=1, description="CR, the chance to take the mutant's value")
    ] = 0.5

    def search(self, evaluate: Evaluator, start: np.ndarray, rng: np.random.Generator) -> None:
        fitness = evaluate(start)
        vectors = to_subsets(start) if evaluate.k else (start + rng.random(start.shape)) / 2
        while True:
            donors = _donors(len(vectors), rng)
            if evaluate.k:
                settings = (self.weight, self.crossover, kernel_seed(rng))
                trials = differential_trials(vectors, donors, evaluate.n_features, *settings)
                scores = evaluate._score(np.sort(trials, axis=1))
            else:
                trials = self._weight_trials(vectors, donors, rng)
                scores = evaluate(trials > 0.5)
            improved = scores >= fitness
            vectors[improved], fitness[improved] = trials[improved], scores[improved]

    def _weight_trials(self, vectors: np.ndarray, donors: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        count, width = vectors.shape
        mutants = vectors[donors[:, 0]] + self.weight * (vectors[donors[:, 1]] - vectors[donors[:, 2]])
        crossed = rng.random(vectors.shape) < self.crossover
        crossed[np.arange(count), rng.integers(width, size=count)] = True
        trials = np.where(crossed, mutants.clip(0, 1), vectors)
        empty = np.flatnonzero(trials.max(axis=1) <= 0.5)
        trials[empty, rng.integers(width, size=len(empty))] = 1.0
        return trials


def _donors(count: int, rng: np.random.Generator) -> np.ndarray:
    """Each member's three donors: its successors in a random ring, which are distinct if count > 3."""
    ring = rng.permutation(count)
    donors = np.empty((count, 3), np.int64)
    donors[ring] = ring[(np.arange(count)[:, None] + np.arange(1, 4)) % count]
    return donors
