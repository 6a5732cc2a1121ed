"""Which column gives way when a subset breaks a rule, and its selector has no order of its own."""

import numpy as np

from fsbench.selectors.filters.moments import Anova
from fsbench.selectors.problem import Problem


def relevance_order(problem: Problem) -> np.ndarray:
    """The candidates by their F statistic on the training rows, best first."""
    return Anova()._rank(problem, problem.rows.n_features).order
