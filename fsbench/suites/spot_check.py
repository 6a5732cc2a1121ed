"""Recomputing a few stored results on the user's machine, before the rest are trusted."""

import math
import random
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from threadpoolctl import threadpool_limits

from fsbench.core.dataset import Dataset
from fsbench.core.stopwatch import cpu_time
from fsbench.execution.run_task import run_batch
from fsbench.execution.tasks import Batch
from fsbench.execution.warm_up import warm_up
from fsbench.store.records import Cell, Result

_OF_THE_REFERENCE, _OF_THE_OTHERS = 4, 6
_TOLERANCE = 1e-6


class SpotCheck(NamedTuple):
    checked: int
    differing: list[Cell]
    reference_seconds: float  # the reference selector's mean time to select, as estimated for this machine


def spot_check(
    stored: Mapping[Cell, Result], batches: Sequence[Batch], datasets: Mapping[str, Dataset], reference: str
) -> SpotCheck:
    """`stored` holds times as multiples of the reference's mean time. The sample is the same in every run."""
    cells = list(stored)
    random.Random(0).shuffle(cells)
    timed = [cell for cell in cells if cell.selector == reference][:_OF_THE_REFERENCE]
    quick = {c.selector: c for c in cells if c.selector != reference and stored[c].total_seconds < 2}
    sample = [*timed, *list(quick.values())[:_OF_THE_OTHERS]]
    singles = {
        task.key: replace(batch, tasks=[task])
        for batch in batches
        for task in batch.tasks
        if any(task.key == stored[cell].key for cell in sample)
    }
    anew = {result.key: result for result in run_here(list(singles.values()), datasets)}
    differing = [cell for cell in sample if not _agrees(anew[stored[cell].key], stored[cell])]
    seconds = sum(anew[stored[cell].key].select_seconds for cell in timed)
    multiples = sum(stored[cell].select_seconds for cell in timed)
    return SpotCheck(len(sample), differing, seconds / multiples if multiples else 1.0)


def run_here(batches: Sequence[Batch], datasets: Mapping[str, Dataset]) -> Iterator[Result]:
    """Run tasks in this process and time them by CPU time, which a busy machine does not inflate."""
    warm_up(batches)
    with threadpool_limits(1), cpu_time():
        for batch in batches:
            yield from run_batch(batch, datasets[batch.dataset])


def _agrees(anew: Result, stored: Result) -> bool:
    return anew.features == stored.features and all(
        (again := anew.metrics.get(name)) is not None and math.isclose(again, value or 0, rel_tol=_TOLERANCE)
        for name, value in stored.metrics.items()
    )
