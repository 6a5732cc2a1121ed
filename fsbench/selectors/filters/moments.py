"""Rankers from means and variances. A nominal column is scored whole."""

import numpy as np

from fsbench.core.capabilities import ANY_TARGET
from fsbench.core.dataset import SURVIVAL
from fsbench.models.screening.squares import correlation_ratios, f_statistics, variances
from fsbench.models.survival.score_test import score_statistics
from fsbench.selectors.base import parameters
from fsbench.selectors.problem import Problem
from fsbench.selectors.ranker import Ranker


@parameters
class _FromMoments(Ranker):
    serves = ANY_TARGET
    takes_weights = takes_sparse = True


@parameters
class Anova(_FromMoments):
    """The F statistic of a one-way ANOVA, or of a linear regression of a numeric target on the column."""

    name = "anova"
    source = "Fisher (1925)"

    def _score(self, problem: Problem) -> np.ndarray:
        return f_statistics(problem.rows)


@parameters
class Correlation(_FromMoments):
    """Pearson's |r| with numbers or two classes; the correlation ratio η with more classes or levels."""

    name = "correlation"
    source = "Pearson (1905)"

    def _score(self, problem: Problem) -> np.ndarray:
        return correlation_ratios(problem.rows)


@parameters
class Variance(_FromMoments):
    """A column's variance in its own units, or its Gini impurity if nominal. The target plays no part."""

    name = "variance"

    def _score(self, problem: Problem) -> np.ndarray:
        return variances(problem.rows)


@parameters
class CoxScore(_FromMoments):
    """The score test of a Cox model with this column alone, which is the log-rank test for a nominal column.

    A score is the χ² statistic. With more than two levels, it is the χ² on one degree of freedom that has the
    same p-value, so that many levels give no advantage.
    """

    name = "cox"
    source = "Cox (1972)"
    serves = (SURVIVAL,)

    def _score(self, problem: Problem) -> np.ndarray:
        return score_statistics(problem.imputed_rows)
