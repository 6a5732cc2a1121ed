"""Selectors set against each other in pairs: across datasets, within one, or over runs."""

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
    gains: np.ndarray  # of the first over the second; positive is better, also for times
    outcome: Outcome
    adjusted: float | None  # Holm's p, within the family of contrasts
    lean: float = 0.0  # positive where the test favours the first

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
    scores, measure = block.pooled(metric)
    columns = dict(zip(scores.columns, scores.to_numpy().T * measure.direction, strict=True))
    tests = []
    for a, b in combinations(columns, 2):
        gains = columns[a] - columns[b]
        lean = significance.signed_rank_lead(gains)
        tests.append(Contrast(a, b, gains, significance.wilcoxon(gains), None, lean))
    return _adjusted(tests)


def against_control(block: Block, metric: str, control: str) -> list[Contrast]:
    """Friedman's post-hoc test of each selector's mean rank against the control's."""
    scores = block.complete(metric)
    if control not in scores or len(scores) < 2:
        return []
    signed, place = scores.to_numpy() * block.measures[metric].direction, list(scores).index(control)
    outcomes = zip(scores, signed.T, significance.against_control(signed, place), strict=True)
    return _adjusted(
        [
            Contrast(selector, control, own - signed[:, place], outcome, None, outcome.statistic or 0)
            for selector, own, outcome in outcomes
            if selector != control
        ]
    )


def within_dataset(block: Block, dataset: str, metric: str, reference: str | None) -> list[Contrast]:
    """The corrected t-test of each selector against the reference or, without one, of every pair."""
    entries, direction = block.entries_on(dataset), block.measures[metric].direction
    values = {s: entry.per_split(metric) for s, entry in entries.items() if not np.isnan(entry.mean(metric))}
    pairs = [(s, reference) for s in values if s != reference and reference in values]
    share, tests = tested_share(block, dataset), []
    for a, b in combinations(values, 2) if reference is None else pairs:
        gains = known(direction * (values[a] - values[b]))
        outcome = (
            significance.paired_t(gains, share, "splits") if share else Outcome(reason="one fixed split")
        )
        tests.append(Contrast(a, b, gains, outcome, None, outcome.statistic or 0))
    return _adjusted(tests)


def over_runs(block: Block, dataset: str, metric: str, reference: str) -> list[Contrast]:
    """Wilcoxon's test of each selector's runs against the reference's."""
    direction = block.measures[metric].direction
    runs = {s: direction * entry.per_run(metric) for s, entry in block.entries_on(dataset).items()}
    theirs, tests = runs.pop(reference, np.empty(0)), []
    for selector, own in runs.items():
        if len(own) and len(theirs):
            outcome = significance.over_runs(own, theirs)
            tests.append(
                Contrast(selector, reference, own - theirs.mean(), outcome, None, outcome.statistic or 0)
            )
    return _adjusted(tests)


def tested_share(block: Block, dataset: str) -> float | None:
    return next((entry.test_share for entry in block.entries_on(dataset).values()), None)


def score_interval(block: Block, dataset: str, selector: str, metric: str) -> tuple[float, float] | None:
    """The corrected 95% interval of a mean score, where there are splits to make one."""
    entry = block.entries.get((dataset, selector))
    if not entry or not entry.test_share or len(values := known(entry.per_split(metric))) < 2:
        return None
    return significance.score_interval(values, entry.test_share, block.measures[metric].bounds)


def alike_groups(order: list[str], contrasts: list[Contrast]) -> list[list[str]]:
    """Groups such that two selectors share one exactly when their difference is not significant."""
    alike = {frozenset(contrast[:2]) for contrast in contrasts if not contrast.significant}
    groups: list[list[str]] = []
    for first, second in combinations(order, 2):
        if {first, second} in alike and not any(first in group and second in group for group in groups):
            members = {first, second}
            for other in order[order.index(first) :] + order[: order.index(first)][::-1]:
                if all({other, member} in alike for member in members):
                    members.add(other)
            groups.append([selector for selector in order if selector in members])
    return groups


def _adjusted(family: list[Contrast]) -> list[Contrast]:
    adjusted = significance.holm([contrast.outcome for contrast in family])
    return [contrast._replace(adjusted=p) for contrast, p in zip(family, adjusted, strict=True)]
