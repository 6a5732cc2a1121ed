"""Built-in metrics that are measured only when asked for by name."""

import math
import re
from dataclasses import replace
from functools import partial

import numpy as np

from fsbench.core.dataset import Dataset
from fsbench.errors import InputError
from fsbench.models import metric_formulas as formulas
from fsbench.models.metrics.base import Metric
from fsbench.models.metrics.standard import METRICS

_MEANINGS = {
    "recall": "the share of the positive rows that are flagged",
    "precision": "the share of the flagged rows that are positive",
    "f1": "the harmonic mean of precision and recall",
}
_TITLES = {"recall": "recall", "precision": "precision", "f1": "F1"}


def _of_flags(kind: str, test: Dataset, flagged: np.ndarray) -> np.ndarray:
    """`flagged` is (subsets, test rows), with the share of each row that is flagged."""
    positives = np.where(test.y == 1, test.row_weights, 0)
    hits, n_flagged, n_positive = flagged @ positives, flagged @ test.row_weights, positives.sum()
    if not n_positive:
        return np.full(len(flagged), np.nan)
    totals = {"recall": n_positive, "precision": n_flagged, "f1": (n_flagged + n_positive) / 2}
    return hits / np.maximum(totals[kind], np.finfo(float).tiny)


def _above_threshold(kind: str, threshold: float, test: Dataset, probabilities: np.ndarray) -> np.ndarray:
    return _of_flags(kind, test, (probabilities[:, 1] >= threshold)[None])


def _in_top_share(kind: str, share: float, test: Dataset, probabilities: np.ndarray) -> np.ndarray:
    """Rows that tie at the cut are each flagged in part, so the rows' order has no effect."""
    level = np.unique(-probabilities[:, 1], return_inverse=True)[1]
    sizes = np.bincount(level, test.row_weights)
    room = share * sizes.sum() - (sizes.cumsum() - sizes)
    return _of_flags(kind, test, np.clip(room / sizes, 0, 1)[level][None])


def _of_positives(kind: str) -> Metric:
    return Metric(
        kind,
        f"{_TITLES[kind]} at threshold 0.5",
        partial(_of_flags, kind),
        needs_positive=True,
        needs_two_classes=True,
        meaning=f"{_MEANINGS[kind]}, when a probability above 0.5 flags a row (or the model's own threshold)",
    )


def metric_at_cut(typed: str) -> Metric | None:
    """The metric that a name such as `recall@10%` or `precision@0.3` means, or None for any other name."""
    spelt = re.sub(r"\s", "", typed).lower().replace(",", ".")
    if not (found := re.fullmatch(rf"({'|'.join(_MEANINGS)})@([0-9]*\.?[0-9]+)(%?)", spelt)):
        return None
    kind, number, is_share = found[1], float(found[2]), bool(found[3])
    if not 0 < number < (100 if is_share else 1):
        raise InputError(
            f'The metric "{typed}" needs a share of the rows, as in {kind}@10%, or a probability between 0 '
            f"and 1, as in {kind}@0.3."
        )
    if is_share:
        title, measure = f"in the top {number:g}%", partial(_in_top_share, kind, number / 100)
        rule = f"the {number:g}% of rows with the highest probability are flagged"
    else:
        title, measure = f"at threshold {number:g}", partial(_above_threshold, kind, number)
        rule = f"a probability of {number:g} or more flags a row"
    return replace(
        _of_positives(kind),
        name=f"{kind}@{number:g}{found[3]}",
        title=f"{_TITLES[kind]} {title}",
        measure=measure,
        needs_probabilities=True,
        meaning=f"{_MEANINGS[kind]}, when {rule}",
    )


def _negative(metric: Metric, power: int, test: Dataset, given: np.ndarray) -> np.ndarray:
    return -(np.asarray(metric.measure(test, given)) ** power)


def _negated(name: str, metric: Metric, power: int = 1) -> Metric:
    """scikit-learn's form of a loss, in which more is better."""
    title = "mean squared error" if power == 2 else metric.title
    return replace(
        metric,
        name=name,
        title=f"negative {title}",
        measure=partial(_negative, metric, power),
        direction=1,
        bounds=(-math.inf, 0.0),
        meaning=f"the {title} with a minus sign, so that more is better and 0 is perfect",
    )


# scikit-learn's commonest scoring names are served by fsbench's own formulas, which are far quicker.
FURTHER_METRICS = {
    metric.name: metric
    for metric in (
        Metric(
            "g_mean",
            "G-mean",
            formulas.geometric_mean_recall,
            meaning="the geometric mean of the classes' recalls: 0 if a class is never found, 1 if perfect",
        ),
        *map(_of_positives, _MEANINGS),
        replace(METRICS["auc"], name="roc_auc"),
        replace(METRICS["f_measure"], name="f1_macro", title="macro F1"),
        replace(METRICS["mcc"], name="matthews_corrcoef"),
        _negated("neg_log_loss", METRICS["log_loss"]),
        _negated("neg_brier_score", METRICS["brier"]),
        _negated("neg_mean_absolute_error", METRICS["mae"]),
        _negated("neg_root_mean_squared_error", METRICS["rmse"]),
        _negated("neg_mean_squared_error", METRICS["rmse"], power=2),
    )
}
