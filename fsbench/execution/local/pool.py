"""The local back end: a worker per core, each tended by a thread of the driver."""

import threading
from collections.abc import Generator, Mapping, Sequence
from contextlib import suppress
from queue import Empty, SimpleQueue

from fsbench.core.dataset import Dataset
from fsbench.execution.local import spawn
from fsbench.execution.local.worker import Worker
from fsbench.execution.run_task import Work, run_batch
from fsbench.execution.tasks import Batch
from fsbench.execution.warm_up import rehearsals, warm_up
from fsbench.store.records import Result

HEARTBEAT_SECONDS = 0.25


def run_locally(
    batches: Sequence[Batch], datasets: Mapping[str, Dataset], jobs: int, work: Work = run_batch
) -> Generator[list[Result]]:
    """Yields results as they come, and an empty list now and then while none do."""
    waiting: SimpleQueue[Batch] = SimpleQueue()
    arrivals: SimpleQueue[Result | Exception | None] = SimpleQueue()  # None from a worker that is done
    for batch in batches:
        waiting.put(batch)

    def tend(worker: Worker) -> None:
        try:
            with suppress(Empty):
                while batch := waiting.get_nowait():
                    for result in worker.run(batch, datasets[batch.dataset]):
                        arrivals.put(result)
        except Exception as error:
            arrivals.put(error)
        finally:
            worker.stop()
            arrivals.put(None)

    if not spawn.FORKS:
        warm_up(batches)  # fills numba's cache, so that the workers do not each compile
    expected = rehearsals(batches)
    workers = [Worker(expected, work) for _ in range(min(jobs, len(batches)))]
    try:
        for worker in workers:
            threading.Thread(target=tend, args=(worker,), daemon=True).start()
        busy = len(workers)
        while busy:
            try:
                arrived = arrivals.get(timeout=HEARTBEAT_SECONDS)
            except Empty:
                yield []
                continue
            if isinstance(arrived, Exception):
                raise arrived
            if arrived is None:
                busy -= 1
            else:
                yield [arrived]
    finally:
        for worker in workers:
            worker.cancel()
