"""Pareto fronts of error against size: chosen on the training rows, and measured on the test rows."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from fsbench.core.dataset import Dataset
from fsbench.core.fold import Fold
from fsbench.core.seeds import Seed, integer_seed
from fsbench.models.base import Model
from fsbench.models.metrics import Metric
from fsbench.selectors.inner_cv import as_batch

Front = list[dict[str, Any]]


class Errors:
    """A metric's values as errors on one split, where 0 is perfect and 1 is worthless.

    A score whose best is 1 is subtracted from 1. Any other metric has no such scale, so its distance from
    the best value is divided by the distance that the training rows have with no feature at all. A user's
    metric states no best value, so that of perfect predictions is taken.
    """

    def __init__(self, metric: Metric, train: Dataset) -> None:
        self.metric = metric
        self._best, self._unit = 1.0, -1.0
        if not metric.best_is_one:
            rows = Fold.of(train, train).test
            self._best = metric.bounds[metric.direction > 0]
            if not math.isfinite(self._best):
                self._best = metric.of(rows, *rows.outcome.perfect_output())
            span = metric.of(rows, *train.outcome.baseline(train.n_rows)) - self._best
            self._unit = span if span * metric.direction < 0 else -metric.direction
            self._best = self._best if math.isfinite(self._best) else 0.0

    def __call__(self, value: float) -> float:
        return round((value - self._best) / self._unit, 12) + 0.0


def training_front(by_size: Sequence[tuple[np.ndarray, float]], errors: Errors) -> Front:
    """The subsets that do better in the inner folds than every smaller subset."""
    front, least = [], math.inf
    for features, inner_score in by_size:
        error = errors(errors.metric.direction * inner_score)
        if error < least:
            front.append({"features": sorted(features.tolist()), "train_error": error})
            least = error
    return front


def tested(front: Front, errors: Errors, model: Model, fold: Fold, seed: Seed) -> Front:
    """The front with each subset's test error added. The model is prepared once for all the subsets."""
    used = np.unique(np.concatenate([point["features"] for point in front]))
    scorer = model.scorer(model.view(fold).with_features(used), integer_seed(seed, "classifier"))
    subsets = [np.array(np.searchsorted(used, point["features"]), np.int32) for point in front]
    metric = errors.metric
    if metric.needs_probabilities:
        values = [metric.of(fold.test, *scorer.fit_predict(subset)) for subset in subsets]
    else:
        values = np.ravel(metric.measure(fold.test, scorer.predict(as_batch(subsets)))).tolist()
    return [
        point | {"test_error": errors(float(value)) if math.isfinite(value) else None}
        for point, value in zip(front, values, strict=True)
    ]


def hypervolume(front: Front, n_features: int) -> float | None:
    """The area that the subsets dominate in (test error, share of the features), up to (1, 1)."""
    import moocore

    if any(point["test_error"] is None for point in front):
        return None
    points = [(point["test_error"], len(point["features"]) / n_features) for point in front]
    return float(moocore.hypervolume(np.array(points), ref=[1, 1]))
