"""The columns that are suspected of being leaks or ids, and the whole procedure again without them."""

import logging
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from fsbench.advice.evaluation.cv_scores import CrossValidated
from fsbench.advice.evaluation.selection import select_columns
from fsbench.advice.evaluation.setup import Setup
from fsbench.advice.evaluation.trial import Candidate, Trial, cross_validate
from fsbench.advice.findings import Suspect
from fsbench.core.dataset import Dataset
from fsbench.errors import FsbenchError
from fsbench.execution.resolve import model_recipe
from fsbench.models.metrics import Metric
from fsbench.models.registry import default_model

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


def _rerun(setup: Setup, dataset: Dataset) -> Trial:
    """A user's model may be costly, so fsbench's own default model selects in its place."""
    recipe = setup.model_recipe
    if setup.model.is_users and setup.question.selector.wraps_model:
        recipe = model_recipe(default_model(dataset, deployed=True))
    with replace(setup, dataset=dataset, model_recipe=recipe) as variant:
        return select_columns(variant, with_curve=False)


def _judged(trial: Trial, again: Trial, candidate: Candidate, positions: np.ndarray) -> Candidate:
    """A rerun's list as positions in the whole table, scored by the model that was asked for."""
    features, subsets = positions[candidate.features], [positions[subset] for subset in candidate.subsets]
    if again.setup.model_recipe is not trial.setup.model_recipe:
        return cross_validate(trial.setup, [(features, subsets)], 0)[0]
    scores = CrossValidated(trial.setup.rows, candidate.scores.folds)
    return Candidate(features, subsets, scores)
