"""A plug-in's parameters that are code themselves, written as `estimator: {import: "module:Class", ...}`."""

from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from fsbench.execution.plugins.loading import Plugin
from fsbench.selectors.plugins import configured
from fsbench.study.config.yaml_nodes import Entry


def find_nested(entries: Iterable[Entry], folder: Path) -> dict[str, Plugin]:
    """The code that these values import, at any depth, by reference. Each is built once, as a check."""
    found: dict[str, Plugin] = {}
    for entry in entries:
        if isinstance(entry.value, list):
            found |= find_nested(entry.value, folder)
        elif entry.is_mapping:
            found |= find_nested(entry.value.values(), folder)
            if reference := entry.value.get("import"):
                with entry.blamed():
                    found[reference.text()] = Plugin.find(reference.text(), folder)
                    built(entry.plain(), found)
    return dict(sorted(found.items()))


def built(value: Any, plugins: Mapping[str, Plugin]) -> Any:
    """The value with each import replaced: a class by an instance, and a function by itself."""
    if isinstance(value, list):
        return [built(item, plugins) for item in value]
    if not isinstance(value, dict):
        return value
    given = {key: built(item, plugins) for key, item in value.items()}
    if "import" not in given:
        return given
    reference = str(given.pop("import")).strip()
    thing = plugins[reference].load()
    if isinstance(thing, type) or hasattr(thing, "fit"):
        return configured(thing, reference, given)
    return partial(thing, **given) if given else thing
