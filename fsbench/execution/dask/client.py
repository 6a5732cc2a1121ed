"""The Dask back end. Data and plug-in files travel through the scheduler, so workers need no shared disk."""

import itertools
import logging
import pickle
import queue
import time
import warnings
from collections import Counter
from collections.abc import Generator, Iterable, Mapping, Sequence
from typing import Any

from fsbench.core.dataset import Dataset
from fsbench.errors import FsbenchError, InputError
from fsbench.execution.dask import remote
from fsbench.execution.local.pool import HEARTBEAT_SECONDS
from fsbench.execution.tasks import Batch
from fsbench.store.records import Result

logger = logging.getLogger(__name__)
_CONNECT_SECONDS = 10
_SECONDS_BETWEEN_LOOKS, _SECONDS_BETWEEN_WARNINGS = 2, 60
_MOST_IN_FLIGHT = 5000
_MOST_LOSSES = 3  # of one batch; Dask itself tries several workers before it gives a batch up


def check_dask() -> None:
    try:
        import distributed  # noqa: F401
    except ImportError:
        raise InputError("--scheduler needs Dask. Install it with `pip install 'fsbench[dask]'`.") from None


def run_on_cluster(
    batches: Sequence[Batch], datasets: Mapping[str, Dataset], address: str
) -> Generator[list[Result]]:
    """Yields results as they come, and an empty list now and then while none do."""
    check_dask()
    from distributed import Client

    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError):
        raise InputError(
            f"No Dask scheduler answers at {address}. Start one with `dask scheduler`."
        ) from None
    with client, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        for worker, build in client.run(remote.build, on_error="return").items():
            if build != remote.build():
                raise InputError(remote.mismatch(f"The worker at {worker}", remote.build()))
        try:
            yield from _watching_workers(_results(client, batches, datasets), client, address)
        except Exception as error:
            raise FsbenchError(
                f"The cluster at {address} failed: {type(error).__name__}: {error}\n"
                "Finished tasks are stored. Run the same command to resume."
            ) from None


def _watching_workers(arrivals: Iterable[list[Result]], client: Any, address: str) -> Generator[list[Result]]:
    """Warns whenever the cluster has no workers, at the start or later, and again every minute."""
    look_at = 0.0
    for results in itertools.chain([[]], arrivals):
        if not results and time.monotonic() > look_at:
            has_workers = bool(client.nthreads())
            look_at = time.monotonic() + (
                _SECONDS_BETWEEN_LOOKS if has_workers else _SECONDS_BETWEEN_WARNINGS
            )
            if not has_workers:
                logger.warning(
                    "%s has no workers. Waiting; start them with `dask worker %s`.", address, address
                )
        yield results


def _results(
    client: Any, batches: Sequence[Batch], datasets: Mapping[str, Dataset]
) -> Generator[list[Result]]:
    from distributed import KilledWorker

    data: dict[str, Any] = {}
    waiting, running = list(reversed(batches)), dict[Any, Batch]()
    losses: Counter[str] = Counter()
    finished: queue.SimpleQueue[Any] = queue.SimpleQueue()
    while waiting or running:
        while waiting and len(running) < _MOST_IN_FLIGHT and finished.empty():
            batch = waiting.pop()
            if batch.dataset not in data or data[batch.dataset].status == "error":
                # Unlike scattered data, a task's result is made again if the workers that held it die.
                data[batch.dataset] = client.submit(
                    remote.hold, pickle.dumps(datasets[batch.dataset]), pure=False
                )
            future = client.submit(
                remote.run,
                pickle.dumps(batch.for_transport()),
                data[batch.dataset],
                remote.build(),
                pure=False,
            )
            running[future] = batch
            future.add_done_callback(finished.put)
        try:
            future = finished.get(timeout=HEARTBEAT_SECONDS)
        except queue.Empty:
            yield []
            continue
        batch = running.pop(future)
        try:
            yield future.result()
        except KilledWorker:
            # Tasks run in processes of their own, so the loss of a Dask worker is no task's failure.
            losses[batch.tasks[0].key] += 1
            if losses[batch.tasks[0].key] > _MOST_LOSSES:
                raise
            waiting.append(batch)
        future.release()
