"""Selectors compared in pairs: across datasets, within one dataset, or over runs."""

from collections.abc import Iterable, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from fsbench.report.analysis.comparison import Block
from fsbench.report.analysis.scores import known
from fsbench.stats import significance
from fsbench.stats.significance import LEVEL, Outcome


class Contrast(NamedTuple):
    first: str
    second: str
    differences: np.ndarray  # the first's gains over the second: positive is better. NaN where undefined
    outcome: Outcome
    adjusted: float | None  # Holm's p-value, within the family of contrasts
    lean: float = 0.0  # positive where the test favours the first selector

    @property
    def gains(self) -> np.ndarray:
        return known(self.differences)

    @property
    def significant(self) -> bool:
        return self.adjusted is not None and self.adjusted < LEVEL

    @property
    def mark(self) -> str:
        """Empty where no test could be made."""
        if self.significant:
            return "+" if self.lean > 0 else "−"
        return "=" if self.adjusted is not None or self.outcome.reason == "identical" else ""


def across_datasets(block: Block, metric: str) -> list[Contrast]:
    """Wilcoxon's test for every pair, on the complete datasets."""
    if metric not in block.tests:
        scores, measure = block.pooled(metric)
        signed, (first, second) = scores.to_numpy().T * measure.direction, np.triu_indices(scores.shape[1], 1)
        pairs = list(combinations(scores.columns, 2))
        block.tests[metric] = signed_rank_contrasts(pairs, signed[first] - signed[second])
    return block.tests[metric]


def signed_rank_contrasts(pairs: Sequence[tuple[str, str]], gains: np.ndarray) -> list[Contrast]:
    """Wilcoxon's test of each pair's row of gains."""
    leans = significance.signed_ranks(gains).sum(axis=1).tolist()
    return _family(pairs, gains, significance.wilcoxon_tests(gains), leans)


def against_control(block: Block, metric: str, control: str) -> list[Contrast]:
    """Friedman's post-hoc test of each selector's mean rank against the control's."""
    scores = block.complete(metric)
    if control not in scores or len(scores) < 2:
        return []
    signed, place = scores.to_numpy() * block.measures[metric].direction, list(scores).index(control)
    outcomes = significance.against_control(signed, place)
    del outcomes[place]
    pairs = [(selector, control) for selector in scores if selector != control]
    return _family(pairs, np.delete(signed.T - signed[:, place], place, axis=0), outcomes)


def within_dataset(block: Block, dataset: str, metric: str, reference: str | None) -> list[Contrast]:
    """The corrected t-test of each selector against the reference or, without a reference, of every pair."""
    entries = {s: e for s, e in block.entries_on(dataset).items() if e.mean(metric) == e.mean(metric)}
    pairs = [(s, reference) for s in entries if s != reference and reference in entries]
    if not (pairs := list(combinations(entries, 2)) if reference is None else pairs):
        return []
    first, second = (
        np.array([entries[s].per_split(metric) for s in side]) for side in zip(*pairs, strict=True)
    )
    gains, entry = block.measures[metric].direction * (first - second), next(iter(entries.values()))
    if entry.test_share is None:
        return _family(pairs, gains, [Outcome(reason=entry.untestable)] * len(pairs))
    return _family(pairs, gains, significance.paired_t_tests(gains, entry.test_share, "splits"))


def over_runs(block: Block, dataset: str, metric: str, reference: str) -> list[Contrast]:
    """Wilcoxon's test of each selector's runs against the reference's."""
    direction = block.measures[metric].direction
    runs = {s: direction * entry.per_run(metric) for s, entry in block.entries_on(dataset).items()}
    theirs = runs.pop(reference, np.empty(0))
    runs = {selector: own for selector, own in runs.items() if len(own) and len(theirs)}
    outcomes = [significance.over_runs(own, theirs) for own in runs.values()]
    return _family([(s, reference) for s in runs], (own - theirs.mean() for own in runs.values()), outcomes)


def score_interval(block: Block, dataset: str, selector: str, metric: str) -> tuple[float, float] | None:
    """The corrected 95% interval of a mean score, where the splits allow one."""
    entry = block.entries.get((dataset, selector))
    if not entry or not entry.test_share or len(values := known(entry.per_split(metric))) < 2:
        return None
    return significance.score_interval(values, entry.test_share, block.measures[metric].bounds)


def beaten(contrasts: Iterable[Contrast]) -> set[tuple[str, str]]:
    """The (winner, loser) of each significant difference on whose direction the test and the means agree."""
    clear = [c for c in contrasts if c.significant and c.lean * c.gains.sum() > 0]
    return {(c.first, c.second) if c.lean > 0 else (c.second, c.first) for c in clear}


def alike_groups(order: list[str], contrasts: list[Contrast]) -> list[list[str]]:
    """Groups such that two selectors share a group exactly when their difference is not significant."""
    alike: dict[str, set[str]] = {selector: set() for selector in order}
    for contrast in (contrast for contrast in contrasts if not contrast.significant):
        alike[contrast.first].add(contrast.second)
        alike[contrast.second].add(contrast.first)
    groups: list[set[str]] = []
    for first, second in combinations(order, 2):
        if second in alike[first] and not any(first in group and second in group for group in groups):
            members = {first, second}
            for other in order[order.index(first) :] + order[: order.index(first)][::-1]:
                if members <= alike[other]:
                    members.add(other)
            groups.append(members)
    return [[selector for selector in order if selector in members] for members in groups]


def _family(
    pairs: Sequence[tuple[str, str]],
    gains: Iterable[np.ndarray],
    outcomes: list[Outcome],
    leans: Sequence[float] | None = None,
) -> list[Contrast]:
    """Contrasts with Holm's adjustment over them all. By default each leans as its statistic does."""
    leans = [outcome.statistic or 0 for outcome in outcomes] if leans is None else leans
    members = zip(pairs, gains, outcomes, significance.holm(outcomes), leans, strict=True)
    return [Contrast(*pair, own, outcome, p, lean) for pair, own, outcome, p, lean in members]
