"""Reading the selectors and models that a config names."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from fsbench.execution.recipes import ModelRecipe, SelectorRecipe
from fsbench.execution.resolve import Located, locate, locate_selector, model_recipe, selector_recipe
from fsbench.names import match_name
from fsbench.selectors.plugins import defaults_of
from fsbench.selectors.sizes import Size
from fsbench.study.config.yaml_nodes import Entry


def read_selector(
    entry: Entry, search: dict[str, Any], folder: Path, models: Sequence[ModelRecipe] = ()
) -> SelectorRecipe:
    """`search` holds the study's defaults, for the selectors that have such parameters."""
    fields, given = _read_method(entry, "k", "judge")
    with fields.get("name", entry).blamed():
        located = locate_selector(_locate(fields, folder), folder)
    values = {key: value.plain() for key, value in given.items()}
    if "k" in fields:
        values["k"] = read_size(fields["k"])
    advice = f"Run `fsbench methods {located.name}` to see its parameters and defaults."
    with entry.blamed("" if located.plugin else advice):
        if "judge" in fields:
            is_plugins_own = located.plugin and "judge" in defaults_of(located.plugin.load())
            judge = fields["judge"]
            values["judge"] = judge.plain() if is_plugins_own else read_judge(judge, folder, models)
        return selector_recipe(located, values, folder=folder, label=_label(fields), search=search)


def read_judge(entry: Entry, folder: Path, models: Sequence[ModelRecipe]) -> ModelRecipe:
    """One of the study's models by its label, or any other."""
    by_label = {model.label: model for model in models}
    if not entry.is_mapping and (label := match_name(entry.text(), by_label)):
        return by_label[label]
    return read_model(entry, folder)


def read_model(entry: Entry, folder: Path) -> ModelRecipe:
    fields, given = _read_method(entry)
    values = {key: value.plain() for key, value in given.items()}
    with entry.blamed():
        return model_recipe(_locate(fields, folder), values, folder=folder, label=_label(fields))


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


def _locate(fields: dict[str, Entry], folder: Path) -> Located:
    if "name" in fields:
        return locate(fields["name"].text(), folder)
    with fields["import"].blamed():
        return Located.imported(fields["import"].text(), folder)


def _label(fields: dict[str, Entry]) -> str | None:
    return fields["label"].text() if "label" in fields else None
