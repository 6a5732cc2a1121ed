"""What each of the user's rules cost, against the same procedure without that rule."""

from dataclasses import replace

import numpy as np

from fsbench.advice.evaluation.selection import select_columns, under_other_rules
from fsbench.advice.evaluation.setup import Setup
from fsbench.advice.evaluation.trial import Candidate, Trial
from fsbench.advice.findings import Displacement, RuleCost
from fsbench.core.rules import Rules

_MOST_DOUBLINGS = 3


def rule_costs(trial: Trial) -> list[RuleCost]:
    """Each rule moves the progress bar by 1."""
    setup, costs = trial.setup, []
    dataset, lead, rules = setup.dataset, setup.lead, setup.dataset.rules.as_dict()
    for rule, setting in rules.items():
        others = Rules(**{name: value for name, value in rules.items() if name != rule})
        end = setup.progress.done + 1
        with replace(setup, dataset=replace(dataset, rules=others)) as variant:
            free = _list_without(rule, trial, variant)
        setup.progress.advance(end - setup.progress.done)
        if set(free.features) == set(trial.chosen.features):
            free = trial.chosen
        cost = free.scores.gain(trial.chosen.scores, lead).times(lead.direction)
        names = [dataset.feature_names[j] for j in free.features]
        costs.append(RuleCost(rule, setting, cost.value, cost.interval, names, _displaced(trial, free, rule)))
    return costs


def _list_without(rule: str, trial: Trial, variant: Setup) -> Candidate:
    """`variant` has the other rules. A costly model is spared a new curve, and scores a few sizes only."""
    setup, curve = trial.setup, trial.size_curve
    if rule == "max_k" and setup.counts:
        return trial.chosen
    if curve is None or not setup.model.is_users:
        rankings = curve.rankings if curve else None
        return select_columns(variant, with_curve=False, rankings=rankings).chosen
    at_size, size = under_other_rules(variant, curve), setup.size_of(trial.chosen.features)
    if rule != "max_k":
        return at_size(size)
    free, size = trial.chosen, setup.constraints.largest_size
    for _ in range(_MOST_DOUBLINGS):
        if _gain(trial, trial.everything, free) <= trial.margin or size >= variant.constraints.largest_size:
            break
        size = min(2 * size, variant.constraints.largest_size)
        if _gain(trial, longer := at_size(size), free) > trial.margin:
            free = longer
    return free


def _gain(trial: Trial, first: Candidate, second: Candidate) -> float:
    """By how much the first list scores better than the second."""
    lead = trial.setup.lead
    return lead.direction * ((first.scores.estimate(lead) or 0) - (second.scores.estimate(lead) or 0))


def _displaced(trial: Trial, free: Candidate, rule: str) -> list[Displacement]:
    """The columns that only the rule keeps out, each with the kept column that it conflicts with, if any."""
    dataset, kept, displaced = trial.setup.dataset, trial.chosen.features, []
    for j in free.features[~np.isin(free.features, kept)].tolist():
        displacement = Displacement(dataset.feature_names[j], None)
        if rule == "max_correlation" and len(kept):
            strengths = trial.setup.constraints.associations.between(j, kept)
            if strengths.max() > dataset.rules.max_correlation:
                winner = dataset.feature_names[kept[strengths.argmax()]]
                displacement = Displacement(displacement.column, winner, float(strengths.max()))
        displaced.append(displacement)
    return displaced
