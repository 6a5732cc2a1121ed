"""The metrics that every result holds, for its kind of target."""

import math

from fsbench.core.dataset import REGRESSION, SURVIVAL
from fsbench.models import metric_formulas as formulas
from fsbench.models.metrics.base import Metric
from fsbench.models.survival import concordance

_OF_CLASSES = (
    Metric(
        "accuracy", "accuracy", formulas.accuracy, meaning="the share of rows that are given the right class"
    ),
    Metric(
        "balanced_accuracy",
        "balanced accuracy",
        formulas.balanced_accuracy,
        meaning="the share of rows that are given the right class, with every class counting alike",
    ),
    Metric(
        "f_measure",
        "F-measure",
        formulas.macro_f1,
        meaning="a balance of missed rows and false alarms, from 0 to a perfect 1",
    ),
    Metric(
        "kappa",
        "kappa",
        formulas.kappa,
        bounds=(-1.0, 1.0),
        meaning="agreement with the true classes: 0 is guessing and 1 is perfect",
    ),
    Metric(
        "mcc",
        "MCC",
        formulas.matthews,
        bounds=(-1.0, 1.0),
        meaning="the correlation of the predicted classes with the true ones: 0 is guessing and 1 is perfect",
    ),
    Metric(
        "auc",
        "AUC",
        formulas.hand_till_auc,
        needs_probabilities=True,
        if_undefined=0.5,
        meaning="how often a row of a class is ranked above a row of another: 0.5 is guessing, 1 is perfect",
    ),
    Metric(
        "average_precision",
        "average precision",
        formulas.average_precision,
        needs_probabilities=True,
        needs_positive=True,
        meaning="the share of alarms that are right, averaged over all thresholds",
    ),
    Metric(
        "log_loss",
        "log loss",
        formulas.log_loss,
        direction=-1,
        bounds=(0.0, math.inf),
        needs_probabilities=True,
        meaning="a penalty for giving the true class a low probability: 0 is perfect",
    ),
    Metric(
        "brier",
        "Brier score",
        formulas.brier,
        direction=-1,
        bounds=(0.0, 2.0),
        needs_probabilities=True,
        meaning="the squared error of the predicted probabilities: 0 is perfect",
    ),
)
_OF_NUMBERS = (
    Metric(
        "r2",
        "R²",
        formulas.r2,
        REGRESSION,
        bounds=(-math.inf, 1.0),
        meaning="the share of the target's variation that is predicted: 0 is guessing and 1 is perfect",
    ),
    Metric(
        "rmse",
        "RMSE",
        formulas.rmse,
        REGRESSION,
        direction=-1,
        bounds=(0.0, math.inf),
        in_target_units=True,
        meaning="the typical error in the target's units, with large errors counting more",
    ),
    Metric(
        "mae",
        "MAE",
        formulas.mae,
        REGRESSION,
        direction=-1,
        bounds=(0.0, math.inf),
        in_target_units=True,
        meaning="the mean error in the target's units",
    ),
)
_OF_SURVIVAL = (
    Metric(
        "c_index",
        "Harrell's C",
        concordance.harrell_c,
        SURVIVAL,
        if_undefined=0.5,
        meaning="how often the earlier event of two rows gets the higher risk: 0.5 is guessing, 1 is perfect",
    ),
    Metric(
        "c_uno",
        "Uno's C",
        concordance.uno_c,
        SURVIVAL,
        if_undefined=0.5,
        meaning="Harrell's C with a correction for censoring: 0.5 is guessing and 1 is perfect",
    ),
)
METRICS = {metric.name: metric for metric in (*_OF_CLASSES, *_OF_NUMBERS, *_OF_SURVIVAL)}
