import json

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import fsbench
from fsbench.advice import sampling
from tests.studies import planted


def houses(rows=400):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(rows, 4)), columns=["area", "age", "noise", "<b>luck</b>"])
    frame["rooms"] = frame["area"] + rng.normal(0, 0.45, rows)
    frame["years"] = 2 * frame["age"]
    frame["houseID"] = [f"H{row}" for row in range(rows)]
    price = 1000 * (20 + 3 * frame["area"] + frame["age"] + rng.normal(0, 1, rows))
    return frame.assign(price=price.round().astype(int))


def test_worth_substitutes_and_reasons(tmp_path):
    frame = houses()
    kept = {"features": ["area", "age"]}
    advice = fsbench.select(frame, "price", method="fixed", param=kept, model="linear", test=frame)
    columns, dropped = advice.columns.set_index("name"), advice.dropped.set_index("name")
    # The price's variance is 9 from the area, 1 from the age and 1 from noise.
    assert advice.findings["task"] == "regression" and advice.estimate == pytest.approx(10 / 11, abs=0.03)
    assert advice.findings["test"]["estimate"] == pytest.approx(10 / 11, abs=0.03)
    assert columns["worth"].to_dict() == pytest.approx({"area": 9 / 11, "age": 1 / 11}, rel=0.1, abs=0.03)
    assert columns["substitutes"].to_dict() == {"area": ["rooms"], "age": ["years"]}
    assert dropped.loc[["rooms", "years", "noise"], "with"].tolist() == [["area"], ["age"], []]
    assert dropped.loc["noise", "reason"] == "no signal" and "houseID" in advice.findings["warnings"][0]
    assert advice.transform(frame.iloc[:, ::-1]).equals(frame[advice.features])
    with pytest.raises(ValueError, match=r'lacks the kept column.*"age"'):
        advice.transform(frame.drop(columns="age"))
    advice.to_html(tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    assert "a linear model" in page and "<b>luck" not in page and "srcdoc" in advice._repr_html_()


def test_the_default_finds_a_rare_class_and_leads_with_auc():
    rng, y = np.random.default_rng(0), np.arange(1500) < 30
    X = rng.normal(size=(1500, 3)) + [0, 2, 0] * y[:, None]
    advice = fsbench.select(X, y, jobs=1)
    found = advice.findings
    assert (found["classifier"], found["metric"], found["lead_metric"]) == ("lightgbm", "accuracy", "auc")
    assert found["found"] and advice.features[0] == "x1" and found["metrics"]["auc"]["estimate"] > 0.8
    assert np.array_equal(advice.transform(X)[:, 0], X[:, 1])
    assert found["estimate"] > found["chance"] or "Selection helps" not in advice.verdict


def test_fdr_keeps_what_matters_or_nothing(tmp_path):
    frame, options = planted(rows=120), {"fdr": 0.1, "param": {"pairs": 10}, "model": "nb"}
    advice = fsbench.select(frame, "label", **options)
    assert set(advice.features) == {"strong", "weak"} and (advice.columns["q"] <= 0.1).all()
    assert "estimated false discovery rate" in advice.verdict
    nothing = fsbench.select(frame, "label", drop=["strong", "weak"], **options)
    assert nothing.features == [] and nothing.columns.empty and str(nothing).count("Nothing was found") == 1
    nothing.to_html(tmp_path / "nothing.html")
    assert "Nothing was found" in (tmp_path / "nothing.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("rows", "kept", "words"),
    [
        (2000, "strong,weak", "2 of 7 columns will do"),
        (2000, "weak", "significantly worse"),
        (40, "strong", "can't tell"),
    ],
)
def test_the_verdict_tells_no_loss_from_no_knowledge(rows, kept, words):
    advice = fsbench.select(planted(rows), "label", method="fixed", param=f"features={kept}", model="nb")
    assert words in advice.verdict


def test_time_weights_and_a_sample(monkeypatch):
    monkeypatch.setattr(sampling, "_FEWEST_ROWS", 400)
    monkeypatch.setattr(sampling, "_MOST_ROWS", 400)
    frame = houses(1000).assign(day=np.arange(1000), share=1 + np.arange(1000) % 3)
    options = {"time": "day", "weight": "share", "method": "correlation", "k": 2, "model": "linear"}
    advice = fsbench.select(frame, "price", jobs=1, **options)
    assert (advice.findings["rows"], advice.findings["rows_used"]) == (1000, 400) and "sample" in str(advice)
    predictions = advice.predictions
    assert predictions["fold"].is_monotonic_increasing and predictions["row"].min() > 50
    assert predictions["true"].tolist() == frame["price"].iloc[predictions["row"] - 1].tolist()


def test_a_sparse_table():
    X = sparse.random_array((600, 2000), density=0.01, random_state=0).tolil()
    y = np.arange(600) % 2
    X[:, 7] = (y * (np.arange(600) % 10 > 1))[:, None]
    advice = fsbench.select(X.tocsr(), y, method="anova", k=[1, 2], model="linear", jobs=1)
    assert advice.features[0] == "x7" and advice.estimate == pytest.approx(0.9, abs=0.03)
    assert json.loads(advice.to_json())["features"] == advice.features


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"fdrr": 0.1}, 'Did you mean "fdr"'),
        ({"scoring": "f1"}, 'It is called "metric"'),
        ({"max_cost": 5}, 'no option "max_cost". `help'),
        ({"task": "ranking"}, "`task` cannot"),
        ({"seed": -1}, "^`seed=` cannot"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        fsbench.select(planted(), "label", **options)
