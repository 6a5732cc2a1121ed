"""The Cox model and the concordance indexes, against scikit-survival and plain twins."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.sparse import csr_array
from sksurv.linear_model import CoxPHSurvivalAnalysis
from sksurv.metrics import concordance_index_censored, concordance_index_ipcw

from fsbench.core.encoding import encode
from fsbench.core.fold import Fold
from fsbench.kernels.survival.cox import PartialLikelihood
from fsbench.models.metrics import make_metric
from fsbench.models.registry import default_model
from fsbench.models.survival import cox
from tests.survival.tables import censored, halves, repeated


def plain_loss(table, log_risks):
    weights = table.row_weights
    return sum(
        weights[i] * (np.log((weights * np.exp(log_risks))[table.y >= table.y[i]].sum()) - log_risks[i])
        for i in np.flatnonzero(table.events)
    )


@pytest.mark.parametrize("seed", range(3))
def test_the_likelihood_and_its_derivatives_equal_the_definition(seed):
    table = censored(seed, n=30, weighted=True)
    likelihood, risks = PartialLikelihood(table.y, table.events, table.weights), table.columns[0]
    loss, gradient, hessian = likelihood.derivatives(risks)
    up, down = (np.array([plain_loss(table, risks + h * row) for row in np.eye(30)]) for h in (1e-3, -1e-3))
    assert loss == pytest.approx(plain_loss(table, risks))
    np.testing.assert_allclose(gradient, (up - down) / 2e-3, atol=1e-5)
    np.testing.assert_allclose(hessian, (up + down - 2 * loss) / 1e-6, atol=1e-5)
    with_risks, without = likelihood.row_losses(np.array([risks, 0 * risks])) @ table.weights
    assert with_risks - without == pytest.approx(loss - plain_loss(table, 0 * risks))
    assert all(np.isfinite(part).all() for part in likelihood.derivatives(1e4 * risks))


@pytest.mark.parametrize(
    ("shape", "solver"),
    [((120, 5), "newton"), ((120, 5), "lbfgs"), ((120, 5), "sparse"), ((40, 60), "newton")],
)
@pytest.mark.parametrize("weighted", [False, True])
def test_ridge_cox_equals_scikit_survival(shape, solver, weighted, monkeypatch):
    if solver != "newton":
        monkeypatch.setattr(cox, "_FEW_COLUMNS", 0)
        monkeypatch.setattr(cox, "_MOST_NEWTON_WORK", 0)
    table = censored(1, *shape, weighted=weighted, nominal=True)
    encoded, twin = encode(table, table), repeated(table)
    peer = CoxPHSurvivalAnalysis(alpha=2, tol=1e-13).fit(encode(table, twin).test.T, twin.outcome.for_users())
    expected = peer.predict(encoded.test.T)
    if solver == "sparse":
        encoded = replace(encoded, train=csr_array(encoded.train), test=csr_array(encoded.test))
    scorer, features = cox.CoxScorer(table, table, encoded, cost=0.5), np.arange(table.n_features)
    np.testing.assert_allclose(scorer.coefficients(encoded.columns_of(features)), peer.coef_, atol=1e-6)
    np.testing.assert_allclose(scorer.fit_predict(features)[0], expected, atol=1e-5)
    margins, parts = scorer.explain(features)
    assert np.ptp(margins - parts.sum(axis=0)) < 1e-9


def test_ridge_cox_stays_finite_when_a_column_orders_the_events_perfectly():
    table = censored(0, tied=False)
    table.columns[0] = -table.y
    risks = cox.CoxScorer(table, table, encode(table, table), cost=1e6).fit_predict(np.arange(5))
    assert make_metric("c_index").of(table, *risks) > 0.99


@pytest.mark.parametrize("seed", range(6))
def test_both_concordance_indexes_equal_scikit_survival(seed):
    table = censored(seed, weighted=seed % 2)
    table.columns[0] = table.columns[0].round(1)
    fold = Fold.cut(table, halves(table))
    train, test = repeated(fold.train), repeated(fold.test)
    # scikit-survival refuses times past the training rows' last, unless it is told to stop there.
    tau = train.y.max() if not train.events[train.y == train.y.max()].all() else np.inf
    outcomes = test.outcome.for_users()
    outcomes["time"] = np.where(test.events & (test.y >= tau), tau, test.y)
    harrell, uno = (
        make_metric(name).measure(fold.test, fold.test.columns[:2]) for name in ("c_index", "c_uno")
    )
    for j, risks in enumerate(test.columns[:2]):
        assert harrell[j] == pytest.approx(
            concordance_index_censored(test.events, test.y, risks)[0], abs=1e-12
        )
        expected = concordance_index_ipcw(train.outcome.for_users(), outcomes, risks, tau)[0]
        assert uno[j] == pytest.approx(expected, abs=1e-12)


def test_concordance_is_undefined_without_a_comparable_pair():
    table = replace(censored(0), events=np.zeros(120, bool))
    assert make_metric("c_index").value(table, table.columns[0], np.empty((120, 0))) is None


def test_the_default_model_depends_on_the_events_and_not_the_rows():
    table = censored(0, n=5000)
    few, many = (replace(table, events=np.arange(5000) < count) for count in (1999, 2000))
    assert (default_model(few), default_model(many)) == ("linear", "lightgbm")
