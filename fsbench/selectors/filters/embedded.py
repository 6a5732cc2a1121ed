"""Rankers that read a fitted scikit-learn model. A nominal column's indicators are scored together."""

import warnings
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from fsbench.core.capabilities import ANY_TARGET
from fsbench.core.column_entries import dense_if_small, moments, row_counts
from fsbench.core.dataset import Dataset
from fsbench.core.encoding import Encoded, encode
from fsbench.core.seeds import integer_seed
from fsbench.models.estimators import Cost, Trees
from fsbench.selectors.base import parameters
from fsbench.selectors.filters.binning import ratio, unit_range
from fsbench.selectors.problem import Problem
from fsbench.selectors.ranker import Ranker, tie_order


def _standardised(rows: Dataset) -> Encoded:
    """A large sparse table is scaled but not centred, which would fill it in."""
    rows = dense_if_small(rows)
    if not rows.is_sparse:
        return encode(rows)
    squares = moments(rows.columns, np.zeros(rows.n_rows, np.int64), 1, rows)[1]
    scaled = rows.columns.multiply(
        np.sqrt(ratio(np.full_like(squares, row_counts(rows).sum()), squares))
    ).tocsr()
    # scikit-learn's solvers take only 32-bit positions.
    scaled.indices, scaled.indptr = scaled.indices.astype(np.int32), scaled.indptr.astype(np.int32)
    return Encoded(scaled, scaled[:, :0], np.arange(rows.n_features + 1))


def _sample_weight(rows: Dataset) -> np.ndarray | None:
    return None if rows.weights is None else row_counts(rows)


def _linear_fit(X: Any, problem: Problem, cost: float, l1: bool) -> tuple[np.ndarray, np.ndarray]:
    """Coefficients as (models, columns), and the slope of the loss along each.

    They minimise their L1 norm, or half their squared length, plus `cost` times the summed squared errors.
    """
    from sklearn.exceptions import ConvergenceWarning

    rows = problem.rows
    if rows.y.min() == rows.y.max():
        return np.zeros((1, X.shape[1])), np.zeros((1, X.shape[1]))
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        coefficients, errors = (_svm if rows.classes else _least_squares)(X, problem, cost, l1)
    return coefficients, -2 * (errors * row_counts(rows)[:, None]).T @ X


def _svm(X: Any, problem: Problem, cost: float, l1: bool) -> tuple[np.ndarray, np.ndarray]:
    """One class against the rest. An error is a row's shortfall of the margin, with its side's sign."""
    from sklearn.svm import LinearSVC

    y = problem.rows.y
    solver = {"penalty": "l1", "dual": False, "max_iter": 200} if l1 else {"dual": "auto"}
    model = LinearSVC(C=cost, tol=1e-3, random_state=integer_seed(problem.seed, "svm"), **solver)
    model.fit(X, y, _sample_weight(problem.rows))
    signs = np.where(y[:, None] == model.classes_[-len(model.coef_) :], 1.0, -1.0)
    return model.coef_, signs * np.maximum(1 - signs * (X @ model.coef_.T + model.intercept_), 0)


def _least_squares(X: Any, problem: Problem, cost: float, l1: bool) -> tuple[np.ndarray, np.ndarray]:
    """The lasso or ridge, on the standardised quantity."""
    from scipy.sparse import hstack, issparse
    from sklearn.linear_model import Lasso, Ridge

    rows, counts = problem.rows, row_counts(problem.rows)
    centred = rows.y - np.average(rows.y, weights=counts)
    y = centred / np.sqrt(np.average(centred**2, weights=counts))
    model, width = Lasso(1 / (2 * cost * counts.sum())) if l1 else Ridge(1 / (2 * cost)), X.shape[1]
    if l1 and issparse(X):
        # The solver's own intercept would touch every row at each step. A large constant is all but free.
        X = hstack([X, np.full((len(y), 1), 1000.0)], format="csc")
        model.set_params(fit_intercept=False, max_iter=200)
    model.fit(X, y, _sample_weight(rows))
    return model.coef_[None, :width], (y - model.predict(X))[:, None]


@parameters
class _Embedded(Ranker):
    serves = ANY_TARGET
    takes_weights = takes_sparse = True


@parameters
class L1(_Embedded):
    """Summed absolute weights in an L1-penalised linear SVM, or the lasso, on standardised columns.

    Columns left without weight score from −1 to 0, by how near they came to getting one.
    """

    name = "l1"
    source = "Bradley and Mangasarian (1998)"

    C: Cost = 0.1

    def _score(self, problem: Problem) -> np.ndarray:
        encoded = _standardised(problem.rows)
        weights, slopes = _linear_fit(encoded.train.T, problem, self.C, l1=True)
        sizes = np.add.reduceat(abs(weights).sum(axis=0), encoded.starts[:-1])
        pulls = np.maximum.reduceat(abs(slopes).max(axis=0), encoded.starts[:-1])
        return np.where(sizes > 0, sizes, np.minimum(self.C * pulls - 1, 0))


@parameters
class ForestImportance(_Embedded):
    """The mean decrease of Gini impurity, or of variance, in a random forest."""

    name = "forest"
    source = "Breiman (2001)"
    stochastic = True

    trees: Trees = 100

    def _score(self, problem: Problem) -> np.ndarray:
        from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

        rows, encoded, seed = problem.rows, _standardised(problem.rows), integer_seed(problem.seed, "forest")
        if rows.classes:
            forest, y = RandomForestClassifier(self.trees, random_state=seed), rows.y
        else:
            # A third of the columns at each split is the usual share. Trees stop early on tiny variances.
            forest = RandomForestRegressor(self.trees, max_features=1 / 3, random_state=seed)
            y = unit_range(rows.y[None])[0]
        importances = forest.fit(encoded.train.T, y, _sample_weight(rows)).feature_importances_
        return np.add.reduceat(importances, encoded.starts[:-1])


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
        encoded, n_features = _standardised(problem.rows), problem.rows.n_features
        left, ties = np.arange(n_features), tie_order(problem, self.ties)
        dropped: list[int] = []
        while len(left) > 1:
            columns = encoded.columns_of(left)
            weights, _ = _linear_fit(encoded.train[columns].T, problem, self.C, l1=False)
            sizes = np.bincount(encoded.owners[columns], (weights**2).sum(axis=0), n_features)[left]
            worst_first = left[np.lexsort((-ties[left], sizes, ~problem.rows.constant[left]))]
            count = max(int(self.step * len(left)), 1)
            dropped, left = [*dropped, *worst_first[:count]], np.sort(worst_first[count:])
        return np.argsort([*dropped, *left]).astype(float)
