"""The lasso path, against scikit-learn. The Cox lasso is tested with the other survival selectors."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn.linear_model import Lasso, lars_path
from sklearn.preprocessing import scale

from fsbench.core import column_entries
from fsbench.models.lasso import lasso_path
from fsbench.selectors.auto.paths import lasso_order
from fsbench.selectors.problem import Problem
from tests.tables import as_dataset

RANDOM = np.random.default_rng(0)
X = (RANDOM.normal(size=(200, 12)) + RANDOM.normal(size=(200, 1))) * (RANDOM.random((200, 12)) < 0.6)
Y = X[:, :4] @ [3, -2, 1, 0.5] + RANDOM.normal(size=200)
WEIGHTS = RANDOM.integers(1, 4, 200)


@pytest.mark.parametrize("sparse", [False, True])
def test_least_squares_equals_scikit_learn_on_repeated_rows(sparse, monkeypatch):
    rows = as_dataset(X, Y, weights=WEIGHTS.astype(float), numeric=True)
    if sparse:
        monkeypatch.setattr(column_entries, "_CHEAP_COPY_CELLS", 0)
        rows = replace(rows, columns=csr_array(rows.columns))
    *_, fit = lasso_path(rows, last_penalty=5, tolerance=1e-14)
    peer = Lasso(5 / WEIGHTS.sum(), tol=1e-12).fit(scale(X.repeat(WEIGHTS, 0)), scale(Y.repeat(WEIGHTS)))
    np.testing.assert_allclose(fit.sizes, abs(peer.coef_), atol=1e-6)


def test_the_order_is_that_of_least_angle_regression():
    order = lasso_order(Problem.of(as_dataset(X, Y, numeric=True)))
    assert order[:4].tolist() == lars_path(scale(X), scale(Y), method="lasso")[1][:4]
    assert sorted(order) == list(range(12))


@pytest.mark.parametrize("cuts", [[0], [-2, 2]])
def test_logistic_fits_meet_the_optimality_conditions(cuts):
    rows = as_dataset(X, np.digitize(Y, cuts))
    *_, fit = lasso_path(rows, last_penalty=8, tolerance=1e-14)
    np.testing.assert_allclose(fit.gradients[fit.sizes > 0], 1, atol=1e-5)
    assert (fit.sizes[:3] > 0).all() and fit.gradients[fit.sizes == 0].max() < 1


def test_constant_columns_come_last_and_a_constant_target_is_no_error():
    values = np.c_[np.full(200, 0.1), X]
    for y in (Y, 0 * Y):
        assert lasso_order(Problem.of(as_dataset(values, y, numeric=True)))[-1] == 0
