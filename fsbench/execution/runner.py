"""The task runner's two entry points: batches of tasks for a study, and functions over folds for `select`."""

import logging
from collections.abc import Generator, Iterable, Mapping, Sequence
from contextlib import ExitStack, closing
from functools import cached_property
from typing import Any

from joblib import cpu_count
from threadpoolctl import threadpool_limits

from fsbench.core.dataset import Dataset
from fsbench.core.splits import Splits, Splitter
from fsbench.errors import FsbenchError
from fsbench.execution.dask.client import run_on_cluster
from fsbench.execution.local.pool import LocalPool
from fsbench.execution.progress import ProgressBar
from fsbench.execution.recipes import MetricRecipe, ModelRecipe, SelectorRecipe
from fsbench.execution.run_task import run_batch
from fsbench.execution.settings import Settings
from fsbench.execution.tasks import ALL_ROWS, Batch, FoldFunction, Returned, Task
from fsbench.store.records import Result

__all__ = ["ALL_ROWS", "FoldRunner", "execute"]

logger = logging.getLogger(__name__)


def execute(
    batches: Sequence[Batch],
    datasets: Mapping[str, Dataset],
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Generator[list[Result]]:
    """Run the batches on `jobs` local workers, or on a Dask cluster, and show the progress.

    Yields results as they arrive, and an empty list now and then while none do.
    """
    if not batches:
        return
    with ExitStack() as stack:
        if scheduler:
            arrivals = run_on_cluster(batches, datasets, scheduler)
        else:
            arrivals = stack.enter_context(closing(LocalPool(jobs or cpu_count()))).run(batches, datasets)
        bar = stack.enter_context(ProgressBar(sum(len(batch.tasks) for batch in batches), "tasks"))
        for results in stack.enter_context(closing(arrivals)):
            bar.advance(len(results))
            yield results


class FoldRunner:
    """Runs functions on the folds of one dataset. Each function is given a `FoldContext`.

    With one job they run in this process. Otherwise they must be picklable, and inside a `with` block the
    workers and their copies of the dataset last from one call to the next.

    Attributes
    ----------
    warnings : list of str
        The Python warnings that the functions have raised so far. Each is logged once, not once per fold.
    """

    def __init__(
        self,
        dataset: Dataset,
        splitter: Splitter,
        selector: SelectorRecipe,
        model: ModelRecipe,
        metric: MetricRecipe,
        seed: int = 0,
        jobs: int = 1,
    ) -> None:
        self.dataset, self.splitter, self.seed, self.jobs = dataset, splitter, seed, jobs
        self.selector, self.model, self.metric = selector, model, metric
        self.warnings: list[str] = []
        self._pool: LocalPool | None = None

    def __enter__(self) -> "FoldRunner":
        self._pool = LocalPool(self.jobs)
        return self

    def __exit__(self, *_: object) -> None:
        pool, self._pool = self._pool, None
        if pool:
            pool.close()

    @cached_property
    def splits(self) -> Splits:
        return self.splitter.splits(self.dataset, self.seed, 0)

    def map(
        self,
        function: FoldFunction,
        folds: Iterable[int],
        progress: ProgressBar | None = None,
        weight: float = 1.0,
    ) -> list[Any]:
        """The function's value on each of the folds, among which may be `ALL_ROWS`."""
        return self.run([(function, fold) for fold in folds], progress, weight)

    def run(
        self,
        calls: Sequence[tuple[FoldFunction, int]],
        progress: ProgressBar | None = None,
        weight: float = 1.0,
    ) -> list[Any]:
        """Each function's value on its fold. Each call advances `progress` by `weight` in all."""
        settings = Settings(self.seed)
        tasks = [
            Task(str(number), self.selector, self.model, None, fold, function=function)
            for number, (function, fold) in enumerate(calls)
        ]
        batches = [
            Batch(self.dataset.name, self.splitter, settings, 0, [task], self.metric, self.dataset.task)
            for task in tasks
        ]
        shares, done = dict.fromkeys((task.key for task in tasks), 0.0), dict[str, Returned]()
        with ExitStack() as stack:
            bar = progress or stack.enter_context(ProgressBar(len(tasks) * weight))

            def advance(key: str, share: float) -> None:
                gain = max(min(share, 1) - shares[key], 0)
                shares[key] += gain
                bar.advance(gain * weight)

            if self.jobs > 1:
                pool = self._pool or stack.enter_context(closing(LocalPool(self.jobs)))
                arrivals = pool.run(batches, {self.dataset.name: self.dataset}, advance)
            else:
                stack.enter_context(threadpool_limits(1))
                arrivals = (list(run_batch(batch, self.dataset, advance)) for batch in batches)
            for result in (
                result for results in stack.enter_context(closing(arrivals)) for result in results
            ):
                if not isinstance(result, Returned):
                    raise FsbenchError(
                        f'"{self.selector.label}" with "{self.model.label}" failed: {result.error}'
                    )
                done[result.key] = result
                advance(result.key, 1)
        for warning in (warning for task in tasks for warning in done[task.key].warnings):
            self._warn_once(" ".join(warning.split()))
        return [done[task.key].value for task in tasks]

    def _warn_once(self, warning: str) -> None:
        if warning not in self.warnings:
            self.warnings.append(warning)
            logger.warning("%s", warning)
