"""Rankers that pick one column at a time, for what it adds to those already picked. Scores are in nats."""

from dataclasses import dataclass, field
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from fsbench.core.capabilities import ANY_TARGET
from fsbench.core.dataset import Dataset
from fsbench.selectors.base import parameters
from fsbench.selectors.filters.binning import (
    Bins,
    Labels,
    class_information,
    equal_width_bins,
    supervised_bins,
    target_labels,
)
from fsbench.selectors.problem import Problem
from fsbench.selectors.ranker import Ranker, Ranking, tie_order


@dataclass
class _Progress:
    waiting: np.ndarray  # in the order that settles ties
    criteria: np.ndarray  # as they stood for the last pick
    picked: list[int] = field(default_factory=list)


@parameters
class _Greedy(Ranker):
    serves = ANY_TARGET
    takes_weights = takes_sparse = True

    bins: Annotated[
        Annotated[int, Field(ge=2, le=1000)] | Literal["mdl"],
        Field(description="equal-width bins per numeric column, or `mdl`"),
    ] = 10

    def _next_criteria(
        self, criteria: np.ndarray, relevance: np.ndarray, picked: list[int], bins: Bins, rows: Dataset
    ) -> np.ndarray:
        """Every feature's criterion, now that `picked` has grown by one."""
        raise NotImplementedError

    def _rank(self, problem: Problem, count: int) -> Ranking:
        """Picks are cached and timed one by one, so every k reuses them and is timed for k picks."""
        rows, key = problem.rows, self._step_key(problem)
        bins = supervised_bins(rows) if self.bins == "mdl" else equal_width_bins(rows, self.bins)
        relevance = rows.shared((key, "relevance"), lambda: class_information(bins, rows))
        state = rows.shared(key, lambda: _Progress(np.argsort(tie_order(problem, self.ties)), relevance))

        def pick() -> float:
            if state.picked:
                state.criteria = self._next_criteria(state.criteria, relevance, state.picked, bins, rows)
            waiting = state.waiting
            place = np.where(rows.constant[waiting], -np.inf, state.criteria[waiting].round(12)).argmax()
            state.picked.append(waiting[place])
            state.waiting = np.delete(waiting, place)
            return state.criteria[waiting[place]] * np.log(2)

        gains = [rows.shared((key, turn), pick) for turn in range(count)]
        order, scores = np.array(state.picked[:count]), np.full(rows.n_features, np.nan)
        scores[order] = gains
        return Ranking(order, scores)


def _redundancy(bins: Bins, feature: int) -> np.ndarray:
    return bins.information_with(bins.of(feature))


def _information_given(bins: Bins, feature: int, rows: Dataset) -> np.ndarray:
    """I(A; C | s) = I(A; s, C) - I(A; s)"""
    given, target = bins.of(feature), target_labels(rows)
    joint = Labels(given.codes * target.n_values + target.codes, given.n_values * target.n_values)
    return bins.information_with(joint) - bins.information_with(given)


@parameters
class MRMR(_Greedy):
    """Information about the target, less the mean information shared with the columns picked so far."""

    name = "mrmr"
    source = "Peng, Long and Ding (2005)"

    def _next_criteria(
        self, criteria: np.ndarray, relevance: np.ndarray, picked: list[int], bins: Bins, rows: Dataset
    ) -> np.ndarray:
        total = (relevance - criteria) * (len(picked) - 1) + _redundancy(bins, picked[-1])
        return relevance - total / len(picked)


@parameters
class JMI(_Greedy):
    """The information about the target in a column paired with each one picked so far, summed."""

    name = "jmi"
    source = "Yang and Moody (1999)"

    def _next_criteria(
        self, criteria: np.ndarray, relevance: np.ndarray, picked: list[int], bins: Bins, rows: Dataset
    ) -> np.ndarray:
        joint = relevance[picked[-1]] + _information_given(bins, picked[-1], rows)
        return joint if len(picked) == 1 else criteria + joint


@parameters
class CMIM(_Greedy):
    """The least information about the target that a column has, alone or given any one picked so far."""

    name = "cmim"
    source = "Fleuret (2004)"

    def _next_criteria(
        self, criteria: np.ndarray, relevance: np.ndarray, picked: list[int], bins: Bins, rows: Dataset
    ) -> np.ndarray:
        return np.minimum(criteria, _information_given(bins, picked[-1], rows))
