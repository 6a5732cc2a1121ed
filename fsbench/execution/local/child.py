"""What runs inside a worker process, and inside the server that forks it."""

import gc
import os
import signal
import socket
import sys
import threading
import time
import traceback
from contextlib import suppress
from typing import NoReturn

import joblib
from threadpoolctl import threadpool_limits

from fsbench.errors import InputError
from fsbench.execution.local.channel import HUNG_UP, ONE_THREAD, Channel, kill_group
from fsbench.execution.run_task import run_batch
from fsbench.execution.warm_up import rehearse, warm_up

_SECONDS_BETWEEN_LOOKS = 0.25


def serve_forks() -> NoReturn:
    """Fork a worker for each request on standard input, until the driver ends."""
    control, workers = socket.socket(fileno=os.dup(0)), set[int]()
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)

    def end(*_: object) -> NoReturn:
        for pid in workers:
            kill_group(pid)
            os.waitpid(pid, 0)
        os._exit(0)

    signal.signal(signal.SIGTERM, end)
    _keep_to_one_core()
    try:
        while True:
            message, descriptors, *_ = socket.recv_fds(control, 32, 2)
            if descriptors:
                with suppress(*HUNG_UP):
                    workers.add(_fork_worker(control, *descriptors))
            elif message:
                workers.remove(int(message))
                os.waitpid(int(message), 0)
            else:
                break
    except Exception:
        traceback.print_exc()
    end()


def _fork_worker(control: socket.socket, talking: int, errors: int) -> int:
    channel = Channel.over(socket.socket(fileno=talking))
    try:
        rehearse(channel.receive())
        gc.freeze()  # else a worker's first collection would copy every page
        if pid := os.fork():
            return pid
        try:
            signal.signal(signal.SIGTERM, signal.SIG_DFL)
            os.setpgid(0, 0)
            control.close()
            os.dup2(errors, 2)
            channel.send(os.getpid())
            _serve(channel)
        finally:
            os._exit(1)
    finally:
        channel.close()
        os.close(errors)


def serve_standard_streams() -> NoReturn:
    _keep_to_one_core()
    _serve(Channel(os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")))


def _keep_to_one_core() -> None:
    os.environ.update(ONE_THREAD)  # for the libraries that load later
    threadpool_limits(1)
    # A plug-in's own pool would crowd the other workers, and its processes could not import the plug-in.
    joblib.register_parallel_backend("loky", joblib.parallel.SequentialBackend)


def _serve(channel: Channel) -> NoReturn:
    """Run batches as they arrive. For each, send None when ready, its results and progress, and None."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the driver handles Ctrl-C
    gc.set_threshold(700)  # Python's default, which the command raises
    os.dup2(2, 1)  # standard output is for results
    sys.stdout = sys.stderr = os.fdopen(2, "w", buffering=1, errors="backslashreplace", closefd=False)
    threading.Thread(target=_exit_with, args=(os.getppid(),), daemon=True).start()
    sent_at = 0.0

    def send_progress(key: str, share: float) -> None:
        nonlocal sent_at
        if time.monotonic() - sent_at > _SECONDS_BETWEEN_LOOKS:
            sent_at = time.monotonic()
            channel.send((key, share))

    try:
        folder, environment, sys.path[:] = channel.receive()
        os.chdir(folder)
        os.environ.clear()
        os.environ.update(environment | ONE_THREAD)
        while True:
            batch, another = channel.receive()
            if another is not None:
                dataset = another
            # No task's time or timeout includes imports or compiling.
            warm_up([batch])
            used = [*batch.metric.plugins, *(plugin for task in batch.tasks for plugin in task.plugins)]
            for plugin in {id(plugin): plugin for plugin in used}.values():
                with suppress(InputError):  # its tasks will say so
                    plugin.load()
            channel.send(None)
            for result in run_batch(batch, dataset, send_progress):
                channel.send(result)
            channel.send(None)
    except (EOFError, ConnectionError):
        os._exit(0)
    except BaseException:
        traceback.print_exc()
        os._exit(1)


def _exit_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(_SECONDS_BETWEEN_LOOKS)
    os._exit(1)
