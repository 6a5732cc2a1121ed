"""Which verdict the figures bear out."""

from dataclasses import replace

import numpy as np

from fsbench.advice.evaluation.by_target import ranking_skill
from fsbench.advice.evaluation.cv_scores import CrossValidated, ScoreGain
from fsbench.advice.evaluation.setup import Setup
from fsbench.advice.findings import AgainstAll, MetricScores
from fsbench.core.dataset import Dataset
from fsbench.models.metrics import Metric, make_metric
from fsbench.selectors.auto import size_rule
from fsbench.selectors.univariate_tests import independence_p_values

# In multiples of the margin, which is the loss that the default list may have
_LOSS_THAT_MATTERS, _LOSS_TO_RULE_OUT = 2, 4
# When the list shows no signal, three further tests look for one. At 5% each, noise would often pass.
SECOND_OPINION_LEVEL = 0.01


def negligible_loss(setup: Setup, everything: CrossValidated) -> float:
    """The largest loss in the lead metric that is too small to matter."""
    whole, chance = (scores.estimate(setup.lead) or 0 for scores in (everything, setup.rows.baseline))
    return size_rule.margin(setup.lead, whole, chance)


def shows_signal(setup: Setup, scores: CrossValidated, level: float = 0.05) -> bool:
    """Whether the predictions are significantly better than chance."""

    def is_significant(gain: ScoreGain) -> bool:
        return gain.is_positive and (gain.p or 0) <= level

    by_folds = scores.rows.mean_gain(ranking_skill(scores))
    if is_significant(by_folds):
        return True
    # Within one site or period there may be little to order, and a single split has no variance.
    rows, outcome = setup.rows, setup.dataset.outcome
    if by_folds.freedom and outcome.smooth_metric not in rows.pooled:
        return False
    return is_significant(scores.gain(rows.baseline, make_metric(outcome.deployed_metric)))


def related_columns(dataset: Dataset) -> np.ndarray:
    """The features that a test of each alone relates to the target, strongest first."""
    if dataset.time is not None:  # unrelated series that drift would pass
        return np.arange(0)
    if dataset.groups is not None:  # the rows of a group are not independent evidence
        dataset = dataset.take(np.unique(dataset.groups, return_index=True)[1])
    p_values = independence_p_values(dataset)
    order = np.argsort(p_values, kind="stable")
    return order[p_values[order] < SECOND_OPINION_LEVEL / dataset.n_features]


def metric_scores(
    setup: Setup, metric: Metric, ours: CrossValidated, everything: CrossValidated, optimism: float = 0.0
) -> MetricScores:
    """A list's score beside those of all the columns and of chance, without intervals."""
    estimate = ours.estimate(metric)
    return MetricScores(
        metric.name,
        metric.title,
        metric.meaning,
        metric.direction,
        None if estimate is None else estimate - metric.direction * optimism,
        everything.estimate(metric),
        setup.rows.baseline.estimate(metric),
        pooled=metric.name in setup.rows.pooled,
    )


def with_intervals(
    scores: MetricScores, metric: Metric, ours: CrossValidated, gain: ScoreGain
) -> MetricScores:
    shift = (scores.estimate or 0) - (ours.estimate(metric) or 0)
    interval, ends, (lowest, highest) = ours.interval(metric), gain.interval, metric.bounds
    return replace(
        scores,
        interval=interval and tuple(np.clip(np.add(interval, shift), lowest, highest).tolist()),
        gain_interval=ends and tuple(np.clip(ends, lowest - highest, highest - lowest).tolist()),
    )


def standing(lead: MetricScores, margin: float) -> AgainstAll:
    """How a list compares with all the columns, by the very interval that the verdict prints."""
    if lead.gain_interval is None or lead.estimate is None or lead.all_features is None:
        return AgainstAll.TOO_FEW_ROWS
    gain = lead.direction * (lead.estimate - lead.all_features)
    low, high = sorted(lead.direction * end for end in lead.gain_interval)
    if low > 1e-12:
        return AgainstAll.BETTER if lead.beats_chance else AgainstAll.AS_GOOD
    if high < 0 and -gain > _LOSS_THAT_MATTERS * margin:
        return AgainstAll.WORSE
    # A list is chosen to lose up to the margin, so its interval reaches past that. The rows fail to tell
    # only when the interval holds both no loss and a loss several times as large.
    can_tell = high < 0 or -low <= _LOSS_TO_RULE_OUT * margin + 1e-12
    return AgainstAll.AS_GOOD if can_tell else AgainstAll.UNCLEAR
