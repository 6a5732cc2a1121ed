"""What each kept column is worth and what could replace it, and why each of the others was dropped."""

from functools import partial

import numpy as np

from fsbench.advice.evaluation.associations import Kinship, kinship
from fsbench.advice.evaluation.cv_scores import proper_loss
from fsbench.advice.evaluation.fold_task import score_subsets
from fsbench.advice.evaluation.nested_cv import Trial
from fsbench.advice.findings import DroppedColumn, KeptColumn, Substitute
from fsbench.models.metrics import METRICS

REDUNDANT, ADDS_LITTLE, NO_SIGNAL, UNEXAMINED = "redundant", "adds little", "no signal", "not examined"

_MOST_MEASURED = 100  # kept columns, since each costs a fit per fold
_FITS = 60  # beyond this many, fewer folds are used
_MOST_PARTNERS, _MOST_SWAPS = 3, 20
_RELATED, _NEAR_COPY = 0.5, 0.9


def describe_columns(trial: Trial) -> tuple[list[KeptColumn], list[DroppedColumn]]:
    """A record per kept column, and one per dropped column."""
    dataset, kept = trial.setup.dataset, _suspects_last(trial)
    measured = kept[:_MOST_MEASURED]
    kin = kinship(dataset, measured, trial.final.order)
    worth, substitutes = _worth_and_substitutes(trial, measured, kin) if len(kept) else ({}, {})
    scores, chosen = trial.final.selection.scores, np.concatenate(trial.subsets)
    assert scores is not None
    times_chosen = np.bincount(chosen, minlength=dataset.n_features)
    records = [
        KeptColumn(
            dataset.feature_names[j],
            score=float(scores[j]) if np.isfinite(scores[j]) else None,
            chosen_in_folds=int(times_chosen[j]),
            always_keep=j in dataset.always_keep,
            worth=worth.get(j),
            substitutes=[Substitute(dataset.feature_names[other], None) for other in substitutes.get(j, [])],
            q=_q_value(trial, j),
        )
        for j in kept.tolist()
    ]
    return records, _dropped(trial, measured, kin)


def _suspects_last(trial: Trial) -> np.ndarray:
    """An id scores well by naming rows, which is no reason to list it first."""
    dataset = trial.setup.dataset
    ids = {name for notice in dataset.notices if notice.kind in ("id", "repeats") for name in notice.columns}
    is_id = [dataset.feature_names[j] in ids and j not in dataset.always_keep for j in trial.features]
    return trial.features[np.argsort(is_id, kind="stable")]


def _q_value(trial: Trial, j: int) -> float | None:
    q = trial.final.selection.q_values
    return float(q[j]) if q is not None and np.isfinite(q[j]) else None


def _worth_and_substitutes(
    trial: Trial, measured: np.ndarray, kin: Kinship
) -> tuple[dict[int, float | None], dict[int, list[int]]]:
    """A substitute is a near copy, or a related column that wins back half of what is lost."""
    substitutes: dict[int, list[int]] = {}
    swaps = []
    for j, closeness in zip(measured.tolist(), kin.closeness.T, strict=True):
        is_other = kin.examined != j
        substitutes[j] = _closest(kin.examined[is_other], closeness[is_other], _NEAR_COPY, most=10)
        is_open = ~np.isin(kin.examined, [*trial.features, *substitutes[j]])
        swaps += [(j, other) for other in _closest(kin.examined[is_open], closeness[is_open], _RELATED, 2)]
    swaps = swaps[:_MOST_SWAPS]
    without = {j: trial.features[trial.features != j] for j in substitutes}
    subsets = [trial.features, *without.values(), *(np.r_[without[j], other] for j, other in swaps)]
    by_fold = trial.setup.runner.map(partial(score_subsets, subsets), _affordable_folds(trial, len(subsets)))
    losses = np.array([[proper_loss(metrics) for metrics in fold] for fold in by_fold]).mean(axis=0)
    loss_without = dict(zip(without, losses[1:], strict=False))
    for (j, other), loss in zip(swaps, losses[1 + len(without) :], strict=True):
        lost = loss_without[j] - losses[0]
        if lost > 0.01 * losses[0] and loss_without[j] - loss >= lost / 2:
            substitutes[j].append(other)
    scores = np.array([[m[trial.lead] for m in fold] for fold in by_fold if fold[0][trial.lead] is not None])
    if not len(scores):
        return {}, substitutes
    means = METRICS[trial.lead].direction * scores.mean(axis=0)
    return {j: float(means[0] - mean) for j, mean in zip(without, means[1:], strict=False)}, substitutes


def _affordable_folds(trial: Trial, n_subsets: int) -> range:
    """The last ones, which under `time` train on most rows."""
    n_folds, model = len(trial.subsets), trial.setup.model.build()
    if model.compiled or (model.additive and trial.setup.dataset.n_rows < 2000):
        return range(n_folds)
    return range(max(n_folds - max(_FITS // n_subsets, 2), 0), n_folds)


def _closest(features: np.ndarray, closeness: np.ndarray, least: float, most: int) -> list[int]:
    best = np.argsort(-closeness, kind="stable")[:most]
    return features[best[closeness[best] >= least]].tolist()


def _dropped(trial: Trial, measured: np.ndarray, kin: Kinship) -> list[DroppedColumn]:
    names, order = trial.setup.dataset.feature_names, trial.final.order
    positions = {j: position for position, j in enumerate(kin.examined.tolist())}
    records = []
    for j in order[~np.isin(order, trial.features)].tolist():
        reason, partners = UNEXAMINED, []
        if j in positions:
            has_signal = kin.has_signal[positions[j]]
            least = _RELATED if has_signal else _NEAR_COPY
            partners = _closest(measured, kin.closeness[positions[j]], least, _MOST_PARTNERS)
            reason = REDUNDANT if partners else ADDS_LITTLE if has_signal else NO_SIGNAL
        redundant_with = [names[partner] for partner in partners]
        records.append(DroppedColumn(names[j], reason, redundant_with, _q_value(trial, j)))
    return records
