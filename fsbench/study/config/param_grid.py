"""`grid:` on a method's entry, which stands for one entry per combination of values."""

import itertools
import json
import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import TypeVar

from fsbench.execution.recipes import Recipe
from fsbench.names import fold_name, match_name
from fsbench.study.config.yaml_nodes import Entry

R = TypeVar("R", bound=Recipe)
MAX_COMBINATIONS = 1_000


def read_each(entry: Entry, read: Callable[[Entry], R]) -> Iterator[R]:
    """The entry's method, or with a grid one labelled method per combination."""
    fields, _ = entry.split(["grid", "import"]) if entry.is_mapping else ({}, {})
    grid = fields.get("grid")
    # A plug-in may have a parameter of that name.
    if grid is None or ("import" in fields and not grid.is_mapping):
        yield read(entry)
        return
    common = {key: value for key, value in entry.value.items() if value is not grid}
    axes = _axes(grid, list(common))
    for values in itertools.product(*axes.values()):
        chosen = dict(zip(axes, values, strict=True))
        recipe = read(replace(entry, value=common | chosen))
        names = [match_name(key, recipe.parameters) or key for key in chosen]
        words = ", ".join(f"{name} {_shown(value)}" for name, value in zip(names, values, strict=True))
        point = {
            name: json.loads(json.dumps(value.plain(), default=_name))
            for name, value in zip(names, values, strict=True)
        }
        yield replace(recipe, label=f"{recipe.label} ({words})", grid_of=recipe.label, grid_point=point)


def _axes(grid: Entry, beside: list[str]) -> dict[str, list[Entry]]:
    example = "Write it as `grid: {population: [20, 50]}`."
    axes = {key: values.as_list() for key, values in grid.pairs(example).items()}
    if not axes or not all(axes.values()):
        grid.fail(f"A grid needs a parameter, and a value or more for each. {example}")
    for key, values in grid.pairs().items():
        if fold_name(key) in ("name", "import", "label", "grid"):
            values.fail(f"A grid varies parameters, and `{key}` is none.")
        if match_name(key, beside):
            values.fail(f'"{key}" is given both in the grid and beside it. Keep one.')
    if (count := math.prod(map(len, axes.values()))) > MAX_COMBINATIONS:
        grid.fail(f"This grid has {count:,} combinations, and the limit is {MAX_COMBINATIONS:,}.")
    return axes


def _shown(value: Entry) -> str:
    return value.typed.strip() or json.dumps(value.plain(), ensure_ascii=False, default=_name).replace(
        '"', ""
    )


def _name(thing: object) -> str:
    return getattr(thing, "__name__", None) or " ".join(repr(thing).split())
