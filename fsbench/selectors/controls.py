"""The baselines that any selector must beat."""

from collections.abc import Sequence
from typing import Annotated

import numpy as np
from pydantic import Field

from fsbench.core.capabilities import ANY_TARGET
from fsbench.errors import InputError
from fsbench.names import match_name, suggest
from fsbench.selectors.base import BaseSelector, parameters
from fsbench.selectors.problem import Problem, Selection
from fsbench.selectors.ranker import Ranker


@parameters
class AllFeatures(BaseSelector):
    """Keep every column, whatever the rules on subsets, as the baseline that selection must match."""

    name = "all"
    obeys_rules = False
    serves, takes_weights, takes_sparse = ANY_TARGET, True, True

    def _select(self, problem: Problem, k: int | None) -> Selection:
        return Selection(np.arange(problem.rows.n_features))


@parameters
class RandomFeatures(Ranker):
    """Keep k columns drawn at random, anew for each split. Constant columns come last."""

    name = "random"
    serves, takes_weights, takes_sparse = ANY_TARGET, True, True
    stochastic = True

    def _score(self, problem: Problem) -> np.ndarray:
        return problem.random("random scores").random(problem.rows.n_features)


@parameters
class FixedFeatures(BaseSelector):
    """Keep the columns named in `features`, such as an expert's choice or a published subset."""

    name = "fixed"
    serves, takes_weights, takes_sparse = ANY_TARGET, True, True

    features: Annotated[
        tuple[str, ...] | str | None,
        Field(description="column names, or for an array their positions; none means the first column"),
    ] = None

    def _select(self, problem: Problem, k: int | None) -> Selection:
        names, constraints = problem.training.train.feature_names, problem.constraints
        wanted = (self.features,) if isinstance(self.features, str) else self.features or names[:1]
        positions = []
        for typed in _with_commas_restored(list(wanted), names):
            if (name := match_name(typed, names)) is None:
                raise InputError(f'"fixed" finds no selectable column "{typed}". {suggest(typed, names)}')
            positions.append(names.index(name))
        features = np.flatnonzero(np.isin(constraints.candidates, positions))
        if not constraints.allows(features):
            raise InputError(f'The columns listed for "fixed" break a rule: {constraints.breach(features)}.')
        return Selection(features)


def _with_commas_restored(typed: list[str], names: Sequence[str]) -> list[str]:
    """A command line splits a list at every comma, even inside a column's name."""
    for name in sorted((name for name in names if "," in name), key=len, reverse=True):
        parts = [part.strip() for part in name.split(",")]
        starts = [start for start in range(len(typed)) if typed[start : start + len(parts)] == parts]
        if starts and not set(parts) <= set(names):
            typed = [*typed[: starts[0]], name, *typed[starts[0] + len(parts) :]]
    return typed
