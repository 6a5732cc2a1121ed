"""How many rows a search looks at."""

from dataclasses import replace

import numpy as np

from fsbench.core.dataset import Dataset
from fsbench.core.splits import Split, inner_splits
from fsbench.models.base import Model
from fsbench.selectors.inner_cv import InnerValidation
from fsbench.selectors.problem import Problem

_ROWS_SCORED = 1500  # a smaller table is split again and again, until about this many rows are scored


def affordable(problem: Problem, model: Model) -> InnerValidation:
    """The inner splits: thinned for a long table, and repeated for a short one if the model is quick."""
    inner, random = problem.validation, problem.random("auto")
    rows, splits = inner.data, list(inner.splits)
    if rows.n_rows > model.reach[1]:
        splits = thinned_splits(problem, model.reach[1])
    elif inner.redrawable and model.compiled:
        for _ in range(min(_ROWS_SCORED // rows.n_rows, 10) - 1):
            splits += inner_splits(rows, len(inner.splits), random)
    return replace(inner, splits=splits, model=model)


def thinned_splits(problem: Problem, most_rows: int) -> list[Split]:
    """The inner splits, on a sample of about `most_rows` rows if the table has more."""
    inner = problem.validation
    kept = row_sample(inner.data, most_rows, problem.random("auto"))
    thinned = [(train[kept[train]], test[kept[test]]) for train, test in inner.splits]
    return [split for split in thinned if min(map(len, split))] or list(inner.splits)


def row_sample(rows: Dataset, size: int, random: np.random.Generator) -> np.ndarray:
    """A mask of about `size` random rows, with about ten or more of each class."""
    counts = np.bincount(rows.strata)[rows.strata]
    return random.random(rows.n_rows) < np.maximum(size / rows.n_rows, 10 / counts)
