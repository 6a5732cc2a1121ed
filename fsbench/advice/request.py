"""All that one call of `select` asks for, and how Python's arguments become that request."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from fsbench.advice.options import QUESTION_OPTIONS, Question
from fsbench.advice.source import Source
from fsbench.data.spec import DataSpec, ReadOptions
from fsbench.errors import InputError
from fsbench.names import suggest

_NAME_LISTS = ("drop", "categorical", "always_keep", "missing")
_NAMES = ("group", "time", "weight", "labels", "sheet")
_READ_OPTIONS = tuple(ReadOptions.__dataclass_fields__)
_SPEC_OPTIONS = (
    "task",
    "drop",
    "categorical",
    "always_keep",
    "group",
    "time",
    "weight",
    "max_rows",
    "labels",
)
_OPTIONS = (*_SPEC_OPTIONS, *_READ_OPTIONS, *QUESTION_OPTIONS, "classifier", "test", "out", "offline")


@dataclass(frozen=True)
class Request:
    source: Source
    question: Question
    test: Source | None = None
    out: Path | None = None


def request_from_python(data: Any, target: Any = None, **options: Any) -> Request:
    """Check the arguments of `fsbench.select`. An option that is None takes its default."""
    if unknown := [name for name, value in options.items() if name not in _OPTIONS and value is not None]:
        raise InputError(f'select has no option "{unknown[0]}". {suggest(unknown[0], _OPTIONS)}')
    given = {name: value for name, value in options.items() if value is not None}
    if "classifier" in given and given.setdefault("model", given["classifier"]) != given["classifier"]:
        raise InputError("`model` and `classifier` are one option. Give one of them.")
    question = Question.read(**{name: given[name] for name in QUESTION_OPTIONS if name in given})
    is_name = isinstance(target, str | int)
    spec, offline = _spec(given, str(target) if is_name else None), bool(given.get("offline"))
    source = _source(data, None if is_name else target, "the table", spec, offline)
    test = _source(given["test"], None, "the test table", spec, offline) if "test" in given else None
    return Request(source, question, test, Path(given["out"]) if "out" in given else None)


def _spec(given: dict[str, Any], target: str | None) -> DataSpec:
    fields = {name: _as_names(name, given[name]) for name in _SPEC_OPTIONS if name in given}
    read = {name: _as_names(name, given[name]) for name in _READ_OPTIONS if name in given}
    try:
        return TypeAdapter(DataSpec).validate_python(fields | {"source": "", "target": target, "read": read})
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(f"`{first['loc'][-1]}` cannot be {first['input']!r}: {first['msg']}.") from None


def _as_names(option: str, value: Any) -> Any:
    """A frame's labels need not be text, but fsbench's column names are."""
    several = isinstance(value, Iterable) and not isinstance(value, str)
    if option in _NAME_LISTS:
        return tuple(map(str, value)) if several else (str(value),)
    if option in _NAMES and several:
        raise InputError(f"`{option}` takes a name, not an object of type {type(value).__name__}.")
    return str(value) if option in _NAMES else value


def _source(data: Any, target: Any, name: str, spec: DataSpec, offline: bool) -> Source:
    if isinstance(data, str | os.PathLike):
        return Source(replace(spec, source=os.fspath(data)), offline, None, target)
    return Source(replace(spec, source=name), offline, data, target)
