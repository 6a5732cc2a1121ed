"""Reading a config's entries as the annotations of a dataclass describe them. pydantic does the checking."""

from collections.abc import Mapping
from dataclasses import is_dataclass
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic import ValidationError

from fsbench.execution.scalars import scalar
from fsbench.parameters import adapter, annotations, meaning
from fsbench.study.config.yaml_nodes import Entry


def read_fields(section: type, given: Mapping[str, Entry]) -> dict[str, Any]:
    return {key: read(given[key], hint) for key, hint in annotations(section).items() if key in given}


def read(entry: Entry, hint: Any) -> Any:
    """The entry as a value of this type. A number's `description` words what is expected of it."""
    kind, checks = _bare(hint), adapter(hint)
    try:
        return checks.validate_python(_as_meant(entry, kind))
    except ValidationError as error:
        expected = meaning(hint)
        if kind is int:
            schema = checks.json_schema()
            limits = schema.get("anyOf", [schema])[0]
            most = f"to {limits['maximum']}" if "maximum" in limits else "or more"
            expected = f"a whole number, {limits.get('minimum', 0)} {most}"
        if kind is float and not expected and error.errors()[0]["type"] == "float_parsing":
            expected = "a number"
        if not expected:
            entry.fail(error.errors()[0]["msg"].removeprefix("Value error, ").rstrip(".") + ".")
        entry.fail(f"Expected {expected}" + (f', not "{entry.typed}".' if entry.typed else "."))


def _as_meant(entry: Entry, kind: Any) -> Any:
    """Read the entry by the expected type: 007 may be a column's name, and a single value may be a list."""
    if entry.is_object:
        entry.text()  # which refuses it
    origin, arguments = get_origin(kind), get_args(kind)
    if isinstance(kind, type) and is_dataclass(kind):
        with entry.blamed():
            return kind(**read_fields(kind, entry.fields(annotations(kind))))
    if origin is tuple:
        return [read(item, arguments[0]) for item in entry.as_list()]
    if origin is dict:
        return {key: read(item, arguments[1]) for key, item in entry.pairs().items()}
    if origin is Literal:
        choices = {str(choice): choice for choice in arguments}
        return choices[entry.choice(choices)]
    if kind is bool:
        return entry.choice(["true", "false", "yes", "no"])
    if kind in (int, float):
        number = scalar(entry.typed.strip())
        return number if type(number) in (int, float) and abs(number) < 2**63 else "no number"
    return entry.text() if kind is str else entry.plain()


def _bare(hint: Any) -> Any:
    """The type without its notes and its `| None`."""
    kinds = [kind for kind in get_args(hint) if kind is not NoneType]
    if get_origin(hint) is Annotated or (get_origin(hint) in (Union, UnionType) and len(kinds) == 1):
        return _bare(kinds[0])
    return hint
