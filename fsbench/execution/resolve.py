"""From what a user gives (a name, an import path or an object) to a checked recipe."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, NamedTuple

from fsbench.errors import InputError
from fsbench.execution.plugins.commands import SCRIPT_ENDINGS, Program
from fsbench.execution.plugins.loading import Plugin
from fsbench.execution.plugins.nested_imports import find_nested, inside
from fsbench.execution.recipes import CommandRecipe, MetricRecipe, ModelRecipe, Recipe, SelectorRecipe
from fsbench.execution.scalars import typed_parameters
from fsbench.models.metrics import METRICS, find_metric
from fsbench.models.registry import MODELS
from fsbench.models.users.libraries import LIBRARIES, library_model
from fsbench.names import match_name, suggest
from fsbench.parameters import ParameterError, at_released_values
from fsbench.selectors.base import STUDY_PARAMETERS, BaseSelector, SizedSelector
from fsbench.selectors.command import ExternalCommand
from fsbench.selectors.plugins import defaults_of
from fsbench.selectors.registry import SELECTORS, registered_plugins, selector_name
from fsbench.selectors.searches.search import Search
from fsbench.selectors.sizes import Size
from fsbench.store.records import RESULT_COLUMNS

__all__ = [
    "Located",
    "command_recipe",
    "metric_recipe",
    "model_recipe",
    "selector_recipe",
    "typed_parameters",
]

_TRANSFORMS = ("pca", "kernel_pca", "ica", "nmf", "svd", "pls", "umap", "tsne", "autoencoder", "smote")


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
    if match_name(located.name, _TRANSFORMS):
        raise InputError(
            f'"{located.name}" makes new features or rows, and fsbench only selects among the given columns. '
            "To use it after selection, make it a step of a Pipeline, and give that as the model."
        )
    if located.name.lower().endswith(SCRIPT_ENDINGS):
        raise InputError(
            f'"{located.name}" is a file. Name the function or class in a Python file, as in "mine:score". '
            "In a study, run any other script as a command, as in {command: [Rscript, mine.R]}."
        )
    name = selector_name(located.name)
    return Located(name, name, None if name in SELECTORS else Plugin.find(registered_plugins()[name], folder))


def _locate_model(given: Any, folder: Path) -> Located:
    located = locate(given, folder)
    if located.plugin or match_name(located.name, MODELS):
        return located
    if (name := match_name(located.name, LIBRARIES)) is None:
        raise InputError(
            f'There is no model "{located.name}". {suggest(located.name, [*MODELS, *LIBRARIES])}'
        )
    library_model(name, {}, name)  # says so if the library is not installed
    return Located(name, name, Plugin(name, LIBRARIES[name].classifier))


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
    is_native = isinstance(thing, type) and issubclass(thing, BaseSelector)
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
        revision=selector.revision,
        fingerprint=_fingerprint(recipe),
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
    name, own_label, plugin = _locate_model(given, folder)
    values, nested = find_nested(parameters or {}, folder) if plugin else (dict(parameters or {}), {})
    recipe = ModelRecipe(own_label, name, values, plugin, nested=nested)
    model: Any = recipe.build()
    if plugin is None:
        recipe = ModelRecipe(model.name, model.name, asdict(model), unkeyed=at_released_values(model))
    return replace(
        recipe, label=label or recipe.label, revision=model.revision, fingerprint=_fingerprint(recipe)
    )


def metric_recipe(given: Any, *, folder: Path = Path()) -> MetricRecipe:
    """Describe a metric for the workers. A user's code is first tried by the recipe's `build`.

    Parameters
    ----------
    given
        A name, a scorer, a function of the truth and the predictions, or "module:name" for either.
    folder
        Where a module is looked for first.
    """
    if isinstance(given, MetricRecipe):
        return given
    name, label, plugin = locate(given, folder)
    if plugin is None:
        name = find_metric(name).name
        return MetricRecipe(name, name)
    if not callable(code := plugin.load()):
        raise InputError(f'"{label}" is no metric. Give a scorer, or a function f(y_true, y_pred).')
    if plugin.is_object:  # a scorer or a partial is named after the function inside it
        inner = getattr(code, "_score_func", None) or getattr(code, "func", code)
        label = getattr(inner, "__name__", type(inner).__name__).replace("<lambda>", "score")
    label = f"own_{label}" if label in METRICS or label in RESULT_COLUMNS else label
    return MetricRecipe(label, name, plugin=plugin, fingerprint=plugin.fingerprint())


def command_recipe(
    command: Sequence[str],
    depends: Sequence[str] = (),
    *,
    folder: Path = Path(),
    label: str | None = None,
    k: Size | None = None,
    judge: ModelRecipe | None = None,
    stochastic: bool = True,
    **parameters: Any,
) -> CommandRecipe:
    """Describe a selector that is a program of its own. `parameters` are `tasks` and `ties`."""
    program = Program.find(command, depends, folder)
    script = next((word for word in program.command if word in program.files), program.command[0])
    parameters = {"command": list(program.command), **parameters}
    return CommandRecipe(
        label or Path(script).stem,
        ExternalCommand.name,
        parameters,
        fingerprint=program.fingerprint(),
        follows_k=k is None,
        own_k=k,
        stochastic=stochastic,
        judge=judge,
        program=program,
    )


def _take(values: dict[str, Any], name: str) -> Any:
    """Remove and return the value of this parameter, however its name is spelt."""
    return values.pop(match_name(name, values) or name, None)


def _refuse_study_parameters(given: Mapping[str, Any], thing: Any) -> None:
    """Other people's code may have a `cv` or `random_state` of its own."""
    is_ours = isinstance(thing, BaseSelector) or (isinstance(thing, type) and issubclass(thing, BaseSelector))
    for key in given:
        if match_name(key, STUDY_PARAMETERS) and (is_ours or key not in defaults_of(thing)):
            raise ParameterError(
                f'"{key}" is the same for all selectors. Set `seed`, `models`, `inner_folds`, `metric` or '
                "a dataset's `task`; or give this selector a `judge`.",
                key,
            )


def _check_runnable(selector: BaseSelector, name: str) -> None:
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


def _own_size(k: Any, selector: BaseSelector, name: str) -> Size | None:
    if not isinstance(selector, SizedSelector):
        if k is not None:
            raise InputError(f'"{name}" sizes its own subset, so it takes no k.')
        return None
    if k is not None:
        return k if isinstance(k, Size) else Size.parse(k)
    return None if selector.follows_k else Size.parse(selector.k)


def _fingerprint(recipe: Recipe) -> str:
    return " ".join(plugin.fingerprint() for plugin in recipe.plugins)
