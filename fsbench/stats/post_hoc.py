"""The tests that say which selectors differ across datasets, and how many datasets each test needs."""

import math
from functools import cache

from scipy import special

from fsbench.stats.significance import LEVEL, rank_error

TEST_TITLES = {
    "wilcoxon": "Wilcoxon's signed-rank test with Holm's adjustment",
    "nemenyi": "Nemenyi's test",
    "bonferroni_dunn": "the Bonferroni-Dunn test",
}


def critical_difference(n_datasets: int, n_selectors: int, test: str) -> float:
    """The least significant difference of mean ranks by `nemenyi` or `bonferroni_dunn` (Demšar 2006)."""
    return _critical_value(n_selectors, test) * rank_error(n_datasets, n_selectors)


@cache
def _critical_value(n_selectors: int, test: str) -> float:
    if test == "bonferroni_dunn":
        return special.ndtri(1 - LEVEL / (2 * (n_selectors - 1)))
    from scipy import stats

    return stats.studentized_range.ppf(1 - LEVEL, n_selectors, math.inf) / math.sqrt(2)


def datasets_needed(n_selectors: int, test: str = "wilcoxon") -> int:
    """The fewest datasets on which the test can find two of the selectors different."""
    if test == "wilcoxon":
        return datasets_for_wilcoxon(math.comb(n_selectors, 2))
    # Two mean ranks differ by n_selectors − 1 at most, and the critical difference falls as 1 / √datasets.
    return max(math.floor((critical_difference(1, n_selectors, test) / (n_selectors - 1)) ** 2) + 1, 2)


def datasets_for_wilcoxon(n_tests: int) -> int:
    """The least p-value of n datasets is 2 / 2^n, and Holm's adjustment multiplies it by `n_tests`."""
    return math.floor(math.log2(n_tests / LEVEL)) + 2


def too_few_datasets(n_datasets: int, n_selectors: int, test: str = "wilcoxon") -> str | None:
    """A sentence that says so, if no pair of selectors could differ significantly whatever the scores.

    A single dataset gives None, since its selectors are compared over its splits instead.
    """
    if n_selectors < 2 or n_datasets < 2 or n_datasets >= (needed := datasets_needed(n_selectors, test)):
        return None
    return (
        f"With {n_datasets} datasets, no two of the {n_selectors} selectors can differ significantly across "
        f"datasets, whatever their scores: {TEST_TITLES[test]} needs at least {needed} datasets."
    )
