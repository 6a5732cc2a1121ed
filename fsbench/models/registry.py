"""Models by name."""

from collections.abc import Mapping
from typing import Any

from fsbench.core.dataset import Dataset
from fsbench.errors import InputError
from fsbench.models.base import Model
from fsbench.models.bayes import NaiveBayes, NaiveBayesE1071
from fsbench.models.boosting import LightGBM
from fsbench.models.estimators import Forest, Logistic, SupportVectors
from fsbench.models.knn import NearestNeighbours
from fsbench.models.lda import LinearDiscriminant
from fsbench.models.linear import Linear
from fsbench.models.users.model import UsersModel
from fsbench.names import match_name, suggest
from fsbench.parameters import check_parameters

_BUILT_IN: tuple[type[Model], ...] = (
    LightGBM,
    Linear,
    NaiveBayes,
    NaiveBayesE1071,
    NearestNeighbours,
    LinearDiscriminant,
    SupportVectors,
    Logistic,
    Forest,
)
MODELS = {cls.name: cls for cls in _BUILT_IN}

# With fewer rows, boosted trees learn little. They need more for a wide table, or to split many levels.
_ROWS_FOR_TREES, _ROWS_FOR_HARD_TREES = 150, 500
_MANY_CLASSES = 6
# What a survival model can learn depends on the events, not the rows. With fewer, Cox's model beats trees.
_EVENTS_FOR_TREES = 2000


def default_model(dataset: Dataset, deployed: bool = False) -> str:
    """The model's name where the user gave none. A study of classes takes `nb`, unless it is `deployed`."""
    if dataset.outcome.default_model and not deployed:
        return dataset.outcome.default_model
    if dataset.events is not None:
        has_many_events = dataset.events.sum() >= max(_EVENTS_FOR_TREES, dataset.n_features)
        return LightGBM.name if has_many_events else Linear.name
    is_hard = dataset.n_features > dataset.n_rows or dataset.n_levels.max() > 3
    least = _ROWS_FOR_HARD_TREES if is_hard else _ROWS_FOR_TREES
    return LightGBM.name if dataset.n_rows >= least else Linear.name


def lighter_settings(dataset: Dataset) -> dict[str, Any]:
    """Parameters for LightGBM as the default model, if the table has many small classes.

    Each round grows a tree per class. A small class cannot fill a large tree, so fewer and smaller trees
    predict as well in a fraction of the time.
    """
    if dataset.n_classes < _MANY_CLASSES or dataset.n_rows >= _ROWS_FOR_TREES * dataset.n_classes:
        return {}
    return {"trees": 40, "learning_rate": 0.2, "leaves": 6, "bins": 31}


def make_model(given: Any) -> Model:
    """From a name, a mapping with `name` and parameters, or a scikit-learn estimator."""
    if isinstance(given, Model):
        return given
    if hasattr(given, "fit"):
        return UsersModel(given)
    settings = dict(given) if isinstance(given, Mapping) else {"name": given}
    typed = str(settings.pop("name", ""))
    name = match_name(typed, MODELS)
    if name is None:
        raise InputError(f'There is no model "{typed}". {suggest(typed, MODELS)}')
    return MODELS[name](**check_parameters(MODELS[name], name, settings))
