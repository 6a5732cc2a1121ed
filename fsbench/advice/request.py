"""All that one call of `select` asks for, and how Python's arguments become that request."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from difflib import get_close_matches
from numbers import Integral
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from fsbench.advice.options import QUESTION_OPTIONS, Question
from fsbench.data.source import Source
from fsbench.data.spec import DataSpec, ReadOptions
from fsbench.errors import InputError

_NAME_LISTS = ("drop", "categorical", "always_keep", "missing")
_ROW_ROLES = ("group", "time", "weight", "event")  # each is a column's name, or a value per row
_NAMES = (*_ROW_ROLES, "fold_column", "positive", "labels", "sheet")
_READ_OPTIONS = tuple(ReadOptions.__dataclass_fields__)
_SPEC_OPTIONS = (
    *("task", "positive", "drop", "categorical", "max_rows", "labels", "fold_column", *_ROW_ROLES),
    *("always_keep", "max_k", "max_correlation", "column_groups"),
)
_OPTIONS = (*_SPEC_OPTIONS, *_READ_OPTIONS, *QUESTION_OPTIONS, "classifier", "test", "out", "offline")
# Keywords that are no misspelling, so that the nearest option's name would mislead
_CALLED_OTHERWISE = {
    "target": ("y",),
    "model": ("estimator", "regressor", "pipeline"),
    "metric": ("scoring", "scorer"),
    "cv": ("folds", "n_splits", "splitter"),
    "k": ("n_features", "n_features_to_select"),
    "max_k": ("max_features",),
    "weight": ("sample_weight",),
    "seed": ("random_state",),
}


@dataclass(frozen=True)
class Request:
    source: Source
    question: Question
    test: Source | None = None
    out: Path | None = None

    def __post_init__(self) -> None:
        if self.question.cv is not None and self.source.spec.fold_column:
            spell = self.question.spell
            raise InputError(
                f"{spell('cv')} and {spell('fold_column')} both set the splits. Give one of them."
            )


def request_from_python(data: Any, target: Any = None, **options: Any) -> Request:
    """Check the arguments of `fsbench.select`. An option that is None takes its default."""
    if unknown := [name for name in options if name not in _OPTIONS]:
        raise InputError(f'select has no option "{unknown[0]}". {_instead_of(unknown[0])}')
    given = {name: value for name, value in options.items() if value is not None}
    if "classifier" in given and given.setdefault("model", given["classifier"]) != given["classifier"]:
        raise InputError("`model` and `classifier` are one option. Give one of them.")
    question = Question.read(**{name: given[name] for name in QUESTION_OPTIONS if name in given})
    role_values = {role: given.pop(role) for role in _ROW_ROLES if _is_several(given.get(role))}
    is_name = isinstance(target, str | Integral)
    spec, offline = _spec(given, str(target) if is_name else None), bool(given.get("offline"))
    source = _source(data, None if is_name else target, "the table", spec, offline)
    source = replace(source, role_values=role_values)
    test = _test_source(given["test"], spec, offline) if "test" in given else None
    return Request(source, question, test, Path(given["out"]) if "out" in given else None)


def _instead_of(keyword: str) -> str:
    for option, other_names in _CALLED_OTHERWISE.items():
        if keyword in other_names:
            return f'It is called "{option}".'
    if nearest := get_close_matches(keyword.lower(), _OPTIONS, n=1, cutoff=0.8):
        return f'Did you mean "{nearest[0]}"?'
    return "`help(fsbench.select)` lists the options that it has."


def _test_source(test: Any, spec: DataSpec, offline: bool) -> Source:
    if not isinstance(test, tuple):
        return _source(test, None, "the test table", spec, offline)
    if len(test) != 2:
        raise InputError(f"`test=` takes a table or a pair (X, y), and was given {len(test)} items.")
    return _source(test[0], test[1], "the test table", spec, offline)


def _is_several(value: Any) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str)


def _spec(given: dict[str, Any], target: str | None) -> DataSpec:
    fields = {name: _as_names(name, given[name]) for name in _SPEC_OPTIONS if name in given}
    read = {name: _as_names(name, given[name]) for name in _READ_OPTIONS if name in given}
    try:
        return TypeAdapter(DataSpec).validate_python(fields | {"source": "", "target": target, "read": read})
    except ValidationError as error:
        first = error.errors()[0]
        option = next(key for key in first["loc"] if key in _OPTIONS)
        raise InputError(f"`{option}` cannot be {first['input']!r}: {first['msg']}.") from None


def _as_names(option: str, value: Any) -> Any:
    """A frame's labels need not be text, but fsbench's column names are."""
    if option in _NAME_LISTS:
        return tuple(map(str, value)) if _is_several(value) else (str(value),)
    if option == "column_groups" and isinstance(value, Mapping):
        return {str(name): _as_names("drop", members) for name, members in value.items()}
    if option in _NAMES and _is_several(value):
        raise InputError(f"`{option}=` takes one name, not an object of type {type(value).__name__}.")
    return str(value) if option in _NAMES else value


def _source(data: Any, target: Any, name: str, spec: DataSpec, offline: bool) -> Source:
    if isinstance(data, str | os.PathLike):
        return Source(replace(spec, source=os.fspath(data)), offline, None, target)
    return Source(replace(spec, source=name), offline, data, target)
