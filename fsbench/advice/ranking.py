"""Every column's score under one filter."""

import pandas as pd

from fsbench.data.dataset import Dataset
from fsbench.errors import InputError
from fsbench.experiment.methods import SelectorRecipe
from fsbench.prepare.impute import RawRows
from fsbench.selectors.problem import Problem
from fsbench.selectors.ranker import Ranker, order_by_score


def rank_columns(dataset: Dataset, recipe: SelectorRecipe, seed: int) -> pd.DataFrame:
    selector = recipe.build()
    rows = RawRows.build(dataset.columns, dataset.y, dataset.levels, dataset.groups).whole()
    problem = Problem(rows, (seed,), dataset.feature_names)
    if isinstance(selector, Ranker):
        count = recipe.own_k.count(rows.n_features) if recipe.own_k else None
        order, scores = selector._rank(problem, count or rows.n_features)
        order = order[:count]
    elif not selector.wraps_classifier and (found := selector._select(problem, None).scores) is not None:
        order, scores = order_by_score(found, problem, getattr(selector, "ties", "seeded")), found
    else:
        raise InputError(
            f'"{recipe.label}" picks a subset and gives no scores. '
            f"Use `fsbench select --method {recipe.name}`."
        )
    return pd.DataFrame({"feature": [dataset.feature_names[j] for j in order], "score": scores[order]})
