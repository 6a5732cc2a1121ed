"""Progress on standard error: a bar in a terminal, and a line a minute in a log."""

import logging
import threading
import time
from datetime import timedelta

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

logger = logging.getLogger(__name__)
_SECONDS_BETWEEN_DRAWS, _SECONDS_BETWEEN_LINES = 0.2, 60


class ProgressBar:
    """A context manager that shows how much of `total` is done. Any thread may advance it.

    `unit` names what `total` counts, such as "tasks". Without one, progress is shown as a percentage.
    """

    def __init__(self, total: float, unit: str = "") -> None:
        self.total, self._unit = total, unit
        self.done = 0.0
        self._lock, self._ended = threading.Lock(), threading.Event()
        self._ticker = threading.Thread(target=self._show, daemon=True)

    def __enter__(self) -> "ProgressBar":
        self._start = time.monotonic()
        if logger.isEnabledFor(logging.INFO):
            self._ticker.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._ended.set()
        if self._ticker.is_alive():
            self._ticker.join()

    def advance(self, amount: float = 1) -> None:
        with self._lock:
            self.done += amount

    def _show(self) -> None:
        console = Console(stderr=True)
        if not console.is_terminal:
            while not self._ended.wait(_SECONDS_BETWEEN_LINES):
                logger.info("%s.", ", ".join(filter(None, [f"{self._count()} done", self._time_left()])))
            return
        columns = (BarColumn(), TextColumn("{task.fields[count]}"), TimeElapsedColumn(), "{task.description}")
        quiet = {"auto_refresh": False, "transient": True, "redirect_stdout": False, "redirect_stderr": False}
        with Progress(*columns, console=console, **quiet) as bar:  # type: ignore[arg-type]
            line, ended = bar.add_task("", total=self.total, count=""), False
            while not ended:
                ended = self._ended.wait(_SECONDS_BETWEEN_DRAWS)
                bar.update(line, total=self.total, completed=self.done, count=self._count())
                bar.update(line, description=self._time_left(), refresh=True)

    def _count(self) -> str:
        if self._unit:
            return f"{self.done:,.0f} of {self.total:,.0f} {self._unit}"
        return f"{min(self.done / (self.total or 1), 1):.0%}"

    def _time_left(self) -> str:
        if not 0 < self.done < self.total:
            return ""
        seconds = (time.monotonic() - self._start) * (self.total / self.done - 1)
        return f"about {timedelta(seconds=round(seconds))} left"
