"""A config rewritten to run from another folder, with copies of the code that it names."""

import base64
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from fsbench.execution.plugins.loading import Plugin
from fsbench.execution.recipes import CommandRecipe, Recipe
from fsbench.execution.resolve import metric_recipe
from fsbench.outputs import Files
from fsbench.study.config.model import Config
from fsbench.study.config.yaml_nodes import Entry

_METHOD_KEYS = ("selectors", "models", "judge")
_YAML = "tag:yaml.org,2002:"


class PortableConfig:
    """The config as it must read in `folder`.

    Attributes
    ----------
    root : yaml.Node
        The config. Values keep the spelling that they were typed in, as a column named 007 must.
    files : dict
        The files that the config needs beside it, by relative path.
    data_paths : dict
        For each data file, as the config now names it, its absolute path.
    omitted : list of str
        The Python objects that could not be saved without the data that they hold.
    """

    def __init__(self, config: Config, folder: Path) -> None:
        self._config, self._folder = config, folder
        self.files: Files = {}
        self.data_paths: dict[str, str] = {}
        self.omitted: list[str] = []
        self._renamed: dict[str, str] = {}  # import paths and commands' files
        self._modules = 0
        self._copy_code()
        given = {key: entry for key, entry in config.outline.given.items() if key != "classifiers"}
        nodes = {key: self._section(key, entry) for key, entry in given.items() if key != "name"}
        self.root = _mapping({"name": _text(config.name)} | nodes, flow=False)

    def _section(self, key: str, entry: Entry) -> yaml.Node:
        if key == "datasets":
            return _sequence([self._dataset(each.given) for each in self._config.outline.datasets], False)
        if key == "published":
            name = f"published/{Path(entry.text()).name}"
            self.files[name] = (self._config.outline.folder / entry.text()).read_bytes()
            return _text(name)
        if key in _METHOD_KEYS:
            methods = [self._method(item) for item in entry.as_list()]
            return methods[0] if key == "judge" else _sequence(methods, False)
        if key == "metric":
            return _sequence([self._metric(item) for item in entry.as_list()])
        return self._node(entry, is_code=key == "cv")

    def _dataset(self, given: dict[str, Entry]) -> yaml.Node:
        nodes = {key: self._node(entry, is_code=key == "cv") for key, entry in given.items() if key != "path"}
        for key in ("source", "labels"):
            if key in given and os.path.isfile(path := self._path(given[key].text())):
                # Windows has no relative path from one drive to another.
                on_same_drive = path.anchor == self._folder.resolve().anchor
                relative = Path(os.path.relpath(path, self._folder.resolve()) if on_same_drive else path)
                self.data_paths[relative.as_posix()] = str(path)
                nodes[key] = _text(relative.as_posix())
        return _mapping({"source": nodes.pop("source")} | nodes)

    def _path(self, typed: str) -> Path:
        return Path(os.path.abspath(self._config.outline.folder / os.path.expanduser(typed)))

    def _method(self, entry: Entry) -> yaml.Node:
        if entry.is_object:
            return self._node(entry, is_code=True)
        if not entry.is_mapping:
            return self._scalar(entry, is_code=True)
        fields, others = entry.split(["name", "import"])
        nodes = {key: self._node(value, is_code=True) for key, value in (fields | others).items()}
        for key, value in fields.items():
            if value.is_object:
                nodes = {"import": _text(self._saved(value.value))} | {k: nodes[k] for k in nodes if k != key}
        return _mapping(nodes)

    def _metric(self, entry: Entry) -> yaml.Node:
        if entry.is_object:
            return _text(self._saved(entry.value, metric_recipe(entry.value).label))
        return self._node(entry, is_code=True)

    def _node(self, entry: Entry, is_code: bool) -> yaml.Node:
        if entry.is_mapping:
            return _mapping({key: self._node(value, is_code) for key, value in entry.value.items()})
        if isinstance(entry.value, list):
            return _sequence([self._node(item, is_code) for item in entry.value])
        if entry.is_object:
            return _mapping({"import": _text(self._saved(entry.value, is_splits=entry.is_splits))})
        return self._scalar(entry, is_code)

    def _scalar(self, entry: Entry, is_code: bool) -> yaml.Node:
        if isinstance(entry.value, str):
            return _text(self._renamed.get(entry.value.strip(), entry.value) if is_code else entry.value)
        return _plain("null" if entry.value is None else entry.typed)

    def _copy_code(self) -> None:
        for reference, plugin in self._plugins():
            if plugin.pickled:  # a name in the caller's script or notebook
                self._renamed[reference] = self._saved(plugin.load(), plugin.attribute.rpartition(".")[2])
            elif plugin.files:
                self._copy_modules(reference, plugin)
        for recipe in self._config.selectors:
            if isinstance(recipe, CommandRecipe) and recipe.program:
                self.files |= recipe.program.files
                self._renamed |= recipe.program.places

    def _plugins(self) -> Iterator[tuple[str, Plugin]]:
        """Each import path in the config, with its code."""
        config = self._config
        judges = [selector.judge for selector in config.selectors if selector.judge]
        recipes: list[Recipe] = [*config.selectors, *config.classifiers, *judges, *config.metrics]
        found = {name: plugin for r in recipes for name, plugin in {r.name: r.plugin, **r.nested}.items()}
        found |= {d.own_splits.reference: d.own_splits.plugin for d in config.datasets if d.own_splits}
        return ((name, plugin) for name, plugin in found.items() if plugin and not plugin.is_object)

    def _copy_modules(self, reference: str, plugin: Plugin) -> None:
        path, colon, attribute = reference.rpartition(":" if ":" in reference else ".")
        subfolder = ""
        if path.endswith(".py"):
            parent = Path(os.path.normpath(path)).parent
            if parent.is_absolute() or ".." in parent.parts:
                self._modules += 1
                parent = Path(f"code-{self._modules}")
                self._renamed[reference] = f"{parent}/{Path(path).name}{colon}{attribute}"
            subfolder = parent.as_posix()
        self.files |= {Path(subfolder, name).as_posix(): text for name, text in plugin.sources().items()}

    def _saved(self, thing: Any, name: str | None = None, is_splits: bool = False) -> str:
        """Save an object as a module that unpickles it, and return the import path."""
        plugin = Plugin.of(thing)
        name = re.sub(r"\W|^(?=\d)", "_", name or plugin.attribute.strip("<>"))
        name = {"lambda": "function", "tuple": "pairs"}.get(name, name)
        module = f"saved_{name}_{plugin.fingerprint()[:8]}"
        if plugin.holds_table and not (is_splits and isinstance(thing, tuple)):
            self.omitted.append(name)
            body = (
                'raise ValueError("it was given as a Python object that held a table, and was not saved")\n'
            )
        else:
            self.files |= plugin.sources()
            imports = "".join(f"import {each}\n" for each in sorted(plugin.files))
            encoded = base64.encodebytes(plugin.pickled).decode()
            body = f"import base64\nimport pickle\n{imports}\n"
            body += f'{name} = pickle.loads(base64.b64decode("""\n{encoded}"""))\n'
        listing = "".join(f"# {line}".rstrip() + "\n" for line in plugin.listing.splitlines())
        self.files[f"{module}.py"] = f"# The study was given this as a Python object:\n#\n{listing}\n{body}"
        return f"{module}:{name}"


def _plain(text: str) -> yaml.Node:
    """Unquoted, so that it is read as a number or a word again."""
    tag = yaml.resolver.Resolver().resolve(yaml.ScalarNode, text, (True, False))
    return yaml.ScalarNode(tag, text)


def _text(text: str) -> yaml.Node:
    is_a_word = re.fullmatch(r"[A-Za-z_][\w-]*", text) and text.lower() not in ("true", "false", "null")
    return _plain(text) if is_a_word else yaml.ScalarNode(f"{_YAML}str", text, style='"')


def _sequence(items: list[yaml.Node], flow: bool = True) -> yaml.Node:
    return yaml.SequenceNode(f"{_YAML}seq", items, flow_style=flow)


def _mapping(nodes: dict[str, yaml.Node], flow: bool = True) -> yaml.Node:
    return yaml.MappingNode(
        f"{_YAML}map", [(_text(key), node) for key, node in nodes.items()], flow_style=flow
    )
