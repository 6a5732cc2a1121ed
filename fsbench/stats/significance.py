"""Tests and intervals. A test that cannot be made gives its reason, never NaN."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy import special  # scipy.stats takes a second to import, and is left to the rare tests that need it

LEVEL = 0.05
_DIGITS = 12  # differences beyond this decimal place are rounding errors
_LARGEST_EXACT = 100  # differences; with more, Wilcoxon's test uses the normal approximation


class Outcome(NamedTuple):
    statistic: float | None = None
    p: float | None = None
    reason: str = ""


def paired_t(differences: np.ndarray, test_share: float = 0.0, units: str = "datasets") -> Outcome:
    """The two-sided paired t-test. With `test_share` (test / training rows) it is Nadeau and Bengio's."""
    return paired_t_tests(differences[None], test_share, units)[0]


def paired_t_tests(
    differences: np.ndarray, test_share: float = 0.0, units: str = "datasets"
) -> list[Outcome]:
    """`paired_t` of each row of a matrix, in which NaN marks a missing difference."""
    counts = (~np.isnan(differences)).sum(axis=1)
    with np.errstate(invalid="ignore", divide="ignore"):
        means = np.nansum(differences, axis=1) / counts
        variances = np.nansum((differences - means[:, None]) ** 2, axis=1) / (counts - 1)
        errors = np.sqrt(variances * (1 / counts + test_share))
        statistics = means / errors
    reasons = np.select(
        [counts < 2, ~(abs(differences).round(_DIGITS) > 0).any(axis=1), errors.round(_DIGITS) == 0],
        [f"too few {units}", "identical", "constant difference"],
        "",
    )
    p_values = 2 * special.stdtr(counts - 1, -abs(statistics))
    found = zip(statistics.tolist(), p_values.tolist(), reasons.tolist(), strict=True)
    return [Outcome(reason=reason) if reason else Outcome(t, p) for t, p, reason in found]


def standard_error(values: np.ndarray, test_share: float) -> float:
    return math.sqrt(values.var(ddof=1) * (1 / len(values) + test_share))


def interval(values: np.ndarray, test_share: float) -> tuple[float, float]:
    """The corrected 95% interval of the mean."""
    reach = special.stdtrit(len(values) - 1, 1 - LEVEL / 2) * standard_error(values, test_share)
    return values.mean() - reach, values.mean() + reach


def score_interval(values: np.ndarray, test_share: float, bounds: tuple[float, float]) -> tuple[float, float]:
    """The corrected 95% interval of a mean score, clipped to the metric's bounds."""
    low, high = interval(values, test_share)
    return max(low, bounds[0]), min(high, bounds[1])


def bayesian_t(differences: np.ndarray, test_share: float, margin: float) -> tuple[float, float, float]:
    """The probabilities of better, practically equal and worse (Corani and Benavoli 2015)."""
    error = max(standard_error(differences, test_share), 1e-300)
    worse, better = special.stdtr(
        len(differences) - 1, (np.array([-1, 1]) * differences.mean() - margin) / error
    )
    return better, max(1 - better - worse, 0.0), worse


def ranks(scores: np.ndarray) -> np.ndarray:
    """Along the last axis, 1 for the largest; ties share their mean rank."""
    negated = -scores.round(_DIGITS)
    # A stable sort numbers tied scores in their order, and sorting them reversed gives the reverse order.
    forward, backward = (own.argsort(kind="stable").argsort() for own in (negated, negated[..., ::-1]))
    return (forward + backward[..., ::-1]) / 2 + 1


def friedman(scores: np.ndarray) -> tuple[Outcome, Outcome]:
    """Friedman's χ², corrected for ties, and Iman and Davenport's F, of (datasets, selectors)."""
    n, k = scores.shape
    if n < 2 or k < 2:
        return (Outcome(reason=f"too few {'datasets' if n < 2 else 'selectors'}"),) * 2
    centred = ranks(scores) - (k + 1) / 2
    if not centred.any():
        return (Outcome(reason="identical"),) * 2
    chi_square = (k - 1) * (centred.sum(axis=0) ** 2).sum() / (centred**2).sum()
    first, rest = Outcome(chi_square, special.chdtrc(k - 1, chi_square)), n * (k - 1) - chi_square
    if rest < 1e-9:
        return first, Outcome(reason="the same order on every dataset")
    f = (n - 1) * chi_square / rest
    return first, Outcome(f, special.fdtrc(k - 1, (k - 1) * (n - 1), f))


def against_control(scores: np.ndarray, control: int) -> list[Outcome]:
    """Friedman's post-hoc z per selector (Demšar 2006), positive for a better rank than the control's."""
    means = ranks(scores).mean(axis=0)
    statistics = (means[control] - means) / rank_error(*scores.shape)
    return [Outcome(z, 2 * special.ndtr(-abs(z))) for z in statistics]


def rank_error(n_datasets: int, n_selectors: int) -> float:
    """The standard error of the difference of two mean ranks, if no selector is better than another."""
    return math.sqrt(n_selectors * (n_selectors + 1) / (6 * n_datasets))


def wilcoxon(differences: np.ndarray) -> Outcome:
    """The two-sided signed-rank test, without the zeros. It is exact with ties too, where SciPy resamples."""
    return wilcoxon_tests(differences[None])[0]


def wilcoxon_tests(differences: np.ndarray) -> list[Outcome]:
    """`wilcoxon` of each row of a matrix, in which NaN marks a missing difference."""
    doubled = (2 * signed_ranks(differences)).astype(int)
    weights, counts = np.sort(abs(doubled), axis=1), (~np.isnan(differences)).sum(axis=1)
    smaller_sums = (weights.sum(axis=1) - abs(doubled.sum(axis=1))) // 2
    outcomes = []
    for i, (row, smaller) in enumerate(zip(weights.tolist(), smaller_sums.tolist(), strict=True)):
        nonzero = tuple(row[row.count(0) :])
        if counts[i] < 2 or not nonzero:
            outcomes.append(Outcome(reason="too few datasets" if counts[i] < 2 else "identical"))
        elif len(nonzero) > _LARGEST_EXACT:
            from scipy import stats

            outcomes.append(Outcome(*stats.wilcoxon(doubled[i][doubled[i] != 0])))
        else:
            outcomes.append(Outcome(smaller / 2, min(2 * _chances_up_to(nonzero).item(smaller), 1.0)))
    return outcomes


def signed_ranks(differences: np.ndarray) -> np.ndarray:
    """Along the last axis, each difference's rank by size, with its sign. Zeros and NaN get 0."""
    signed = np.nan_to_num(differences).round(_DIGITS)
    return np.sign(signed) * (ranks(-abs(signed)) - (signed == 0).sum(axis=-1, keepdims=True))


@lru_cache(4096)
def _chances_up_to(weights: tuple[int, ...]) -> np.ndarray:
    """The cumulative distribution of the sum, when each weight is included with probability 1/2."""
    chances = np.r_[1.0, np.zeros(sum(weights))]
    for weight in weights:
        chances[weight:] += chances[:-weight].copy()
    return chances.cumsum() / 2 ** len(weights)


def over_runs(first: np.ndarray, second: np.ndarray) -> Outcome:
    """Wilcoxon's rank-sum test of independent runs, or the signed-rank test against a deterministic value.

    The statistic is positive where the first tends to be larger.
    """
    first, second = first.round(_DIGITS), second.round(_DIGITS)
    if np.ptp(np.r_[first, second]) == 0:
        return Outcome(reason="identical")
    if len(first) == len(second) == 1:
        return Outcome(reason="one run each")
    if min(len(first), len(second)) == 1:
        return Outcome(signed_ranks(first - second).sum(), wilcoxon(first - second).p)
    from scipy import stats

    wins, p = stats.mannwhitneyu(first, second)
    return Outcome(wins - len(first) * len(second) / 2, p)


def least_p_over_runs(first: int, second: int) -> float:
    """The least p-value that `over_runs` can give for these two numbers of runs."""
    return 2 / (2 ** max(first, second) if min(first, second) == 1 else math.comb(first + second, first))


def holm(outcomes: list[Outcome]) -> list[float | None]:
    """Holm's adjusted p-values, over the tests that could be made."""
    made = sorted((outcome.p, i) for i, outcome in enumerate(outcomes) if outcome.p is not None)
    adjusted: list[float | None] = [None] * len(outcomes)
    running = 0.0
    for place, (p, i) in enumerate(made):
        adjusted[i] = running = min(max(running, p * (len(made) - place)), 1.0)
    return adjusted


def stability(subsets: Sequence[np.ndarray], n_features: int) -> tuple[float, float, float] | None:
    """Nogueira, Sechidis and Brown's index with its 95% interval; None if it is undefined."""
    sizes = np.array([len(subset) for subset in subsets], int)
    runs, shares = len(subsets), sizes / max(n_features, 1)
    if runs < 2 or not 0 < shares.mean() < 1:
        return None
    members, share = np.concatenate(subsets).astype(int), shares.mean()
    chosen = np.bincount(members, minlength=n_features) / runs
    index = 1 - runs / (runs - 1) * (chosen * (1 - chosen)).mean() / (share * (1 - share))
    overlaps = np.bincount(np.repeat(np.arange(runs), sizes), chosen[members], runs) / n_features
    terms = overlaps - shares * share + index / 2 * (2 * share * shares - shares - share + 1)
    reach = special.ndtri(1 - LEVEL / 2) * 2 * terms.std() / (share * (1 - share)) / math.sqrt(runs)
    return index, index - reach, min(index + reach, 1.0)
