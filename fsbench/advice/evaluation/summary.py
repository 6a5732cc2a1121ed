"""From cross-validation's predictions to the findings."""

import logging
from dataclasses import replace

import numpy as np

from fsbench.advice.evaluation.cv_scores import CrossValidated, gain_interval
from fsbench.advice.evaluation.decision import is_found, standing
from fsbench.advice.evaluation.importance import describe_columns
from fsbench.advice.evaluation.nested_cv import Trial, run_nested
from fsbench.advice.findings import (
    ExternalScores,
    Findings,
    MetricScores,
    PositiveClass,
    Score,
    Subset,
    Suspect,
    WithoutSuspects,
)
from fsbench.advice.render.vocabulary import metric_meaning
from fsbench.core.dataset import Dataset
from fsbench.core.fold import Fold
from fsbench.errors import FsbenchError
from fsbench.models.metric_formulas import confusion_matrix
from fsbench.models.metrics import METRICS
from fsbench.models.score import score
from fsbench.stats.significance import paired_t

logger = logging.getLogger(__name__)

_SUSPECT_KINDS = {"id": "id", "repeats": "id", "leak": "leak"}  # by the notice's kind


def summarise(trial: Trial, n_rows: int, overview: list[str], external: Dataset | None) -> Findings:
    """`n_rows` is the table's, of which the trial may have used a sample."""
    setup, dataset, question = trial.setup, trial.setup.dataset, trial.setup.question
    metric, n_folds = question.metric_for(dataset), len(trial.subsets)
    columns, dropped = describe_columns(trial)
    metrics, suspects = _metrics(trial, {metric, trial.lead}), _suspects(dataset)
    differences = trial.selected.values(metric) - trial.everything.values(metric)
    has_q_values = trial.final.selection.q_values is not None
    without_suspects = _without_suspects(trial, suspects, metric)
    curve = [
        _subset([dataset.feature_names[j] for j in trial.final.by_size[size]], scores, metric, trial.lead)
        for size, scores in trial.curve.items()
    ]
    return Findings(
        name=dataset.name,
        overview=overview,
        target=dataset.target,
        task=dataset.task,
        rows=n_rows,
        rows_used=dataset.n_rows,
        n_features=dataset.n_features,
        warnings=dataset.warnings + setup.runner.warnings,
        method=question.selector.label,
        model=setup.model.label,
        folds=n_folds,
        score_kind=trial.final.score_kind,
        found=is_found(trial),
        all_show_signal=trial.everything.shows_signal(),
        standing=standing(trial, metrics[trial.lead], metrics[metric]),
        recommended=_subset([column.name for column in columns], trial.selected, metric, trial.lead),
        metric=metrics[metric],
        lead=metrics[trial.lead],
        metrics=metrics,
        p=paired_t(differences, 1 / max(n_folds - 1, 1)).p,
        curve=curve,
        columns=columns,
        dropped=dropped,
        suspects=suspects,
        fdr=question.selector.parameters.get("fdr") if has_q_values else None,
        has_q_values=has_q_values,
        within=question.within,
        without_suspects=without_suspects,
        positive=_positive_class(trial.selected) if question.positive else None,
        test=_external_scores(trial, external, metric) if external else None,
    )


def _metrics(trial: Trial, in_full: set[str]) -> dict[str, MetricScores]:
    """Every metric that serves the target. Those `in_full` also get their intervals."""
    dataset, metrics = trial.setup.dataset, {}
    bare = dataset.with_features(np.arange(0))
    chance = score(trial.setup.model.build(), Fold(bare, bare), np.arange(0), (0,)).metrics
    for name, metric in METRICS.items():
        if metric.task != dataset.task:
            continue
        means = trial.selected.mean(name), trial.everything.mean(name), chance[name]
        metrics[name] = MetricScores(name, metric.title, metric_meaning(name), metric.direction, *means)
        if name in in_full:
            gains = trial.selected.values(name) - trial.everything.values(name)
            lowest, highest = metric.bounds
            ends = gain_interval(gains, len(trial.subsets))
            ends = ends and tuple(np.clip(ends, lowest - highest, highest - lowest).tolist())
            metrics[name] = replace(metrics[name], interval=trial.selected.interval(name), gain_interval=ends)
    return metrics


def _subset(features: list[str], scores: CrossValidated, metric: str, lead: str) -> Subset:
    both = {name: Score(scores.mean(name), scores.interval(name)) for name in {metric, lead}}
    return Subset(features, both[metric], both[lead])


def _suspects(dataset: Dataset) -> list[Suspect]:
    kinds = {
        name: _SUSPECT_KINDS[notice.kind]
        for notice in dataset.notices
        if notice.kind in _SUSPECT_KINDS
        for name in notice.columns
    }
    return [Suspect(name, kind) for name, kind in kinds.items()]


def _without_suspects(trial: Trial, suspects: list[Suspect], metric: str) -> WithoutSuspects | None:
    """The whole procedure again without the suspected columns, if they can have raised a score."""
    dataset = trial.setup.dataset
    is_suspect = np.isin(dataset.feature_names, [suspect.column for suspect in suspects])
    was_chosen = is_suspect[np.concatenate([trial.features, *trial.subsets])].any()
    has_leak = any(suspect.kind == "leak" for suspect in suspects)
    if not (was_chosen or has_leak) or is_suspect[dataset.candidates].all():
        return None
    logger.info("Selecting again, without the suspected columns.")
    clean = np.flatnonzero(~is_suspect)
    always_keep = tuple(np.flatnonzero(np.isin(clean, dataset.kept)).tolist())
    rest = replace(dataset.with_features(clean), always_keep=always_keep)
    try:
        again = run_nested(replace(trial.setup, dataset=rest), with_curve=False)
    except FsbenchError as error:  # as when the method is told to keep a suspect
        logger.warning("There is no score without the suspected columns. %s", error)
        return None
    subset = _subset([rest.feature_names[j] for j in again.features], again.selected, metric, trial.lead)
    return WithoutSuspects(subset, again.everything.mean(metric))


def _positive_class(scores: CrossValidated) -> PositiveClass:
    (rejections, false_alarms), (misses, hits) = confusion_matrix(scores.truth, scores.predicted)
    ratios = (hits, misses), (hits, false_alarms), (rejections, false_alarms)
    return PositiveClass(scores.truth.classes[1], *(float(a / (a + b)) if a + b else None for a, b in ratios))


def _external_scores(trial: Trial, test: Dataset, metric: str) -> ExternalScores:
    setup = trial.setup
    fold, model, seed = Fold(setup.dataset, test), setup.model.build(), (setup.question.seed, 0, 0)
    kept, every = (score(model, fold, s, seed).metrics for s in (trial.features, np.arange(test.n_features)))
    return ExternalScores(test.n_rows, kept[metric], every[metric], kept[trial.lead], every[trial.lead])
