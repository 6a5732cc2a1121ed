"""Reading the selectors, models and metrics that a config names."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from fsbench.core.targets import TARGETS
from fsbench.execution.recipes import MetricRecipe, ModelRecipe, SelectorRecipe
from fsbench.execution.resolve import (
    Located,
    command_recipe,
    locate,
    locate_selector,
    metric_recipe,
    model_recipe,
    selector_recipe,
)
from fsbench.names import match_name
from fsbench.selectors.plugins import defaults_of
from fsbench.selectors.sizes import Size
from fsbench.study.config.fields import read
from fsbench.study.config.yaml_nodes import Entry


def read_selector(
    entry: Entry, search: dict[str, Any], folder: Path, models: Sequence[ModelRecipe] = ()
) -> SelectorRecipe:
    """`search` holds the study's defaults, for the selectors that have such parameters."""
    if entry.is_mapping and (keys := entry.split(["command", "name", "import"])[0]).keys() == {"command"}:
        return _read_command(entry, keys["command"], folder, models)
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
    if not (entry.is_mapping or entry.is_object) and (label := match_name(entry.text(), by_label)):
        return by_label[label]
    return read_model(entry, folder)


def read_model(entry: Entry, folder: Path) -> ModelRecipe:
    fields, given = _read_method(entry)
    values = {key: value.plain() for key, value in given.items()}
    with entry.blamed():
        return model_recipe(_locate(fields, folder), values, folder=folder, label=_label(fields))


def read_metrics(entry: Entry, folder: Path) -> tuple[MetricRecipe, ...]:
    by_task: dict[str | None, MetricRecipe] = {}
    for item in entry.as_list():
        if item.is_mapping:
            item = item.fields(["import"]).get("import") or item.fail('Write {import: "module:name"}.')
        with item.blamed():
            metric = metric_recipe(item.value if item.is_object else item.text(), folder=folder)
        if (first := by_task.setdefault(metric_task(metric), metric)) != metric:
            item.fail(
                f'"{first.label}" and "{metric.label}" serve the same kind of target, and a search optimises '
                "one. Keep one: folds.csv has the standard metrics anyway."
            )
    return tuple(by_task.values())


def metric_task(metric: MetricRecipe) -> str | None:
    """The kind of target that the metric serves. A user's metric does not say, and gives None."""
    return None if metric.is_users else metric.build().task


def read_size(entry: Entry) -> Size:
    if entry.is_mapping:
        source = entry.fields(["same_as"]).get("same_as") or entry.fail("Write {same_as: SELECTOR}.")
        return Size(f"same_as:{source.text()}")
    if entry.text().startswith("same_as:"):
        return Size(f"same_as:{entry.text().partition(':')[2].strip()}")
    with entry.blamed():
        return Size.parse(entry.value)


def _read_command(
    entry: Entry, command: Entry, folder: Path, models: Sequence[ModelRecipe]
) -> SelectorRecipe:
    fields = entry.fields(["command", "depends", "label", "k", "judge", "stochastic", "tasks", "ties"])
    if any(word.is_mapping or isinstance(word.value, list) for word in command.as_list()):
        command.fail("List the program and its arguments, as in `command: [Rscript, mine.R]`.")
    words = [word.typed for word in command.as_list()]
    if (
        not words
        or not words[0].strip()
        or (len(words) == 1 and " " in words[0] and not (folder / words[0]).is_file())
    ):
        command.fail("List the program and each argument apart, as in `command: [Rscript, mine.R]`.")
    options: dict[str, Any] = {"label": _label(fields)}
    if "k" in fields:
        options["k"] = read_size(fields["k"])
    if "judge" in fields:
        options["judge"] = read_judge(fields["judge"], folder, models)
    if "stochastic" in fields:
        options["stochastic"] = read(fields["stochastic"], bool)
    if "tasks" in fields:
        options["tasks"] = [item.choice(TARGETS) for item in fields["tasks"].as_list()]
    if "ties" in fields:
        options["ties"] = fields["ties"].choice(["seeded", "column"])
    depends = [item.text() for item in fields["depends"].as_list()] if "depends" in fields else []
    with entry.blamed():
        return command_recipe(words, depends, folder=folder, **options)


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
    entry = fields.get("name") or fields["import"]
    with entry.blamed():
        if entry.is_object or "name" in fields:
            return locate(entry.value if entry.is_object else entry.text(), folder)
        return Located.imported(entry.text(), folder)


def _label(fields: dict[str, Entry]) -> str | None:
    return fields["label"].text() if "label" in fields else None
