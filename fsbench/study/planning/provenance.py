"""What the store records of a study, beside its results."""

import platform
import re
from dataclasses import asdict, replace
from importlib.metadata import version
from typing import Any

from fsbench.core.dataset import Dataset
from fsbench.execution.plugins.nested_imports import built
from fsbench.execution.recipes import Recipe, SelectorRecipe
from fsbench.selectors.plugins import defaults_of
from fsbench.selectors.sizes import Size
from fsbench.store.records import DatasetRecord, Design, MethodRecord
from fsbench.study.config.model import Config, DatasetConfig

_LIBRARIES = ("fsbench", "numpy", "numba", "scipy", "scikit-learn", "pandas", "lightgbm")


def make_design(
    config: Config, records: list[DatasetRecord], datasets: list[tuple[DatasetConfig, Dataset]]
) -> Design:
    models = {model.label: model for _, dataset in datasets for model in config.models(dataset)}
    metrics = [config.metric(dataset) for _, dataset in datasets]
    lead = config.settings.metric if config.settings.metric in metrics else metrics[0]
    sizes = [size for entry, _ in datasets for size in entry.sizes]
    return Design(
        config.name,
        asdict(config.settings) | {"metric": lead, "reference": config.reference},
        records,
        [_selector_record(selector, sizes) for selector in config.selectors],
        [_record(model) for model in models.values()],
        {"python": platform.python_version()} | {library: version(library) for library in _LIBRARIES},
        config.published,
        config.report,
    )


def _record(recipe: Recipe) -> MethodRecord:
    return MethodRecord(
        recipe.label,
        recipe.name,
        recipe.keyed_parameters,
        grid_of=recipe.grid_of,
        grid_point=recipe.grid_point,
        plugin=_provenance(recipe),
    )


def _provenance(recipe: Recipe) -> dict[str, Any]:
    """A plug-in's package, version and resolved parameters, and those of what its parameters import."""
    if recipe.plugin is None:
        return {}
    resolved = defaults_of(recipe.plugin.load()) | built(recipe.parameters, recipe.nested)
    defaults = {key: _plain(value) for key, value in resolved.items()}
    imports = {reference: plugin.package() for reference, plugin in recipe.nested.items()}
    return recipe.plugin.package() | {"defaults": defaults, "imports": imports}


def _plain(value: Any) -> Any:
    """For JSON, and the same in every process."""
    if isinstance(value, str | int | float | None):
        return value
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if hasattr(value, "get_params") and not isinstance(value, type):
        value = {"class": type(value).__name__, **value.get_params(deep=False)}
    if isinstance(value, dict):
        return {str(key): _plain(item) for key, item in value.items()}
    return getattr(value, "__name__", None) or re.sub(r" at 0x\w+", "", repr(value))


def _selector_record(selector: SelectorRecipe, sizes: list[Size]) -> MethodRecord:
    record = _record(selector)
    if selector.own_k:
        record = replace(record, parameters=record.parameters | {"k": selector.own_k.text})
    if selector.judge and any(map(selector.consults_model, selector.sizes(sizes))):
        record = replace(record, judge=selector.judge.label, judge_parameters=selector.judge.keyed_parameters)
    return record
