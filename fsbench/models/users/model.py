"""A user's estimator or Pipeline, refitted for each subset."""

import warnings
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from fsbench.core.capabilities import ANY_TARGET
from fsbench.core.dataset import CLASSIFICATION, REGRESSION, Dataset
from fsbench.core.encoding import encode
from fsbench.core.fold import Fold
from fsbench.core.frames import as_data_frame
from fsbench.core.labels import typed_labels
from fsbench.errors import FsbenchError, InputError, described
from fsbench.models.base import Model, SplitScorer
from fsbench.models.estimators import class_outputs, seeded_copy
from fsbench.models.users import pipelines

# The forms in which an estimator is offered the rows, from the least processed. Not every estimator reads
# text or missing values, and few declare it, so each gets the first form that it accepts.
AS_READ, CATEGORIES, INDICATORS, IMPUTED_ARRAY = "as read", "categories", "indicators", "imputed array"


class _Offer(NamedTuple):
    form: str
    as_codes: bool  # whether classes are numbered from 0, as XGBoost demands, instead of being labelled


# The offer that each estimator took on columns of each kind, so that a refused offer is made only once
_accepted: dict[tuple[Any, ...], _Offer] = {}


@dataclass(frozen=True)
class UsersModel(Model):
    """Any estimator with `fit` and `predict`. It gets a DataFrame with names, dtypes and missing values."""

    name = "imported"
    is_users = True

    estimator: Any
    label: str = ""

    @property
    def title(self) -> str:
        return self.label or type(self.estimator).__name__

    @property
    def serves(self) -> tuple[str, ...]:  # type: ignore[override]
        tasks = {"classifier": (CLASSIFICATION,), "regressor": (REGRESSION,)}
        return tasks.get(getattr(self._tags, "estimator_type", ""), ANY_TARGET)

    @property
    def takes_weights(self) -> bool:  # type: ignore[override]
        return pipelines.weights_keyword(self.estimator) is not None

    def check_table(self, dataset: Dataset) -> None:
        pipelines.check_named_columns(self.estimator, dataset.feature_names)

    def unread_columns(self, dataset: Dataset) -> list[str]:
        return pipelines.unread_columns(self.estimator, dataset.feature_names)

    def revision_on(self, dataset: Dataset) -> int:
        """Revision 1 gave every estimator the imputed array, which often holds the same values."""
        forms = self.forms(bool(dataset.n_levels.any()), _has_missing(dataset))
        differs = dataset.n_levels.any() or _has_missing(dataset)
        return 2 if differs and not dataset.levels_as_numbers and forms != [IMPUTED_ARRAY] else 1

    def view(self, fold: Fold) -> Fold:
        return fold.imputed if fold.train.levels_as_numbers else fold

    def prepare(self, train: Dataset, test: Dataset, seed: int) -> SplitScorer:
        return _UsersScorer(self, Fold(train, test), seed)

    def forms(self, has_text: bool, has_missing: bool) -> list[str]:
        if self._reads_only_numbers and (has_text or has_missing):
            # Such an estimator would take levels like "1" and "2" for numbers without complaint.
            takes_missing = has_missing and self._tags.input_tags.allow_nan
            return [INDICATORS, IMPUTED_ARRAY] if takes_missing else [IMPUTED_ARRAY]
        if not has_text:
            return [AS_READ, IMPUTED_ARRAY]
        frames = [CATEGORIES] if pipelines.selects_categories(self.estimator) else [AS_READ, CATEGORIES]
        # A model that names its columns cannot find them among indicators.
        return (
            frames if pipelines.input_transformers(self.estimator) else [*frames, INDICATORS, IMPUTED_ARRAY]
        )

    @cached_property
    def _tags(self) -> Any:
        try:
            return self.estimator.__sklearn_tags__()
        except AttributeError:  # it does not inherit from scikit-learn's BaseEstimator
            return None

    @cached_property
    def _reads_only_numbers(self) -> bool:
        return all(
            type(part).__module__.startswith("sklearn.")
            and not (hasattr(part, "steps") or hasattr(part, "categorical_features"))
            for part in pipelines.parts_of(self.estimator)
        )


class _UsersScorer(SplitScorer):
    def __init__(self, model: UsersModel, fold: Fold, seed: int) -> None:
        super().__init__(fold.test)
        self._model, self._fold, self._seed = model, fold, seed
        self._present = np.unique(fold.train.y) if fold.train.classes else np.arange(0)
        self._identity = type(model.estimator), repr(model.estimator), fold.train.classes

    def fit_predict(self, features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        if len(self._present) == 1:
            return self._baseline()
        fold = self._fold.with_features(features)
        kinds = bool(fold.train.n_levels.any()), _has_missing(fold.train) or _has_missing(fold.test)
        offers, errors = self._offers(kinds), []
        for offer in offers:
            try:
                outputs = self._fit_predict(fold, offer)
            except InputError:
                raise
            except (Exception, SystemExit) as error:
                errors.append(error)
                continue
            _accepted[self._identity, kinds] = offer
            if offer.form in (INDICATORS, IMPUTED_ARRAY) and any(kinds):
                self.details["input"] = offer.form
            return outputs
        raise FsbenchError(f'The model "{self._model.title}" failed: {described(errors[0])}') from errors[0]

    def _offers(self, kinds: tuple[bool, bool]) -> list[_Offer]:
        if accepted := _accepted.get((self._identity, kinds)):
            return [accepted]
        namings = [False, True] if pipelines.names_classes(self._model.estimator) else [True]
        namings = namings if len(self._present) else [False]
        return [_Offer(form, as_codes) for form in self._model.forms(*kinds) for as_codes in namings]

    def _fit_predict(self, fold: Fold, offer: _Offer) -> tuple[np.ndarray, np.ndarray]:
        from sklearn.exceptions import ConvergenceWarning

        train, estimator = fold.train, seeded_copy(self._model.estimator, self._seed)
        train_X, test_X = _inputs(fold, offer.form)
        if offer.form != IMPUTED_ARRAY and not pipelines.narrow_to(estimator, train_X):
            return self._baseline()
        y = np.searchsorted(self._present, train.y) if offer.as_codes else train.outcome.for_users().copy()
        extras = {}
        if train.weights is not None:
            extras[str(pipelines.weights_keyword(estimator))] = train.weights.copy()
        if train.groups is not None and "Group" in type(getattr(estimator, "cv", None)).__name__:
            extras["groups"] = train.groups
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            estimator.fit(train_X, y, **extras)
        if train.classes:
            labels = (
                np.arange(len(self._present))
                if offer.as_codes
                else typed_labels(train.classes)[self._present]
            )
            outputs = class_outputs(estimator, test_X, labels, self._present, train.n_classes)
        else:
            outputs = np.ravel(estimator.predict(test_X)).astype(float), np.empty((fold.test.n_rows, 0))
        if len(outputs[0]) != fold.test.n_rows or not all(np.isfinite(part).all() for part in outputs):
            raise ValueError("it must give one finite prediction for each row")
        if tuned := pipelines.tuned_parameters(estimator):
            self.details["tuned"] = tuned
        return outputs

    def _baseline(self) -> tuple[np.ndarray, np.ndarray]:
        return self._fold.train.outcome.baseline(self.test.n_rows)


def _has_missing(rows: Dataset) -> bool:
    return not rows.is_sparse and bool(np.isnan(rows.columns).any())


def _inputs(fold: Fold, form: str) -> tuple[Any, Any]:
    """The training rows and the test rows in this form."""
    if form in (AS_READ, CATEGORIES):
        return fold.frames(text_as_categories=form == CATEGORIES)
    imputed = fold.imputed
    encoded = encode(imputed.train, imputed.test, standardise=False)
    if form == IMPUTED_ARRAY:
        return encoded.train.T.copy(order="F"), encoded.test.T.copy(order="F")
    names = [
        name if width == 1 else f"{name}_level_{level}"
        for name, width in zip(fold.train.feature_names, np.diff(encoded.starts), strict=True)
        for level in range(width)
    ]
    numeric, frames = fold.train.n_levels == 0, []
    for rows, columns in ((fold.train, encoded.train.copy()), (fold.test, encoded.test.copy())):
        columns[encoded.starts[:-1][numeric]] = rows.columns[numeric]
        frames.append(as_data_frame(Dataset(columns, rows.y, tuple(names), (None,) * len(names), ())))
    return frames[0], frames[1]
