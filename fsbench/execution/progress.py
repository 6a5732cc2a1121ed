"""Progress on standard error: a bar in a terminal, and a line a minute in a log."""

import logging
import time
from collections.abc import Generator, Iterator
from datetime import timedelta

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

from fsbench.store.records import Result

logger = logging.getLogger(__name__)


def with_progress(arrivals: Iterator[list[Result]], total: int) -> Generator[list[Result]]:
    console = Console(stderr=True)
    shown = console.is_terminal and logger.isEnabledFor(logging.INFO)
    columns = (BarColumn(), MofNCompleteColumn(), TimeElapsedColumn(), TextColumn("{task.description}"))
    bar = Progress(
        *columns,
        console=console,
        auto_refresh=False,
        transient=True,
        redirect_stdout=False,
        redirect_stderr=False,
    )
    line = bar.add_task("", total=total)
    start = last = time.monotonic()
    done = 0
    try:
        if shown:
            bar.start()
        for results in arrivals:
            done += len(results)
            if (now := time.monotonic()) - last > (0.2 if shown else 60):
                last = now
                left = (
                    f"about {timedelta(seconds=round((now - start) * (total / done - 1)))} left"
                    if done
                    else ""
                )
                if shown:
                    bar.update(line, completed=done, description=left, refresh=True)
                else:
                    logger.info("%s of %s tasks done%s.", f"{done:,}", f"{total:,}", left and f", {left}")
            yield results
    finally:
        if shown:
            bar.stop()
