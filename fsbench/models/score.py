"""Fitting a model on a subset of the features, and scoring it on held-out rows."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from fsbench.core.fold import Fold
from fsbench.core.seeds import Seed, integer_seed
from fsbench.core.stopwatch import Stopwatch
from fsbench.models.base import Model
from fsbench.models.metrics import Metric, split_metrics


class Scored(NamedTuple):
    predicted: np.ndarray
    probabilities: np.ndarray
    metrics: dict[str, float | None]
    seconds: float  # to fit and predict
    details: dict[str, Any]  # see `SplitScorer.details`


def score(
    model: Model, fold: Fold, features: np.ndarray, seed: Seed, metrics: Iterable[Metric] = ()
) -> Scored:
    """Score a subset by the standard metrics and by `metrics`. With no feature, the baseline is scored."""
    view, details = model.view(fold), {}
    with Stopwatch() as watch:
        if len(features):
            scorer = model.scorer(view.with_features(np.sort(features)), integer_seed(seed, "classifier"))
            predicted, probabilities = scorer.fit_predict(np.arange(len(features), dtype=np.int32))
            details = scorer.details
        else:
            predicted, probabilities = fold.train.outcome.baseline(fold.test.n_rows)
    values = split_metrics(fold.test, predicted, probabilities, metrics)
    return Scored(predicted, probabilities, values, watch.seconds, details)
