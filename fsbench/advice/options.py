"""What is asked of `select`, checked before the table is read."""

from __future__ import annotations

import logging
import re
from dataclasses import dataclass, replace
from numbers import Integral, Real
from pathlib import Path

import numpy as np

from fsbench.core.capabilities import check_target
from fsbench.core.dataset import Dataset
from fsbench.errors import InputError
from fsbench.models.bayes import NaiveBayes
from fsbench.models.metrics import DEFAULT_METRICS, find_metric
from fsbench.models.registry import default_model
from fsbench.names import fold_name
from fsbench.selectors.base import SizedSelector
from fsbench.selectors.error_control.ipss import IPSS
from fsbench.selectors.sizes import Size
from fsbench.study.config.methods import ModelRecipe, SelectorRecipe, read_model, read_selector
from fsbench.study.config.yaml_nodes import typed_method

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Question:
    selector: SelectorRecipe
    sizes: tuple[Size, ...]  # several are compared
    model: ModelRecipe | None  # None leaves it to the table, as for the metric
    metric: str | None
    within: float | None
    positive: str | None
    seed: int
    jobs: int | None

    @classmethod
    def read(
        cls,
        method: str | None = None,
        param: tuple[str, ...] = (),
        k: str | None = None,
        model: str | None = None,
        metric: str | None = None,
        fdr: float | None = None,
        within: float | None = None,
        positive: str | None = None,
        seed: int = 0,
        jobs: int | None = None,
    ) -> Question:
        """From the options as they are typed."""
        if not (isinstance(seed, Integral) and seed >= 0):
            raise InputError(f"--seed cannot be {seed!r}. Give a whole number, 0 or more.")
        if jobs is not None and not (isinstance(jobs, Integral) and jobs >= 1):
            raise InputError(f"--jobs cannot be {jobs!r}. Give a count of 1 or more.")
        if within is not None and not (isinstance(within, Real) and 0 <= within < np.inf):
            raise InputError(f"--within cannot be {within}. Give the score to give up, such as 0.01.")
        if fdr is not None:
            if not (isinstance(fdr, Real) and 0 < fdr < 1):
                raise InputError(f"--fdr cannot be {fdr}. Give a share between 0 and 1, such as 0.1.")
            if k is not None or within is not None or fold_name(method or IPSS.name) != IPSS.name:
                raise InputError(
                    "--fdr keeps every column that matters. Leave out --k, --within and --method."
                )
            method, param = IPSS.name, (*param, f"fdr={fdr}")
        selector = read_selector(typed_method("--method", method or "auto", param), {}, Path())
        return cls(
            *_sized(selector, k),
            read_model(typed_method("--model", model), Path()) if model else None,
            find_metric(metric).name if metric else None,
            within,
            positive,
            seed,
            jobs,
        )

    def model_for(self, dataset: Dataset) -> ModelRecipe:
        return self.model or read_model(
            typed_method("--model", default_model(dataset, deployed=True)), Path()
        )

    def metric_for(self, dataset: Dataset) -> str:
        """That of the JSON's `estimate`."""
        if self.metric:
            check_target((find_metric(self.metric).task,), self.metric, dataset)
        return self.metric or DEFAULT_METRICS[dataset.task]

    def lead_metric(self, dataset: Dataset) -> str:
        """The one that people are shown. Accuracy says little where one class is much the larger."""
        sizes = np.bincount(dataset.strata, dataset.weights)
        is_uneven = sizes.max() > 2 * sizes.min()
        return "auc" if is_uneven and not self.metric else self.metric_for(dataset)

    def search_metric(self, dataset: Dataset) -> str:
        """What selectors optimise: a proper score, unless accuracy is safe and was the first release's."""
        model = self.model_for(dataset).build()
        if self.metric or not dataset.classes or model.name == NaiveBayes.name:
            return self.metric_for(dataset)
        if model.additive:
            return "log_loss"
        return "accuracy" if self.lead_metric(dataset) == "accuracy" else "brier"


def _sized(recipe: SelectorRecipe, k: str | None) -> tuple[SelectorRecipe, tuple[Size, ...]]:
    selector = recipe.build()
    if not isinstance(selector, SizedSelector):
        if k is not None:
            logger.warning('"%s" sizes its own subset, so --k is ignored.', recipe.label)
        return recipe, (Size("auto"),)
    sizes = (recipe.own_k or Size("auto"),) if k is None else _parsed_sizes(k)
    for size in sizes:
        selector.check_size(size)
    return replace(recipe, own_k=sizes[0] if recipe.own_k else None), sizes


def _parsed_sizes(k: str) -> tuple[Size, ...]:
    has_decimal_comma = re.fullmatch(r"\d*,\d+ ?%", k.strip())
    sizes = tuple(dict.fromkeys(map(Size.parse, [k] if has_decimal_comma else k.split(","))))
    if len(sizes) > 1 and any(size.is_open for size in sizes):
        raise InputError(f"--k {k} mixes sizes with auto or free. To compare sizes, list counts or shares.")
    return sizes
