"""Rankers that read a fitted model. A nominal column's indicators are scored together."""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from fsbench.core.capabilities import ANY_TARGET
from fsbench.core.seeds import integer_seed
from fsbench.models.estimators import Cost, Trees
from fsbench.models.screening.fits import forest_importances, l1_fit, linear_fit, standardised
from fsbench.parameters import AddedLater
from fsbench.selectors.base import parameters
from fsbench.selectors.problem import Problem
from fsbench.selectors.ranker import Ranker, tie_order


@parameters
class _Embedded(Ranker):
    serves = ANY_TARGET
    takes_weights = takes_sparse = True


@parameters
class L1(_Embedded):
    """Absolute coefficients of an L1-penalised linear SVM, lasso or Cox lasso, on standardised columns.

    A column whose coefficient is zero scores from −1 to 0, by how near it came to entering the model.
    """

    name = "l1"
    source = "Bradley and Mangasarian (1998)"

    C: Cost = 0.1

    def _score(self, problem: Problem) -> np.ndarray:
        sizes, gradients = l1_fit(problem.imputed_rows, self.C, integer_seed(problem.seed, "svm"))
        return np.where(sizes > 0, sizes, np.minimum(gradients - 1, 0))


@parameters
class ForestImportance(_Embedded):
    """The mean decrease of Gini impurity, or of variance, in a random forest."""

    name = "forest"
    source = "Breiman (2001)"
    stochastic = True

    trees: Trees = 100
    convention: Annotated[
        Literal["r", "sklearn"],
        Field(description="a regression split tries a third of the columns (`r`) or all (`sklearn`)"),
        AddedLater("r"),
    ] = "r"

    def _score(self, problem: Problem) -> np.ndarray:
        share = 1.0 if self.convention == "sklearn" else 1 / 3
        return forest_importances(problem.rows, self.trees, integer_seed(problem.seed, "forest"), share)


@parameters
class RFE(_Embedded):
    """Refit a linear SVM or ridge on standardised columns, each time dropping those of least weight.

    A score is the number of columns that were dropped earlier.
    """

    name = "rfe"
    source = "Guyon, Weston, Barnhill and Vapnik (2002)"

    C: Cost = 1.0
    step: Annotated[float, Field(ge=0, lt=1, description="share dropped per fit; at least one column")] = 0.2

    def _score(self, problem: Problem) -> np.ndarray:
        encoded, n_features = standardised(problem.rows), problem.rows.n_features
        left, ties = np.arange(n_features), tie_order(problem, self.ties)
        seed = integer_seed(problem.seed, "svm")
        dropped: list[int] = []
        while len(left) > 1:
            columns = encoded.columns_of(left)
            weights, _ = linear_fit(encoded.train[columns].T, problem.rows, self.C, l1=False, seed=seed)
            sizes = np.bincount(encoded.owners[columns], (weights**2).sum(axis=0), n_features)[left]
            worst_first = left[np.lexsort((-ties[left], sizes, ~problem.rows.constant[left]))]
            count = max(int(self.step * len(left)), 1)
            dropped, left = [*dropped, *worst_first[:count]], np.sort(worst_first[count:])
        return np.argsort([*dropped, *left]).astype(float)
