"""Selectors on censored times."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.stats import chi2
from sksurv.compare import compare_survival
from sksurv.linear_model import CoxnetSurvivalAnalysis

from fsbench.core import column_entries
from fsbench.core.capabilities import check_abilities
from fsbench.errors import InputError
from fsbench.models.registry import make_model
from fsbench.models.survival.score_test import _on_one_degree
from fsbench.selectors.choose import choose
from fsbench.selectors.filters import FILTERS
from fsbench.selectors.problem import Problem
from fsbench.selectors.registry import make_selector
from fsbench.selectors.searches import SEARCHES
from fsbench.selectors.univariate_tests import independence_p_values
from tests.survival.tables import censored, repeated


def scores(name, table, **parameters):
    return choose(make_selector(name, **parameters), Problem.of(table), table.n_features).scores


def plain_score_test(table, values):
    risk_sets = [(values[i], values[table.y >= table.y[i]]) for i in np.flatnonzero(table.events)]
    return sum(own - others.mean() for own, others in risk_sets) ** 2 / sum(s.var() for _, s in risk_sets)


@pytest.mark.parametrize("seed", range(3))
def test_cox_is_the_score_test_for_dense_weighted_and_sparse_tables(seed, monkeypatch):
    table = censored(seed, weighted=True)
    table.columns[1] *= table.columns[1] > 0.5
    table.columns[3], table.columns[4] = 0.1, 0
    twin = repeated(table)
    expected = [*(plain_score_test(twin, values) for values in twin.columns[:3]), 0, 0]
    np.testing.assert_allclose(scores("cox", table), expected)
    np.testing.assert_allclose(scores("cox", replace(twin, columns=twin.columns + 1e7)), expected, rtol=1e-6)
    monkeypatch.setattr(column_entries, "_CHEAP_COPY_CELLS", 0)
    np.testing.assert_allclose(scores("cox", replace(table, columns=csr_array(table.columns))), expected)


def test_cox_is_the_log_rank_test_for_a_nominal_column():
    table = censored(0, tied=False, nominal=True)
    p_value = compare_survival(table.outcome.for_users(), table.columns[-1])[1]
    assert chi2.sf(scores("cox", table)[-1], 1) == pytest.approx(p_value)
    assert np.diff([_on_one_degree(statistic, 5) for statistic in range(1380, 1420)]) == pytest.approx(
        1, 0.01
    )


@pytest.mark.parametrize("shape", [(120, 8), (60, 90)])
def test_l1_is_the_cox_lasso(shape):
    table = censored(0, *shape, weighted=True)
    twin = repeated(table)
    X = (twin.columns.T - twin.columns.mean(axis=1)) / twin.columns.std(axis=1)
    peer = CoxnetSurvivalAnalysis(l1_ratio=1, alphas=np.array([40, 20, 10]) / len(X), tol=1e-13)
    expected = abs(peer.fit(X, twin.outcome.for_users()).coef_[:, -1])
    assert 0 < np.count_nonzero(expected) < len(expected)
    np.testing.assert_allclose(np.maximum(scores("l1", table, C=0.05), 0), expected, atol=2e-3)


@pytest.mark.parametrize("cls", [cls for cls in FILTERS if cls.name != "variance"], ids=lambda cls: cls.name)
def test_a_filter_finds_a_true_column_or_is_refused(cls):
    table = censored(0, n=300)
    if "survival" in cls.serves:
        assert choose(cls(), Problem.of(table), 1).features.tolist() in ([0], [1])
    else:
        with pytest.raises(InputError, match="times to an event"):
            check_abilities(cls(), cls.name, table)


def test_a_column_that_affects_only_censoring_is_not_found_related():
    rng, table = np.random.default_rng(0), censored(0, n=400, width=200)
    entry = rng.normal(size=400)
    table.columns[:] += 3 * entry
    due, cut_off = rng.exponential(size=400), 0.4 * np.exp(entry)
    table.columns[0] = np.log(due) + 2 * rng.normal(size=400)
    table.columns[1] = rng.choice([-1, 1], 400) * (due + rng.random(400))  # no trend
    p_values = independence_p_values(replace(table, y=np.minimum(due, cut_off), events=due <= cut_off))
    assert p_values[:2].max() < 1e-4
    assert p_values[2:].min() > 0.05 / 200


def test_the_log_rank_p_values_hold_their_level():
    table, rng = censored(0, n=200, width=1500), np.random.default_rng(1)
    table.columns[2:700] = rng.random((698, 200)) < rng.uniform(0.005, 0.2, (698, 1))
    p_values = independence_p_values(table)[2:]
    assert 0.01 < (p_values < 0.05).mean() < 0.06
    assert (p_values < 0.002).mean() < 0.005


@pytest.mark.parametrize("cls", SEARCHES, ids=lambda cls: cls.name)
def test_every_search_finds_the_true_columns_with_cox(cls):
    small = {"population": 20, "iterations": 10}
    search = cls(**{key: value for key, value in small.items() if key in cls.__dataclass_fields__})
    problem = replace(Problem.of(censored(0, n=200, width=6)), model=make_model("linear"), inner=3)
    found = choose(search, problem, 2 if cls.follows_k else None)
    assert {0, 1} <= set(found.features.tolist()) and found.fitness > 0.7
