"""Metrics from scikit-learn's scorers and from users' functions, applied to predictions already made."""

import inspect
import math
import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.metrics import get_scorer

from fsbench.core.dataset import CLASSIFICATION, REGRESSION, Dataset
from fsbench.core.frames import as_data_frame
from fsbench.core.labels import typed_labels
from fsbench.errors import FsbenchError, InputError, described
from fsbench.models.metrics.base import Metric

_WANTS_PROBABILITIES = ("prob", "score")  # in the name of a function's second parameter
# Parts of scikit-learn's scoring names
_OF_NUMBERS = ("error", "deviance", "explained_variance")
_UNITLESS = ("percentage", "log_error", "explained_variance", "d2_")


@dataclass(frozen=True)
class _Answers:
    """Test rows and a model's output, with the classes named and ordered as scikit-learn would have them."""

    test: Dataset
    truth: np.ndarray
    predicted: np.ndarray
    probabilities: np.ndarray
    classes: np.ndarray

    @classmethod
    def of(
        cls, test: Dataset, predicted: np.ndarray, probabilities: np.ndarray, as_codes: bool
    ) -> "_Answers":
        if not test.classes:
            return cls(test, test.outcome.for_users(), predicted, probabilities, np.arange(0))
        labels = np.arange(test.n_classes) if as_codes else typed_labels(test.classes)
        order = np.argsort(labels)
        return cls(
            test, labels[test.y], labels[predicted.astype(int)], probabilities[:, order], labels[order]
        )


class _Replay(BaseEstimator):
    """Stands in for the fitted model, and repeats its output for the test rows."""

    def __init__(self, rows: _Answers) -> None:
        self.rows = rows

    def predict(self, X: Any) -> np.ndarray:
        return self._for_all_of(X).predicted

    def _for_all_of(self, X: Any) -> _Answers:
        if np.shape(X)[0] != self.rows.test.n_rows:
            raise ValueError("a scorer must predict for all of X at once, and then pick its rows")
        return self.rows


class _ReplayedRegressor(RegressorMixin, _Replay):
    pass


class _ReplayedClassifier(ClassifierMixin, _Replay):
    @property
    def classes_(self) -> np.ndarray:
        return self.rows.classes

    def predict_proba(self, X: Any) -> np.ndarray:
        return self._for_all_of(X).probabilities

    def decision_function(self, X: Any) -> np.ndarray:
        logs = np.log(np.maximum(self.predict_proba(X), np.finfo(float).tiny))
        return logs[:, 1] - logs[:, 0] if len(self.classes_) == 2 else logs


def _weights_for(function: Any, test: Dataset) -> dict[str, np.ndarray]:
    if test.weights is None:
        return {}
    parameters = inspect.signature(function).parameters.values()
    if not any(each.name == "sample_weight" or each.kind is each.VAR_KEYWORD for each in parameters):
        raise TypeError("the rows are weighted, but the metric has no `sample_weight` parameter")
    return {"sample_weight": test.weights.copy()}


def _call_scorer(scorer: Any, rows: _Answers) -> Any:
    model = (_ReplayedClassifier if len(rows.classes) else _ReplayedRegressor)(rows)
    # scikit-learn's scorers only pass X on to the model, but a user's own may read a column.
    only_passes = type(scorer).__module__.startswith("sklearn.") or rows.test.is_sparse
    X = rows.test.columns.T if only_passes else as_data_frame(rows.test)
    return scorer(model, X, rows.truth.copy(), **_weights_for(scorer, rows.test))


def _call_function(function: Any, wants_probabilities: bool, rows: _Answers) -> Any:
    given = rows.predicted
    if wants_probabilities and len(rows.classes):
        given = rows.probabilities[:, 1] if len(rows.classes) == 2 else rows.probabilities
    return function(rows.truth.copy(), given.copy(), **_weights_for(function, rows.test))


def _no_measure(test: Dataset, given: np.ndarray) -> float:
    raise NotImplementedError("A scorer needs the predictions and the probabilities; call `of`.")


@dataclass(frozen=True, kw_only=True)
class ScorerMetric(Metric):
    call: Callable[[_Answers], Any]
    on_codes: bool = False  # whether classes are always given as 0, 1, ..., which makes the second positive

    def of(self, test: Dataset, predicted: np.ndarray, probabilities: np.ndarray) -> float:
        # A scorer such as make_scorer(f1_score) insists on the label 1, so codes are tried after labels.
        namings = [False] if not test.classes else [True] if self.on_codes else [False, True]
        errors: list[BaseException] = []
        for as_codes in namings:
            try:
                with warnings.catch_warnings(action="ignore"):
                    return float(self.call(_Answers.of(test, predicted, probabilities, as_codes)))
            except (Exception, SystemExit) as error:
                errors.append(error)
        if isinstance(errors[0], ValueError) and len(np.unique(test.y)) < max(test.n_classes, 2):
            return math.nan  # as for AUC on test rows that lack a class
        raise FsbenchError(f'The metric "{self.name}" failed: {described(errors[0])}') from errors[0]


def _metric(name: str, call: Callable[[_Answers], Any], **facts: Any) -> ScorerMetric:
    usual: dict[str, Any] = {"task": None, "bounds": (-math.inf, math.inf), "is_users": True}
    return ScorerMetric(name, name, _no_measure, needs_probabilities=True, call=call, **(usual | facts))


def named_scorer(name: str) -> Metric:
    """One of scikit-learn's scoring names."""
    of_numbers = any(part in name for part in _OF_NUMBERS)
    bounds = (-math.inf, 0.0) if name.startswith("neg_") else (-math.inf, 1.0)
    return _metric(
        name,
        partial(_call_scorer, get_scorer(name)),
        task=REGRESSION if of_numbers else CLASSIFICATION,
        bounds=(0.0, math.inf) if name in ("mutual_info_score", "positive_likelihood_ratio") else bounds,
        meaning=f"scikit-learn's {name} scorer, for which more is better",
        in_target_units=of_numbers and not any(part in name for part in _UNITLESS),
        needs_positive=name == "jaccard" or name.endswith("likelihood_ratio"),
        is_users=False,
        on_codes=True,
    )


def users_metric(code: Any, name: str | None, dataset: Dataset | None) -> Metric:
    """From a scorer, `f(estimator, X, y)`, or a function of the truth and the predictions."""
    required = [
        each.name
        for each in inspect.signature(code).parameters.values()
        if each.default is each.empty and each.kind in (each.POSITIONAL_ONLY, each.POSITIONAL_OR_KEYWORD)
    ]
    inner = getattr(code, "_score_func", None) or getattr(code, "func", code)
    name = name or getattr(inner, "__name__", "<").replace("<lambda>", "<").replace("<", "score")
    if len(required) == 3:
        return _metric(name, partial(_call_scorer, code), meaning="your own scorer, for which more is better")
    if len(required) != 2:
        raise InputError(
            f'"{name}" is no metric. Give a scorer, f(estimator, X, y), or a function f(y_true, y_pred).'
        )
    by_name = any(part in required[1].lower() for part in _WANTS_PROBABILITIES)
    metric = _metric(name, partial(_call_function, code, getattr(code, "needs_probabilities", by_name)))
    declared = getattr(code, "greater_is_better", None)
    more_is_better = _rewards_right_answers(metric, dataset) if declared is None else declared
    meaning = f"your own function, for which {'more' if more_is_better else 'less'} is better"
    return replace(metric, direction=1 if more_is_better else -1, meaning=meaning)


def _rewards_right_answers(metric: Metric, dataset: Dataset | None) -> bool:
    """A function does not say which way is better, so right answers are compared with shuffled answers."""
    rows = _made_up_rows() if dataset is None else dataset.with_features(np.arange(0))
    right = rows.y if rows.events is None else -rows.y.argsort().argsort() / rows.n_rows
    values = []
    for answers in (right, np.random.default_rng(0).permutation(right)):
        probabilities = np.where(answers[:, None] == np.arange(rows.n_classes), 99.0, 1.0)
        probabilities /= probabilities.sum(axis=1, keepdims=True)
        values.append(metric.of(rows, answers, probabilities))
    if not (values[0] > values[1] or values[0] < values[1]):
        raise InputError(
            f'Whether more or less of "{metric.name}" is better could not be told, since right and shuffled '
            "answers score alike. Wrap it in sklearn.metrics.make_scorer(..., greater_is_better=...)."
        )
    return values[0] > values[1]


def _made_up_rows() -> Dataset:
    return Dataset(np.empty((0, 40)), np.arange(40) % 2, (), (), ("0", "1"))
