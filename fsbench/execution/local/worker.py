"""Running batches in a process of their own, so that a task that hangs or crashes fails alone."""

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import suppress

from fsbench.core.dataset import Dataset
from fsbench.errors import FsbenchError
from fsbench.execution.local.channel import HUNG_UP
from fsbench.execution.local.spawn import Process, start_process
from fsbench.execution.tasks import Batch, OnProgress
from fsbench.execution.warm_up import Rehearsals
from fsbench.store.records import Result

CRASHED = "The worker process died during the task. It may have run out of memory."


class _Overran(Exception):
    pass


class Worker:
    """One thread calls `run` and `stop`; any may call `cancel`. A process starts whenever one is needed."""

    def __init__(self, rehearsals: Rehearsals) -> None:
        self._rehearsals = rehearsals
        self._process: Process | None = None
        self._held: Dataset | None = None  # the table that the process has
        self.cancelled = False

    def run(self, batch: Batch, dataset: Dataset, on_progress: OnProgress | None = None) -> Iterator[Result]:
        """A result per task. The task that a process dies on gets a second try, and then fails."""
        died_on = None
        while batch.tasks and not self.cancelled:
            results = []
            try:
                for result in self._attempt(batch, dataset, on_progress):
                    results.append(result)
                    yield result
                return
            except (_Overran, *HUNG_UP) as error:
                self.stop()
                overran = isinstance(error, _Overran)
            batch = batch.after(results)
            key = batch.tasks[0].key if batch.tasks else None
            if key and (overran or key == died_on):
                reason = CRASHED
                if overran:
                    reason = f"The task ran past the timeout of {batch.settings.timeout:g} seconds."
                yield Result(key, error=reason)
                batch = batch.after([Result(key, error=reason)])
            died_on = key

    def cancel(self) -> None:
        self.cancelled = True
        if process := self._process:
            process.kill()

    def stop(self) -> None:
        process, self._process, self._held = self._process, None, None
        if process:
            process.kill()
            process.release()
            process.channel.close()

    def _attempt(self, batch: Batch, dataset: Dataset, on_progress: OnProgress | None) -> Iterator[Result]:
        process = self._process or self._start()
        if self.cancelled:
            return
        process.channel.send((batch.for_transport(), None if dataset is self._held else dataset))
        self._held = dataset
        process.channel.receive()
        while message := _next_message(process, batch.settings.timeout):
            if isinstance(message, Result):
                yield message
            elif on_progress:
                on_progress(*message)

    def _start(self) -> Process:
        for _ in range(3):
            with suppress(*HUNG_UP):
                self._process = start_process(self._rehearsals)
                self._process.channel.send((os.getcwd(), dict(os.environ), sys.path))
                return self._process
            self.stop()
        raise FsbenchError(
            "No worker process could be started. The machine may be out of memory, or of processes."
        )


def _next_message(process: Process, seconds: float | None) -> Result | tuple[str, float] | None:
    if seconds is None:
        return process.channel.receive()
    expired = threading.Event()

    def expire() -> None:
        expired.set()
        process.kill()

    timer = threading.Timer(seconds, expire)
    timer.daemon = True
    timer.start()
    try:
        return process.channel.receive()
    except HUNG_UP:
        if expired.is_set():
            raise _Overran from None
        raise
    finally:
        timer.cancel()
