"""Selectors that order the columns once, for every k."""

from typing import Annotated, Any, Literal, NamedTuple

import numpy as np
from pydantic import Field

from fsbench.selectors.base import Selector, parameters
from fsbench.selectors.problem import Problem, Selection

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
class Ranker(Selector):
    """Implement `_score`; or `_rank`, if each pick depends on the earlier ones."""

    k: Annotated[Any, Field(description="a count, a share such as `25%`, or `auto`")] = "25%"
    ties: TieRule = "seeded"

    def _score(self, problem: Problem) -> np.ndarray:
        """A finite score per feature, larger for better."""
        raise NotImplementedError

    def _rank(self, problem: Problem, count: int) -> Ranking:
        """At least the `count` best features. A longer ranking starts with the shorter one."""
        scores = self._score(problem)
        return Ranking(order_by_score(scores, problem, self.ties), scores)

    def _select(self, problem: Problem, k: int | None) -> Selection:
        assert k is not None
        order, scores = self._rank(problem, k)
        return Selection(order[:k], scores)
