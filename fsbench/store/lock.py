"""One run at a time in a folder, so that a second run does not repeat the first one's work."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from fsbench.errors import WriteError

logger = logging.getLogger(__name__)


@contextmanager
def run_lock(folder: Path, shard: tuple[int, int]) -> Iterator[None]:
    """Waits for any other run of this shard. The operating system frees the lock of a process that dies."""
    lock = FileLock(folder / f".running-{shard[0]}-of-{shard[1]}")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        logger.warning(
            "Another run is at work in %s. Waiting for it, to compute only what it leaves.", folder
        )
        lock.acquire()
    except OSError as error:
        raise WriteError(f"{lock.lock_file} could not be written: {error.strerror or error}.") from error
    try:
        yield
    finally:
        lock.release()
