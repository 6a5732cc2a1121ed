"""What the searches for a Pareto front of error against size have in common."""

from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field

from fsbench.kernels.masks import sizes_of
from fsbench.selectors.searches.evaluator import Evaluator
from fsbench.selectors.searches.search import Search


class FrontSearch(Search):
    """Size is an objective of its own here, so `size_penalty` and a study's k do not apply.

    The subset that it selects is the one of least inner error, and among equals the smallest.
    """

    follows_k = False

    k: Annotated[Any, Field(description="free, or a count or share to search at that size alone")] = "free"
    size_penalty: Annotated[float, Field(ge=0, lt=1, description="not used: size is an objective here")] = 0.0

    def _penalty(self) -> float:
        return 0.0


@dataclass(frozen=True, eq=False)
class Population:
    """Scored subsets, with NSGA-II's order among them."""

    masks: np.ndarray
    fitness: np.ndarray
    sizes: np.ndarray

    @classmethod
    def scored(cls, masks: np.ndarray, evaluate: Evaluator) -> Self:
        return cls(masks, evaluate(masks), sizes_of(masks))

    def __len__(self) -> int:
        return len(self.masks)

    def __getitem__(self, members: np.ndarray) -> "Population":
        return Population(self.masks[members], self.fitness[members], self.sizes[members])

    def __add__(self, other: "Population") -> "Population":
        return Population(
            np.concatenate([self.masks, other.masks]),
            np.concatenate([self.fitness, other.fitness]),
            np.concatenate([self.sizes, other.sizes]),
        )

    @cached_property
    def objectives(self) -> np.ndarray:
        """The error and the size of each member, with the shape (members, 2). Both are minimised."""
        return np.column_stack([self.sizes, -self.fitness])

    @cached_property
    def fronts(self) -> np.ndarray:
        """Each member's non-domination rank, which is lowest for the members that no other dominates."""
        import moocore

        return np.asarray(moocore.pareto_rank(self.objectives))

    @cached_property
    def crowding(self) -> np.ndarray:
        """The crowding distance: how far apart a member's neighbours are, and infinite at a front's ends."""
        order = np.lexsort((self.sizes, self.fronts))
        points, fronts = self.objectives[order], self.fronts[order]
        first, last = np.searchsorted(fronts, fronts), np.searchsorted(fronts, fronts, side="right") - 1
        places = np.arange(len(order))
        inside = places[(first < places) & (places < last)]
        gaps, extents = points[inside + 1] - points[inside - 1], points[last[inside]] - points[first[inside]]
        crowding = np.full(len(order), np.inf)
        crowding[order[inside]] = (gaps / np.where(extents == 0, 1, extents)).sum(axis=1)
        return crowding

    def best(self, count: int, rng: np.random.Generator) -> "Population":
        """The best members, in order of non-domination rank and then crowding distance. Ties are random."""
        return self[np.lexsort((rng.random(len(self)), -self.crowding, self.fronts))[:count]]


def tournament_winners(ranked: Population, count: int, rng: np.random.Generator) -> np.ndarray:
    """The masks that win binary tournaments. The members must be sorted, best first."""
    return ranked.masks[rng.integers(len(ranked), size=(2, count)).min(axis=0)]
