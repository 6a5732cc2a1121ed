"""Reading the selectors and models that a config names."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from fsbench.errors import InputError
from fsbench.execution.plugins.loading import Plugin
from fsbench.execution.plugins.nested_imports import find_nested
from fsbench.execution.recipes import ModelRecipe, Recipe, SelectorRecipe
from fsbench.names import match_name
from fsbench.parameters import at_released_values
from fsbench.selectors.base import STUDY_PARAMETERS, Selector, SizedSelector
from fsbench.selectors.plugins import defaults_of
from fsbench.selectors.registry import SELECTORS, registered_plugins, selector_name
from fsbench.selectors.searches.search import Search
from fsbench.selectors.sizes import Size
from fsbench.study.config.yaml_nodes import Entry


def read_selector(
    entry: Entry, search: dict[str, Any], folder: Path, models: Sequence[ModelRecipe] = ()
) -> SelectorRecipe:
    """`search` holds the study's defaults, for the selectors that have such parameters."""
    fields, given = _read_method(entry, "k", "judge")
    name, plugin = _locate_selector(fields, folder)
    with entry.blamed("" if plugin else f"Run `fsbench methods {name}` to see its parameters and defaults."):
        thing: Any = plugin.load() if plugin else SELECTORS[name]
        is_native = isinstance(thing, type) and issubclass(thing, Selector)
        if "judge" in fields and "judge" in defaults_of(thing):
            given["judge"] = fields.pop("judge")
        _refuse_study_parameters(given, thing)
        values = {
            key: value for key, value in search.items() if is_native and key in thing.__dataclass_fields__
        }
        values |= {key: value.plain() for key, value in given.items()}
        nested = find_nested(given.values(), folder) if plugin else {}
        recipe = SelectorRecipe(_label(fields, name, plugin), name, values, plugin, nested=nested)
        selector = recipe.build()
        _check_runnable(selector, name)
    if is_native and not nested:
        values = {key: value for key, value in vars(selector).items() if key not in STUDY_PARAMETERS}
    own_k = _own_size(fields, selector, name)
    if "judge" in fields and not (selector.wraps_model or isinstance(selector, SizedSelector)):
        fields["judge"].fail(f'"{name}" consults no model, so it takes no judge.')
    return replace(
        recipe,
        parameters=values,
        revision=_revision(selector.revision, recipe),
        unkeyed=at_released_values(selector),
        follows_k=selector.follows_k and own_k is None,
        own_k=own_k,
        wraps_model=selector.wraps_model,
        stochastic=selector.stochastic,
        judge=read_judge(fields["judge"], folder, models) if "judge" in fields else None,
    )


def read_judge(entry: Entry, folder: Path, models: Sequence[ModelRecipe]) -> ModelRecipe:
    """One of the study's models by its label, or any other."""
    by_label = {model.label: model for model in models}
    if not entry.is_mapping and (label := match_name(entry.text(), by_label)):
        return by_label[label]
    return read_model(entry, folder)


def read_model(entry: Entry, folder: Path) -> ModelRecipe:
    fields, given = _read_method(entry)
    values = {key: value.plain() for key, value in given.items()}
    name, plugin = _locate(fields, folder)
    nested = find_nested(given.values(), folder) if plugin else {}
    recipe = ModelRecipe("", name, values, plugin, nested=nested)
    with entry.blamed():
        model: Any = recipe.build()
    if plugin is None:
        recipe = replace(recipe, name=model.name, parameters=asdict(model), unkeyed=at_released_values(model))
    return replace(
        recipe, label=_label(fields, recipe.name, plugin), revision=_revision(model.revision, recipe)
    )


def read_size(entry: Entry) -> Size:
    if entry.is_mapping:
        source = entry.fields(["same_as"]).get("same_as") or entry.fail("Write {same_as: SELECTOR}.")
        return Size(f"same_as:{source.text()}")
    if entry.text().startswith("same_as:"):
        return Size(f"same_as:{entry.text().partition(':')[2].strip()}")
    with entry.blamed():
        return Size.parse(entry.value)


def _read_method(entry: Entry, *extra: str) -> tuple[dict[str, Entry], dict[str, Entry]]:
    if not entry.is_mapping:
        return {"name": entry}, {}
    fields, given = entry.split(["name", "import", "label", *extra])
    if ("name" in fields) == ("import" in fields):
        entry.fail(
            'Give either `name` or `import`, as in {name: knn, neighbors: 3} or {import: "module:name"}.'
        )
    return fields, given


def _locate(fields: dict[str, Entry], folder: Path) -> tuple[str, Plugin | None]:
    if "name" in fields:
        return fields["name"].text(), None
    with fields["import"].blamed():
        return fields["import"].text(), Plugin.find(fields["import"].text(), folder)


def _locate_selector(fields: dict[str, Entry], folder: Path) -> tuple[str, Plugin | None]:
    name, plugin = _locate(fields, folder)
    if plugin:
        return name, plugin
    with fields["name"].blamed():
        name = selector_name(name)
        return name, None if name in SELECTORS else Plugin.find(registered_plugins()[name], folder)


def _refuse_study_parameters(given: dict[str, Entry], thing: Any) -> None:
    """Other people's code may have a `cv` or `random_state` of its own."""
    is_ours = isinstance(thing, Selector) or (isinstance(thing, type) and issubclass(thing, Selector))
    for key, value in given.items():
        if match_name(key, STUDY_PARAMETERS) and (is_ours or key not in defaults_of(thing)):
            value.fail(
                f'"{key}" is the same for all selectors. Set `seed`, `models`, `inner_folds`, `metric` or '
                "a dataset's `task`; or give this one a `judge`."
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


def _own_size(fields: dict[str, Entry], selector: Selector, name: str) -> Size | None:
    if not isinstance(selector, SizedSelector):
        return (
            fields["k"].fail(f'"{name}" sizes its own subset, so it takes no k.') if "k" in fields else None
        )
    if "k" in fields:
        return read_size(fields["k"])
    return None if selector.follows_k else Size.parse(selector.k)


def _revision(number: int, recipe: Recipe) -> str:
    return f"{number} {' '.join(plugin.fingerprint() for plugin in recipe.plugins)}"


def _label(fields: dict[str, Entry], name: str, plugin: Plugin | None) -> str:
    if "label" in fields:
        return fields["label"].text()
    return plugin.attribute if plugin and "import" in fields else name
