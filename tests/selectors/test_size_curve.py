"""The size curve behind `auto`: its rule, its paths, the user's rules and its number of fits."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.compose import make_column_transformer
from sklearn.linear_model import Ridge
from sklearn.metrics import r2_score
from sklearn.pipeline import make_pipeline

import fsbench
from fsbench.core.fold import Fold
from fsbench.core.rules import Rules
from fsbench.models.registry import lighter_settings, make_model
from fsbench.selectors.auto import Auto
from fsbench.selectors.auto.curve import size_curve
from fsbench.selectors.auto.near_copies import copies_last
from fsbench.selectors.auto.size_rule import SizeRule
from fsbench.selectors.auto.votes import agreed_order
from fsbench.selectors.choose import choose
from fsbench.selectors.problem import Problem
from fsbench.selectors.univariate_tests import look_like_noise
from tests.tables import as_dataset


def problem(X, y, model="linear", folds=3, **fields):
    data = as_dataset(X, y, numeric=y.dtype.kind == "f", **fields)
    return Problem(Fold.untested(data), model=make_model(model), inner=folds)


def fading(rows=600, weights=(1, 1, 0.6, 0.2, 0, 0, 0, 0)):
    """The fourth column explains 1.6% of what can be explained."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(rows, len(weights)))
    return X, X @ np.array(weights) + 0.2 * rng.normal(size=rows)


def rule(means, spreads, everything=0.0):
    """One path, whose scores have exactly these means and standard deviations over 30 blocks."""
    noise = np.random.default_rng(0).normal(size=(len(means), 30))
    noise = (noise - noise.mean(axis=1, keepdims=True)) / noise.std(axis=1, keepdims=True)
    scores = np.array(means)[:, None] + np.reshape(spreads, (-1, 1)) * noise
    return SizeRule(scores, np.zeros(len(means)), np.arange(1, len(means) + 1), 0.0, everything)


def test_the_rule_takes_the_smallest_size_within_the_margin():
    exact = rule([0.5, 0.97, 0.985, 0.998, 1], 1e-6)
    assert [exact.shortest(share) for share in (0.04, 0.02, 0.005, 0)] == [1, 2, 3, 4]


def test_a_small_size_that_the_rows_cannot_vouch_for_is_passed_over():
    means = [0.99, 0.99, 1]
    assert rule(means, 1e-6, everything=1).shortest(0.02) == 0
    assert rule(means, [0.3, 1e-6, 1e-6], everything=1).shortest(0.02) == 1


def test_noise_is_kept_only_if_it_gains_over_a_standard_error_or_the_list_is_cautious():
    def shortest(means, leaves_only_noise, share=0.025, spread=0.3):
        noisy = rule(means, [spread, spread, 1e-6], everything=1)  # a spread of 0.3 is an error of 0.056
        return replace(noisy, leaves_only_noise=np.array(leaves_only_noise)).shortest(share)

    assert shortest([0.5, 0.96, 1], [False, False, False]) == 2
    assert shortest([0.96, 0.96, 1], [False, True, False]) == 1
    assert shortest([0.5, 0.9, 1], [True, True, False]) == 2
    assert shortest([0.5, 0.96, 1], [True, True, False], share=0.004) == 2
    # However large the error, no more than a tenth of the gain is given up.
    assert shortest([0.85, 0.92, 1], [True, True, False], spread=2) == 1


def test_columns_look_like_noise_unless_one_is_strong_or_many_are_weak():
    uniform = np.arange(1, 21) / 21
    assert look_like_noise(uniform)
    assert not look_like_noise(np.r_[uniform, 0.001]) and not look_like_noise(np.full(20, 0.15))


def test_the_bootstrap_removes_the_bias_of_picking_among_equal_sizes():
    rng, raw, corrected = np.random.default_rng(0), [], []
    for scores in rng.normal(size=(200, 10, 30)):
        noise = SizeRule(scores, np.zeros(10), np.arange(10), 0.0, -np.inf)
        raw.append(scores[noise.shortest(0.02)].mean())
        corrected.append(raw[-1] - noise.optimism(0.02, scores))
    assert np.mean(raw) > 0.15 and abs(np.mean(corrected)) < 0.05


def test_the_cautious_list_keeps_the_faint_column_that_the_recommended_list_drops():
    asked = problem(*fading())
    curve = size_curve(asked)
    assert sorted(curve.recommended.features) == [0, 1, 2] and sorted(curve.cautious.features) == [0, 1, 2, 3]
    assert sorted(choose(Auto(cautious=True), asked, None).features) == [0, 1, 2, 3]
    assert sorted(choose(Auto(tolerance=0.25), asked, None).features) == [0, 1]


def test_each_point_is_the_score_of_that_many_columns_under_scikit_learns_ridge():
    X, y = fading(300)
    curve = size_curve(problem(X, y))
    for size, point in curve.points.items():
        scores = []
        for subset, (train, test) in zip(point.subsets, curve.splits, strict=True):
            scaled = (X / X[train].std(axis=0))[:, subset]
            scores.append(r2_score(y[test], Ridge().fit(scaled[train], y[train]).predict(scaled[test])))
        assert {len(subset) for subset in point.subsets} == {size}
        assert set(point.features) <= set(np.concatenate(point.subsets))
        assert point.score == pytest.approx(np.mean(scores), abs=1e-4)


def test_a_folds_held_out_rows_play_no_part_in_its_ranking():
    (X, y), rows = fading(200, (1, 0, 0, 0, 0, 0)), np.arange(200)
    splits = [(rows[:100], rows[100:]), (rows[100:], rows[:100])]
    before, after = (
        size_curve(problem(X, target, folds=splits)).rankings for target in (y, np.r_[y[:100], X[100:, 5]])
    )
    for path in ("elimination", "lasso"):
        assert before[path][0].order.tolist() == after[path][0].order.tolist()
        assert (before[path][1].order[0], after[path][1].order[0]) == (0, 5)


def test_a_short_wide_table_gives_its_true_columns():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(120, 60)).repeat(10, axis=1) + rng.normal(size=(120, 600))
    y = X[:, :80:10] @ np.linspace(0.6, 1.2, 8) / 2**0.5 + rng.normal(size=120)
    found = set(size_curve(problem(X, y, folds=5)).recommended.features)
    assert len(found & set(range(0, 80, 10))) >= 7 and len(found) <= 16


def test_two_measures_of_one_cause_do_not_crowd_out_a_weaker_cause():
    rng = np.random.default_rng(0)
    cause, weaker, first, second, noise = rng.normal(size=(5, 1500))
    X = np.c_[cause + 0.2 * first, cause + 0.2 * second, weaker]
    asked = problem(X, cause + 0.35 * weaker + 0.3 * noise, "lightgbm")
    assert choose(Auto(), asked, 2).features[1] == 2


def test_close_columns_both_stay_if_their_difference_predicts():
    rng = np.random.default_rng(0)
    shared, small, other = rng.normal(size=(3, 300))
    X = np.c_[shared, shared + 0.1 * small, other, other + 0.01 * rng.normal(size=300)]
    found = sorted(size_curve(problem(X, small + other + 0.1 * rng.normal(size=300))).cautious.features)
    assert found in ([0, 1, 2], [0, 1, 3])


def agreed(X, y, orders):
    """The vote on these orders, where fold i trains on the first 100 × (i + 1) rows."""
    n_rows = 100 * np.arange(1, len(orders) + 1)
    by_fold = [copies_last(problem(X[:n], y[:n]), np.array(o)) for n, o in zip(n_rows, orders, strict=True)]
    return agreed_order(problem(X, y), by_fold, n_rows).distinct.tolist()


def test_near_copies_pool_their_votes():
    X, y = fading(500, (1, 0, 0, 0.5, 0.2))
    X[:, 1] = X[:, 2] = X[:, 0]
    orders = [[copy, 3, 4, (copy + 1) % 3, (copy + 2) % 3] for copy in (0, 1, 0, 1, 2)]
    assert agreed(X, y, orders) == [1, 3, 4]


def test_folds_abstain_on_a_column_that_has_not_changed_yet():
    X, y = fading(400, (1, 1, 0))
    X[:, 0] = np.arange(400) >= 350
    assert agreed(X, y, [[0, 1, 2]] * 4) == [0, 1, 2]


def test_every_fold_and_every_list_obeys_the_rules():
    X, y = fading(300, (1, 0.9, 0.8, 0.7, 0.6, 0))
    X[:, 1] += 2 * X[:, 0]
    curve = size_curve(problem(X, y, rules=Rules(3, 0.7, {"pair": ("2", "5")})))
    for point in curve.points.values():
        for subset in map(set, [point.features, *point.subsets]):
            assert not {0, 1} <= subset and (2 in subset) == (5 in subset) and len(subset - {5}) <= 3
    assert len(curve.recommended.features) == 4


@pytest.mark.parametrize("folds", [5, 10])
def test_a_users_model_is_fitted_at_most_a_hundred_times(monkeypatch, folds):
    fits, fit = [], Ridge.fit
    monkeypatch.setattr(Ridge, "fit", lambda *arguments: fits.append(1) or fit(*arguments))
    monkeypatch.setattr("fsbench.selectors.auto.paths.elimination_order", lambda *given, **_: given[2])
    found = choose(Auto(), problem(*fading(400, np.ones(100)), Ridge(), folds), None)
    assert len(found.features) > 90 and folds < len(fits) <= 100


def test_a_column_that_a_pipeline_never_reads_is_not_kept():
    pipeline = make_pipeline(make_column_transformer(("passthrough", ["1", "2", "4"])), Ridge())
    assert sorted(choose(Auto(), problem(*fading(200), pipeline, 2), None).features) == [1, 2]


def test_a_rare_class_gets_its_columns_although_accuracy_cannot_tell_sizes_apart():
    X, y = fading(3000, (1, 1, 1, 0))
    is_rare = y + 4 * np.random.default_rng(1).normal(size=3000) > 7
    asked = replace(problem(X, is_rare.astype(int)), metric="accuracy")
    assert {0, 1, 2} <= set(choose(Auto(), asked, None).features)


@pytest.mark.parametrize(
    ("rows", "classes", "is_lighter"), [(600, 20, True), (600, 5, False), (6000, 20, False)]
)
def test_only_many_small_classes_get_the_lighter_default_model(rows, classes, is_lighter):
    assert bool(lighter_settings(as_dataset(np.zeros((rows, 1)), np.arange(rows) % classes))) == is_lighter


def test_the_full_model_ranks_when_quick_trees_miss_the_parity_of_three_columns():
    assert sorted(fsbench.select("synthetic:parity", jobs=1).features) == ["bit1", "bit2", "bit3"]
