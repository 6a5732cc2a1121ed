"""LightGBM with the Cox loss, and the boosted and error-control selectors on censored times."""

import numpy as np
import pytest

from fsbench.core.fold import Fold
from fsbench.models.registry import make_model
from fsbench.models.score import score
from fsbench.selectors.choose import choose
from fsbench.selectors.problem import Problem
from fsbench.selectors.registry import SELECTORS
from tests.tables import as_dataset

SPLIT = np.arange(400), np.arange(400, 600)


def censored(log_risk, seed=0):
    """Column 4 drives the censoring alone, and column 5 is a flag on one row in 30."""
    rng = np.random.default_rng(seed)
    X = np.c_[rng.normal(size=(600, 5)), np.arange(600) % 30 == 0]
    times, ends = rng.exponential(np.exp(-log_risk(X))), rng.exponential(np.exp(-X[:, 4]))
    return as_dataset(X, np.minimum(times, ends), numeric=True, events=times < ends)


def c_index(model, data, features):
    return score(make_model(model), Fold.cut(data, SPLIT), np.array(features), (0,)).metrics["c_index"]


def test_boosted_stumps_on_one_flag_converge_to_the_cox_coefficient():
    data = censored(lambda X: 1.2 * (X[:, 0] > 0))
    data.columns[0] = data.columns[0] > 0
    models = {"name": "lightgbm", "trees": 60, "learning_rate": 0.5}, {"name": "linear", "C": 1e9}
    boosted, exact = (score(make_model(m), Fold.cut(data, SPLIT), np.arange(1), (0,)) for m in models)
    assert np.ptp(boosted.predicted) == pytest.approx(np.ptp(exact.predicted), abs=1e-4)
    assert boosted.metrics["c_index"] == exact.metrics["c_index"] > 0.6


def test_trees_learn_a_risk_that_a_cox_model_cannot():
    data = censored(lambda X: 2 * abs(X[:, 0]) - 1.5)
    assert c_index("lightgbm", data, [0, 1]) > 0.7 and c_index("linear", data, [0, 1]) < 0.6


def test_a_few_rows_with_early_events_are_seen_though_their_hessians_are_small():
    data = censored(lambda X: 8 * X[:, 5] - 2)
    assert c_index({"name": "lightgbm", "adaptive": False}, data, [5]) == 0.5
    assert c_index("lightgbm", data, [5]) == c_index("linear", data, [5]) > 0.6


@pytest.mark.parametrize("name", ["gain", "shap", "permutation", "rfecv", "boruta", "ipss"])
def test_selectors_find_the_risk_and_not_the_censoring(name):
    settings = {"ipss": {"pairs": 15}, "boruta": {"trees": 20, "rounds": 15}}.get(name, {"trees": 20})
    problem = Problem.of(censored(lambda X: X[:, 0] + 1.5 * abs(X[:, 1]) - 1))
    assert set(choose(SELECTORS[name](**settings), problem, 2).features) == {0, 1}
