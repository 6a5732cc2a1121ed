"""Each statistic against an independent implementation or a published example."""

from itertools import combinations, product

import baycomp
import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests

from fsbench.report.analysis.build import compare_study
from fsbench.report.analysis.pairwise import Contrast, alike_groups
from fsbench.report.analysis.rank_groups import rank_groups
from fsbench.report.analysis.view_options import Choices
from fsbench.report.text.rank_groups import diagram_caption
from fsbench.stats.post_hoc import critical_difference, datasets_needed
from fsbench.stats.significance import (
    Outcome,
    bayesian_t,
    friedman,
    holm,
    interval,
    paired_t,
    stability,
    wilcoxon,
)
from tests.report.made_up import made_up

SEEDS = range(5)


@pytest.mark.parametrize("seed", SEEDS)
def test_paired_t_wilcoxon_and_holm(seed):
    rng = np.random.default_rng(seed)
    differences = rng.normal(0.3, size=20)
    assert paired_t(differences)[:2] == pytest.approx(tuple(stats.ttest_1samp(differences, 0)))
    assert interval(differences, 0) == pytest.approx(
        tuple(stats.ttest_1samp(differences, 0).confidence_interval())
    )
    assert wilcoxon(differences)[:2] == pytest.approx(tuple(stats.wilcoxon(differences, method="exact")))
    p = rng.random(7) ** 3
    assert holm([*(Outcome(0, each) for each in p), Outcome()]) == pytest.approx(
        [*multipletests(p, method="holm")[1], None]
    )


def test_wilcoxon_with_ties_counts_every_pattern_of_signs():
    differences = np.array([1, 1, -1, 2, 2, 3, -3, 3, 4, 0.0])
    ranks = stats.rankdata(abs(differences[:-1]))
    observed = abs(ranks @ np.sign(differences[:-1]))
    assert wilcoxon(differences).p == np.mean(
        [abs(ranks @ signs) >= observed for signs in product([-1, 1], repeat=9)]
    )


@pytest.mark.parametrize("seed", SEEDS)
def test_friedman_and_iman_davenport(seed):
    scores = np.random.default_rng(seed).integers(6, size=(12, 4)) + np.arange(4.0)
    chi_square, f = friedman(scores)
    assert chi_square[:2] == pytest.approx(tuple(stats.friedmanchisquare(*scores.T)))
    # Iman and Davenport's F is the two-way analysis of variance of the ranks.
    ranks = stats.rankdata(scores, axis=1)
    between, residual = (
        12 * ((ranks.mean(axis=0) - 2.5) ** 2).sum(),
        ((ranks - ranks.mean(axis=0)) ** 2).sum(),
    )
    assert f[:2] == pytest.approx(
        (between / 3 / (residual / 33), stats.f.sf(between / 3 / (residual / 33), 3, 33))
    )


@pytest.mark.parametrize("seed", SEEDS)
def test_the_corrected_and_bayesian_tests_match_baycomp(seed):
    a, b = np.random.default_rng(seed).normal([[0.81], [0.8]], 0.03, size=(2, 30))
    assert bayesian_t(a - b, 1 / 9, 0.01) == pytest.approx(baycomp.two_on_single(a, b, rope=0.01, runs=3))
    assert paired_t(a - b, 1 / 9).p == pytest.approx(2 * min(baycomp.two_on_single(a, b, runs=3)))


def test_the_corrected_test_keeps_its_error_rate_where_the_plain_one_does_not():
    """Two nearest-mean classifiers, each on one of two equally good columns, under 10 × 10-fold CV."""
    rng, y, rejected = np.random.default_rng(0), np.arange(100) % 2, []
    for _ in range(400):
        X = rng.normal(size=(100, 2)) + 0.6 * y[:, None]
        folds = np.array([rng.permutation(50) % 10 for _ in range(10)]).repeat(2, axis=1)
        tested = (folds[:, None] == np.arange(10)[:, None]).reshape(100, 100)
        low, high = ((~tested & (y == label)) @ X / 45 for label in (0, 1))
        right = (abs(X - high[:, None]) < abs(X - low[:, None])) == y[:, None]
        differences = ((right[..., 0] * 1.0 - right[..., 1]) * tested).sum(axis=1) / 10
        rejected.append([paired_t(differences, share).p < 0.05 for share in (1 / 9, 0)])
    corrected, plain = np.mean(rejected, axis=0)
    assert 0.02 < corrected < 0.09 and plain > 0.4


@pytest.mark.parametrize("seed", SEEDS)
def test_stability_is_kunchevas_index_for_equal_sizes_and_its_interval_is_the_jackknifes(seed):
    rng, weights = np.random.default_rng(seed), np.arange(1, 31.0) ** -1.5
    subsets = [rng.choice(30, 6, replace=False, p=weights / weights.sum()) for _ in range(120)]
    kuncheva = np.mean([(len(set(a) & set(b)) * 30 - 36) / (6 * 24) for a, b in combinations(subsets, 2)])
    assert stability(subsets, 30)[0] == pytest.approx(kuncheva)
    subsets = [subset[: rng.integers(2, 7)] for subset in subsets]
    left_out = [stability(subsets[:i] + subsets[i + 1 :], 30)[0] for i in range(120)]
    index, low, _ = stability(subsets, 30)
    assert (index - low) / 1.96 == pytest.approx(np.std(left_out) * np.sqrt(119), rel=0.05)


def test_a_test_that_cannot_be_made_gives_its_reason():
    assert (
        paired_t(np.zeros(5))
        == wilcoxon(np.zeros(5))
        == friedman(np.ones((5, 3)))[0]
        == Outcome(reason="identical")
    )
    assert paired_t(np.ones(1)).reason == wilcoxon(np.ones(1)).reason == "too few datasets"
    assert stability([np.arange(3)] * 4, 3) is None


@pytest.mark.parametrize("seed", SEEDS)
def test_two_selectors_share_a_bar_exactly_when_they_do_not_differ(seed):
    rng, order = np.random.default_rng(seed), list("abcdefgh")
    contrasts = [Contrast(a, b, np.ones(1), Outcome(), rng.random() / 8) for a, b in combinations(order, 2)]
    joined = {pair for group in alike_groups(order, contrasts) for pair in combinations(group, 2)}
    assert joined == {contrast[:2] for contrast in contrasts if not contrast.significant}


def test_critical_differences_are_those_of_demsars_table_5():
    for test, values in {"nemenyi": [1.960, 2.569, 3.164], "bonferroni_dunn": [1.960, 2.394, 2.773]}.items():
        ours = [critical_difference(14, k, test) / np.sqrt(k * (k + 1) / (6 * 14)) for k in (2, 4, 10)]
        assert ours == pytest.approx(values, abs=1e-3)


@pytest.mark.parametrize("test", ["wilcoxon", "nemenyi", "bonferroni_dunn"])
def test_the_caption_says_when_no_pair_can_differ_and_only_then(test):
    """The selectors are in the same order on every dataset, which is the clearest possible result."""
    needed = datasets_needed(3, test)
    for count in (needed - 1, needed):
        study = made_up([f"d{i}" for i in range(count)], list("abc"), step=0.07)
        comparison = compare_study(study, Choices(options={"post_hoc": test}))
        ranked = rank_groups(comparison, comparison.blocks[0], "accuracy")
        none_differs = any(len(group) == 3 for group in ranked.groups)
        caption = diagram_caption(ranked, comparison.blocks[0], "accuracy")
        assert none_differs == (f"needs at least {needed} datasets" in caption) == (count < needed)
