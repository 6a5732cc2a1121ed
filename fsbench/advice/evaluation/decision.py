"""Which verdict the figures bear out."""

from fsbench.advice.evaluation.cv_scores import gain_interval
from fsbench.advice.evaluation.nested_cv import Trial
from fsbench.advice.findings import MetricScores, Standing

# A loss is negligible below this share of what all the columns gain over guessing.
NEGLIGIBLE = 0.05


def is_found(trial: Trial) -> bool:
    if trial.final.selection.q_values is not None:
        return len(trial.features) > len(trial.setup.dataset.kept)
    return trial.selected.shows_signal()


def below_guessing(lead: MetricScores, metric: MetricScores) -> list[MetricScores]:
    """The metrics in which the subset does no better than a model with no column."""
    return [scores for scores in dict.fromkeys([lead, metric]) if _lift(scores.estimate, scores) <= 1e-12]


def _lift(value: float | None, scores: MetricScores) -> float:
    """How much better than chance a value is."""
    return scores.direction * ((value or 0) - (scores.chance or 0))


def standing(trial: Trial, lead: MetricScores, metric: MetricScores) -> Standing:
    """A proper score decides, and the metric that people are shown must not contradict it."""
    if len(trial.features) == trial.setup.dataset.n_features:
        return Standing.THE_SAME_COLUMNS
    ours, theirs, guessing = trial.selected.losses, trial.everything.losses, trial.nothing.losses
    proper = gain_interval(theirs - ours, len(ours))
    if proper is None or lead.gain_interval is None:
        return Standing.UNCLEAR
    low, high = sorted(lead.direction * end for end in lead.gain_interval)
    beats_guessing = ours.mean() < guessing.mean() and not below_guessing(lead, metric)
    if proper[0] > 1e-12 and low + high > 0 and beats_guessing:
        return Standing.BETTER
    margin = NEGLIGIBLE * max(_lift(lead.all_features, lead), 0)
    proper_margin = NEGLIGIBLE * max((guessing - theirs).mean(), 0)
    # A metric that counts hits is the noisier, so it gets more room where the proper score is sure.
    room = 2 * margin if proper[0] >= -proper_margin else margin
    if low >= -room and proper[1] >= -proper_margin:
        return Standing.AS_GOOD
    if high < 0 or (proper[1] < 0 and low + high < 0):
        return Standing.WORSE
    return Standing.UNCLEAR
