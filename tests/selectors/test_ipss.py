import json

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

from fsbench import make_selector
from fsbench.kernels.stumps import BINS, FEWEST_ROWS, STUMP_DISCOUNT, stump_gains
from fsbench.selectors.choose import choose
from fsbench.selectors.error_control.ipss import IPSS, integrated_paths, q_values
from fsbench.selectors.error_control.resampling import donor_rows
from fsbench.selectors.problem import Problem
from tests.tables import as_dataset


def plain_gains(bins, nominal, curves, targets, weights, offered, rate):
    residuals = (targets - np.average(targets, axis=1, weights=weights)[:, None]).T
    gains, root = np.zeros(len(bins)), np.sqrt(weights)[:, None]
    for features in offered:
        fits = []
        for j in features:
            sides = [bins[j] == b if nominal[j] else bins[j] <= b for b in range(BINS)]
            terms = [(s, STUMP_DISCOUNT) for s in sides if min(s.sum(), (~s).sum()) >= FEWEST_ROWS]
            for term, share in terms + [(curve[bins[j]], 1) for curve in curves[j] if terms]:
                design = np.c_[np.ones(len(term)), term]
                fitted = design @ np.linalg.lstsq(design * root, residuals * root)[0]
                fits.append((share * (weights @ fitted**2).sum(), j, fitted))
        if fits:
            gain, j, fitted = max(fits, key=lambda fit: fit[0])
            gains[j] += gain
            residuals = residuals - rate * fitted
    return gains


@pytest.mark.parametrize("seed", range(3))
def test_the_kernel_matches_its_plain_twin(seed):
    rng = np.random.default_rng(seed)
    bins = rng.integers([[1], [2], [5], [BINS], [BINS]], size=(5, 50)).astype(np.uint8)
    given = (bins, np.arange(5) % 2 == 0, rng.normal(size=(5, 2, BINS)), rng.normal(size=(seed + 1, 50)))
    given += (rng.uniform(0.5, 2, 50), rng.integers(5, size=(12, 2)), 0.5)
    np.testing.assert_allclose(stump_gains(*given), plain_gains(*given))


def test_the_bound_and_q_values_by_hand():
    importances = np.zeros((200, 50))
    importances[:, 0], importances[:150, 1], importances[150:, 2] = 1, 1, 1
    steadiness, bound = integrated_paths(importances)
    assert steadiness[:4] == pytest.approx([1, 0.5**3, 0, 0])
    assert bound == pytest.approx((2**2 / 50 + 3 * 99 * 2**4 / 50**3 + 99 * 98 * 2**6 / 50**5) / 100**2)
    assert q_values(np.array([0.9, 0.1, np.inf, 0.8])) == pytest.approx([0.3, 0.1, 1, 0.3])


def found(X, y, **options):
    return set(make_selector("ipss", pairs=15).fit(X, y, **options).get_feature_names_out())


@pytest.mark.parametrize("kind", ["numbers", "two classes", "four classes"])
def test_lines_bends_levels_and_missing_values_are_found(kind):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(400, 12))).add_prefix("x").assign(site=rng.choice(list("abcde"), 400))
    X.loc[rng.random(400) < 0.4, "x2"] = np.nan
    y = X["x0"] + 1.6 * X["x1"].abs() + 2 * X["x2"].isna() + 2 * X["site"].isin(["b", "d"])
    y = {"numbers": y, "two classes": y > y.median(), "four classes": pd.qcut(y, 4, list("cadb"))}[kind]
    assert found(X, y) == {"x0", "x1", "x2", "site"}


def test_noise_gives_nothing_and_a_seed_gives_one_answer():
    tables = [np.random.default_rng(seed).normal(size=(80, 21)) for seed in range(10)]
    assert sum(not found(table[:, 1:], table[:, 0]) for table in tables) >= 8
    X, y = tables[0][:, 1:], tables[0][:, :2].sum(axis=1)
    first, again, other = (make_selector("ipss", pairs=5, random_state=s).fit(X, y) for s in (1, 1, 2))
    assert np.array_equal(first.q_values_, again.q_values_) and not np.array_equal(
        first.scores_, other.scores_
    )


def test_near_copies_of_a_weak_column_are_found_together():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(200, 10))
    X[:, 1:4] = X[:, :1] * [2, -1, 5] + rng.normal(0, 0.01, (200, 3))
    assert found(X, 0.5 * X[:, 0] + rng.normal(size=200)) == {"x0", "x1", "x2", "x3"}


def test_columns_that_only_name_the_patient_are_no_findings():
    rng, patient = np.random.default_rng(0), np.arange(360) // 12
    X, y = rng.normal(size=(30, 10))[patient], rng.normal(size=30)[patient] + rng.normal(0, 0.1, 360)
    assert len(found(X, y)) >= 3 and not found(X, y, groups=patient)


def series(seed, n_series, n_days=300):
    """Independent AR(1) series with an autocorrelation of 0.9 and unit variance: (series, days)."""
    return lfilter([0.19**0.5], [1, -0.9], np.random.default_rng(seed).normal(size=(n_series, n_days)))


def found_in(data):
    return set(choose(IPSS(pairs=8), Problem.of(data), None).features)


def test_unrelated_series_are_no_findings():
    tables = [series(seed, 16) for seed in range(8)]
    untimed = [as_dataset(table[1:].T, table[0], numeric=True) for table in tables[:2]]
    timed = [as_dataset(table[1:].T, table[0], numeric=True, time=np.arange(300.0)) for table in tables]
    assert all(map(found_in, untimed)) and sum(bool(found_in(data)) for data in timed) <= 1
    assert [IPSS()._revision_on(data) for data in (untimed[0], timed[0])] == [1, 2]


def test_a_true_series_and_the_weekday_are_found_in_rows_of_any_order():
    noise, *columns = series(0, 13)
    day, order = np.arange(300.0), np.random.default_rng(0).permutation(300)
    X, y = np.c_[day % 7, np.transpose(columns)], 1.5 * (day % 7 >= 5) + columns[0] + 0.7 * noise
    assert found_in(as_dataset(X, y, nominal=[0], numeric=True, time=day).take(order)) == {0, 1}


def test_select_with_a_date_column_finds_the_true_series_alone(cli):
    noise, *columns = series(1, 13)
    table = pd.DataFrame(np.transpose(columns)).add_prefix("x").assign(y=columns[0] + noise)
    table.assign(day=pd.date_range("2024-01-01", periods=300)).to_csv("days.csv", index=False)
    options = "--target y --time day --fdr 0.1 --param pairs=4 --model linear --folds 2 --jobs 1 --json"
    assert json.loads(cli("select", "days.csv", *options.split()).stdout)["features"] == ["x0"]


def test_in_a_panel_a_shadow_takes_from_one_other_group_and_one_other_day():
    shop, day = np.divmod(np.random.default_rng(0).permutation(600), 60)
    data = as_dataset(np.zeros((600, 1)), day, numeric=True, groups=shop, time=day.astype(float))
    donors = donor_rows(data, np.random.default_rng(0))
    assert len(set(zip(shop, shop[donors], strict=True))) == 10 and (shop != shop[donors]).all()
    days = np.array(sorted(set(zip(day, day[donors], strict=True))))
    assert len(days) == 60 and (days[:, 0] != days[:, 1]).all() and set(np.diff(days[:, 1]) % 60) == {0, 1}
