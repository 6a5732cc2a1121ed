"""The dependency-based search strategy."""

from typing import Annotated

import numpy as np
from pydantic import Field

from fsbench.kernels.dss import diverse_survivors, replace_once
from fsbench.selectors.searches.dependency import Dependencies, dependencies
from fsbench.selectors.searches.evaluator import Evaluator
from fsbench.selectors.searches.masks import to_masks, to_subsets
from fsbench.selectors.searches.search import Search


class DSS(Search):
    """Dependency-based search strategy.

    Each subset moves towards one of the `elites` best: a feature that the elite lacks gives way to one
    that is at least as dependent on its closest counterpart there, until the subset has changed by `step`.
    Survivors are good subsets that differ from each other by `least_difference`. Dependency is mutual
    information. With `k: auto` it searches at sizes 1, 2, 4, ... 64, on a full budget each.
    """

    name = "dss"
    source = "Al-Ani (2008)"
    takes_free = False

    elites: Annotated[int, Field(ge=1, description="K, the number of subsets that guide the rest")] = 5
    least_difference: Annotated[
        float, Field(ge=0, le=1, description="between survivors: 0 for equal subsets, 1 for independent")
    ] = 0.2
    step: Annotated[float, Field(gt=0, description="the limit of equation 6, in mean feature entropies")] = (
        2.0
    )
    bins: Annotated[int, Field(ge=2, le=255, description="equal-width bins per numeric feature")] = 10

    def search(self, evaluate: Evaluator, start: np.ndarray, rng: np.random.Generator) -> None:
        subsets = to_subsets(start)
        related = dependencies(evaluate, self.bins, in_play=2 * subsets.size)
        subsets, fitness = self._survivors(subsets, evaluate(start), related)
        while True:
            children = self._offspring(subsets, related, rng)
            scores = evaluate(to_masks(children, evaluate.n_features))
            pooled = np.concatenate([subsets, children]), np.concatenate([fitness, scores])
            subsets, fitness = self._survivors(*pooled, related)

    def _offspring(self, subsets: np.ndarray, related: Dependencies, rng: np.random.Generator) -> np.ndarray:
        """Step 2 of the paper's algorithm, for all subsets at once."""
        elites = subsets[: self.elites]
        followed = rng.integers(len(elites), size=len(subsets))
        guide_rows, places = related.rows(elites)
        guides = places[followed]
        open_slots = ~to_masks(elites, len(related.entropy))[followed[:, None], subsets]
        children, change = subsets.copy(), np.zeros(len(subsets))
        limit = self.step * related.entropy.mean()
        active = np.flatnonzero(open_slots.any(axis=1))
        while len(active):
            draws = rng.random((len(active), 2))
            left, entered = replace_once(children, open_slots, active, guides, guide_rows, draws)
            change[active] += related.entropy[entered] - related.between(entered, left)  # equation 6
            active = np.flatnonzero((change < limit) & open_slots.any(axis=1))
        children.sort(axis=1)
        return children

    def _survivors(
        self, subsets: np.ndarray, fitness: np.ndarray, related: Dependencies
    ) -> tuple[np.ndarray, np.ndarray]:
        """Steps 4 to 6 of the paper's algorithm."""
        order = np.argsort(-fitness, kind="stable")
        explained, places = related.explained(subsets[order])
        chosen = order[diverse_survivors(places, explained, self.least_difference, self.population)]
        return subsets[chosen], fitness[chosen]
