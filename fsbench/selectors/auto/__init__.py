"""Our own selector: a subset and its size, for the model at hand."""

from typing import Annotated, Any

import numpy as np
from pydantic import Field

from fsbench.core.capabilities import ANY_TARGET
from fsbench.core.dataset import Dataset
from fsbench.models.base import Model
from fsbench.selectors.auto import elimination, stepwise
from fsbench.selectors.base import SizedSelector, parameters
from fsbench.selectors.problem import Problem, Selection


@parameters
class Auto(SizedSelector):
    """Picks the subset and its size for the model, from training rows alone.

    With `lightgbm` or `linear`, it refits that model and drops the columns that its held-out loss owes least
    to, while the evidence supports it. With another classifier, filters make a shortlist and stepwise
    searches pick from it. A score is a column's reciprocal rank.
    """

    name = "auto"
    serves, takes_weights, takes_sparse = ANY_TARGET, True, True
    follows_k = False
    takes_free = True
    wraps_model = True

    k: Annotated[Any, Field(description="auto, or a count or share to keep")] = "auto"
    tolerance: Annotated[float, Field(ge=0, le=1, description="score given up for a smaller subset")] = 0.002

    def _planned_proposals(self, n_features: int, k: int | None) -> int:
        return min(n_features, 300) * (k or min(n_features, 60))

    def _revision_with(self, model: Model, data: Dataset) -> int:
        return 2 if model.additive or not data.classes else 1

    def _select(self, problem: Problem, k: int | None) -> Selection:
        assert problem.model is not None
        if problem.model.additive:
            path = elimination.eliminate(problem, problem.model)
            scores = 1 / (1 + np.argsort(path.order))
            return Selection(path.order[: k or path.size(self.tolerance)], scores, None, len(path.steps))
        if problem.rows.classes:
            return stepwise.select(problem, k, self.tolerance)
        return elimination.judge_paths(problem, k, self.tolerance)
