"""Numbers and words as users type them, in a config or after an option such as `--param`."""

import re
from collections.abc import Iterable
from typing import Any

from fsbench.errors import InputError
from fsbench.names import fold_name

# YAML 1.2's words and numbers: 1.1, which PyYAML follows, reads `no` as false and `1e-3` as text.
_WORDS = {"true": True, "false": False, "null": None, "~": None, "": None}
_WHOLE = re.compile(r"[+-]?[0-9][0-9_]{0,30}")
_REAL = re.compile(r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?")


def scalar(text: str) -> Any:
    """The number, boolean or None that the text spells, or else the text."""
    if _WHOLE.fullmatch(text):
        return int(text.replace("_", ""))
    return float(text) if _REAL.fullmatch(text) else _WORDS.get(text.lower(), text)


def typed_parameters(assignments: Iterable[str], method: str | None = None) -> dict[str, Any]:
    """Parameters from KEY=VALUE texts. For the method `fixed`, `features` is a list separated by commas."""
    parameters: dict[str, Any] = {}
    for assignment in assignments:
        key, equals, value = (part.strip() for part in assignment.partition("="))
        if not equals:
            raise InputError(f'Write the parameter "{assignment}" as KEY=VALUE.')
        if key in parameters:
            raise InputError(f'The parameter "{key}" is given twice. Keep one.')
        is_list = key == "features" and fold_name(method or "") == "fixed"
        parameters[key] = [name.strip() for name in value.split(",")] if is_list else scalar(value)
    return parameters
