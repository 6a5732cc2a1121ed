"""Starting and killing worker processes.

On Linux, workers are forks of a server process that holds the libraries and the compiled kernels, and runs
on one thread. They cannot be forks of the driver, since the fork of a process that has started OpenMP's
threads hangs. On other systems each worker is a new interpreter.

This is written by hand because users would feel the alternatives. multiprocessing's "spawn" and "forkserver"
run the caller's script again. loky's workers each import everything anew: for a small study on 8 workers
that took 5 times the CPU time and 3 times the memory (`benchmarks/worker_pools.py`). loky also cannot stop
one task at a timeout, and fails all pending tasks when a worker dies.
"""

import atexit
import os
import signal
import socket
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

from threadpoolctl import threadpool_info

from fsbench.execution.local.channel import HUNG_UP, ONE_THREAD, Channel, kill_group

FORKS = sys.platform == "linux"


@dataclass
class Process:
    channel: Channel
    kill: Callable[[], object]  # any thread may call this
    release: Callable[[], object]  # once it is killed


def start_process(rehearsals: object) -> Process:
    """Start a worker. The server first runs the warm-up tasks in `rehearsals`, whose code its forks share."""
    if not FORKS:
        child = _python("serve_standard_streams", stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        assert child.stdout and child.stdin
        return Process(Channel(child.stdout, child.stdin), child.kill, child.wait)
    near, far = socket.socketpair()
    channel = Channel.over(near)
    try:
        with far:
            control = _SERVER.request(far)
        channel.send(rehearsals)
        pid = channel.receive()
    except HUNG_UP:
        channel.close()
        raise
    return Process(channel, partial(kill_group, pid), partial(_release, control, pid))


def start_server() -> None:
    if FORKS:
        _SERVER.start()


def start_server_early() -> None:
    """For a command's first lines: while no OpenMP is loaded, the server can share this process's imports."""
    if FORKS and not any(pool["user_api"] == "openmp" for pool in threadpool_info()):
        _SERVER.start_as_fork()


def _release(control: socket.socket, pid: int) -> None:
    """The server collects a dead worker only when told, so that until then its id names no other process."""
    with suppress(OSError):
        control.send(b"%d" % pid)


def _let_go_of_descriptors() -> None:
    """A fork must not hold its parent's pipes open. The numbers stay taken, since objects still own them."""
    nothing = os.open(os.devnull, os.O_RDWR)
    for descriptor in map(int, os.listdir("/proc/self/fd")):
        if descriptor > 2:
            os.dup2(nothing, descriptor)


def _python(function: str, **streams: Any) -> subprocess.Popen[bytes]:
    code = f"import sys; sys.path[:] = sys.argv[1:]; from {__package__} import child; child.{function}()"
    command = [sys.executable, "-c", code, *map(str, sys.path)]
    # In a group of its own, it leaves Ctrl-C to the driver.
    return subprocess.Popen(
        command, env=os.environ | ONE_THREAD, process_group=0 if FORKS else None, **streams
    )


class _Server:
    """The driver's end of the fork server, which lasts as long as the driver does."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._control: socket.socket | None = None

    def request(self, far_end: socket.socket) -> socket.socket:
        """Ask for a worker that talks through `far_end`, and shares our standard error."""
        control = self.start()
        try:
            socket.send_fds(control, [b"fork"], [far_end.fileno(), 2])
        except OSError:  # the server was killed, so the next try starts another
            with self._lock:
                if self._control is control:
                    self._control = None
            raise
        return control

    def start(self) -> socket.socket:
        with self._lock:
            if self._control is None:
                ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
                with theirs:
                    child = _python("serve_forks", stdin=theirs, stdout=subprocess.DEVNULL)
                atexit.register(self._stop, child.pid, child.wait)
                self._control = ours
            return self._control

    def start_as_fork(self) -> None:
        from fsbench.execution.local import child

        self._control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs:
            if (pid := os.fork()) == 0:
                os.setpgid(0, 0)
                os.dup2(theirs.fileno(), 0)
                _let_go_of_descriptors()
                child.serve_forks()
        atexit.register(self._stop, pid, partial(os.waitpid, pid, 0))

    def forget(self) -> None:
        """A fork of the driver must not keep the driver's server alive."""
        if self._control:
            self._control.close()
        self._lock, self._control = threading.Lock(), None
        atexit.unregister(self._stop)

    def _stop(self, pid: int, wait: Callable[[], object]) -> None:
        with suppress(ChildProcessError, ProcessLookupError):
            os.kill(pid, signal.SIGTERM)
            wait()


_SERVER = _Server()
if FORKS:
    os.register_at_fork(after_in_child=_SERVER.forget)
