"""Making selectors of other people's functions and estimators."""

import dis
import inspect
from collections.abc import Collection, Mapping
from functools import cache
from typing import Any

from fsbench.errors import InputError
from fsbench.names import suggest
from fsbench.parameters import ParameterError, check_parameters
from fsbench.selectors.base import BaseSelector, SizedSelector
from fsbench.selectors.foreign import (
    RANKINGS,
    SUBSETS,
    RankingEstimator,
    ScoreFunction,
    SelfSizingEstimator,
    SizedEstimator,
)
from fsbench.selectors.ranker import Ranker

# The parameters through which scikit-learn's and mlxtend's selectors are told a size.
_SIZE_PARAMETERS = ("k", "n_features_to_select", "max_features", "k_features")


def as_selector(
    thing: Any, name: str, given: Mapping[str, Any], theirs: Collection[str] = ()
) -> BaseSelector:
    """A selector from a selector class, an estimator, or a function from (X, y) to scores.

    Parameters that every ranker has, such as `cv`, go to the wrapper, unless they are among `theirs`.
    """
    if isinstance(thing, type) and issubclass(thing, BaseSelector):
        return thing(**check_parameters(thing, name, given))
    if isinstance(thing, BaseSelector):
        return configured(thing, name, check_parameters(type(thing), name, given))
    own = {
        key: value for key, value in given.items() if key in Ranker.__dataclass_fields__ and key not in theirs
    }
    rest = {key: value for key, value in given.items() if key not in own}
    kind: type = thing if isinstance(thing, type) else type(thing)
    if hasattr(thing, "fit") and _leaves(kind, SUBSETS):
        estimator = configured(thing, name, rest)
        size = next((key for key in _SIZE_PARAMETERS if hasattr(estimator, key)), None)
        if size is None or size in rest:
            return SelfSizingEstimator(code=estimator)
        return SizedEstimator(
            code=estimator, size_parameter=size, **check_parameters(SizedSelector, name, own)
        )
    if hasattr(thing, "fit") and _leaves(kind, RANKINGS):
        return RankingEstimator(code=configured(thing, name, rest), **check_parameters(Ranker, name, own))
    if callable(thing) and not isinstance(thing, type):
        _check_call(thing, name, (None, None), rest)
        return ScoreFunction(code=thing, arguments=rest, **check_parameters(Ranker, name, own))
    raise InputError(
        f'"{name}" is no selector. Name a function from (X, y) to scores, a subclass of fsbench.Search, or a '
        "class whose fit leaves support_, ranking_, scores_ or feature_importances_."
    )


def defaults_of(thing: Any) -> dict[str, Any]:
    """The optional parameters of a class or function, or an estimator's settings."""
    if hasattr(thing, "get_params") and not isinstance(thing, type):
        return thing.get_params(deep=False)
    found = inspect.signature(thing).parameters.values() if callable(thing) else []
    return {each.name: each.default for each in found if each.default is not each.empty}


def configured(thing: Any, name: str, given: Mapping[str, Any]) -> Any:
    """A new estimator with these parameters, from its class or from an instance."""
    from sklearn.base import clone

    if isinstance(thing, type):
        _check_call(thing, name, (), given)
    try:
        if isinstance(thing, type):
            return thing(**given)
        return clone(thing).set_params(**given) if given else clone(thing, safe=False)
    except Exception as error:
        raise InputError(f'"{name}" could not be set up: {type(error).__name__}: {error}') from None


def _check_call(function: Any, name: str, positional: tuple[None, ...], given: Mapping[str, Any]) -> None:
    signature = inspect.signature(function)
    try:
        signature.bind(*positional, **given)
    except TypeError as error:
        known = list(signature.parameters)[len(positional) :]
        for key in given:
            if key not in known:
                raise ParameterError(
                    f'"{name}" has no parameter "{key}". {suggest(key, known)}', key
                ) from None
        how = "as f(X, y)" if positional else "with these parameters"
        raise InputError(f'"{name}" cannot be called {how}: {error}.') from None


@cache
def _leaves(kind: type, names: tuple[str, ...]) -> bool:
    """Whether the class has one of these attributes, or one of its methods assigns it.

    A study must know before any fit whether k applies, and classes such as BorutaPy declare nothing. The
    alternative is a trial fit whenever the config is read. For BorutaPy that takes 7.6 CPU seconds on a table
    of 60 rows and 5 columns, and a plug-in that hangs or crashes there would stop the whole study, instead of
    failing its own tasks.
    """
    members = (
        inspect.unwrap(member)
        for base in kind.__mro__
        for member in vars(base).values()
        if inspect.isfunction(member)
    )
    steps = (
        step for member in members if inspect.isfunction(member) for step in dis.get_instructions(member)
    )
    return any(hasattr(kind, name) for name in names) or any(
        step.opname == "STORE_ATTR" and step.argval in names for step in steps
    )
