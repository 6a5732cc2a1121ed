"""The metrics by name: which targets each serves, which way is better, and what it can be."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from fsbench.core.dataset import CLASSIFICATION, REGRESSION, Dataset
from fsbench.errors import InputError
from fsbench.models import metric_formulas
from fsbench.names import match_name, suggest


@dataclass(frozen=True)
class Metric:
    """`measure` takes the test rows and either a batch of predictions or one subset's probabilities."""

    name: str
    title: str
    measure: Callable[[Dataset, np.ndarray], np.ndarray | float]  # NaN where undefined
    task: str = CLASSIFICATION
    direction: int = 1  # -1 where less is better
    bounds: tuple[float, float] = (0.0, 1.0)
    needs_probabilities: bool = False
    if_undefined: float = 0.0  # stands in on an inner fold, for every subset alike


METRICS = {
    metric.name: metric
    for metric in (
        Metric("accuracy", "accuracy", metric_formulas.accuracy),
        Metric("balanced_accuracy", "balanced accuracy", metric_formulas.balanced_accuracy),
        Metric("f_measure", "F-measure", metric_formulas.macro_f1),
        Metric("kappa", "kappa", metric_formulas.kappa, bounds=(-1.0, 1.0)),
        Metric("mcc", "MCC", metric_formulas.matthews, bounds=(-1.0, 1.0)),
        Metric("auc", "AUC", metric_formulas.hand_till_auc, needs_probabilities=True, if_undefined=0.5),
        Metric(
            "average_precision",
            "average precision",
            metric_formulas.average_precision,
            needs_probabilities=True,
        ),
        Metric(
            "log_loss",
            "log loss",
            metric_formulas.log_loss,
            direction=-1,
            bounds=(0.0, math.inf),
            needs_probabilities=True,
        ),
        Metric(
            "brier",
            "Brier score",
            metric_formulas.brier,
            direction=-1,
            bounds=(0.0, 2.0),
            needs_probabilities=True,
        ),
        Metric("r2", "R²", metric_formulas.r2, REGRESSION, bounds=(-math.inf, 1.0)),
        Metric("rmse", "RMSE", metric_formulas.rmse, REGRESSION, direction=-1, bounds=(0.0, math.inf)),
        Metric("mae", "MAE", metric_formulas.mae, REGRESSION, direction=-1, bounds=(0.0, math.inf)),
    )
}
DEFAULT_METRICS = {CLASSIFICATION: "accuracy", REGRESSION: "r2"}


def find_metric(typed: str) -> Metric:
    if (name := match_name(typed, METRICS)) is None:
        raise InputError(f'There is no metric "{typed}". {suggest(typed, METRICS)}')
    return METRICS[name]


def split_metrics(test: Dataset, predicted: np.ndarray, probabilities: np.ndarray) -> dict[str, float | None]:
    """Every metric that serves the target; None where one is undefined."""
    found = {
        name: np.asarray(
            metric.measure(test, probabilities if metric.needs_probabilities else predicted[None])
        ).item()
        for name, metric in METRICS.items()
        if metric.task == test.task
    }
    if test.task == CLASSIFICATION:
        found["auc_labels"] = metric_formulas.label_auc(metric_formulas.confusion_matrix(test, predicted))
    return {name: None if math.isnan(value) else value for name, value in found.items()}
