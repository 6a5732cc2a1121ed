"""A config as a tree of values that know their place, so that errors can point at it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, NoReturn

import yaml

from fsbench.decoding import decode
from fsbench.errors import InputError
from fsbench.execution.scalars import scalar
from fsbench.names import fold_name, match_name, suggest
from fsbench.study.config.unsupported import unsupported

MAX_BYTES = 1_000_000
MAX_DEPTH = 20
MAX_VALUES = 200_000

_CV_PATH = re.compile(r"(datasets(\[\d+\])?\.)?cv", re.IGNORECASE)
# Text copied from a web page has no-break spaces where YAML needs plain ones.
_PASTED_SPACES = re.compile(r"(?m)(^|(?<=[:,-]))[ \xa0]+|(?<![ \xa0])[ \xa0]+(?=#|\r?$)")


class PlacedError(InputError):
    """An error that names its place in the config already."""


@dataclass(frozen=True)
class Entry:
    """`value` is a scalar, a list of entries, a dict of them, or in a config from Python any other object.

    `typed` is a scalar as it was written.
    """

    value: Any
    place: str
    path: str = ""
    typed: str = ""

    def fail(self, message: str) -> NoReturn:
        place = f"{self.place}, {self.path}" if self.path else self.place
        raise PlacedError(f"{place}:\n  " + message.replace("\n", "\n  "))

    @contextmanager
    def blamed(self, advice: str = "") -> Iterator[None]:
        """Give this place, or that of the key at fault, to any InputError raised inside."""
        try:
            yield
        except PlacedError:
            raise
        except InputError as error:
            path = getattr(error, "path", None) or [getattr(error, "key", None)]
            self._at(path).fail(f"{error}\n{advice}".strip())

    def _at(self, path: Iterable[Any]) -> Entry:
        """The entry that these keys and list positions lead to, as far as they exist."""
        entry = self
        for step in path:
            inner = dict(enumerate(entry.value)) if isinstance(entry.value, list) else entry.value
            if not isinstance(inner, dict) or step not in inner:
                break
            entry = inner[step]
        return entry

    @property
    def is_mapping(self) -> bool:
        return isinstance(self.value, dict)

    @property
    def is_object(self) -> bool:
        return not isinstance(self.value, str | int | float | list | dict | None)

    @property
    def is_splits(self) -> bool:
        """Whether this is the value of the study's or a dataset's `cv`."""
        return bool(_CV_PATH.fullmatch(self.path))

    def plain(self) -> Any:
        if self.is_mapping:
            return {key: entry.plain() for key, entry in self.value.items()}
        return [entry.plain() for entry in self.value] if isinstance(self.value, list) else self.value

    def as_list(self) -> list[Entry]:
        """A single value counts as a list of one."""
        return self.value if isinstance(self.value, list) else [] if self.value is None else [self]

    def pairs(self, advice: str = "") -> dict[str, Entry]:
        return self.value if self.is_mapping else self.fail(f"Expected `key: value` pairs. {advice}".strip())

    def split(self, known: Iterable[str]) -> tuple[dict[str, Entry], dict[str, Entry]]:
        """The mapping's known keys, in their proper spelling and unless left empty, and its other keys."""
        known = list(known)
        found, others = {}, {}
        spellings: dict[str, str] = {}
        for typed, entry in self.pairs(f"The keys are: {', '.join(known)}.").items():
            if spellings.setdefault(fold_name(typed), typed) != typed:
                entry.fail(f'"{typed}" is given twice. Keep one.')
            if (key := match_name(typed, known)) is None:
                others[typed] = entry
            elif entry.value is not None:
                found[key] = entry
        return found, others

    def fields(self, known: Iterable[str], elsewhere: Mapping[str, str] | None = None) -> dict[str, Entry]:
        """The mapping's keys, which must all be known. `elsewhere` says where some other keys belong."""
        known = list(known)
        found, others = self.split(known)
        for typed, entry in others.items():
            if elsewhere and (key := match_name(typed, elsewhere)):
                lacking = unsupported(entry.typed) if key == "task" else None
                entry.fail(lacking or f"`{key}` belongs {elsewhere[key]}.")
            advice = "Put a space after the colon." if ":" in typed else unsupported(typed)
            entry.fail(f'There is no key "{typed}". {advice or suggest(typed, known)}')
        return found

    def text(self) -> str:
        if self.is_object:
            self.fail(
                f"Expected text or a number here, not a {type(self.value).__name__}. Selectors, models, "
                "metrics and splits may be Python objects, but data must be named by its path."
            )
        if isinstance(self.value, dict | list) or not self.typed.strip():
            self.fail("Expected one name here.")
        return self.typed.strip()

    def choice(self, known: Iterable[str]) -> str:
        known = list(known)
        return match_name(self.text(), known) or self.fail(
            f'"{self.text()}" is not possible here. {unsupported(self.text()) or suggest(self.text(), known)}'
        )


def read_entries(path: Path) -> Entry:
    if not path.is_file():
        raise InputError(f"There is no config file {path}. `fsbench init` writes a starter.")
    if path.stat().st_size > MAX_BYTES:
        raise InputError(
            f"{path} is over the {MAX_BYTES:,} bytes that a config may have. Is it the data file?"
        )
    decoded = _PASTED_SPACES.sub(lambda spaces: " " * len(spaces[0]), decode(path.read_bytes()))
    if "\0" in decoded:
        raise InputError(f"{path} is not a text file. A config is YAML; `fsbench init` writes a starter.")
    try:
        root = yaml.compose(decoded, yaml.SafeLoader)
    except yaml.MarkedYAMLError as error:
        marks = [mark.line + 1 for mark in (error.context_mark, error.problem_mark) if mark]
        lines = " to ".join(map(str, dict.fromkeys(marks)))
        Entry(None, f"{path}, line {lines}").fail(
            f"This is not valid YAML: {error.problem}.\n"
            "Indent with spaces, close every bracket, and quote text that holds : # , or starts with % @ *."
        )
    except RecursionError:
        raise InputError(f"{path} nests more than {MAX_DEPTH} levels deep. Flatten it.") from None
    except yaml.YAMLError as error:
        raise InputError(f"{path} is not valid YAML: {str(error).splitlines()[0]}.") from None
    return _Builder(str(path)).node(root, "", 0) if root else Entry(None, str(path))


def entries_of(config: Mapping[str, Any]) -> Entry:
    return _Builder("config").python(config, "", 0)


class _Builder:
    def __init__(self, source: str) -> None:
        self._source = source
        self._count = 0

    def node(self, node: yaml.Node, path: str, depth: int, line: int | None = None) -> Entry:
        self._check_size(depth)
        place = f"{self._source}, line {(node.start_mark.line if line is None else line) + 1}"
        if isinstance(node, yaml.ScalarNode):
            return Entry(node.value if node.style else scalar(node.value), place, path, node.value)
        if isinstance(node, yaml.SequenceNode):
            items = [self.node(item, f"{path}[{i}]", depth + 1) for i, item in enumerate(node.value)]
            return Entry(items, place, path)
        inherited: dict[str, tuple[str, Entry]] = {}
        own: dict[str, Entry] = {}
        for key_node, value_node in node.value:
            key = self.node(key_node, path, depth + 1).text()
            entry = self.node(value_node, f"{path}.{key}".lstrip("."), depth + 1, key_node.start_mark.line)
            if key == "<<":
                for parent in reversed(entry.as_list()):
                    inherited |= {fold_name(name): (name, item) for name, item in parent.pairs().items()}
            elif own.setdefault(key, entry) is not entry:
                entry.fail(f'"{key}" is given twice. Keep one.')
        for key in own:
            inherited.pop(fold_name(key), None)
        return Entry(dict(inherited.values()) | own, place, path)

    def python(self, value: Any, path: str, depth: int) -> Entry:
        self._check_size(depth)
        if isinstance(value, Mapping):
            value = {str(k): self.python(v, f"{path}.{k}".lstrip("."), depth + 1) for k, v in value.items()}
        elif _CV_PATH.fullmatch(path) and isinstance(value, Iterable) and not isinstance(value, str):
            value = tuple(islice(value, MAX_VALUES))  # (train, test) pairs, kept whole
        elif isinstance(value, list | tuple | range):
            value = [self.python(item, f"{path}[{i}]", depth + 1) for i, item in enumerate(value)]
        else:
            value = value.item() if hasattr(value, "ndim") and value.ndim == 0 else value
            if not isinstance(value, str | int | float | Path | None):
                return Entry(value, self._source, path)
            return Entry(str(value) if isinstance(value, Path) else value, self._source, path, str(value))
        return Entry(value, self._source, path)

    def _check_size(self, depth: int) -> None:
        self._count += 1
        if depth > MAX_DEPTH or self._count > MAX_VALUES:
            raise InputError(
                f"{self._source} is too large: with its aliases spelt out, a config may hold "
                f"{MAX_VALUES:,} values, {MAX_DEPTH} levels deep."
            )
