"""When and whether a kernel is compiled. numba takes a second and 130 MB to load, so it waits for a call."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import Any, Generic, ParamSpec, TypeVar

P = ParamSpec("P")
R = TypeVar("R")

_interpreting = ContextVar("interpreting", default=False)


class Kernel(Generic[P, R]):
    """A function that numba compiles and caches on its first call."""

    def __init__(self, function: Callable[P, R], interpretable: bool, options: dict[str, Any]) -> None:
        self._function, self._interpretable, self._options = function, interpretable, options
        self._dispatcher: Any = None

    def __call__(self, *arguments: P.args, **keywords: P.kwargs) -> R:
        if self._interpretable and _interpreting.get():
            return self._function(*arguments, **keywords)
        return self._compiled(*arguments, **keywords)

    def __getattr__(self, name: str) -> Any:
        """What numba asks of a kernel that another one calls."""
        if name in ("_numba_type_", "py_func", "targetoptions"):
            return getattr(self._compiled, name)
        raise AttributeError(name)

    @property
    def _compiled(self) -> Any:
        if self._dispatcher is None:
            self._dispatcher = _dispatcher(self._function, self._options)
        return self._dispatcher


def kernel(interpretable: bool = False, **options: Any) -> Callable[[Callable[P, R]], Kernel[P, R]]:
    """`options` are numba's. `interpretable` says that Python gives the same result, only more slowly."""
    return lambda function: Kernel(function, interpretable, options)


@contextmanager
def interpreting(wanted: bool = True) -> Iterator[None]:
    """Run the interpretable kernels in Python: for work that is done before numba could have loaded."""
    token = _interpreting.set(wanted)
    try:
        yield
    finally:
        _interpreting.reset(token)


def is_interpreting() -> bool:
    return _interpreting.get()


def _dispatcher(function: Callable[..., Any], options: dict[str, Any]) -> Any:
    from numba import njit
    from numba.core.compiler_lock import global_compiler_lock

    with global_compiler_lock:  # stopwatches leave out the time spent under it
        try:
            return njit(cache=True, nogil=True, **options)(function)
        except RuntimeError:  # it can write neither beside the kernel nor in the home folder
            _warn_of_no_cache()
            return njit(nogil=True, **options)(function)


@cache
def _warn_of_no_cache() -> None:
    logging.getLogger(__name__).warning(
        "There is nowhere to keep compiled code, so each command compiles anew. "
        "Set NUMBA_CACHE_DIR to a folder that you can write to."
    )
