"""The parts of the default answer."""

import inspect

import numpy as np
import pandas as pd
import pytest

import fsbench
from fsbench.advice import request
from fsbench.advice.advise import recommend
from fsbench.execution.progress import ProgressBar


def customers(rows=1000):
    """`tenure` and `paid` say nearly the same, and `calls` matters too little for the shortest list."""
    rng = np.random.default_rng(0)
    loyalty, price, calls = rng.normal(size=(3, rows))
    frame = pd.DataFrame(rng.normal(size=(rows, 3))).add_prefix("noise").assign(price=price, calls=calls)
    frame["tenure"], frame["paid"] = loyalty + rng.normal(0, 0.15, (2, rows))
    return frame.assign(value=2 * loyalty + price + 0.22 * calls + rng.normal(size=rows))


@pytest.fixture(scope="module")
def advice():
    return fsbench.select(customers(), "value", model="linear", jobs=1)


def test_the_list_is_short_and_the_cautious_list_loses_less(advice):
    found = advice.findings
    assert (
        len(advice.features) == 2
        and "price" in advice.features
        and "2 of 7 columns will do" in advice.verdict
    )
    assert {*advice.features, "calls"} <= set(advice.cautious) and not {"tenure", "paid"} <= set(
        advice.cautious
    )
    assert 'Dropped, but in the cautious list: "calls"' in str(advice)
    assert found["cautious"]["estimate"] > advice.estimate and "cautious list" in advice.verdict
    assert all(
        point["features"] is None or len(point["features"]) == point["size"] for point in found["curve"]
    )


def test_a_near_copy_is_a_cheap_substitute_and_other_columns_have_none(advice):
    copy, price = advice.findings["columns"]
    assert {copy["name"], *copy["substitutes"]} == {"tenure", "paid"} and abs(
        copy["substitute_costs"][0]
    ) < 0.02
    # The variance is 4 from loyalty, 1 from the price and 1.05 from the rest.
    assert price["worth_interval"][0] < 1 / 6.05 < price["worth_interval"][1] and price["substitutes"] == []
    assert "none" in str(advice)


def test_columns_that_cover_for_each_other_are_a_pair():
    kept = {"features": ["tenure", "paid", "price", "noise0"]}
    advice = fsbench.select(customers(), "value", method="fixed", param=kept, model="linear", jobs=1)
    (pair,), columns = advice.findings["pairs"], advice.columns.set_index("name")
    assert set(pair["columns"]) == {"tenure", "paid"} and pair["worth"] == pytest.approx(4 / 6.05, abs=0.06)
    assert columns["worth"]["tenure"] < 0.03 and columns["substitutes"]["tenure"] == ["paid"]
    assert all(column.note for column in advice.record.columns if column.worth < 0)


def test_a_shorter_list_that_scores_better_than_k_is_named():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(60, 30))
    advice = fsbench.select(X, X[:, 3] + rng.normal(size=60), k=20, model="linear", jobs=1)
    assert len(advice.features) == 20 and "A shorter list scores better" in advice.verdict


@pytest.mark.parametrize("options", [{"k": 3}, {"within": 0.01}])
def test_many_rows_can_tell(options):
    assert (
        "will do, at" in fsbench.select(customers(3000), "value", model="linear", jobs=1, **options).verdict
    )


def test_one_progress_bar_runs_to_its_end_in_small_steps(monkeypatch):
    bars, steps = [], []
    advance = ProgressBar.advance
    monkeypatch.setattr(ProgressBar, "__enter__", lambda bar: bars.append(bar) or bar)
    monkeypatch.setattr(ProgressBar, "advance", lambda bar, step=1: (steps.append(step), advance(bar, step)))
    fsbench.select(customers(200), "value", model="linear", max_k=2, jobs=1)
    (bar,) = bars
    assert bar.done == pytest.approx(bar.total) and min(steps) > -1e-9 and max(steps) < 0.2 * bar.total


def test_recommend_gives_the_same_columns(advice):
    asked = request.request_from_python(customers(), "value", model="linear", jobs=1)
    assert recommend(asked) == (advice.features, [list(customers()).index(name) for name in advice.features])


def test_every_option_is_in_the_signature_and_is_explained():
    options = set(inspect.signature(fsbench.select).parameters) - {"data", "target", "misspelt"}
    assert options == set(request._OPTIONS)
    assert all(f"\n    {option} : " in fsbench.select.__doc__ for option in options)


def test_survival_gets_the_whole_answer(tmp_path):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(500, 4)), columns=["size", "a", "b", "c"])
    until_event, until_censored = rng.exponential(np.exp(-X["size"])), rng.exponential(2, 500)
    y = np.rec.fromarrays(
        [until_event < until_censored, np.minimum(until_event, until_censored)], names="died,days"
    )
    advice = fsbench.select(X, y, model="linear", test=(X[:99], y[:99]), jobs=1)
    found = advice.findings
    assert (found["task"], found["metric"], advice.features) == ("survival", "c_index", ["size"])
    assert found["hazard_ratios"][0]["coefficient"] == pytest.approx(1, abs=0.15)
    low, middle, high = (group["median"] for group in found["risk_groups"])
    assert low > middle > high and "not adjusted for selection" in " ".join(str(advice).split())
    assert advice.predictions["event"].tolist() == y["died"].tolist() and found["test"]["estimate"] > 0.65
    advice.to_html(tmp_path / "page.html")
