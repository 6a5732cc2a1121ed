"""The outcome of selecting and cross-validating, by whichever route."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from fsbench.advice.evaluation.cv_scores import CrossValidated
from fsbench.advice.evaluation.fold_work import score_subsets
from fsbench.advice.evaluation.setup import Setup
from fsbench.models.metrics import Metric
from fsbench.selectors.auto.curve import SizeCurve


class Candidate(NamedTuple):
    """A list from all rows, and what the same procedure gave in each fold."""

    features: np.ndarray
    subsets: Sequence[np.ndarray]
    scores: CrossValidated


def no_optimism(metric: Metric, cautious: bool = False) -> float:
    return 0.0


@dataclass(frozen=True, eq=False)
class Trial:
    setup: Setup
    chosen: Candidate
    curve: list[Candidate]  # by ascending size; the last has all the columns
    order: np.ndarray  # every feature, best first
    feature_scores: np.ndarray
    score_kind: str
    margin: float  # the largest loss in the lead metric that is too small to matter
    q_values: np.ndarray | None = None
    cautious: Candidate | None = None
    # How much too good the chosen list's score is, or the cautious list's, for being picked from the curve
    optimism: Callable[..., float] = no_optimism
    size_curve: SizeCurve | None = None  # its folds' rankings serve again under other rules

    @property
    def everything(self) -> Candidate:
        return self.curve[-1]


def cross_validate(
    setup: Setup, lists: Sequence[tuple[np.ndarray, Sequence[np.ndarray]]], share: float
) -> list[Candidate]:
    """Score some lists, each given with its subset in every fold."""
    calls = [
        (partial(score_subsets, [subsets[fold] for _, subsets in lists]), fold)
        for fold in range(len(setup.rows.splits))
    ]
    by_list = zip(*setup.run(calls, share), strict=True)
    return [
        Candidate(*each, CrossValidated(setup.rows, folds))
        for each, folds in zip(lists, by_list, strict=True)
    ]


def smallest_within(setup: Setup, offered: Sequence[Candidate]) -> Candidate:
    """The shortest list whose score is within the user's distance of the best; with none given, the best."""
    merits = [setup.lead.direction * (each.scores.estimate(setup.lead) or 0) for each in offered]
    enough = max(merits) - (setup.question.within or 0) - 1e-12
    passing = (each for each, merit in zip(offered, merits, strict=True) if merit >= enough)
    return min(passing, key=lambda each: len(each.features))
