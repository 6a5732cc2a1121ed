"""The default selector, which chooses a subset and its size for a given model."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from fsbench.core.capabilities import ANY_TARGET
from fsbench.core.dataset import Dataset
from fsbench.models.base import Model
from fsbench.parameters import AddedLater
from fsbench.selectors.auto import stepwise
from fsbench.selectors.auto.curve import Margins, best_order, has_curve, size_curve
from fsbench.selectors.auto.row_budget import thinned_splits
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
        # Accuracy, a study's default, is too coarse to compare sizes by: with a rare class they all tie.
        metric = None if problem.objective.name == data.outcome.default_metric else problem.metric
        sampled = replace(problem, metric=metric, inner=thinned_splits(problem, problem.model.reach[1]))
        if k:
            order, n_subsets = _once_for_all_sizes(problem, partial(best_order, sampled))
            return Selection(problem.constraints.cut(order, k), _reciprocal_ranks(order), None, n_subsets)
        curve, n_kept = size_curve(sampled, margins=self.margins), len(data.kept)
        features = np.searchsorted(data.candidates, curve.recommended.features[n_kept:])
        return Selection(features, _reciprocal_ranks(curve.order[n_kept:]), None, curve.n_subsets)


def _reciprocal_ranks(order: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.argsort(order))


def _once_for_all_sizes(
    problem: Problem, rank: Callable[[], tuple[np.ndarray, int]]
) -> tuple[np.ndarray, int]:
    """A study asks for several sizes on the same rows. A user's model or splits may not be hashable."""
    if problem.model is None or problem.model.is_users or not isinstance(problem.inner, int):
        return rank()
    key = "auto", problem.model, problem.seed, problem.objective.name, problem.inner
    return problem.rows.shared(key, rank)
