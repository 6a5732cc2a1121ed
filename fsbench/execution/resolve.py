"""From what a user gives (a name, an import path or an object) to a checked recipe."""

from collections.abc import Mapping
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, NamedTuple

from fsbench.errors import InputError
from fsbench.execution.plugins.loading import Plugin
from fsbench.execution.plugins.nested_imports import find_nested, inside
from fsbench.execution.recipes import MetricRecipe, ModelRecipe, Recipe, SelectorRecipe
from fsbench.execution.scalars import typed_parameters
from fsbench.models.metrics import find_metric
from fsbench.names import match_name
from fsbench.parameters import ParameterError, at_released_values
from fsbench.selectors.base import STUDY_PARAMETERS, Selector, SizedSelector
from fsbench.selectors.plugins import defaults_of
from fsbench.selectors.registry import SELECTORS, registered_plugins, selector_name
from fsbench.selectors.searches.search import Search
from fsbench.selectors.sizes import Size

__all__ = ["Located", "metric_recipe", "model_recipe", "selector_recipe", "typed_parameters"]


class Located(NamedTuple):
    """Where a method's code is. A built-in method has no plug-in."""

    name: str
    label: str
    plugin: Plugin | None = None

    @classmethod
    def imported(cls, reference: str, folder: Path) -> "Located":
        plugin = Plugin.find(reference, folder)
        return cls(reference, plugin.attribute, plugin)


def locate(given: Any, folder: Path) -> Located:
    if isinstance(given, Located):
        return given
    if not isinstance(given, str):
        plugin = Plugin.of(given)
        return Located(f"{plugin.module}:{plugin.attribute}", plugin.attribute, plugin)
    return Located.imported(given.strip(), folder) if ":" in given else Located(given.strip(), given.strip())


def locate_selector(given: Any, folder: Path) -> Located:
    """As `locate`, with a name spelt properly, and looked up among the entry points too."""
    located = locate(given, folder)
    if located.plugin:
        return located
    name = selector_name(located.name)
    return Located(name, name, None if name in SELECTORS else Plugin.find(registered_plugins()[name], folder))


def selector_recipe(
    given: Any,
    parameters: Mapping[str, Any] | None = None,
    *,
    folder: Path = Path(),
    label: str | None = None,
    search: Mapping[str, Any] | None = None,
) -> SelectorRecipe:
    """Check a selector and its parameters, and describe it for the workers.

    Parameters
    ----------
    given
        A registered name, "module:name", or a selector, estimator or score function.
    parameters
        The selector's own, and optionally its size `k` and a `judge`: the model that it optimises.
    folder
        Where a module is looked for first.
    label
        The name to show, if not that of the code.
    search
        Defaults for the selectors that have such parameters, as in a config's `search`.
    """
    name, own_label, plugin = locate_selector(given, folder)
    thing: Any = plugin.load() if plugin else SELECTORS[name]
    values = dict(parameters or {})
    k = _take(values, "k")
    judge = None if "judge" in defaults_of(thing) else _take(values, "judge")
    _refuse_study_parameters(values, thing)
    is_native = isinstance(thing, type) and issubclass(thing, Selector)
    values, nested = find_nested(values, folder) if plugin else (values, {})
    if is_native:
        values = {
            key: value for key, value in (search or {}).items() if key in thing.__dataclass_fields__
        } | values
    recipe = SelectorRecipe(label or own_label, name, values, plugin, nested=nested)
    selector = recipe.build()
    _check_runnable(selector, name)
    if is_native and not nested:
        values = {key: value for key, value in vars(selector).items() if key not in STUDY_PARAMETERS}
    with inside("k"):
        own_k = _own_size(k, selector, name)
    with inside("judge"):
        if judge is not None and not (selector.wraps_model or isinstance(selector, SizedSelector)):
            raise InputError(f'"{name}" consults no model, so it takes no judge.')
        judge = None if judge is None else model_recipe(judge, folder=folder)
    return replace(
        recipe,
        parameters=values,
        revision=_revision(selector.revision, recipe),
        unkeyed=at_released_values(selector),
        follows_k=selector.follows_k and own_k is None,
        own_k=own_k,
        wraps_model=selector.wraps_model,
        stochastic=selector.stochastic,
        judge=judge,
    )


def model_recipe(
    given: Any,
    parameters: Mapping[str, Any] | None = None,
    *,
    folder: Path = Path(),
    label: str | None = None,
) -> ModelRecipe:
    """Check a model and its parameters, and describe it for the workers.

    Parameters
    ----------
    given
        A built-in name, an estimator or Pipeline, or "module:name" for an estimator, its class or a function
        that returns one.
    parameters, folder, label
        As for `selector_recipe`.
    """
    if isinstance(given, ModelRecipe):
        return given
    name, own_label, plugin = locate(given, folder)
    values, nested = find_nested(parameters or {}, folder) if plugin else (dict(parameters or {}), {})
    recipe = ModelRecipe(own_label, name, values, plugin, nested=nested)
    model: Any = recipe.build()
    if plugin is None:
        recipe = ModelRecipe(model.name, model.name, asdict(model), unkeyed=at_released_values(model))
    return replace(recipe, label=label or recipe.label, revision=_revision(model.revision, recipe))


def metric_recipe(given: Any, *, folder: Path = Path()) -> MetricRecipe:
    """Check a metric, and describe it for the workers."""
    name = find_metric(given).name
    return MetricRecipe(name, name)


def _take(values: dict[str, Any], name: str) -> Any:
    """Remove and return the value of this parameter, however its name is spelt."""
    return values.pop(match_name(name, values) or name, None)


def _refuse_study_parameters(given: Mapping[str, Any], thing: Any) -> None:
    """Other people's code may have a `cv` or `random_state` of its own."""
    is_ours = isinstance(thing, Selector) or (isinstance(thing, type) and issubclass(thing, Selector))
    for key in given:
        if match_name(key, STUDY_PARAMETERS) and (is_ours or key not in defaults_of(thing)):
            raise ParameterError(
                f'"{key}" is the same for all selectors. Set `seed`, `models`, `inner_folds`, `metric` or '
                "a dataset's `task`; or give this selector a `judge`.",
                key,
            )


def _check_runnable(selector: Selector, name: str) -> None:
    fit = getattr(type(selector), "fit", None)
    if fit and not fit.__module__.startswith("fsbench."):
        raise InputError(
            f'"{name}" overrides `fit`, which a study never calls, so what it sets there would be lost. '
            "Do that work in `search`, where evaluate.X and evaluate.y are the training rows."
        )
    if (
        isinstance(selector, Search)
        and type(selector).search is Search.search
        and type(selector)._propose is Search._propose
    ):
        raise InputError(f'"{name}" needs a method `search(self, evaluate, start, rng)`.')


def _own_size(k: Any, selector: Selector, name: str) -> Size | None:
    if not isinstance(selector, SizedSelector):
        if k is not None:
            raise InputError(f'"{name}" sizes its own subset, so it takes no k.')
        return None
    if k is not None:
        return k if isinstance(k, Size) else Size.parse(k)
    return None if selector.follows_k else Size.parse(selector.k)


def _revision(number: int, recipe: Recipe) -> str:
    return f"{number} {' '.join(plugin.fingerprint() for plugin in recipe.plugins)}"
