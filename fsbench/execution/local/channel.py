"""What the driver and its workers share: the channel between them, and how a worker is limited and ended."""

import os
import pickle
import signal
import socket
from contextlib import suppress
from dataclasses import dataclass
from typing import IO, Any

ONE_THREAD = dict.fromkeys(
    ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "LOKY_MAX_CPU_COUNT"], "1"
)


@dataclass
class Channel:
    """Pickles, streamed so that a large table is not copied on its way."""

    reader: IO[bytes]
    writer: IO[bytes]

    @classmethod
    def over(cls, end: socket.socket) -> "Channel":
        with end:
            return cls(end.makefile("rb"), end.makefile("wb"))

    def send(self, message: object) -> None:
        pickle.dump(message, self.writer, pickle.HIGHEST_PROTOCOL)
        self.writer.flush()

    def receive(self) -> Any:
        return pickle.load(self.reader)

    def close(self) -> None:
        for stream in (self.reader, self.writer):
            with suppress(OSError):
                stream.close()


HUNG_UP = (EOFError, OSError, pickle.UnpicklingError)  # what a channel raises once the far end is dead


def kill_group(pid: int) -> None:
    """A worker leads a group, so that what a plug-in started ends with it."""
    with suppress(ProcessLookupError):
        os.killpg(pid, signal.SIGKILL)
