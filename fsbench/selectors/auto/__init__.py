"""The default selector, which chooses a subset and its size for a given model."""

from typing import Annotated, Any

import numpy as np
from pydantic import Field

from fsbench.core.capabilities import ANY_TARGET
from fsbench.core.dataset import Dataset
from fsbench.models.base import Model
from fsbench.parameters import AddedLater
from fsbench.selectors.auto import stepwise
from fsbench.selectors.auto.curve import Margins, has_curve, size_curve
from fsbench.selectors.base import SizedSelector, parameters
from fsbench.selectors.problem import Problem, Selection


@parameters
class Auto(SizedSelector):
    """Chooses the subset and its size for the model, from training rows alone.

    Each inner fold ranks the columns by recursive elimination or the lasso, and the model scores each size on
    the held-out rows. The smallest size whose loss is too small to matter is kept. For the built-in
    classifiers other than `lightgbm` and `linear`, stepwise searches pick from a shortlist that filters make.
    A score is a column's reciprocal rank.
    """

    name = "auto"
    serves, takes_weights, takes_sparse = ANY_TARGET, True, True
    follows_k = False
    takes_free = True
    wraps_model = True

    k: Annotated[Any, Field(description="auto, or a count or share to keep")] = "auto"
    tolerance: Annotated[float, Field(ge=0, le=1, description="score given up for a smaller subset")] = 0.002
    cautious: Annotated[
        bool, AddedLater(False), Field(description="keep the longer list that has next to no loss")
    ] = False

    @property
    def margins(self) -> Margins:
        """`tolerance` can widen the size curve's margins, but not narrow them."""
        recommended, cautious = (max(share, self.tolerance) for share in Margins())
        return Margins(cautious if self.cautious else recommended, cautious)

    def _planned_proposals(self, n_features: int, k: int | None) -> int:
        return min(n_features, 300) * (k or min(n_features, 60))

    def _revision_with(self, model: Model, data: Dataset) -> int:
        return 3 if has_curve(model, data) else 1

    def _select(self, problem: Problem, k: int | None) -> Selection:
        assert problem.model is not None
        data = problem.training.train
        if not has_curve(problem.model, data):
            return stepwise.select(problem, k, self.tolerance)
        curve = size_curve(problem, [k] if k else [], margins=self.margins)
        point, n_kept = curve.at(k) if k else curve.recommended, len(data.kept)
        features = np.searchsorted(data.candidates, point.features[n_kept:])
        scores = 1 / (1 + np.argsort(curve.order[n_kept:]))
        return Selection(features, scores, None, curve.n_fits // len(curve.splits))
