"""ReliefF, and RReliefF for a numeric target."""

from typing import Annotated

import numpy as np
from pydantic import Field

from fsbench.core.capabilities import ANY_TARGET
from fsbench.models.screening.columns import numeric_blocks, unit_range
from fsbench.selectors.base import parameters
from fsbench.selectors.problem import Problem
from fsbench.selectors.ranker import Ranker


@parameters
class ReliefF(Ranker):
    """How much more a column differs from a row's nearest rows of other classes than of its own.

    For a numeric target, the score is how much more the column differs between near rows whose targets
    differ than between near rows whose targets agree.
    """

    name = "relieff"
    source = "Kononenko (1994)"
    serves = ANY_TARGET

    neighbors: Annotated[int, Field(ge=1, le=10_000, description="nearest rows taken from each class")] = 10
    samples: Annotated[int | None, Field(ge=1, description="rows whose neighbours count; none means all")] = (
        None
    )

    def _score(self, problem: Problem) -> np.ndarray:
        from fsbench.kernels.relieff import relieff_weights  # loads numba

        rows = problem.rows
        by_class, nominal = np.argsort(rows.strata, kind="stable"), rows.n_levels > 0
        values, n_numeric = np.empty((rows.n_rows, rows.n_features)), 0
        for features, block in numeric_blocks(rows):
            values[:, n_numeric : n_numeric + len(features)] = unit_range(block).T[by_class]
            n_numeric += len(features)
        values[:, n_numeric:] = rows.columns[nominal].T[by_class]
        sampled = np.arange(rows.n_rows)
        if self.samples is not None and self.samples < rows.n_rows:
            sampled = np.sort(problem.random("relieff").choice(sampled, self.samples, replace=False))
        sizes, weights = np.unique(rows.strata, return_counts=True)[1], np.empty(rows.n_features)
        target = rows.outcome.in_unit_range()
        weights[np.argsort(nominal, kind="stable")] = relieff_weights(
            values, n_numeric, sizes, target, sampled, self.neighbors
        )
        return weights
