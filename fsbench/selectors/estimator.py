"""Selectors as scikit-learn estimators, which is what users get in Python.

This module stands apart because importing scikit-learn takes longer than many commands do.
"""

import copy
import types
import warnings
from dataclasses import replace
from functools import cache
from numbers import Integral
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.utils import check_random_state

from fsbench.core.capabilities import check_abilities
from fsbench.models.metrics import make_metric
from fsbench.models.registry import default_model, make_model
from fsbench.parameters import check_parameters
from fsbench.selectors.base import BaseSelector, SizedSelector
from fsbench.selectors.choose import choose
from fsbench.selectors.fit_input import FitInput, read_fit_input
from fsbench.selectors.problem import Problem
from fsbench.selectors.sizes import Size
from fsbench.selectors.transformer import SupportTransformer


class Estimator(SupportTransformer, BaseSelector):
    # With metadata routing on, groups arrive unasked, and weights after `set_fit_request`.
    __metadata_request__fit: ClassVar[dict[str, bool]] = {"groups": True, "sample_weight": False}

    def fit(self, X: Any, y: Any, groups: Any = None, **per_row: Any) -> Self:
        """Choose columns of X: an array, sparse matrix, pandas or polars frame, read as a file would be.

        Inner folds keep `groups` whole. `sample_weight` is for the selectors that can honour it. It is not
        in the signature, from which scikit-learn would conclude that all can.
        """
        weights = per_row.pop("sample_weight", None)
        if per_row:
            raise TypeError(f"fit() got an unexpected keyword argument '{next(iter(per_row))}'")
        checked = check_parameters(type(self), self.name, self.get_params(deep=False))
        X, named = self._validated(X, y), hasattr(self, "feature_names_in_")
        given = read_fit_input(X, y, groups, weights, checked.get("task"), named)
        check_abilities(self, self.name or type(self).__name__, given.dataset)
        # scikit-learn wants parameters left as they were given, so a twin takes their checked values.
        twin = copy.copy(self)
        twin.__dict__.update(checked)
        state = self.random_state
        seed = int(state) if isinstance(state, Integral) else int(check_random_state(state).randint(2**31))
        selection = choose(twin, *_posed(twin, Problem.of(given.dataset, (seed,)), given))
        self.__dict__.update({key: value for key, value in vars(twin).items() if key not in checked})
        self.support_ = np.isin(np.arange(X.shape[1]), given.columns[selection.features])
        if selection.scores is not None:
            self.scores_ = given.per_column(selection.scores)
        if selection.q_values is not None:
            self.q_values_ = given.per_column(selection.q_values)
        if selection.evaluations is not None:
            self.n_evaluations_, self.fitness_ = selection.evaluations, selection.fitness
        return self


def _posed(selector: BaseSelector, problem: Problem, given: FitInput) -> tuple[Problem, int | None]:
    """The problem and k outside a study, by the selector's own parameters."""
    if not isinstance(selector, SizedSelector):
        return problem, None
    data, size = given.dataset, Size.parse(selector.k)
    selector.check_size(size)
    if size.exceeds(data.n_features):
        warnings.warn(f"k = {size.text} is capped at the {data.n_features} columns.", stacklevel=3)
    if selector.wraps_model or size.is_open:
        model = make_model(default_model(data) if selector.classifier is None else selector.classifier)
        check_abilities(model, model.name, data)
        problem = replace(problem, model=model, inner=given.inner(selector.cv))
        if selector.metric is not None:
            problem = replace(problem, metric=make_metric(selector.metric, data))
    return problem, size.count(data.n_features)


@cache
def estimator_class(cls: type) -> type[Estimator]:
    """The subclass of `cls` that can fit and transform. These inherit from each other as their parents do."""
    if issubclass(cls, Estimator):
        return cls
    parents = [estimator_class(base) for base in cls.__bases__ if BaseSelector in base.__mro__]
    bases = (cls, *parents) if parents else (Estimator,)
    # By this module and qualified name, pickle finds the class again.
    facts = {"__module__": cls.__module__, "__qualname__": f"{cls.__qualname__}.for_scikit_learn"}
    return types.new_class(
        cls.__name__, bases, exec_body=lambda body: body.update(facts, __doc__=cls.__doc__)
    )
