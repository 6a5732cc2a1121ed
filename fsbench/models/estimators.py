"""The models that scikit-learn refits for each subset."""

import inspect
import warnings
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, Literal

import numpy as np
import scipy  # loads scipy.special on first use
from pydantic import Field

from fsbench.core.capabilities import ANY_TARGET
from fsbench.core.dataset import CLASSIFICATION, REGRESSION, Dataset
from fsbench.core.encoding import encode
from fsbench.models.base import Model, SplitScorer

Cost = Annotated[float, Field(gt=0, description="inverse strength of the penalty")]
Trees = Annotated[int, Field(ge=1, le=10_000, description="trees in the forest")]


@dataclass(frozen=True)
class SupportVectors(Model):
    """scikit-learn's SVC, or SVR on a standardised quantity, on standardised columns."""

    name = "svm"
    serves, takes_weights = ANY_TARGET, True

    kernel: Annotated[Literal["rbf", "linear", "poly"], Field(description="rbf, linear or poly")] = "rbf"
    C: Cost = 1.0

    def prepare(self, train: Dataset, test: Dataset, seed: int) -> SplitScorer:
        from sklearn.svm import SVC, SVR

        if not train.classes:
            return _RefittingRegressor(SVR(kernel=self.kernel, C=self.C), train, test, seed, standardise=True)
        return _RefittingClassifier(SVC(kernel=self.kernel, C=self.C), train, test, seed, standardise=True)


@dataclass(frozen=True)
class Logistic(Model):
    """scikit-learn's multinomial logistic regression, with an L2 penalty, on standardised columns."""

    name = "logistic"
    takes_weights = True

    C: Cost = 1.0

    def prepare(self, train: Dataset, test: Dataset, seed: int) -> SplitScorer:
        from sklearn.linear_model import LogisticRegression

        return _RefittingClassifier(
            LogisticRegression(C=self.C, max_iter=500), train, test, seed, standardise=True
        )


@dataclass(frozen=True)
class Forest(Model):
    """scikit-learn's random forest."""

    name = "forest"
    serves, takes_weights = ANY_TARGET, True

    trees: Trees = 100

    def prepare(self, train: Dataset, test: Dataset, seed: int) -> SplitScorer:
        from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

        if not train.classes:
            return _RefittingRegressor(RandomForestRegressor(self.trees), train, test, seed, standardise=True)
        return _RefittingClassifier(RandomForestClassifier(self.trees), train, test, seed, standardise=True)


@dataclass(frozen=True)
class Imported(Model):
    """Any scikit-learn estimator. It gets numeric columns unscaled, and nominal ones as indicators."""

    name = "imported"

    estimator: Any

    @property
    def serves(self) -> tuple[str, ...]:  # type: ignore[override]
        from sklearn.base import is_classifier, is_regressor

        if not hasattr(self.estimator, "__sklearn_tags__"):
            return ANY_TARGET  # it does not say
        if is_regressor(self.estimator):
            return (REGRESSION,)
        return (CLASSIFICATION,) if is_classifier(self.estimator) else ANY_TARGET

    @property
    def takes_weights(self) -> bool:  # type: ignore[override]
        return "sample_weight" in inspect.signature(self.estimator.fit).parameters

    def prepare(self, train: Dataset, test: Dataset, seed: int) -> SplitScorer:
        scorer = _RefittingClassifier if train.classes else _RefittingRegressor
        return scorer(self.estimator, train, test, seed, standardise=False)


class _RefittingScorer(SplitScorer):
    def __init__(self, estimator: Any, train: Dataset, test: Dataset, seed: int, standardise: bool) -> None:
        from sklearn.base import clone

        super().__init__(test)
        self._train, self._standardise, self._encoded = train, standardise, encode(train, test, standardise)
        self._estimator = clone(estimator, safe=False)
        if hasattr(estimator, "get_params"):
            settings = estimator.get_params().items()
            unseeded = [key for key, value in settings if key.endswith("random_state") and value is None]
            self._estimator.set_params(**dict.fromkeys(unseeded, seed))

    def _fit(self, estimator: Any, features: np.ndarray, y: np.ndarray) -> tuple[Any, np.ndarray]:
        """A fitted copy, and the test rows for it."""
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
        centre, spread = (y.mean(), y.std() or 1.0) if self._standardise else (0.0, 1.0)
        model, test = self._fit(self._estimator, features, (y - centre) / spread)
        return centre + spread * np.ravel(model.predict(test)), np.empty((len(test), 0))


class _RefittingClassifier(_RefittingScorer):
    @cached_property
    def _present(self) -> np.ndarray:
        return np.unique(self._train.y)

    def fit_predict(self, features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        model, test = self._fitted(features)
        predicted = np.asarray(model.predict(test)).astype(int).ravel()
        probabilities = np.zeros((len(test), self.test.n_classes))
        if hasattr(model, "predict_proba"):
            probabilities[:, self._present] = model.predict_proba(test)
        elif hasattr(model, "decision_function"):
            margins = model.decision_function(test)
            margins = np.c_[-margins, margins] if margins.ndim == 1 else margins
            probabilities[:, self._present] = scipy.special.softmax(margins, axis=1)
        else:
            probabilities[np.arange(len(test)), self._present[predicted]] = 1
        return self._present[predicted], probabilities

    def predict(self, subsets: np.ndarray) -> np.ndarray:
        fitted = (self._fitted(subset[subset >= 0]) for subset in subsets)
        return self._present[np.array([np.ravel(model.predict(test)) for model, test in fitted], int)]

    def _fitted(self, features: np.ndarray) -> tuple[Any, np.ndarray]:
        from sklearn.dummy import DummyClassifier

        estimator = self._estimator if len(self._present) > 1 else DummyClassifier()
        # Some estimators insist on classes numbered without gaps.
        return self._fit(estimator, features, np.searchsorted(self._present, self._train.y))
