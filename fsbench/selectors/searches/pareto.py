"""The search of fsbench's own for a Pareto front of error against size that holds on new rows."""

import numpy as np

from fsbench.selectors.consensus import consensus
from fsbench.selectors.problem import Problem
from fsbench.selectors.searches.evaluator import Evaluator
from fsbench.selectors.searches.front import FrontSearch, Population
from fsbench.selectors.searches.masks import distinct, repaired
from fsbench.selectors.searches.sequential import subset_count, try_every_subset
from fsbench.selectors.searches.shortlist import Shortlist
from fsbench.selectors.sizes import size_ladder

_SIZE_GROWTH = 1.1
_PER_BAND = 3
_RANK_PENALTY = 3.0  # in rows, per unit of a subset's mean log rank
_TOLERATED_LAG = 0.15  # in units of 1 / sqrt(rows)
_PATIENCE = 20  # iterations without a new subset


class Pareto(FrontSearch):
    """A Pareto front of error against size that is meant to hold on new rows.

    It starts from the top columns of `auto`'s filters at each size, and improves each size by small moves,
    screened by the probability of the true class. A subset joins the front only if it beats the filters'
    subset of its size by more than the search's selection bias, which is large on a short, wide table.
    """

    name = "pareto"

    def _propose(self, evaluate: Evaluator, problem: Problem) -> None:
        if subset_count(evaluate.n_features, evaluate.k) <= self._budget():
            try_every_subset(evaluate, consensus(problem).order)
        else:
            _Run(evaluate, problem, self.population, self._budget()).improve()


class _Run:
    """Sizes are grouped into bands, each with its own few best subsets. Masks span the shortlist."""

    def __init__(self, evaluate: Evaluator, problem: Problem, batch: int, budget: int) -> None:
        self._evaluate, self._batch, self._rng = evaluate, batch, problem.random("search")
        self._shortlist = Shortlist(problem, evaluate)
        self._n_rows = problem.rows.n_rows
        self._bands = np.array([evaluate.k]) if evaluate.k else _bands(self._shortlist.width, budget)
        self._seen: set[bytes] = set()

    def improve(self) -> None:
        """Improve the subsets until the budget is spent, or the moves find no new subset."""
        prefixes = self._shortlist.prefixes(self._bands)
        self._evaluate(self._shortlist.widened(prefixes))
        filtered = self._screened(self._unseen(prefixes))
        to_beat = filtered.fitness + self._selection_bias(filtered.sizes)
        pool, idle = filtered, 0
        proposed = self._shortlist.other_starts(self._bands, self._rng)
        while idle < _PATIENCE:
            fresh = self._screened(self._unseen(repaired(proposed, self._evaluate.k, self._rng)))
            pool = pool + fresh
            kept, places = self._best_per_band(pool)
            champions = pool[kept[(places == 0) & (kept >= len(pool) - len(fresh))]]
            proven = champions.fitness > np.interp(champions.sizes, filtered.sizes, to_beat)
            self._evaluate(self._shortlist.widened(champions.masks[proven]))
            pool, idle = pool[kept], 0 if len(fresh) else idle + 1
            proposed = self._shortlist.moves(
                pool.masks, self._parent_probabilities(pool), self._batch, self._rng
            )

    def _unseen(self, masks: np.ndarray) -> np.ndarray:
        masks = masks[distinct(masks)]
        keys = [bits.tobytes() for bits in np.packbits(masks, axis=1)]
        new = np.array([key not in self._seen for key in keys])
        self._seen.update(keys)
        return masks[new]

    def _screened(self, masks: np.ndarray) -> Population:
        """Screen the masks, with a penalty on low-ranked columns that shrinks as the rows increase."""
        sizes = masks.sum(axis=1)
        penalty = _RANK_PENALTY * (masks @ np.log(self._shortlist.ranks)) / sizes / self._n_rows
        return Population(masks, self._evaluate.screen(self._shortlist.widened(masks)) - penalty, sizes)

    def _selection_bias(self, sizes: np.ndarray) -> np.ndarray:
        """What a search gains by chance, which grows with more columns, fewer rows or a smaller size."""
        width, rows = self._evaluate.n_features, self._n_rows
        return width / (width + rows) * np.sqrt(np.log(width) / rows) / sizes**0.25

    def _best_per_band(self, pool: Population) -> tuple[np.ndarray, np.ndarray]:
        """The members to keep, by ascending band and best first, and each member's place in its band."""
        bands = np.searchsorted(self._bands, pool.sizes)
        order = np.lexsort((-pool.fitness, bands))
        places = np.arange(len(order)) - np.searchsorted(bands[order], bands[order])
        return order[places < _PER_BAND], places[places < _PER_BAND]

    def _parent_probabilities(self, pool: Population) -> np.ndarray:
        """A member is less likely to be a parent if it is large, or if a smaller member scores better."""
        lag = (np.maximum.accumulate(pool.fitness) - pool.fitness) * np.sqrt(self._n_rows)
        weights = np.exp(-lag / _TOLERATED_LAG) * (1 - pool.sizes / (self._shortlist.width + 1))
        return weights / weights.sum()


def _bands(largest: int, budget: int) -> np.ndarray:
    """Each band's largest size. A small budget gets few bands, so that some is left for the search."""
    sizes = np.array(size_ladder(largest, _SIZE_GROWTH))
    count = min(len(sizes), max(budget // 10, 2))
    return sizes[np.linspace(0, len(sizes) - 1, count).round().astype(int)]
