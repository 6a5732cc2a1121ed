"""One table set up as a study of one selector and one model, on whose splits steps can be run."""

from __future__ import annotations

import logging
from collections.abc import Iterable
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
from joblib import cpu_count
from threadpoolctl import threadpool_limits

from fsbench.advice.evaluation.fold_task import Done, Step, run_step
from fsbench.advice.options import Question
from fsbench.core.dataset import Dataset
from fsbench.core.splits import Splits, Splitter
from fsbench.data.spec import DataSpec
from fsbench.errors import FsbenchError
from fsbench.execution.local.pool import run_locally
from fsbench.execution.progress import with_progress
from fsbench.execution.tasks import Batch, Task
from fsbench.study.config.compatibility import check_methods
from fsbench.study.config.methods import ModelRecipe
from fsbench.study.config.model import Config, DatasetConfig, Settings
from fsbench.study.planning.datasets import admit

logger = logging.getLogger(__name__)

_FOLDS, _FOLDS_BY_MODEL = 10, {"lightgbm": 5}
_CELLS_WORTH_WORKERS, _CELLS_WORTH_WORKERS_IF_COMPILED = 4000, 50_000


@dataclass(frozen=True, eq=False)
class Bench:
    dataset: Dataset
    question: Question
    model: ModelRecipe
    splitter: Splitter
    settings: Settings
    warnings: list[str] = field(default_factory=list)  # those that steps have raised so far

    @classmethod
    def set_up(cls, dataset: Dataset, question: Question) -> Bench:
        """Refuses methods that cannot take the table, and logs what is wrong with it."""
        model, selector = question.model_for(dataset), question.selector
        splitter = Splitter(folds=_FOLDS_BY_MODEL.get(model.name, _FOLDS))
        settings = Settings(question.seed, question.search_metric(dataset))
        entry = DatasetConfig(DataSpec("", target=dataset.target), question.sizes, splitter)
        sized = [replace(selector, own_k=size) for size in question.sizes] if selector.own_k else [selector]
        config = Config(dataset.name, settings, [entry], sized, [model], selector.label, [])
        check_methods(config, [(entry, dataset)])
        return cls(admit(dataset, entry, config, []), question, model, splitter, settings)

    @cached_property
    def splits(self) -> Splits:
        return self.splitter.splits(self.dataset, self.settings.seed, 0)

    @cached_property
    def test_rows(self) -> list[np.ndarray]:
        return [test for _, test in self.splits]

    def run(self, step: Step, folds: Iterable[int]) -> list[Any]:
        """The step's value on each of the folds."""
        data, selector, work = self.dataset, self.question.selector, partial(run_step, step)
        tasks = [Task(str(fold), selector, self.model, None, fold) for fold in folds]
        batches = [Batch(data.name, self.splitter, self.settings, 0, [task]) for task in tasks]
        if self._jobs() > 1:
            arrivals = run_locally(batches, {data.name: data}, self._jobs(), work)
        else:
            arrivals = (list(work(batch, data)) for batch in batches)
        done: dict[str, Done] = {}
        with threadpool_limits(1), closing(arrivals), closing(with_progress(arrivals, len(tasks))) as watched:
            for result in (result for arrived in watched for result in arrived):
                if not isinstance(result, Done):
                    raise FsbenchError(f'"{selector.label}" with "{self.model.label}" failed: {result.error}')
                done[result.key] = result
        for warning in (warning for task in tasks for warning in done[task.key].warnings):
            self._warn_once(" ".join(warning.split()))
        return [done[task.key].value for task in tasks]

    def _jobs(self) -> int:
        enough = _CELLS_WORTH_WORKERS_IF_COMPILED if self.model.build().compiled else _CELLS_WORTH_WORKERS
        return self.question.jobs or (cpu_count() if self.dataset.columns.size > enough else 1)

    def _warn_once(self, warning: str) -> None:
        if warning not in self.warnings:
            self.warnings.append(warning)
            logger.warning("%s", warning)
