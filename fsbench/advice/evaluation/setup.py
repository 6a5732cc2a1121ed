"""A question applied to one table: its model, its splits, and the runner of work on those splits."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from joblib import cpu_count

from fsbench.advice.options import Question
from fsbench.core.dataset import Dataset
from fsbench.core.splits import Splitter
from fsbench.execution.checks import admit, check_methods
from fsbench.execution.recipes import ModelRecipe
from fsbench.execution.resolve import metric_recipe
from fsbench.execution.runner import FoldRunner

_FOLDS, _FOLDS_BY_MODEL = 10, {"lightgbm": 5}
_CELLS_WORTH_WORKERS, _CELLS_WORTH_WORKERS_IF_COMPILED = 4000, 50_000


@dataclass(frozen=True, eq=False)
class Setup:
    dataset: Dataset
    question: Question
    model: ModelRecipe
    splitter: Splitter

    @classmethod
    def of(cls, dataset: Dataset, question: Question) -> Setup:
        """Refuse methods that cannot take the table, and log what is wrong with the table."""
        model = question.model_for(dataset)
        splitter = Splitter(folds=_FOLDS_BY_MODEL.get(model.name, _FOLDS))
        check_methods(dataset, [question.selector], [model], question.sizes)
        return cls(admit(dataset, splitter, question.sizes), question, model, splitter)

    @cached_property
    def runner(self) -> FoldRunner:
        question, metric = self.question, metric_recipe(self.question.search_metric(self.dataset))
        return FoldRunner(
            self.dataset, self.splitter, question.selector, self.model, metric, question.seed, self._jobs()
        )

    @cached_property
    def test_rows(self) -> list[np.ndarray]:
        return [test for _, test in self.runner.splits]

    def _jobs(self) -> int:
        enough = _CELLS_WORTH_WORKERS_IF_COMPILED if self.model.build().compiled else _CELLS_WORTH_WORKERS
        return self.question.jobs or (cpu_count() if self.dataset.columns.size > enough else 1)
