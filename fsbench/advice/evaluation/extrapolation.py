"""Whether the default model has to extrapolate, which trees cannot do."""

from dataclasses import replace
from functools import partial

import numpy as np

from fsbench.advice.evaluation.cv_scores import CrossValidated
from fsbench.advice.evaluation.fold_work import predict_quickly
from fsbench.advice.evaluation.setup import Setup
from fsbench.execution.resolve import model_recipe
from fsbench.models.boosting import LightGBM
from fsbench.models.linear import Linear
from fsbench.models.metrics import make_metric

NOTE = (
    "The model is linear, as it predicts held-out groups or later rows much better than boosted trees, which "
    "cannot extrapolate."
)
_METRIC = "r2"
_GAIN_NEEDED = 0.1


def needs_linear_model(setup: Setup) -> bool:
    """Whether no model was asked for, and a linear model predicts new groups or later rows far better."""
    dataset, question = setup.dataset, setup.question
    if question.model or question.model_parameters or not isinstance(setup.model, LightGBM):
        return False
    if dataset.outcome.default_metric != _METRIC or not {"group", "time"} & set(dataset.roles):
        return False
    linear = _r2_with_all_columns(replace(setup, model_recipe=model_recipe(Linear.name)))
    return linear > _GAIN_NEEDED and linear > _r2_with_all_columns(setup) + _GAIN_NEEDED


def _r2_with_all_columns(setup: Setup) -> float:
    setup = replace(setup, question=replace(setup.question, jobs=1))
    work = partial(predict_quickly, [np.arange(setup.dataset.n_features)])
    by_fold = setup.run([(work, number) for number in range(len(setup.rows.splits))], share=0)
    return CrossValidated(setup.rows, [output for (output,) in by_fold]).estimate(make_metric(_METRIC)) or 0
