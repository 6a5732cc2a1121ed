"""`select` and `Selector` on censored times."""

import numpy as np
import pytest
from sksurv.metrics import concordance_index_censored
from sksurv.util import Surv

import fsbench


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(180, 5))
    due, cut_off = rng.exponential(np.exp(X[:, 1] - X[:, 0])), rng.exponential(2, 180)
    return X, Surv.from_arrays(due <= cut_off, np.minimum(due, cut_off))


@pytest.mark.parametrize(
    "roles",
    [{}, {"group": np.arange(180) // 3}, {"time": np.arange(180)}, {"weight": 1.5 + np.sin(np.arange(180))}],
    ids=["plain", "groups", "time order", "weights"],
)
def test_select_keeps_the_true_columns_and_gives_the_direction_of_each(table, roles):
    advice = fsbench.select(*table, cv=3, jobs=1, **roles)
    ratios = {term["column"]: term for term in advice.findings["hazard_ratios"]}
    assert set(advice.features) == {"x0", "x1"} and ratios["x1"]["high"] < 1 < ratios["x0"]["low"]
    assert "not adjusted for selection" in advice.findings["hazard_ratios_note"]
    low, _, high = advice.findings["risk_groups"]
    assert high["events"] > low["events"]


def test_the_estimate_is_the_c_of_the_saved_predictions(table):
    advice = fsbench.select(*table, k=2, cv=3, jobs=1)
    folds = [rows for _, rows in advice.predictions.groupby("fold")]
    scores = [concordance_index_censored(f["event"] == 1, f["true"], f["predicted"])[0] for f in folds]
    assert advice.findings["estimate"] == pytest.approx(np.mean(scores))
    assert np.ptp([rows["event"].sum() for rows in folds]) <= 1
    assert fsbench.Selector(k=2, cv=3).fit(*table).get_support(indices=True).tolist() == [0, 1]
