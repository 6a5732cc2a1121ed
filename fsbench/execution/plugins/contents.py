"""A digest of what a Python object holds and does, which is the same in every process.

A pickle will not serve: its bytes depend on the order of sets, on which strings are shared, and for a class
from a script on a random id. A study given the same Pipeline twice would then never resume.
"""

import hashlib
import inspect
import math
import re
import sys
import textwrap
from contextlib import suppress
from types import CodeType, FunctionType, ModuleType
from typing import Any

# Entries of a class's namespace that say where it was written, or that Python fills in as the program runs.
_INCIDENTAL = {
    *("__dict__", "__weakref__", "__module__", "__doc__", "__firstlineno__", "__slotnames__", "_abc_impl"),
    *("__annotations__", "__annotate_func__", "__annotations_cache__"),
}


def is_importable(module: str) -> bool:
    """Whether a worker can import the module, as it cannot a script, a notebook or one made in memory."""
    return module != "__main__" and getattr(sys.modules.get(module), "__spec__", None) is not None


class Contents:
    """Walks an object. `modules` names those that define its classes and functions.

    `definitions` are the classes and functions in it that have no importable source, and `holds_table` says
    whether any part of it is an array large enough to be data.
    """

    def __init__(self, thing: Any) -> None:
        self.modules: set[str] = set()
        self.definitions: list[type | FunctionType] = []
        self.holds_table = False
        self._open: list[int] = []
        self.digest = self._digest(thing)

    def listing(self, thing: Any) -> str:
        """For people to read: the object, and the source of its definitions where Python still has it."""
        texts = [
            f"{len(thing)} (train, test) pairs"
            if type(thing) is tuple
            else re.sub(r" at 0x\w+", "", repr(thing))
        ]
        for definition in self.definitions:
            with suppress(OSError, TypeError):
                source = textwrap.dedent(inspect.getsource(definition))
                if not any(" ".join(source.split()) in " ".join(text.split()) for text in texts):
                    texts.append(source.rstrip())
        return "\n\n".join(texts[self.holds_table and type(thing) is not tuple :])

    def _digest(self, thing: Any) -> str:
        if id(thing) in self._open:
            return f"cycle {len(self._open) - self._open.index(id(thing))}"
        if type(thing) in (str, int, float, complex, bool, type(None), type(...)):
            return repr(thing)
        if isinstance(thing, bytes | bytearray):
            return hashlib.sha256(thing).hexdigest()
        self._open.append(id(thing))
        try:
            if type(thing) in (set, frozenset):
                parts = sorted(map(self._digest, thing))
            else:
                parts = [self._digest(part) for part in self._parts(thing)]
        finally:
            self._open.pop()
        return hashlib.sha256(repr([type(thing).__name__, parts]).encode()).hexdigest()

    def _parts(self, thing: Any) -> list[Any]:
        if type(thing) in (list, tuple):
            return list(thing)
        if type(thing) is dict:
            return list(thing.items())
        if isinstance(thing, ModuleType):
            self.modules.add(thing.__name__)
            return [thing.__name__]
        if isinstance(thing, CodeType):
            return [thing.co_code, thing.co_consts, thing.co_names, thing.co_varnames]
        if isinstance(thing, type | FunctionType):
            return self._definition(thing)
        if _is_large_array(thing):
            self.holds_table = True
        if isinstance(thing, property):
            return [thing.fget, thing.fset]
        if isinstance(thing, staticmethod | classmethod):
            return [thing.__func__]
        try:
            recipe = thing.__reduce_ex__(4)
        except TypeError:  # such as a descriptor, which holds no setting of the user's
            return [type(thing)]
        if isinstance(recipe, str):  # a global, by name
            self.modules.add(getattr(thing, "__module__", None) or "builtins")
            return [recipe, getattr(thing, "__wrapped__", None)]
        return [*recipe[:3], *(list(items or ()) for items in recipe[3:5])]

    def _definition(self, thing: type | FunctionType) -> list[Any]:
        self.modules.add(thing.__module__)
        name = f"{thing.__module__}:{thing.__qualname__}"
        # The module's source or version stands for the code, but the name of a lambda does not single it out.
        if is_importable(thing.__module__) and "<" not in name:
            return [name]
        self.definitions.append(thing)
        if isinstance(thing, type):
            own = {key: value for key, value in vars(thing).items() if key not in _INCIDENTAL}
            return [name, thing.__bases__, own]
        cells = [cell.cell_contents for cell in thing.__closure__ or ()]
        used = {key: thing.__globals__[key] for key in _names(thing.__code__) if key in thing.__globals__}
        return [name, thing.__code__, thing.__defaults__, thing.__kwdefaults__, vars(thing), cells, used]


def _is_large_array(thing: Any) -> bool:
    shape = getattr(thing, "shape", None)
    # A random generator's state is an array of 624 unsigned integers.
    return isinstance(shape, tuple) and math.prod(shape) > 100 and shape != (624,)


def _names(code: CodeType) -> list[str]:
    inner = (
        name for constant in code.co_consts if isinstance(constant, CodeType) for name in _names(constant)
    )
    return [*code.co_names, *inner]
