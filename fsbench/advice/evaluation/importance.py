"""What each kept column is worth and what could replace it, and why each of the others was dropped."""

from dataclasses import dataclass
from functools import partial
from itertools import combinations
from typing import NamedTuple

import numpy as np

from fsbench.advice.evaluation.associations import Relations, relations
from fsbench.advice.evaluation.cv_scores import CrossValidated, ScoreGain
from fsbench.advice.evaluation.fold_work import predict_quickly
from fsbench.advice.evaluation.setup import Setup
from fsbench.advice.evaluation.suspects import suspects_of
from fsbench.advice.evaluation.trial import Trial
from fsbench.advice.findings import (
    ADDS_LITTLE,
    NO_SIGNAL,
    REDUNDANT,
    UNEXAMINED,
    CoveringPair,
    DroppedColumn,
    KeptColumn,
    KeptGroup,
    Substitute,
)
from fsbench.core.dataset import Dataset

PROGRESS_SHARE = 0.4  # of the work of selecting

_MOST_MEASURED = 100  # kept columns, since each costs a fit per fold
_MOST_SUBSTITUTES, _MOST_PARTNERS = 3, 3
_MAY_COVER, _RELATED, _NEAR_COPY = 0.3, 0.5, 0.9  # correlation ratios


class _Effort(NamedTuple):
    """How much refitting a model allows. Beyond `fits`, fewer folds are used."""

    fits: int
    pairs: int
    swaps: int


_CHEAP, _COSTLY = _Effort(fits=150, pairs=5, swaps=12), _Effort(fits=50, pairs=2, swaps=5)


class ColumnReport(NamedTuple):
    kept: list[KeptColumn]
    pairs: list[CoveringPair]
    groups: list[KeptGroup]
    dropped: list[DroppedColumn]


class _Change(NamedTuple):
    """Columns taken out of the list, and perhaps one put in."""

    removed: tuple[int, ...]
    added: tuple[int, ...] = ()


@dataclass(frozen=True)
class _Refits:
    setup: Setup
    scores: dict[_Change, CrossValidated]

    def loss(self, change: _Change) -> ScoreGain:
        """The score lost by the change, in the lead metric."""
        if change not in self.scores:
            return ScoreGain(None)
        lead = self.setup.lead
        return self.scores[_Change(())].gain(self.scores[change], lead).times(lead.direction)


def describe_columns(trial: Trial) -> ColumnReport:
    setup, kept = trial.setup, in_listed_order(trial)
    measured, names = kept[:_MOST_MEASURED], setup.dataset.feature_names
    related = relations(setup.dataset, measured, trial.order)
    effort = _CHEAP if setup.model.compiled or setup.model.additive else _COSTLY
    singles = [_Change((j,)) for j in measured.tolist()]
    pairs, swaps = _likely_pairs(related)[: effort.pairs], _likely_swaps(trial, related)
    groups = _kept_groups(trial)
    n_swaps = np.clip(len({swap.removed for swap in swaps}), effort.swaps, 2 * effort.swaps)
    refits = _refit(trial, [*singles, *pairs, *groups.values(), *swaps[:n_swaps]], effort)
    worths = {change.removed[0]: refits.loss(change) for change in singles}
    covering = {pair.removed: loss for pair in pairs if _cover(loss := refits.loss(pair), pair, worths)}

    substitutes: dict[int, list[Substitute]] = {j: [] for j in kept.tolist()}
    for j, other in (order for pair in covering for order in (pair, pair[::-1])):
        substitutes[j].append(Substitute(names[other], worths[j].value, is_kept=True))
    for swap in swaps:
        (j,), (other,), cost = swap.removed, swap.added, refits.loss(swap).value
        wins_back_half = cost is not None and worths[j].is_positive and cost <= (worths[j].value or 0) / 2
        if wins_back_half or related.between(other, j) >= _NEAR_COPY:
            substitutes[j].append(Substitute(names[other], cost))
    times_chosen = np.bincount(np.concatenate(trial.chosen.subsets), minlength=len(names))
    columns = [
        KeptColumn(
            names[j],
            score=_finite_or_none(trial.feature_scores, j),
            chosen_in_folds=int(times_chosen[j]),
            always_keep=j in setup.dataset.always_keep,
            worth=(worth := worths.get(j, ScoreGain(None))).value,
            worth_interval=worth.interval,
            substitutes=sorted(substitutes[j], key=_by_cost)[:_MOST_SUBSTITUTES],
            q=_finite_or_none(trial.q_values, j),
            note=_why_negative(trial, j, worth, any(j in pair for pair in covering)),
        )
        for j in kept.tolist()
    ]
    named_pairs = [
        CoveringPair((names[first], names[second]), loss.value or 0, loss.interval)
        for (first, second), loss in covering.items()
    ]
    group_worths = [
        KeptGroup(name, loss.value, loss.interval)
        for name, group in groups.items()
        if (loss := refits.loss(group)).value is not None
    ]
    return ColumnReport(columns, named_pairs, group_worths, _dropped(trial, related))


def in_listed_order(trial: Trial) -> np.ndarray:
    """An id scores well by naming rows, which is no reason to list it first."""
    dataset, features = trial.setup.dataset, trial.chosen.features
    is_last = _are_ids(dataset, features) & ~np.isin(features, dataset.kept)
    return features[np.argsort(is_last, kind="stable")]


def _are_ids(dataset: Dataset, features: np.ndarray) -> np.ndarray:
    ids = {suspect.column for suspect in suspects_of(dataset) if suspect.kind == "id"}
    return np.array([dataset.feature_names[j] in ids for j in features], bool)


def _kept_groups(trial: Trial) -> dict[str, _Change]:
    """The removal of each column group that is in the list."""
    dataset, features = trial.setup.dataset, trial.chosen.features.tolist()
    groups = {
        name: tuple(j for j in features if dataset.feature_names[j] in members)
        for name, members in dataset.rules.column_groups.items()
    }
    return {name: _Change(members) for name, members in groups.items() if len(members) > 1}


def _likely_pairs(related: Relations) -> list[_Change]:
    """The pairs of kept columns that may cover for each other, most closely associated first."""
    strengths = {
        (a, b): max(related.between(a, b), related.between(b, a))
        for a, b in combinations(related.kept.tolist(), 2)
    }
    closest = sorted(strengths, key=lambda pair: -strengths[pair])
    return [_Change(pair) for pair in closest if strengths[pair] >= _MAY_COVER]


def _likely_swaps(trial: Trial, related: Relations) -> list[_Change]:
    """Exchanges for associated columns that the rules allow. Each column's closest come before any second."""
    is_dropped, swaps = ~np.isin(related.examined, trial.chosen.features), []
    for j, ratios in zip(related.kept.tolist(), related.ratios.T, strict=True):
        closest = _closest(related.examined[is_dropped], ratios[is_dropped], _RELATED, _MOST_SUBSTITUTES)
        swaps += [(place, _Change((j,), (other,))) for place, other in enumerate(closest)]
    return [swap for _, swap in sorted(swaps, key=lambda each: each[0]) if _is_allowed(trial, swap)]


def _is_allowed(trial: Trial, change: _Change) -> bool:
    dataset, features = trial.setup.dataset, _changed(trial, change)
    return trial.setup.constraints.allows(np.flatnonzero(np.isin(dataset.candidates, features)))


def _changed(trial: Trial, change: _Change) -> np.ndarray:
    return np.array([*(j for j in trial.chosen.features if j not in change.removed), *change.added], np.int64)


def _refit(trial: Trial, changes: list[_Change], effort: _Effort) -> _Refits:
    setup = trial.setup
    if not changes:
        return _Refits(setup, {})
    changes, n_folds = [_Change(()), *changes], len(setup.rows.splits)
    is_free = setup.model.compiled or (setup.model.additive and setup.dataset.n_rows < 2000)
    rows = setup.rows.last(n_folds if is_free else max(effort.fits // len(changes), 2))
    work = partial(predict_quickly, [_changed(trial, change) for change in changes])
    by_fold = setup.run([(work, n) for n in range(n_folds - len(rows.splits), n_folds)], PROGRESS_SHARE)
    by_change = zip(changes, zip(*by_fold, strict=True), strict=True)
    return _Refits(setup, {change: CrossValidated(rows, outputs) for change, outputs in by_change})


def _cover(joint: ScoreGain, pair: _Change, worths: dict[int, ScoreGain]) -> bool:
    """Whether dropping both costs significantly more than their own worths, and several times as much.

    Under AUC or the C-index, two unrelated columns are together worth nearly twice the sum of their worths.
    """
    apart = sum(max(worths[j].value or 0, 0) for j in pair.removed)
    return joint.plus(-apart).is_positive and (joint.value or 0) >= 3 * apart


def _why_negative(trial: Trial, feature: int, worth: ScoreGain, is_covered: bool) -> str:
    if (worth.value or 0) >= 0:
        return ""
    dataset = trial.setup.dataset
    if feature in dataset.always_keep:
        return "kept only because you asked"
    if any(dataset.feature_names[feature] in members for members in dataset.rules.column_groups.values()):
        return "kept only with the rest of a column group"
    if is_covered:
        return "another kept column covers for it"
    if worth.times(-1).is_positive:
        return "the model does better without it, so consider a shorter list"
    return "the difference from 0 is within sampling noise, and the other columns make up for it"


def _by_cost(substitute: Substitute) -> float:
    return np.inf if substitute.cost is None else substitute.cost


def _finite_or_none(values: np.ndarray | None, feature: int) -> float | None:
    return float(values[feature]) if values is not None and np.isfinite(values[feature]) else None


def _closest(features: np.ndarray, ratios: np.ndarray, least: float, most: int) -> list[int]:
    best = np.argsort(-ratios, kind="stable")[:most]
    return features[best[ratios[best] >= least]].tolist()


def _dropped(trial: Trial, related: Relations) -> list[DroppedColumn]:
    names, records = trial.setup.dataset.feature_names, []
    is_informative = ~_are_ids(trial.setup.dataset, related.kept)
    still_adding = set(trial.cautious.features.tolist()) if trial.cautious else set()
    for j in trial.order[~np.isin(trial.order, trial.chosen.features)].tolist():
        reason, partners = UNEXAMINED, []
        if (place := related.places.get(j)) is not None:
            has_signal = related.has_signal[place]
            least = _RELATED if has_signal and j not in still_adding else _NEAR_COPY
            partners = _closest(related.kept, related.ratios[place] * is_informative, least, _MOST_PARTNERS)
            reason = REDUNDANT if partners else ADDS_LITTLE if has_signal else NO_SIGNAL
        redundant_with = [names[partner] for partner in partners]
        records.append(DroppedColumn(names[j], reason, redundant_with, _finite_or_none(trial.q_values, j)))
    return records
