"""The whole procedure again, without the suspected columns or without one of the user's rules."""

import logging
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from fsbench.advice.evaluation.cv_scores import CrossValidated
from fsbench.advice.evaluation.selection import select_columns
from fsbench.advice.evaluation.setup import Setup
from fsbench.advice.evaluation.trial import Candidate, Trial, cross_validate
from fsbench.advice.findings import Displacement, RuleCost, Suspect
from fsbench.core.dataset import Dataset
from fsbench.core.rules import Rules
from fsbench.errors import FsbenchError
from fsbench.execution.resolve import model_recipe
from fsbench.models.metrics import Metric
from fsbench.models.registry import default_model
from fsbench.selectors.auto.trials import Rankings

logger = logging.getLogger(__name__)

_SUSPECT_KINDS = {"id": "id", "repeats": "id", "leak": "leak"}  # by the notice's kind


def suspects_of(dataset: Dataset) -> list[Suspect]:
    kinds = {
        name: _SUSPECT_KINDS[notice.kind]
        for notice in dataset.notices
        if notice.kind in _SUSPECT_KINDS
        for name in notice.columns
    }
    return [Suspect(name, kind) for name, kind in kinds.items()]


def most_reruns(dataset: Dataset) -> int:
    return len(dataset.rules.as_dict()) + bool(suspects_of(dataset))


def without_suspects(trial: Trial) -> tuple[Candidate, Candidate, Callable[[Metric], float]] | None:
    """The list, all the other columns and the list's optimism, if a suspect can have raised a score."""
    dataset, suspects = trial.setup.dataset, suspects_of(trial.setup.dataset)
    names = {suspect.column for suspect in suspects}
    is_suspect = np.isin(dataset.feature_names, list(names))
    was_chosen = is_suspect[np.concatenate([trial.chosen.features, *trial.chosen.subsets])].any()
    has_leak = any(suspect.kind == "leak" for suspect in suspects)
    if not (was_chosen or has_leak) or is_suspect[dataset.candidates].all():
        trial.setup.progress.advance(bool(suspects))
        return None
    clean = np.flatnonzero(~is_suspect)
    always_keep = tuple(np.flatnonzero(np.isin(clean, dataset.kept)).tolist())
    try:
        again = _rerun(trial.setup, replace(dataset.with_features(clean), always_keep=always_keep))
    except FsbenchError as error:  # as when the method is told to keep a suspect
        logger.warning("There is no score without the suspected columns. %s", error)
        return None
    chosen, everything = (_judged(trial, again, each, clean) for each in (again.chosen, again.everything))
    return chosen, everything, again.optimism


def rule_costs(trial: Trial) -> list[RuleCost]:
    setup, costs = trial.setup, []
    dataset, lead = setup.dataset, setup.lead
    for rule, setting in dataset.rules.as_dict().items():
        others = Rules(**{key: value for key, value in dataset.rules.as_dict().items() if key != rule})
        again = _rerun(setup, replace(dataset, rules=others), trial.rankings)
        free = trial.chosen
        if set(again.chosen.features) != set(free.features):
            free = _judged(trial, again, again.chosen, np.arange(dataset.n_features))
        cost = free.scores.gain(trial.chosen.scores, lead).times(lead.direction)
        names = [dataset.feature_names[j] for j in free.features]
        costs.append(RuleCost(rule, setting, cost.value, cost.interval, names, _displaced(trial, free, rule)))
    return costs


def _rerun(setup: Setup, dataset: Dataset, rankings: Rankings | None = None) -> Trial:
    """A user's model may be costly, so fsbench's own default model selects in its place."""
    recipe = setup.model_recipe
    if setup.model.is_users and setup.question.selector.wraps_model:
        recipe = model_recipe(default_model(dataset, deployed=True))
    with replace(setup, dataset=dataset, model_recipe=recipe) as variant:
        return select_columns(variant, with_curve=False, rankings=rankings)


def _judged(trial: Trial, again: Trial, candidate: Candidate, positions: np.ndarray) -> Candidate:
    """A rerun's list as positions in the whole table, scored by the model that was asked for."""
    features, subsets = positions[candidate.features], [positions[subset] for subset in candidate.subsets]
    if again.setup.model_recipe is not trial.setup.model_recipe:
        return cross_validate(trial.setup, [(features, subsets)], 0)[0]
    scores = CrossValidated(trial.setup.rows, candidate.scores.folds)
    return Candidate(features, subsets, scores)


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
