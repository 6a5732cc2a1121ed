"""What Dask is asked to run. Arguments come pickled, so that its scheduler imports nothing heavy."""

import hashlib
import pickle
import threading
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from fsbench.errors import FsbenchError
from fsbench.execution.local.spawn import start_server

_of_thread = threading.local()


@cache
def build() -> str:
    """The version and a digest of the code, since installs from different commits may share a version."""
    files = sorted(Path(__file__).parents[2].rglob("*.py"), key=Path.as_posix)
    code = "".join(file.read_text(encoding="utf-8") for file in files)
    return f"{version('fsbench')} (code {hashlib.sha256(code.encode()).hexdigest()[:8]})"


def mismatch(worker: str, wanted: str) -> str:
    return (
        f"{worker} does not have this fsbench, version {wanted}. Install the same one there, and restart it."
    )


def hold(dataset: bytes) -> Any:
    return pickle.loads(dataset)


def run(pickled_batch: bytes, dataset: Any, driver_build: str) -> list[Any]:
    """Each of Dask's threads has a worker process of its own."""
    if build() != driver_build:
        raise FsbenchError(mismatch("A worker", driver_build))
    start_server()  # it loads the libraries while this process does

    from fsbench.execution.local.worker import Worker
    from fsbench.execution.warm_up import rehearsals

    batch = pickle.loads(pickled_batch)
    if not hasattr(_of_thread, "worker"):
        _of_thread.worker = Worker(rehearsals([batch]))
    return list(_of_thread.worker.run(batch, dataset))
