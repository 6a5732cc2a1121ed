"""Reading `cv`: how a dataset is split into training and test rows."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any

from fsbench.core.user_splits import MAX_SPLITS
from fsbench.errors import InputError, described
from fsbench.execution.plugins.loading import Plugin
from fsbench.selectors.plugins import configured
from fsbench.study.config.yaml_nodes import Entry


@dataclass(frozen=True)
class OwnSplits:
    """A user's splitter or (train, test) pairs, which become a Splitter once the dataset is loaded."""

    given: Any = field(compare=False)
    reference: str = ""  # its import path, unless it was given as an object
    plugin: Plugin | None = None


def read_own_splits(entry: Entry, folder: Path) -> OwnSplits:
    """From an object, or from `import` with the arguments of a splitter's class or of a function."""
    if entry.is_object:
        return OwnSplits(entry.value)
    fields, arguments = entry.split(["import", "repeats"])
    reference, given = fields["import"].text(), {key: value.plain() for key, value in arguments.items()}
    with entry.blamed():
        plugin = Plugin.find(reference, folder)
        thing = plugin.load()
        if isinstance(thing, type):
            thing = configured(thing, reference, given)
        elif callable(thing) and not hasattr(thing, "split"):
            thing = _called(thing, reference, given)
        elif given:
            raise InputError(f'"{reference}" is no class or function, so it takes no `{next(iter(given))}`.')
    return OwnSplits(thing, reference, plugin)


def _called(function: Any, reference: str, arguments: dict[str, Any]) -> Any:
    try:
        made = function(**arguments)
        return tuple(islice(made, MAX_SPLITS + 1)) if isinstance(made, Iterator) else made
    except Exception as error:
        raise InputError(f'"{reference}" gave no splitter or pairs: {described(error)}') from None
