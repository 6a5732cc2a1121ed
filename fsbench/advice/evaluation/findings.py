"""What a nested run says, as the figures that `--json` prints."""

import logging
from dataclasses import replace
from typing import Any

import numpy as np

from fsbench.advice.evaluation.cv_scores import HeldOut, gain_interval
from fsbench.advice.evaluation.decision import judge
from fsbench.advice.evaluation.importance import describe_columns
from fsbench.advice.evaluation.nested_cv import Trial, run_nested
from fsbench.advice.render.verdict import verdict
from fsbench.core.dataset import Dataset
from fsbench.core.fold import Fold
from fsbench.errors import FsbenchError
from fsbench.models.metric_formulas import confusion_matrix
from fsbench.models.metrics import METRICS
from fsbench.models.score import score
from fsbench.stats.significance import paired_t

logger = logging.getLogger(__name__)

Findings = dict[str, Any]
_SUSPECT_KINDS = {"id": "id", "repeats": "id", "leak": "leak"}  # by the notice's kind


def findings(trial: Trial, n_rows: int, external: Dataset | None) -> Findings:
    """`n_rows` is the table's, of which the trial may have used a sample."""
    bench, dataset = trial.bench, trial.bench.dataset
    metric, n_folds = bench.question.metric_for(dataset), len(trial.subsets)
    columns, dropped = describe_columns(trial)
    metrics = _metrics(trial, {metric, trial.lead})
    differences = trial.selected.values(metric) - trial.everything.values(metric)
    outcome = judge(trial, metrics)
    found: Findings = {
        "features": [column["name"] for column in columns],
        **metrics[metric],
        "p": paired_t(differences, 1 / max(n_folds - 1, 1)).p,
        "found": outcome.found,
        "metric": metric,
        "method": bench.question.selector.label,
        "classifier": bench.model.label,
        "folds": n_folds,
        "target": dataset.target,
        "task": dataset.task,
        "rows": n_rows,
        "rows_used": dataset.n_rows,
        "n_features": dataset.n_features,
        "score_kind": trial.final.score_kind,
        "lead_metric": trial.lead,
        "metrics": metrics,
        "curve": _curve(trial, metric),
        "columns": columns,
        "dropped": dropped,
        "suspects": _suspects(dataset),
    }
    if trial.final.selection.q_values is not None:
        found["fdr"] = bench.question.selector.parameters.get("fdr")
    if bench.question.within is not None:
        found["within"] = bench.question.within
    if without := _without_suspects(trial, found["suspects"], metric):
        found["without_suspects"] = without
    if bench.question.positive:
        found["positive"] = _positive_class(trial.selected)
    if external:
        found["test"] = _external_scores(trial, external, metric)
    return found | {"warnings": dataset.warnings + bench.warnings, "verdict": verdict(found, outcome)}


def _metrics(trial: Trial, in_full: set[str]) -> Findings:
    """Every metric that serves the target. Those `in_full` also get their intervals."""
    dataset, metrics = trial.bench.dataset, {}
    bare = dataset.with_features(np.arange(0))
    chance = score(trial.bench.model.build(), Fold(bare, bare), np.arange(0), (0,)).metrics
    for name in (name for name, metric in METRICS.items() if metric.task == dataset.task):
        figures: Findings = {
            "estimate": trial.selected.mean(name),
            "all_features": trial.everything.mean(name),
            "chance": chance[name],
        }
        if name in in_full:
            gains = trial.selected.values(name) - trial.everything.values(name)
            lowest, highest = METRICS[name].bounds
            ends = gain_interval(gains, len(trial.subsets))
            figures["interval"] = trial.selected.interval(name)
            figures["gain_interval"] = ends and np.clip(ends, lowest - highest, highest - lowest).tolist()
        metrics[name] = figures
    return metrics


def _figures(scores: HeldOut, metric: str, lead: str) -> Findings:
    """The estimate and interval in the metric; and under `lead`, in the one that people are shown."""
    both = {
        name: {"estimate": scores.mean(name), "interval": scores.interval(name)} for name in {metric, lead}
    }
    return both[metric] | {"lead": both[lead]}


def _curve(trial: Trial, metric: str) -> list[Findings]:
    names = trial.bench.dataset.feature_names
    points = []
    for size, scores in trial.curve.items():
        features = None if size == len(names) else [names[j] for j in trial.final.by_size[size]]
        points.append({"size": size, **_figures(scores, metric, trial.lead), "features": features})
    return points


def _suspects(dataset: Dataset) -> list[Findings]:
    kinds = {
        name: _SUSPECT_KINDS[notice.kind]
        for notice in dataset.notices
        if notice.kind in _SUSPECT_KINDS
        for name in notice.columns
    }
    return [{"column": name, "kind": kind} for name, kind in kinds.items()]


def _without_suspects(trial: Trial, suspects: list[Findings], metric: str) -> Findings | None:
    """The whole procedure again without them, if they can have raised a score."""
    dataset = trial.bench.dataset
    is_suspect = np.isin(dataset.feature_names, [suspect["column"] for suspect in suspects])
    was_chosen = is_suspect[np.concatenate([trial.features, *trial.subsets])].any()
    has_leak = any(suspect["kind"] == "leak" for suspect in suspects)
    if not (was_chosen or has_leak) or is_suspect[dataset.candidates].all():
        return None
    logger.info("Selecting again, without the suspected columns.")
    clean = np.flatnonzero(~is_suspect)
    always_keep = tuple(np.flatnonzero(np.isin(clean, dataset.kept)).tolist())
    rest = replace(dataset.with_features(clean), always_keep=always_keep)
    try:
        again = run_nested(replace(trial.bench, dataset=rest), with_curve=False)
    except FsbenchError as error:  # as when the method is told to keep a suspect
        logger.warning("There is no score without the suspected columns. %s", error)
        return None
    return {
        "features": [rest.feature_names[j] for j in again.features],
        **_figures(again.selected, metric, trial.lead),
        "all_features": again.everything.mean(metric),
    }


def _positive_class(scores: HeldOut) -> Findings:
    (rejections, false_alarms), (misses, hits) = confusion_matrix(scores.truth, scores.predicted)
    ratios = {
        "recall": (hits, misses),
        "precision": (hits, false_alarms),
        "specificity": (rejections, false_alarms),
    }
    shares = {key: float(a / (a + b)) if a + b else None for key, (a, b) in ratios.items()}
    return {"class": scores.truth.classes[1], **shares}


def _external_scores(trial: Trial, test: Dataset, metric: str) -> Findings:
    bench = trial.bench
    fold, model, seed = Fold(bench.dataset, test), bench.model.build(), (bench.settings.seed, 0, 0)
    subsets = {"estimate": trial.features, "all_features": np.arange(test.n_features)}
    scores = {key: score(model, fold, features, seed).metrics for key, features in subsets.items()}
    figures = {"rows": test.n_rows} | {key: metrics[metric] for key, metrics in scores.items()}
    if trial.lead == metric:
        return figures
    return figures | {"lead": {key: metrics[trial.lead] for key, metrics in scores.items()}}
