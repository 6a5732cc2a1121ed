"""The local back end: a worker process per core, each fed by a thread of the driver."""

import threading
from collections.abc import Generator, Mapping, Sequence
from contextlib import suppress
from queue import Empty, SimpleQueue

from fsbench.core.dataset import Dataset
from fsbench.execution.local import spawn
from fsbench.execution.local.worker import Worker
from fsbench.execution.tasks import Batch, OnProgress
from fsbench.execution.warm_up import rehearsals, warm_up
from fsbench.store.records import Result

HEARTBEAT_SECONDS = 0.25


class LocalPool:
    """Up to `jobs` workers, which start when they are first needed and last until `close`."""

    def __init__(self, jobs: int) -> None:
        self._jobs = jobs
        self._idle: list[Worker] = []

    def run(
        self, batches: Sequence[Batch], datasets: Mapping[str, Dataset], on_progress: OnProgress | None = None
    ) -> Generator[list[Result]]:
        """Yields results as they arrive, and an empty list now and then while none do."""
        waiting: SimpleQueue[Batch] = SimpleQueue()
        arrivals: SimpleQueue[Result | Exception | Worker] = SimpleQueue()  # a worker comes back when done
        for batch in batches:
            waiting.put(batch)

        def feed(worker: Worker) -> None:
            try:
                with suppress(Empty):
                    while batch := waiting.get_nowait():
                        for result in worker.run(batch, datasets[batch.dataset], on_progress):
                            arrivals.put(result)
            except Exception as error:
                arrivals.put(error)
            if worker.cancelled:
                worker.stop()
            arrivals.put(worker)

        if not spawn.FORKS:
            warm_up(batches)  # fills numba's cache, so that the workers do not each compile
        expected, count = rehearsals(batches), min(self._jobs, len(batches))
        busy = [self._idle.pop() if self._idle else Worker(expected) for _ in range(count)]
        try:
            for worker in busy:
                threading.Thread(target=feed, args=(worker,), daemon=True).start()
            while busy:
                try:
                    arrived = arrivals.get(timeout=HEARTBEAT_SECONDS)
                except Empty:
                    yield []
                    continue
                if isinstance(arrived, Exception):
                    raise arrived
                if isinstance(arrived, Worker):
                    busy.remove(arrived)
                    self._idle.append(arrived)
                else:
                    yield [arrived]
        finally:
            for worker in busy:
                worker.cancel()

    def close(self) -> None:
        while self._idle:
            self._idle.pop().stop()
