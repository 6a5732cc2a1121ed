"""What the store records of a study, beside its results."""

import math
import platform
import re
from dataclasses import asdict, replace
from importlib.metadata import version
from typing import Any

import numpy as np

from fsbench.core.dataset import Dataset
from fsbench.core.targets import ClassTarget
from fsbench.execution.plugins.nested_imports import built
from fsbench.execution.recipes import CommandRecipe, ModelRecipe, Recipe, SelectorRecipe
from fsbench.models.metrics import Metric, standard_metrics
from fsbench.models.users.model import UsersModel
from fsbench.selectors.base import STUDY_PARAMETERS, BaseSelector
from fsbench.selectors.foreign import Foreign
from fsbench.selectors.plugins import defaults_of
from fsbench.selectors.searches.search import Wrapper
from fsbench.selectors.sizes import Size
from fsbench.store.records import DatasetRecord, Design, MethodRecord, MetricRecord
from fsbench.study.config.model import Config, DatasetConfig

_LIBRARIES = ("fsbench", "numpy", "numba", "scipy", "scikit-learn", "pandas", "lightgbm")


def make_design(
    config: Config, records: list[DatasetRecord], datasets: list[tuple[DatasetConfig, Dataset]]
) -> Design:
    models = {model.label: model for _, dataset in datasets for model in config.models(dataset)}
    metrics = {config.metric(dataset).label: (config.metric(dataset), dataset) for _, dataset in datasets}
    lead = next((metric.label for metric in config.metrics if metric.label in metrics), None)
    sizes = list(dict.fromkeys(size for entry, _ in datasets for size in entry.sizes))
    described = {each.name: _metric_record(each) for _, data in datasets for each in standard_metrics(data)}
    for label, (recipe, dataset) in metrics.items():
        described[label] = _metric_record(recipe.build(dataset), recipe.name if recipe.is_users else "")
    lead = lead or (
        ClassTarget.default_metric if ClassTarget.default_metric in metrics else next(iter(metrics))
    )
    return Design(
        config.name,
        asdict(config.settings) | {"metric": lead, "reference": config.reference},
        records,
        [_selector_record(selector, sizes) for selector in config.selectors],
        [_model_record(model) for model in models.values()],
        {"python": platform.python_version()} | {library: version(library) for library in _LIBRARIES},
        config.published,
        config.report,
        metrics=described,
    )


def _metric_record(metric: Metric, source: str = "") -> MetricRecord:
    return MetricRecord(
        metric.name,
        metric.title,
        metric.direction,
        metric.bounds,
        metric.meaning,
        metric.in_target_units,
        source,
    )


def _record(recipe: Recipe, resolved: dict[str, Any], defaults: dict[str, Any]) -> MethodRecord:
    """`resolved` holds every parameter that the method runs with, and `defaults` those of its class."""
    brief, plugin = _plain(resolved, brief=True), {}
    resolved, defaults = _plain(resolved), _plain(defaults)
    if recipe.plugin:
        imports = {reference: nested.package() for reference, nested in recipe.nested.items()}
        plugin = recipe.plugin.package() | {"defaults": resolved, "imports": imports}
    return MethodRecord(
        recipe.label,
        recipe.name,
        recipe.keyed_parameters,
        grid_of=recipe.grid_of,
        grid_point=recipe.grid_point,
        plugin=plugin,
        resolved=resolved,
        changed={
            key: brief[key] for key in resolved if key not in defaults or defaults[key] != resolved[key]
        },
    )


def _model_record(recipe: ModelRecipe) -> MethodRecord:
    model = recipe.build()
    if not isinstance(model, UsersModel):
        return _record(recipe, recipe.parameters, defaults_of(type(model)))
    estimator = model.estimator
    given = built(recipe.parameters, recipe.nested)
    resolved = (
        defaults_of(estimator) if hasattr(estimator, "get_params") else defaults_of(type(estimator)) | given
    )
    defaults = defaults_of(type(estimator))
    # XGBoost's classes pass most parameters on to their base, which leaves them at None.
    defaults = {key: None for key, value in resolved.items() if value is None} | defaults
    record = _record(recipe, resolved, defaults)
    return replace(record, plugin=record.plugin | {"class": type(estimator).__name__})


def _selector_record(recipe: SelectorRecipe, sizes: list[Size]) -> MethodRecord:
    selector, own_sizes = recipe.build(), recipe.sizes(sizes)
    record = _record(recipe, *_selector_parameters(recipe, selector))
    consults_model = any(map(recipe.consults_model, own_sizes))
    penalty = selector._penalty() if isinstance(selector, Wrapper) else 0.0 if consults_model else None
    record = replace(record, sizes=[size.text for size in own_sizes if size], size_penalty=penalty)
    if isinstance(recipe, CommandRecipe) and recipe.program:
        program = {"command": list(recipe.program.command), "depends": list(recipe.program.files)}
        record = replace(
            record, plugin=program | {"checksum": recipe.fingerprint}, resolved=record.resolved | program
        )
    if recipe.own_k:
        record = replace(record, parameters=record.parameters | {"k": recipe.own_k.text})
    if recipe.judge and consults_model:
        record = replace(record, judge=recipe.judge.label, judge_parameters=recipe.judge.keyed_parameters)
    return record


def _selector_parameters(
    recipe: SelectorRecipe, selector: BaseSelector
) -> tuple[dict[str, Any], dict[str, Any]]:
    """The parameters that it runs with and their defaults, without those that the study sets."""
    if isinstance(recipe, CommandRecipe):
        return recipe.parameters, {}
    thing = recipe.plugin.load() if recipe.plugin else type(selector)
    defaults = defaults_of(thing if isinstance(thing, type) or not hasattr(thing, "fit") else type(thing))
    resolved = defaults_of(thing) | built(recipe.parameters, recipe.nested)
    unused = set(STUDY_PARAMETERS)
    if isinstance(selector, Foreign):  # other people's code keeps its own `cv`, and its seed if it has one
        unused = {"random_state"} if resolved.get("random_state") is None else set()
        if hasattr(selector, "size_parameter") and recipe.follows_k:
            unused.add(selector.size_parameter)
    elif isinstance(selector, Wrapper) and selector._penalty() != selector.size_penalty:
        unused.add("size_penalty")
    return {key: value for key, value in resolved.items() if key not in unused}, defaults


def _as_call(estimator: Any) -> str:
    """As in "SVC(C=10)". The estimator's own repr would also print the values of any array that it holds."""
    defaults = _plain(defaults_of(type(estimator)))
    changed = {
        key: value for key, value in defaults_of(estimator).items() if _plain(value) != defaults.get(key)
    }
    arguments = (f"{key}={value}" for key, value in _plain(changed, brief=True).items())
    return f"{type(estimator).__name__}({', '.join(arguments)})"


def _plain(value: Any, brief: bool = False) -> Any:
    """The value as JSON that is the same in every process. If `brief`, estimators are written as calls."""
    if isinstance(value, float) and not math.isfinite(value):
        return repr(value)
    if isinstance(value, str | int | float | None):
        return value
    if isinstance(value, list | tuple):
        return [_plain(item, brief) for item in value]
    if hasattr(value, "get_params") and not isinstance(value, type):
        if brief:
            return _as_call(value)
        value = {"class": type(value).__name__, **value.get_params(deep=False)}
    # A large array may be the user's data.
    if hasattr(value, "shape") and not isinstance(value, type) and np.size(value) > 100:
        return f"{type(value).__name__} of shape {value.shape}"
    if isinstance(value, dict):
        return {str(key): _plain(item, brief) for key, item in value.items()}
    return getattr(value, "__name__", None) or re.sub(r" at 0x\w+", "", repr(value))
