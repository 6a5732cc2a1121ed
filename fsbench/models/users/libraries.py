"""Models from other libraries that can be named without an import path, where they are installed."""

import importlib
import inspect
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from fsbench.core.capabilities import CLASSES_OR_NUMBERS
from fsbench.core.dataset import Dataset
from fsbench.errors import InputError
from fsbench.models.base import SplitScorer
from fsbench.models.users.model import UsersModel
from fsbench.names import suggest
from fsbench.parameters import ParameterError


class Library(NamedTuple):
    classifier: str
    regressor: str
    settings: dict[str, Any]  # where fsbench departs from the library's defaults


LIBRARIES = {
    "xgboost": Library("XGBClassifier", "XGBRegressor", {"enable_categorical": True, "n_jobs": 1}),
    "catboost": Library(
        "CatBoostClassifier",
        "CatBoostRegressor",
        {"verbose": 0, "allow_writing_files": False, "thread_count": 1},
    ),
}


@dataclass(frozen=True)
class LibraryModel(UsersModel):
    """`estimator` is the library's classifier. A numeric target gets its `regressor`."""

    regressor: Any = None

    @property
    def serves(self) -> tuple[str, ...]:  # type: ignore[override]
        return CLASSES_OR_NUMBERS

    def prepare(self, train: Dataset, test: Dataset, seed: int) -> SplitScorer:
        estimator = self.estimator if train.classes else self.regressor
        return UsersModel(estimator, self.label).prepare(train, test, seed)


def library_model(name: str, parameters: Mapping[str, Any], label: str) -> LibraryModel:
    try:
        module = importlib.import_module(name)
    except ImportError:
        raise InputError(f'The model "{name}" is not installed. Run `pip install {name}`.') from None
    library = LIBRARIES[name]
    kinds = [getattr(module, kind) for kind in (library.classifier, library.regressor)]
    # XGBoost takes any keyword, and would ignore a misspelt one.
    known = [{*inspect.signature(kind).parameters, *kind().get_params()} - {"kwargs"} for kind in kinds]
    for key in parameters:
        if key not in (either := sorted(known[0] | known[1])):
            raise ParameterError(f'"{name}" has no parameter "{key}". {suggest(key, either)}', key)
    given = library.settings | dict(parameters)
    classifier, regressor = (
        kind(**{key: value for key, value in given.items() if key in own})
        for kind, own in zip(kinds, known, strict=True)
    )
    return LibraryModel(classifier, label, regressor)
