"""Hazard ratios and Kaplan-Meier curves."""

from dataclasses import replace

import numpy as np
import pytest
from sksurv.linear_model import CoxPHSurvivalAnalysis
from sksurv.nonparametric import kaplan_meier_estimator

from fsbench.core.fold import Fold
from fsbench.models.survival.hazard_ratios import hazard_ratios
from fsbench.models.survival.kaplan_meier import kaplan_meier, risk_thirds
from tests.survival.tables import censored, halves, repeated


def with_flag(**options):
    table = censored(0, width=3, **options)
    table.columns[2] = table.columns[2] > 0
    return table


def test_hazard_ratios_equal_scikit_survivals_under_efrons_rule():
    table = censored(0, nominal=True)
    commonest = np.bincount(table.columns[-1].astype(int)).argmax()
    others = [level for level in range(3) if level != commonest]
    X = np.column_stack([table.columns[0], *(table.columns[-1] == level for level in others)])
    peer = CoxPHSurvivalAnalysis(ties="efron", tol=1e-13).fit(X, table.outcome.for_users())
    terms, note = hazard_ratios(table, np.array([0, 4]))
    np.testing.assert_allclose([term.coefficient for term in terms], peer.coef_, atol=1e-6)
    assert [term.contrast for term in terms[1:]] == [f"{level} vs {commonest}" for level in others]
    assert terms[0].ratio == pytest.approx(np.exp(peer.coef_[0] * X[:, 0].std()), rel=0.01)
    assert "not adjusted for selection" in note


# From CoxPHFitter of lifelines 0.30.3: the three coefficients, and the interval of the last hazard ratio.
def test_tied_times_with_weights_give_the_coefficients_of_lifelines():
    terms = hazard_ratios(with_flag(weighted=True), np.arange(3)).terms
    assert [term.coefficient for term in terms] == pytest.approx(
        [1.06964386, 0.59175955, -0.12852328], abs=1e-6
    )


@pytest.mark.parametrize(
    ("table", "interval"),
    [
        (with_flag(), (0.4931915, 1.3054483)),
        (replace(with_flag(tied=False), groups=np.arange(120) // 3), (0.5169765, 1.3711827)),
        (replace(t := with_flag(tied=False, weighted=True), weights=t.weights / 2), (0.5687648, 1.5418850)),
    ],
    ids=["plain", "clustered", "sampling weights"],
)
def test_the_intervals_are_those_of_lifelines(table, interval):
    flag = hazard_ratios(table, np.arange(3)).terms[2]
    assert (flag.contrast, (flag.low, flag.high)) == ("1 vs 0", pytest.approx(interval, abs=1e-6))


def test_flags_and_grades_are_contrasted_in_their_own_values():
    table = with_flag()
    flag = hazard_ratios(table, np.array([2])).terms[0]
    table.columns[2] = 10 + 10 * table.columns[2]
    recoded = hazard_ratios(table, np.array([2])).terms[0]
    assert (recoded.contrast, recoded.ratio) == ("20 vs 10", pytest.approx(flag.ratio))
    table.columns[1] = np.digitize(table.columns[1], [-1, 0, 1])
    table.columns[1:, :5] = np.nan
    grade, recoded = hazard_ratios(table, np.array([1, 2])).terms
    assert (grade.contrast, recoded.contrast) == ("per 1", "20 vs 10")
    assert grade.ratio == pytest.approx(np.exp(grade.coefficient))


def test_a_term_without_an_estimate_leaves_the_others_theirs():
    table = censored(0)
    table.columns[2], table.columns[3] = 2 * table.columns[1], ~table.events & (table.columns[4] > 0)
    table.columns[0, :9] = np.nan
    terms, note = hazard_ratios(table, np.arange(4))
    assert terms[0].low > 1.5 and [term.ratio for term in terms[1:]] == [None] * 3 and "no estimate" in note


def test_too_few_events_give_no_hazard_ratios():
    terms, note = hazard_ratios(censored(0, n=30, width=20), np.arange(20))
    assert not terms and "events per coefficient" in note


def test_the_curve_and_its_band_equal_scikit_survivals():
    table = censored(2, weighted=True)
    curve, twin = kaplan_meier(table.y, table.events, table.weights), repeated(table)
    times, survival, band = kaplan_meier_estimator(twin.events, twin.y, conf_type="log-log")
    shown = times.searchsorted(curve.times[1:])
    np.testing.assert_allclose(
        [curve.survival[1:], curve.low[1:], curve.high[1:]], np.r_[[survival], band][:, shown]
    )
    assert (curve.times[0], curve.survival[0], curve.median) == (0, 1, times[survival <= 0.5][0])
    assert curve.at_risk == [(table.y >= time).sum() for time in curve.times]


def test_the_censoring_curve_comes_from_the_training_rows_alone():
    table = censored(0)
    train, test = halves(table)
    changed = replace(table, events=np.r_[table.events[train], ~table.events[test]])
    shares = [Fold.cut(each, (train, test)).test.uncensored_share for each in (table, changed)]
    assert shares[0].tolist() == shares[1].tolist() and shares[0].min() < 0.5


def test_thirds_are_cut_within_each_fold_and_keep_ties_together():
    table = censored(0, n=900, tied=False)
    tests = halves(table)
    low, middle, high = risk_thirds(
        table, tests, [table.columns[0, tests[0]], 9 + table.columns[0, tests[1]]]
    )
    assert [low.rows, middle.rows, high.rows] == [300] * 3 and high.median < middle.median < low.median
    assert len(high.times) == 101
    assert [curve.label for curve in risk_thirds(table, tests, [np.zeros(450)] * 2)] == ["middle risk"]
