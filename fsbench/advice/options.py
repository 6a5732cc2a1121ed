"""What is asked of `select`, checked before the table is read."""

from __future__ import annotations

import logging
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from numbers import Integral, Real
from typing import Any

import numpy as np

from fsbench.core.dataset import Dataset
from fsbench.errors import InputError
from fsbench.execution.recipes import MetricRecipe, ModelRecipe, SelectorRecipe
from fsbench.execution.resolve import metric_recipe, model_recipe, selector_recipe, typed_parameters
from fsbench.models.boosting import LightGBM
from fsbench.models.registry import default_model, lighter_settings
from fsbench.names import fold_name
from fsbench.selectors.auto import Auto
from fsbench.selectors.base import SizedSelector
from fsbench.selectors.error_control.ipss import IPSS
from fsbench.selectors.sizes import Size

logger = logging.getLogger(__name__)

QUESTION_OPTIONS = (
    "method",
    "param",
    "k",
    "model",
    "model_param",
    "metric",
    "cv",
    "fdr",
    "within",
    "positive",
    "seed",
    "jobs",
)

Spelling = Callable[[str], str]  # how a message names an option


def as_keyword(option: str) -> str:
    return f"`{option}=`"


def as_flag(option: str) -> str:
    return "--folds" if option == "cv" else f"--{option.replace('_', '-')}"


@dataclass(frozen=True)
class Question:
    """How to select and how to judge, whatever the table."""

    selector: SelectorRecipe
    sizes: tuple[Size, ...]  # several are compared
    model: ModelRecipe | None  # None leaves it to the table, as for the metric
    model_parameters: dict[str, Any]
    metric: MetricRecipe | None
    cv: Any  # a count of folds, a splitter, or (train, test) pairs
    within: float | None
    names_positive: bool  # whether the user named the positive class
    seed: int
    jobs: int | None
    spell: Spelling = as_keyword

    @classmethod
    def read(
        cls,
        method: Any = None,
        param: Any = None,
        k: Any = None,
        model: Any = None,
        model_param: Any = None,
        metric: Any = None,
        cv: Any = None,
        fdr: float | None = None,
        within: float | None = None,
        positive: Any = None,
        seed: int = 0,
        jobs: int | None = None,
        spell: Spelling = as_keyword,
    ) -> Question:
        """Check the options of `fsbench.select`, whose docstring explains them."""
        if not (isinstance(seed, Integral) and seed >= 0):
            raise InputError(f"{spell('seed')} cannot be {seed!r}. Give a whole number, 0 or more.")
        if jobs is not None and not (isinstance(jobs, Integral) and jobs >= 1):
            raise InputError(f"{spell('jobs')} cannot be {jobs!r}. Give a count of 1 or more.")
        if within is not None and not (isinstance(within, Real) and 0 <= within < np.inf):
            raise InputError(
                f"{spell('within')} cannot be {within}. Give the score to give up, such as 0.01."
            )
        if isinstance(cv, Integral) and int(cv) < 2:
            raise InputError(f"{spell('cv')} cannot be {cv}. Give 2 folds or more.")
        parameters = _parameters(param, method)
        if fdr is not None:
            if not (isinstance(fdr, Real) and 0 < fdr < 1):
                raise InputError(
                    f"{spell('fdr')} cannot be {fdr}. Give a share between 0 and 1, such as 0.1."
                )
            if k is not None or within is not None or fold_name(str(method or IPSS.name)) != IPSS.name:
                raise InputError(
                    f"{spell('fdr')} keeps every column that matters. "
                    f"Leave out {spell('k')}, {spell('within')} and {spell('method')}."
                )
            method, parameters = IPSS.name, parameters | {"fdr": fdr}
        selector = selector_recipe("auto" if method is None else method, parameters)
        model_parameters = _parameters(model_param)
        return cls(
            *_sized(selector, k, spell),
            None if model is None else model_recipe(model, model_parameters),
            model_parameters,
            None if metric is None else metric_recipe(metric),
            list(cv) if isinstance(cv, Iterator) else cv,
            within,
            positive is not None,
            int(seed),
            jobs,
            spell,
        )

    @property
    def has_own_splits(self) -> bool:
        return not (self.cv is None or isinstance(self.cv, Integral))

    def model_for(self, dataset: Dataset) -> ModelRecipe:
        if self.model:
            return self.model
        name = default_model(dataset, deployed=True)
        is_refitted_often = name == LightGBM.name and self.selector.name == Auto.name
        settings = self.model_parameters or (lighter_settings(dataset) if is_refitted_often else {})
        return model_recipe(name, settings)


def _parameters(given: Any, method: Any = None) -> dict[str, Any]:
    """From a mapping, or from KEY=VALUE texts."""
    if isinstance(given, Mapping):
        return dict(given)
    texts = [given] if isinstance(given, str) else list(given or ())
    return typed_parameters(texts, method if isinstance(method, str) else None)


def _sized(recipe: SelectorRecipe, k: Any, spell: Spelling) -> tuple[SelectorRecipe, tuple[Size, ...]]:
    selector = recipe.build()
    if not isinstance(selector, SizedSelector):
        if k is not None:
            logger.warning('"%s" sizes its own subset, so %s is ignored.', recipe.label, spell("k"))
        return recipe, (Size("auto"),)
    sizes = (recipe.own_k or Size("auto"),) if k is None else _parsed_sizes(k)
    if not sizes or (len(sizes) > 1 and any(size.is_open for size in sizes)):
        fault = "mixes sizes with auto or free" if sizes else "lists no size"
        raise InputError(f"{spell('k')} {fault}. To compare sizes, list counts or shares.")
    for size in sizes:
        selector.check_size(size)
    return replace(recipe, own_k=sizes[0] if recipe.own_k else None), sizes


def _parsed_sizes(k: Any) -> tuple[Size, ...]:
    if isinstance(k, str):
        has_decimal_comma = re.fullmatch(r"\d*,\d+ ?%", k.strip())
        k = [k] if has_decimal_comma else k.split(",")
    return tuple(dict.fromkeys(map(Size.parse, k if isinstance(k, Iterable) else [k])))
