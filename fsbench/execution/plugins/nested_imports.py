"""A plug-in's parameters that are code themselves, written as `estimator: {import: "module:Class", ...}`."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from fsbench.errors import InputError
from fsbench.execution.plugins.loading import Plugin
from fsbench.execution.scalars import scalar
from fsbench.parameters import ParameterError
from fsbench.selectors.plugins import configured


class NestedParameterError(ParameterError):
    """A bad value inside a parameter. `path` holds the keys and list positions that lead to the value."""

    def __init__(self, message: str, path: tuple[str | int, ...]) -> None:
        super().__init__(message, str(path[0]))
        self.path = path


@contextmanager
def inside(key: str | int) -> Iterator[None]:
    """Adds `key` to the path of any InputError that is raised in the block."""
    try:
        yield
    except InputError as error:
        inner = getattr(error, "path", None) or filter(None, [getattr(error, "key", "")])
        raise NestedParameterError(str(error), (key, *inner)) from None


def find_nested(parameters: Mapping[str, Any], folder: Path) -> tuple[dict[str, Any], dict[str, Plugin]]:
    """The parameters as plain data, and the code that they import at any depth, by reference.

    A Python object among the parameters becomes an import too. Each import is built once, as a check.
    """
    found: dict[str, Plugin] = {}

    def plain_item(key: str | int, value: Any) -> Any:
        with inside(key):
            return plain(value)

    def plain(value: Any) -> Any:
        if isinstance(value, str | int | float | None):
            return value
        if type(value) in (list, tuple):
            return type(value)(plain_item(position, item) for position, item in enumerate(value))
        if not (type(value) is dict and all(isinstance(key, str) for key in value)):
            plugin = Plugin.of(value)
            found[reference := f"{plugin.attribute} {plugin.fingerprint()[:12]}"] = plugin
            return {"import": reference}
        given = {key: plain_item(key, item) for key, item in value.items()}
        if "import" in given:
            reference = str(given["import"]).strip()
            found[reference] = Plugin.find(reference, folder)
            built(given, found)
        return given

    return {key: plain_item(key, value) for key, value in parameters.items()}, dict(sorted(found.items()))


def built(value: Any, plugins: Mapping[str, Plugin]) -> Any:
    """The value with each import replaced: a class by an instance, and a function by itself."""
    if isinstance(value, list | tuple):
        return type(value)(built(item, plugins) for item in value)
    if not isinstance(value, dict):
        return value
    given = {key: built(item, plugins) for key, item in value.items()}
    if isinstance(weights := given.get("class_weight"), dict):  # a config's keys are all text
        given["class_weight"] = {scalar(str(label)): weight for label, weight in weights.items()}
    if "import" not in given:
        return given
    reference = str(given.pop("import")).strip()
    thing = plugins[reference].load()
    if plugins[reference].is_object:
        return thing
    if isinstance(thing, type) or hasattr(thing, "fit"):
        return configured(thing, reference, given)
    return partial(thing, **given) if given else thing
