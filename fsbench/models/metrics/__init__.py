"""Metrics as objects, made once from a name, a scorer or a function."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np

from fsbench.core.capabilities import check_target
from fsbench.core.dataset import Dataset
from fsbench.core.targets import TARGETS
from fsbench.errors import InputError
from fsbench.models import metric_formulas
from fsbench.models.metrics.base import Metric
from fsbench.models.metrics.further import FURTHER_METRICS, metric_at_cut
from fsbench.models.metrics.standard import METRICS
from fsbench.names import match_name, suggest

DEFAULT_METRICS = {task: kind.default_metric for task, kind in TARGETS.items()}


def make_metric(given: Any, dataset: Dataset | None = None, name: str | None = None) -> Metric:
    """From a name, a scikit-learn scorer, or a function of the truth and the predictions.

    Given the dataset, a metric that cannot serve it is refused. `name` labels a scorer or function.
    """
    if isinstance(given, Metric):
        metric = given
    elif isinstance(given, str):
        metric = find_metric(given)
    elif callable(given):
        from fsbench.models.metrics.scorers import users_metric  # scikit-learn is slow to import

        metric = users_metric(given, name, dataset)
        if metric.name in METRICS:  # results hold the built-in metric under that name
            metric = users_metric(given, f"own_{metric.name}", dataset)
    else:
        raise InputError(f"The metric cannot be {given!r}. Give a name, a scorer or a function.")
    if dataset is not None:
        check_metric(metric, dataset)
    return metric


def find_metric(typed: str) -> Metric:
    built_in = METRICS | FURTHER_METRICS
    if name := match_name(typed, built_in):
        return built_in[name]
    if metric := metric_at_cut(typed):
        return metric
    from sklearn.metrics import get_scorer_names

    from fsbench.models.metrics.scorers import named_scorer

    if name := match_name(typed, get_scorer_names()):
        return named_scorer(name)
    raise InputError(
        f'There is no metric "{typed}". {suggest(typed, [*built_in, "recall@10%", *get_scorer_names()])}'
    )


def check_metric(metric: Metric, dataset: Dataset) -> None:
    if metric.task:
        suitable = " or ".join(each.name for each in standard_metrics(dataset))
        check_target((metric.task,), metric.name, dataset, suitable)
    if not metric.serves(dataset):
        raise InputError(
            f'"{metric.name}" needs two classes, and "{dataset.target}" has {dataset.n_classes}. '
            "Name the class of interest with `positive`, or choose a metric such as balanced_accuracy."
        )


def standard_metrics(dataset: Dataset) -> list[Metric]:
    """The metrics that every result on this kind of target holds."""
    return [metric for metric in METRICS.values() if metric.serves(dataset)]


def split_metrics(
    test: Dataset, predicted: np.ndarray, probabilities: np.ndarray, further: Iterable[Metric] = ()
) -> dict[str, float | None]:
    """The standard metrics and the `further` ones, by name; None where a metric is undefined."""
    found = {metric.name: metric.of(test, predicted, probabilities) for metric in standard_metrics(test)}
    if test.classes:
        found["auc_labels"] = metric_formulas.label_auc(test.outcome.confusion(predicted))
    found |= {m.name: m.of(test, predicted, probabilities) for m in further if m.name not in found}
    return {name: value if math.isfinite(value) else None for name, value in found.items()}
