"""Figures, models and metrics in plain words."""

import math

from fsbench.advice.findings import Interval

_MODELS = {
    "lightgbm": "boosted decision trees (LightGBM)",
    "linear": "a linear model",
    "nb": "a naive Bayes model",
    "nb_e1071": "a naive Bayes model",
    "knn": "a nearest-neighbours model",
    "lda": "a linear discriminant",
    "svm": "a support vector machine",
    "logistic": "logistic regression",
    "forest": "a random forest",
}
_MEANINGS = {
    "accuracy": "the share of rows that are given the right class",
    "balanced_accuracy": "the share of rows that are given the right class, with every class counting alike",
    "f_measure": "a balance of missed rows and false alarms, from 0 to a perfect 1",
    "kappa": "agreement with the true classes: 0 is guessing and 1 is perfect",
    "mcc": "the correlation of the predicted classes with the true ones: 0 is guessing and 1 is perfect",
    "auc": "how often a row of a class is ranked above a row of another: 0.5 is guessing and 1 is perfect",
    "average_precision": "the share of alarms that are right, averaged over all thresholds",
    "log_loss": "a penalty for giving the true class a low probability: 0 is perfect",
    "brier": "the squared error of the predicted probabilities: 0 is perfect",
    "r2": "the share of the target's variation that is predicted: 0 is guessing the mean and 1 is perfect",
    "rmse": "the typical error in the target's units, with large errors counting more",
    "mae": "the mean error in the target's units",
}


def model_words(label: str) -> str:
    return _MODELS.get(label, f'the model "{label}"')


def metric_meaning(metric: str) -> str:
    return _MEANINGS[metric]


def figure(value: float | None, sign: str = "", like: float | None = None) -> str:
    """Three decimals for a share, and about four digits for an error in the target's units.

    A difference gets the decimals of the score that it is `like`.
    """
    if value is None:
        return "undefined"
    size, decimals = abs(value if like is None else like), 3
    if size >= 10:
        decimals = max(3 - math.floor(math.log10(size)), 0)
    elif 1e-12 < size < 0.005:
        decimals = 1 - math.floor(math.log10(size))
    return f"{value:{sign}z,.{decimals}f}"


def span(ends: Interval, sign: str = "", like: float | None = None) -> str:
    return f"{figure(ends[0], sign, like)} to {figure(ends[1], sign, like)}" if ends else ""
