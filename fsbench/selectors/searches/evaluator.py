"""The one place where a search's proposals are scored, cached, charged and traced."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property

import numpy as np

from fsbench.errors import FsbenchError
from fsbench.kernels.masks import keys_and_sizes
from fsbench.models.base import toggled_subsets
from fsbench.models.metrics import METRICS
from fsbench.selectors.auto.soft_score import SoftScore
from fsbench.selectors.inner_cv import as_batch
from fsbench.selectors.preference import relevance_order
from fsbench.selectors.problem import Problem, Selection
from fsbench.selectors.searches.masks import to_subsets
from fsbench.selectors.searches.view import TrainingView


class BudgetSpent(BaseException):
    """Ends a search from inside the evaluator. Not an Exception, so that a plug-in cannot swallow it."""


class Evaluator(TrainingView):
    """Scores a search's proposals: call it with boolean masks, a subset per row, to get their fitness.

    The evaluator caches the scores, enforces the budget, and remembers the best subset of each size.
    A proposal that breaks one of the user's rules is repaired, and gets the repaired subset's fitness.

    Attributes
    ----------
    n_features : int
        The width of a mask.
    k : int or None
        The size that subsets must have, or None if any size is allowed.
    """

    def __init__(
        self, problem: Problem, k: int | None, size_penalty: float = 0.0, budget: int | None = None
    ) -> None:
        super().__init__(problem)
        self._inner, self._constraints = problem.validation, problem.constraints
        self.n_features = self._inner.n_candidates
        self.k = k
        self._penalty = size_penalty
        self._budget = budget
        self._proposals = self._screened = 0
        self._trace: list[list[float]] = []
        self._best: np.ndarray | None = None
        self._best_fitness = -np.inf
        self._by_size: dict[int, np.ndarray] = {}
        self._score_by_size = np.full(self.n_features + 1, -np.inf)
        # A subset's cache key is the wrapping sum of its features' tags.
        self._tags = np.random.default_rng(0).integers(2**64, size=self.n_features, dtype=np.uint64)
        self._cache: dict[int, float] = {0: -np.inf}

    @property
    def progress(self) -> float:
        """The share of the budget that is spent, from 0 to 1."""
        return self._proposals / self._budget if self._budget else 0.0

    def __call__(self, masks: np.ndarray) -> np.ndarray:
        return self._score(self._checked(masks)).reshape(np.shape(masks)[:-1])

    def screen(self, masks: np.ndarray) -> np.ndarray:
        """A smoother score from the same inner folds: the mean probability of the true class, R², or C.

        Each mask is charged as a proposal, but is not cached, and cannot become the answer or join the front.
        """
        subsets = self._checked(masks)[: self._room()]
        if self._constraints.rules and len(subsets):
            subsets = self._repaired(subsets)
        filled = np.flatnonzero(subsets[:, 0] >= 0)
        values = np.full(len(subsets), -np.inf)
        if len(filled):
            values[filled] = self._smooth_score(subsets[filled])
        self._screened += len(filled)
        self._spend(len(subsets))
        return values.reshape(np.shape(masks)[:-1])

    @cached_property
    def _smooth_score(self) -> Callable[[np.ndarray], np.ndarray]:
        if name := self._inner.data.outcome.smooth_metric:
            return replace(self._inner, metric=METRICS[name]).score
        soft = SoftScore(self._inner)
        return lambda subsets: soft.measure([subset[subset >= 0] for subset in subsets])

    def _checked(self, masks: np.ndarray) -> np.ndarray:
        """The masks in the scorers' form."""
        masks = np.asarray(masks, bool)
        if masks.ndim not in (1, 2) or masks.shape[-1] != self.n_features:
            raise FsbenchError(f"A mask needs {self.n_features} entries; the shape given is {masks.shape}.")
        subsets = to_subsets(np.atleast_2d(masks))
        if self.k and len(subsets) and (subsets.shape[1] != self.k or subsets[:, -1].min() < 0):
            raise FsbenchError(f"A proposal does not have k = {self.k} features. Give this search `k: free`.")
        return subsets

    def _score(self, subsets: np.ndarray) -> np.ndarray:
        """Fitness of a batch in the scorers' form: ascending features, padded with -1."""
        keys, sizes = keys_and_sizes(subsets, self._tags)
        proposed_sizes = sizes
        if self._constraints.rules and len(subsets):
            subsets = self._repaired(subsets)
            keys, sizes = keys_and_sizes(subsets, self._tags)
        return self._charge(
            keys, sizes, proposed_sizes, lambda new: self._inner.score(subsets[new]), lambda i: subsets[i]
        )

    def _repaired(self, subsets: np.ndarray) -> np.ndarray:
        """The batch within the rules. A proposal of k features is filled up to that size again."""
        allowed = []
        for padded in subsets:
            subset = padded[padded >= 0]
            wanted = self.k if len(subset) == self.k else None
            allowed.append(self._constraints.repair(subset, self._preference, wanted))
        return as_batch(allowed)

    @cached_property
    def _preference(self) -> np.ndarray:
        return relevance_order(self._problem)

    def _score_toggled(self, base: np.ndarray, toggles: np.ndarray) -> np.ndarray:
        """Fitness of `base` with each of `toggles` added or removed."""
        if self._constraints.rules:
            return self._score(toggled_subsets(base, toggles))
        present = np.isin(toggles, base)
        sizes = len(base) + np.where(present, -1, 1)
        keys = self._tags[base].sum() + np.where(present, -self._tags[toggles], self._tags[toggles])
        return self._charge(
            keys,
            sizes,
            sizes,
            lambda new: self._inner.score_toggled(base, toggles[new]),
            lambda i: toggled_subsets(base, toggles[i : i + 1])[0],
        )

    def _charge(
        self,
        key_array: np.ndarray,
        sizes: np.ndarray,
        proposed_sizes: np.ndarray,
        measure: Callable[[np.ndarray], np.ndarray],
        subset_at: Callable[[int], np.ndarray],
    ) -> np.ndarray:
        room = self._room()
        keys, sizes = key_array[:room].tolist(), sizes[:room]
        if unseen := {key: i for i, key in enumerate(keys) if key not in self._cache}:
            new = np.fromiter(unseen.values(), np.intp, len(unseen))
            values = measure(new)
            self._keep_by_size(values.round(12), new, sizes, subset_at)
            if self._penalty:
                values = (1 - self._penalty) * values + self._penalty * (1 - sizes[new] / self.n_features)
            # Rounding makes equal scores equal, whatever order their folds were summed in.
            self._cache.update(zip(unseen, values.round(12).tolist(), strict=True))
        fitness = np.array([self._cache[key] for key in keys])
        is_complete = self.k is None or proposed_sizes[:room] == self.k
        self._keep_best(np.where(is_complete, fitness, -np.inf), sizes, subset_at)
        self._spend(len(keys))
        return fitness

    def _room(self) -> int | None:
        return None if self._budget is None else self._budget - self._proposals

    def _spend(self, count: int) -> None:
        self._proposals += count
        if count and self._best is not None:
            self._trace.append([self._proposals, self._best_fitness])
        if self._proposals == self._budget:
            raise BudgetSpent

    def _keep_by_size(
        self, scores: np.ndarray, new: np.ndarray, sizes: np.ndarray, subset_at: Callable[[int], np.ndarray]
    ) -> None:
        """`scores` are those of the batch's `new` subsets. The earlier subset wins a tie."""
        for i in np.flatnonzero(scores > self._score_by_size[sizes[new]]):
            size = int(sizes[new[i]])
            if scores[i] > self._score_by_size[size]:
                self._by_size[size], self._score_by_size[size] = subset_at(new[i])[:size].copy(), scores[i]

    def _keep_best(
        self, eligible: np.ndarray, sizes: np.ndarray, subset_at: Callable[[int], np.ndarray]
    ) -> None:
        """The smaller subset wins a tie, and then the earlier subset."""
        top = eligible.max(initial=-np.inf)
        if top > -np.inf and top >= self._best_fitness:
            tied = np.flatnonzero(eligible == top)
            best = int(tied[sizes[tied].argmin()])
            if self._best is None or top > self._best_fitness or sizes[best] < len(self._best):
                self._best, self._best_fitness = subset_at(best)[: sizes[best]].copy(), float(top)

    def _selection(self) -> Selection:
        if self._best is None:
            raise FsbenchError("The search proposed no subset with a feature in it.")
        by_size = [(self._by_size[size], float(self._score_by_size[size])) for size in sorted(self._by_size)]
        return Selection(
            self._best,
            None,
            self._best_fitness,
            len(self._cache) - 1 + self._screened,
            self._trace,
            by_size=by_size,
        )
