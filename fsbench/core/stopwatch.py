"""Timing that leaves out compilation, and charges a shared step in full to each of its users."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from time import perf_counter, process_time
from typing import Any, TypeVar

from fsbench.kernels.compiler import is_interpreting

T = TypeVar("T")
_running: ContextVar[Stopwatch | None] = ContextVar("running_stopwatch", default=None)
_counts_cpu_time = ContextVar("counts_cpu_time", default=False)


@contextmanager
def cpu_time() -> Iterator[None]:
    """Make the stopwatches inside measure this process's CPU time, instead of the time that passes."""
    token = _counts_cpu_time.set(True)
    try:
        yield
    finally:
        _counts_cpu_time.reset(token)


def _now() -> float:
    return process_time() if _counts_cpu_time.get() else perf_counter()


class Stopwatch:
    """A context manager; read `seconds` after it."""

    def __enter__(self) -> Stopwatch:
        if not is_interpreting():
            _listen_to_the_compiler()
        self.step_seconds: dict[object, float] = {}
        self._left_out = 0.0
        self._outer = _running.get()
        _running.set(self)
        self._start = _now()
        return self

    def __exit__(self, *_: object) -> None:
        elapsed = _now() - self._start
        self.own_seconds = max(elapsed - self._left_out, 0.0)
        _running.set(self._outer)
        if self._outer:
            self._outer._left_out += elapsed

    @property
    def seconds(self) -> float:
        return self.own_seconds + sum(self.step_seconds.values())


class SharedSteps:
    """Computes each step once, and bills its time to every stopwatch that asks for it."""

    def __init__(self) -> None:
        self._done: dict[Hashable, tuple[Any, dict[object, float]]] = {}

    def __call__(self, key: Hashable, compute: Callable[[], T]) -> T:
        if key not in self._done:
            with Stopwatch() as watch:
                value = compute()
            self._done[key] = value, {**watch.step_seconds, object(): watch.own_seconds}
        value, bill = self._done[key]
        if payer := _running.get():
            payer.step_seconds.update(bill)
        return value


@cache
def _listen_to_the_compiler() -> None:
    from numba.core import event  # slow to import, and a report needs none of it

    class CompilerListener(event.Listener):
        """numba holds its compiler lock both to compile and to load from its cache."""

        def __init__(self) -> None:
            self._starts: ContextVar[tuple[float, ...]] = ContextVar("compiler_starts", default=())

        def on_start(self, _: object) -> None:
            self._starts.set((*self._starts.get(), _now()))

        def on_end(self, _: object) -> None:
            *outer, start = self._starts.get() or (_now(),)
            self._starts.set(tuple(outer))
            if not outer and (watch := _running.get()):
                watch._left_out += _now() - start

    event.register("numba:compiler_lock", CompilerListener())
