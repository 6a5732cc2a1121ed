"""`fsbench.select`."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from fsbench.advice.advise import advise
from fsbench.advice.options import Question
from fsbench.advice.result import Advice
from fsbench.advice.source import Source
from fsbench.data.spec import DataSpec, ReadOptions
from fsbench.errors import InputError
from fsbench.names import suggest

_LISTS = ("drop", "categorical", "always_keep", "missing")
_TEXTS = ("group", "time", "weight", "labels", "sheet", "method", "model", "classifier", "metric", "positive")
_SPEC = ("task", "drop", "categorical", "always_keep", "group", "time", "weight", "max_rows", "labels")
_QUESTION = (
    "method",
    "param",
    "k",
    "model",
    "classifier",
    "metric",
    "fdr",
    "within",
    "positive",
    "seed",
    "jobs",
)
_OPTIONS = (*_SPEC, *ReadOptions.__dataclass_fields__, *_QUESTION, "test", "out", "offline")


def select(data: Any, target: Any = None, **options: Any) -> Advice:
    """Do what `fsbench select` does: say which columns to keep, and how well they should do on new rows.

    `data` is a frame, an array, a path or a dataset's name. `target` is a column's name, or a value per row.
    The options are the command's flags, such as `k=[3, 5]`, `fdr=0.1`, `group="patient"`, `drop=["id"]`,
    `model="linear"` and `param={"neighbors": 5}`. Bad input raises InputError.
    """
    if unknown := [name for name in options if name not in _OPTIONS]:
        raise InputError(f'select has no option "{unknown[0]}". {suggest(unknown[0], _OPTIONS)}')
    given = {name: _as_typed(name, value) for name, value in options.items() if value is not None}
    asked = {name: value for name, value in given.items() if name in _QUESTION}
    if "classifier" in asked and asked.setdefault("model", asked["classifier"]) != asked.pop("classifier"):
        raise InputError("`model` and `classifier` are one option. Give one of them.")
    question = Question.read(**asked)
    is_name = isinstance(target, str | int)
    spec = {name: value for name, value in given.items() if name in _SPEC}
    spec["read"] = {name: value for name, value in given.items() if name in ReadOptions.__dataclass_fields__}
    spec["target"] = str(target) if is_name else None
    source = _source(data, "the table", _checked(spec), bool(given.get("offline")))
    if target is not None and not is_name:
        source = replace(source, target=target)
    test = _source(given["test"], "the test table", source.spec, source.offline) if "test" in given else None
    return advise(source, question, test, Path(given["out"]) if "out" in given else None)


def _as_typed(name: str, value: Any) -> Any:
    """In the form that the command line would give."""
    several = isinstance(value, Iterable) and not isinstance(value, str)
    if name in _LISTS:
        return tuple(map(str, value)) if several else (str(value),)
    if name == "k":
        return ",".join(map(_size, value)) if several else _size(value)
    if name == "param":
        if isinstance(value, Mapping):
            return tuple(f"{key}={_joined(setting)}" for key, setting in value.items())
        return tuple(value) if several else (value,)
    if name in _TEXTS and (several or hasattr(value, "fit")):
        raise InputError(f"`{name}` takes a name, not an object of type {type(value).__name__}.")
    return str(value) if name in _TEXTS else value


def _size(value: Any) -> str:
    return f"{100 * value:.10g}%" if isinstance(value, float) and 0 < value < 1 else str(value)


def _joined(value: Any) -> str:
    return ",".join(map(str, value)) if isinstance(value, list | tuple) else str(value)


def _checked(fields: dict[str, Any]) -> DataSpec:
    try:
        return TypeAdapter(DataSpec).validate_python(fields | {"source": ""})
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(f"`{first['loc'][-1]}` cannot be {first['input']!r}: {first['msg']}.") from None


def _source(data: Any, name: str, spec: DataSpec, offline: bool) -> Source:
    if isinstance(data, str | os.PathLike):
        return Source(replace(spec, source=os.fspath(data)), offline)
    return Source(replace(spec, source=name), offline, data)
