"""Selectors that order the columns once, for every k."""

from typing import Annotated, Literal, NamedTuple

import numpy as np
from pydantic import Field

from fsbench.selectors.base import STUDY_PARAMETERS, SizedSelector, parameters
from fsbench.selectors.inner_cv import as_batch
from fsbench.selectors.problem import Problem, Selection
from fsbench.selectors.sizes import size_ladder

# Beyond this, `k: auto` tries only all the columns: a greedy ranking that long would take too long.
_LONGEST_TRIAL = 500

TieRule = Annotated[
    Literal["seeded", "column"], Field(description="order of equal scores: `seeded` or `column`")
]


class Ranking(NamedTuple):
    order: np.ndarray  # best first
    scores: np.ndarray  # per feature; NaN for those that a greedy ranking did not reach


def tie_order(problem: Problem, ties: str) -> np.ndarray:
    """A distinct integer per feature; the lowest wins a tie."""
    count = problem.rows.n_features
    return np.arange(count) if ties == "column" else problem.random("ties").permutation(count)


def order_by_score(scores: np.ndarray, problem: Problem, ties: str) -> np.ndarray:
    """Features from best to worst, with constant ones last."""
    # Scores that differ by rounding alone are ties too.
    mantissa, exponent = np.frexp(scores)
    rounded = np.ldexp(mantissa.round(13), exponent)
    return np.lexsort((tie_order(problem, ties), -rounded, problem.rows.constant))


@parameters
class Ranker(SizedSelector):
    """Implement `_score`; or `_rank`, if each pick depends on the earlier ones."""

    ties: TieRule = "seeded"

    def _score(self, problem: Problem) -> np.ndarray:
        """A finite score per feature, larger for better."""
        raise NotImplementedError

    def _rank(self, problem: Problem, count: int) -> Ranking:
        """At least the `count` best features. A longer ranking starts with the shorter one."""

        def rank_all() -> Ranking:
            scores = self._score(problem)
            return Ranking(order_by_score(scores, problem, self.ties), scores)

        return problem.rows.shared(self._step_key(problem), rank_all)

    def _step_key(self, problem: Problem) -> tuple[object, ...]:
        """Names this selector's work on the rows, which is the same for every k."""
        own = {
            key: value for key, value in self.get_params(deep=False).items() if key not in STUDY_PARAMETERS
        }
        return "ranking", type(self), repr(own), problem.seed

    def _select(self, problem: Problem, k: int | None) -> Selection:
        fitness = None
        if k is None:
            k, fitness = self._best_size(problem)
        order, scores = self._rank_for_cut(problem, k)
        return Selection(problem.constraints.cut(order, k), scores, fitness)

    def _rank_for_cut(self, problem: Problem, k: int) -> Ranking:
        """A ranking that is long enough to give k features, though the rules may pass over some."""
        constraints, n_features = problem.constraints, problem.rows.n_features
        ranking = self._rank(problem, k)
        while len(ranking.order) < n_features and constraints.size(constraints.cut(ranking.order, k)) < k:
            ranking = self._rank(problem, min(2 * len(ranking.order), n_features))
        return ranking

    def _best_size(self, problem: Problem) -> tuple[int, float]:
        """The smallest size that does best when each inner split makes a ranking of its own."""
        inner, n_features = problem.validation, problem.rows.n_features
        sizes = size_ladder(min(problem.constraints.largest_size, _LONGEST_TRIAL), growth=1.2)
        everything = (
            [np.arange(n_features)] if n_features > sizes[-1] and not problem.constraints.rules else []
        )
        per_split = []
        for fold, scorer in zip(inner.folds(), inner.scorers, strict=True):
            within = problem.within(fold)
            order = self._rank_for_cut(within, sizes[-1]).order
            subsets = [within.constraints.cut(order, size) for size in sizes]
            per_split.append(
                inner.score_on(scorer, as_batch([s if len(s) else order[:1] for s in subsets] + everything))
            )
        means = np.mean(per_split, axis=0)
        best = means.round(12).argmax()
        return [*sizes, n_features][best], float(means[best])
