"""The models that scikit-learn refits for each subset."""

import warnings
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, Literal

import numpy as np
import scipy  # loads scipy.special on first use
from pydantic import Field

from fsbench.core.capabilities import CLASSES_OR_NUMBERS
from fsbench.core.dataset import Dataset
from fsbench.core.encoding import encode
from fsbench.models.base import Model, SplitScorer

Cost = Annotated[float, Field(gt=0, description="inverse strength of the penalty")]
Trees = Annotated[int, Field(ge=1, le=10_000, description="trees in the forest")]


@dataclass(frozen=True)
class SupportVectors(Model):
    """scikit-learn's SVC, or SVR on a standardised numeric target, on standardised columns."""

    name = "svm"
    serves, takes_weights = CLASSES_OR_NUMBERS, True

    kernel: Annotated[Literal["rbf", "linear", "poly"], Field(description="rbf, linear or poly")] = "rbf"
    C: Cost = 1.0

    def prepare(self, train: Dataset, test: Dataset, seed: int) -> SplitScorer:
        from sklearn.svm import SVC, SVR

        if not train.classes:
            return _RefittingRegressor(SVR(kernel=self.kernel, C=self.C), train, test, seed)
        return _RefittingClassifier(SVC(kernel=self.kernel, C=self.C), train, test, seed)


@dataclass(frozen=True)
class Logistic(Model):
    """scikit-learn's multinomial logistic regression, with an L2 penalty, on standardised columns."""

    name = "logistic"
    takes_weights = True

    C: Cost = 1.0

    def prepare(self, train: Dataset, test: Dataset, seed: int) -> SplitScorer:
        from sklearn.linear_model import LogisticRegression

        return _RefittingClassifier(LogisticRegression(C=self.C, max_iter=500), train, test, seed)


@dataclass(frozen=True)
class Forest(Model):
    """scikit-learn's random forest."""

    name = "forest"
    serves, takes_weights = CLASSES_OR_NUMBERS, True

    trees: Trees = 100

    def prepare(self, train: Dataset, test: Dataset, seed: int) -> SplitScorer:
        from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

        if not train.classes:
            return _RefittingRegressor(RandomForestRegressor(self.trees), train, test, seed)
        return _RefittingClassifier(RandomForestClassifier(self.trees), train, test, seed)


def seeded_copy(estimator: Any, seed: int) -> Any:
    """An unfitted copy, in which every `random_state` that was None is set to `seed`."""
    from sklearn.base import clone

    copy = clone(estimator, safe=False)
    if hasattr(copy, "get_params"):
        unseeded = [
            key for key, value in copy.get_params().items() if key.endswith("random_state") and value is None
        ]
        copy.set_params(**dict.fromkeys(unseeded, seed))
    return copy


def class_outputs(
    fitted: Any, X: Any, labels: np.ndarray, codes: np.ndarray, n_classes: int
) -> tuple[np.ndarray, np.ndarray]:
    """A classifier's predicted codes and probabilities. It knows the classes `codes` as `labels`."""
    code_of = dict(zip(labels.tolist(), codes.tolist(), strict=True))
    predicted = np.array([code_of[label] for label in np.ravel(fitted.predict(X)).tolist()], np.int64)
    columns, probabilities = codes[np.argsort(labels)], np.zeros((len(predicted), n_classes))
    if hasattr(fitted, "predict_proba"):
        given = np.asarray(fitted.predict_proba(X))
        probabilities[:, columns] = given
        if len(columns) == 2 and given.dtype == np.float32:  # rounding would tie rows in one column only
            probabilities[:, columns[0]] = 1 - probabilities[:, columns[1]]
    elif hasattr(fitted, "decision_function"):
        margins = fitted.decision_function(X)
        margins = np.c_[-margins, margins] if margins.ndim == 1 else margins
        probabilities[:, columns] = scipy.special.softmax(margins, axis=1)
    else:
        probabilities[np.arange(len(predicted)), predicted] = 1
    return predicted, probabilities


class _RefittingScorer(SplitScorer):
    def __init__(self, estimator: Any, train: Dataset, test: Dataset, seed: int) -> None:
        super().__init__(test)
        self._train, self._encoded, self._estimator = train, encode(train, test), seeded_copy(estimator, seed)

    def _fit(self, estimator: Any, features: np.ndarray, y: np.ndarray) -> tuple[Any, np.ndarray]:
        """A copy of the estimator fitted on `features`, and the test matrix of those features."""
        from sklearn.base import clone
        from sklearn.exceptions import ConvergenceWarning

        model, columns = clone(estimator, safe=False), self._encoded.columns_of(features)
        weights = {} if self._train.weights is None else {"sample_weight": self._train.weights}
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            model.fit(self._encoded.train[columns].T, y, **weights)
        return model, self._encoded.test[columns].T


class _RefittingRegressor(_RefittingScorer):
    def fit_predict(self, features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        y = self._train.y
        centre, spread = (y.mean(), y.std() or 1.0)
        model, test = self._fit(self._estimator, features, (y - centre) / spread)
        return centre + spread * np.ravel(model.predict(test)), np.empty((len(test), 0))


class _RefittingClassifier(_RefittingScorer):
    @cached_property
    def _present(self) -> np.ndarray:
        return np.unique(self._train.y)

    def fit_predict(self, features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        model, test = self._fitted(features)
        return class_outputs(model, test, np.arange(len(self._present)), self._present, self.test.n_classes)

    def predict(self, subsets: np.ndarray) -> np.ndarray:
        fitted = (self._fitted(subset[subset >= 0]) for subset in subsets)
        return self._present[np.array([np.ravel(model.predict(test)) for model, test in fitted], int)]

    def _fitted(self, features: np.ndarray) -> tuple[Any, np.ndarray]:
        from sklearn.dummy import DummyClassifier

        estimator = self._estimator if len(self._present) > 1 else DummyClassifier()
        return self._fit(estimator, features, np.searchsorted(self._present, self._train.y))
