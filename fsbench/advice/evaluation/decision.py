"""Which verdict the figures bear out."""

from enum import Enum, auto
from typing import Any, NamedTuple

from fsbench.advice.evaluation.cv_scores import gain_interval
from fsbench.advice.evaluation.nested_cv import Trial
from fsbench.models.metrics import METRICS

# A loss is negligible below this share of what all the columns gain over guessing.
NEGLIGIBLE = 0.05


class Standing(Enum):
    """Of the subset, against all the columns."""

    THE_SAME_COLUMNS = auto()
    BETTER = auto()
    AS_GOOD = auto()
    WORSE = auto()
    UNCLEAR = auto()


class Outcome(NamedTuple):
    found: bool
    all_show_signal: bool
    standing: Standing
    below_guessing: list[str]  # the metrics in which the subset does no better than no column


def judge(trial: Trial, metrics: dict[str, Any]) -> Outcome:
    dataset = trial.bench.dataset
    controls_errors = trial.final.selection.q_values is not None
    found = len(trial.features) > len(dataset.kept) if controls_errors else trial.selected.shows_signal()
    shown = dict.fromkeys([trial.lead, trial.bench.question.metric_for(dataset)])
    below = [name for name in shown if _lift(metrics[name], "estimate", name) <= 1e-12]
    return Outcome(
        found, trial.everything.shows_signal(), _standing(trial, metrics[trial.lead], below), below
    )


def _lift(figures: dict[str, Any], key: str, metric: str) -> float:
    """How much better than chance a figure is."""
    return METRICS[metric].direction * ((figures[key] or 0) - (figures["chance"] or 0))


def _standing(trial: Trial, figures: dict[str, Any], below_guessing: list[str]) -> Standing:
    """A proper score decides, and the metric that people are shown must not contradict it."""
    if len(trial.features) == trial.bench.dataset.n_features:
        return Standing.THE_SAME_COLUMNS
    ours, theirs, guessing = trial.selected.losses, trial.everything.losses, trial.nothing.losses
    proper = gain_interval(theirs - ours, len(ours))
    if proper is None or figures["gain_interval"] is None:
        return Standing.UNCLEAR
    low, high = sorted(METRICS[trial.lead].direction * end for end in figures["gain_interval"])
    beats_guessing = ours.mean() < guessing.mean() and not below_guessing
    if proper[0] > 1e-12 and low + high > 0 and beats_guessing:
        return Standing.BETTER
    margin = NEGLIGIBLE * max(_lift(figures, "all_features", trial.lead), 0)
    proper_margin = NEGLIGIBLE * max((guessing - theirs).mean(), 0)
    # A metric that counts hits is the noisier, so it gets more room where the proper score is sure.
    room = 2 * margin if proper[0] >= -proper_margin else margin
    if low >= -room and proper[1] >= -proper_margin:
        return Standing.AS_GOOD
    if high < 0 or (proper[1] < 0 and low + high < 0):
        return Standing.WORSE
    return Standing.UNCLEAR
