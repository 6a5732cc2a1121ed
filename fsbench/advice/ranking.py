"""Every column's score under one filter."""

import logging

import pandas as pd

from fsbench.core.capabilities import check_abilities
from fsbench.core.dataset import Dataset
from fsbench.errors import InputError
from fsbench.execution.context import make_problem
from fsbench.execution.recipes import SelectorRecipe
from fsbench.kernels.compiler import interpreting
from fsbench.selectors.base import BaseSelector
from fsbench.selectors.choose import choose
from fsbench.selectors.filters.greedy import CMIM, JMI, MRMR
from fsbench.selectors.ranker import Ranker, order_by_score

logger = logging.getLogger(__name__)

_WIDEST_IN_FULL, _MOST_PICKS = 25_000, 500
_TINY = 100_000  # rows × pairs of columns that Python ranks before numba could have loaded


def rank_columns(dataset: Dataset, recipe: SelectorRecipe, seed: int) -> pd.DataFrame:
    selector, problem = recipe.build(), make_problem(dataset, (seed,))
    check_abilities(selector, recipe.label, dataset)
    count = (recipe.own_k and recipe.own_k.count(dataset.n_features)) or _affordable(selector, dataset)
    found = None
    if not selector.wraps_model:
        with interpreting(dataset.n_rows * dataset.n_features * max(dataset.n_features, 10) <= _TINY):
            found = choose(selector, problem, count if recipe.follows_k or recipe.own_k else None)
    if found is None or found.scores is None:
        raise InputError(
            f'"{recipe.label}" picks a subset and gives no scores. '
            f"Use `fsbench select --method {recipe.name}`."
        )
    order = found.features
    if not isinstance(selector, Ranker):
        order = order_by_score(found.scores, problem, getattr(selector, "ties", "seeded"))
    return pd.DataFrame({"feature": [dataset.feature_names[j] for j in order], "score": found.scores[order]})


def _affordable(selector: BaseSelector, dataset: Dataset) -> int:
    """How many columns to rank. A greedy filter passes over the table once per pick."""
    if dataset.n_features <= _WIDEST_IN_FULL or not isinstance(selector, MRMR | JMI | CMIM):
        return dataset.n_features
    logger.warning(
        'Only the best %s of %s columns are ranked, as "%s" picks them one by one. --param k=N ranks more.',
        _MOST_PICKS,
        f"{dataset.n_features:,}",
        selector.name,
    )
    return _MOST_PICKS
