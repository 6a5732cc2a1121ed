"""What a critical-difference diagram shows: mean ranks, and the groups of selectors that do not differ."""

from typing import NamedTuple

import pandas as pd

from fsbench.report.analysis.comparison import Block, Comparison
from fsbench.report.analysis.pairwise import across_datasets, alike_groups
from fsbench.stats.post_hoc import critical_difference


class RankGroups(NamedTuple):
    places: pd.Series  # the mean ranks, best first
    n_datasets: int
    test: str
    groups: list[list[str]]  # by Bonferroni-Dunn, the one group of those that do not differ from the control
    critical: float | None = None  # the critical difference, which Wilcoxon's test does not have
    control: str | None = None


def rank_groups(comparison: Comparison, block: Block, metric: str) -> RankGroups | None:
    """By the post-hoc test that the options name. None without two datasets and two selectors."""
    n_datasets, n_selectors = block.complete(metric).shape
    if min(n_datasets, n_selectors) < 2:
        return None
    places, test = block.mean_ranks(metric).sort_values(kind="stable"), comparison.options.post_hoc
    if test == "wilcoxon":
        groups = alike_groups(list(places.index), across_datasets(block, metric))
        return RankGroups(places, n_datasets, test, groups)
    critical = critical_difference(n_datasets, n_selectors, test)
    if test == "bonferroni_dunn":
        if comparison.reference not in places:
            return None
        near = places.index[abs(places - places[comparison.reference]) < critical]
        return RankGroups(places, n_datasets, test, [list(near)], critical, comparison.reference)
    groups = []
    for place in places:
        group = list(places.index[(places >= place) & (places < place + critical)])
        if len(group) > 1 and not (groups and group[-1] == groups[-1][-1]):
            groups.append(group)
    return RankGroups(places, n_datasets, test, groups, critical)
