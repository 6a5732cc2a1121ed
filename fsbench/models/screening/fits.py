"""The models whose coefficients or importances the embedded filters read."""

import warnings
from typing import Any

import numpy as np

from fsbench.core.column_entries import dense_if_small, moments, row_counts
from fsbench.core.dataset import SURVIVAL, Dataset
from fsbench.core.encoding import Encoded, encode
from fsbench.models.lasso import lasso_path
from fsbench.models.screening.columns import ratio, unit_range


def l1_fit(rows: Dataset, cost: float, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Each feature's summed absolute coefficients, and the loss's largest gradient over the penalty.

    The loss is the squared hinge, the squared error, or twice Cox's negative log partial likelihood.
    """
    if rows.task == SURVIVAL:
        *_, fit = lasso_path(rows, last_penalty=1 / (2 * cost), tolerance=1e-9)
        return fit.sizes, fit.gradients
    encoded = standardised(rows)
    weights, slopes = linear_fit(encoded.train.T, rows, cost, l1=True, seed=seed)
    sizes = np.add.reduceat(abs(weights).sum(axis=0), encoded.starts[:-1])
    return sizes, cost * np.maximum.reduceat(abs(slopes).max(axis=0), encoded.starts[:-1])


def forest_importances(rows: Dataset, trees: int, seed: int, regression_share: float = 1 / 3) -> np.ndarray:
    """Each feature's mean decrease of impurity, summed over a nominal feature's indicators.

    A split tries `regression_share` of the columns for a numeric target, and their square root for classes.
    """
    from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

    encoded = standardised(rows)
    if rows.classes:
        forest, y = RandomForestClassifier(trees, random_state=seed), rows.y
    else:
        forest = RandomForestRegressor(trees, max_features=regression_share, random_state=seed)
        y = unit_range(rows.y[None])[0]  # the trees would stop early on a target of tiny variance
    importances = forest.fit(encoded.train.T, y, _sample_weight(rows)).feature_importances_
    return np.add.reduceat(importances, encoded.starts[:-1])


def standardised(rows: Dataset) -> Encoded:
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


def linear_fit(X: Any, rows: Dataset, cost: float, l1: bool, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Coefficients as (models, columns), and the slope of the loss along each.

    They minimise their L1 norm, or half their squared length, plus `cost` times the summed squared errors.
    """
    from sklearn.exceptions import ConvergenceWarning

    if rows.y.min() == rows.y.max():
        return np.zeros((1, X.shape[1])), np.zeros((1, X.shape[1]))
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        coefficients, errors = (_svm if rows.classes else _least_squares)(X, rows, cost, l1, seed)
    return coefficients, -2 * (errors * row_counts(rows)[:, None]).T @ X


def _svm(X: Any, rows: Dataset, cost: float, l1: bool, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """One class against the rest. An error is a row's shortfall of the margin, with its side's sign."""
    from sklearn.svm import LinearSVC

    y = rows.y
    solver = {"penalty": "l1", "dual": False, "max_iter": 200} if l1 else {"dual": "auto"}
    model = LinearSVC(C=cost, tol=1e-3, random_state=seed, **solver)
    model.fit(X, y, _sample_weight(rows))
    signs = np.where(y[:, None] == model.classes_[-len(model.coef_) :], 1.0, -1.0)
    return model.coef_, signs * np.maximum(1 - signs * (X @ model.coef_.T + model.intercept_), 0)


def _least_squares(X: Any, rows: Dataset, cost: float, l1: bool, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """The lasso or ridge, on the standardised target."""
    from scipy.sparse import hstack, issparse
    from sklearn.linear_model import Lasso, Ridge

    counts = row_counts(rows)
    centred = rows.y - np.average(rows.y, weights=counts)
    y = centred / np.sqrt(np.average(centred**2, weights=counts))
    model, width = Lasso(1 / (2 * cost * counts.sum())) if l1 else Ridge(1 / (2 * cost)), X.shape[1]
    if l1 and issparse(X):
        # The solver's intercept would touch every row at each step. A large constant is barely penalised.
        X = hstack([X, np.full((len(y), 1), 1000.0)], format="csc")
        model.set_params(fit_intercept=False, max_iter=200)
    model.fit(X, y, _sample_weight(rows))
    return model.coef_[None, :width], (y - model.predict(X))[:, None]
