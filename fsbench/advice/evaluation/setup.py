"""A question applied to one table: its model, metrics and splits, and the runner of work on those splits."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from joblib import cpu_count

from fsbench.advice.evaluation import by_target
from fsbench.advice.evaluation.cv_scores import HeldOutRows
from fsbench.advice.options import Question
from fsbench.core.constraints import Constraints
from fsbench.core.dataset import Dataset
from fsbench.core.splits import Splitter
from fsbench.core.user_splits import user_splitter
from fsbench.execution.checks import admit, check_methods
from fsbench.execution.context import make_problem
from fsbench.execution.progress import ProgressBar
from fsbench.execution.recipes import MetricRecipe, ModelRecipe
from fsbench.execution.resolve import metric_recipe
from fsbench.execution.runner import FoldRunner
from fsbench.execution.tasks import FoldFunction
from fsbench.models.base import Model
from fsbench.models.boosting import LightGBM
from fsbench.models.metrics import Metric, make_metric
from fsbench.selectors.auto import Auto
from fsbench.selectors.auto.curve import has_curve
from fsbench.selectors.auto.scoring import SplitScores
from fsbench.selectors.choose import choose
from fsbench.selectors.controls import FixedFeatures

_FOLDS, _FOLDS_IF_COSTLY = 10, 5
_CELLS_WORTH_WORKERS, _CELLS_WORTH_WORKERS_IF_COMPILED = 4000, 50_000


@dataclass(frozen=True, eq=False)
class Setup:
    """Use it in a `with` block, which keeps the workers alive from one round of work to the next."""

    dataset: Dataset
    question: Question
    model_recipe: ModelRecipe
    splitter: Splitter
    progress: ProgressBar  # shown only while it is entered

    @classmethod
    def of(cls, dataset: Dataset, question: Question) -> Setup:
        """Refuse methods, rules and splits that do not fit the table."""
        recipe = question.model_for(dataset)
        check_methods(dataset, [question.selector], [recipe], question.sizes)
        setup = cls(dataset, question, recipe, _splitter(dataset, question, recipe.build()), ProgressBar(1))
        _ = setup.metric  # building the metric checks it
        setup.constraints.check(max(setup.counts, default=None))
        if isinstance(selector := question.selector.build(), FixedFeatures):
            choose(selector, make_problem(dataset, (question.seed,)), None)  # refuses a faulty list
        return setup

    def admitted(self) -> Setup:
        """The same, with warnings about the splits and the metric added to the table's. All are logged."""
        more = by_target.metric_warnings(self.dataset, self.metric, self.question)
        return replace(self, dataset=admit(self.dataset, self.splitter, self.question.sizes, more))

    def __enter__(self) -> Setup:
        self.runner.__enter__()
        return self

    def __exit__(self, *details: object) -> None:
        self.runner.__exit__(*details)

    @cached_property
    def model(self) -> Model:
        return self.model_recipe.build()

    @cached_property
    def constraints(self) -> Constraints:
        return Constraints(self.dataset)

    @cached_property
    def counts(self) -> tuple[int, ...]:
        """The sizes that were asked for, ascending. They leave out the columns that are always kept."""
        n_units = len(np.unique(self.constraints.units))
        return tuple(sorted({count for size in self.question.sizes if (count := size.count(n_units))}))

    @cached_property
    def uses_size_curve(self) -> bool:
        """Whether one cross-validation both picks the size and scores it, so that no folds are nested."""
        selector = self.question.selector
        return selector.name == Auto.name and selector.judge is None and has_curve(self.model, self.dataset)

    @cached_property
    def metric(self) -> Metric:
        """The metric in which the JSON's `estimate` is given."""
        given = self.question.metric
        return given.build(self.dataset) if given else make_metric(self.dataset.outcome.default_metric)

    @cached_property
    def lead(self) -> Metric:
        """The metric that decides between sizes, and that people are shown."""
        if self.question.metric or not (self.uses_size_curve or by_target.is_imbalanced(self.dataset)):
            return self.metric
        preferred = make_metric(self.dataset.outcome.deployed_metric)
        return preferred if np.isfinite(self.rows.baseline.per_fold(preferred)).sum() > 1 else self.metric

    @cached_property
    def rows(self) -> HeldOutRows:
        truth = self.dataset if self.metric.is_users else self.dataset.with_features(np.arange(0))
        splits = self.splitter.splits(self.dataset, self.question.seed, 0)
        is_pooled = SplitScores(truth, splits, self.metric).pooled
        if is_pooled and self.question.metric and (self.splitter.pairs or self.splitter.column):
            # Users who name both the metric and the splits get scikit-learn's mean, where there is one.
            baseline = HeldOutRows(truth, splits).baseline
            is_pooled = not np.isfinite(baseline.per_fold(self.metric)).all()
        pooled = {self.metric.name} if is_pooled else set()
        default = make_metric(self.dataset.outcome.default_metric)
        if default.name != self.metric.name and SplitScores(truth, splits, default).pooled:
            pooled.add(default.name)
        return HeldOutRows(truth, splits, frozenset(pooled))

    @cached_property
    def runner(self) -> FoldRunner:
        question = self.question
        return FoldRunner(
            self.dataset,
            self.splitter,
            question.selector,
            self.model_recipe,
            self._search_metric(),
            question.seed,
            question.jobs or self._default_jobs(),
        )

    def size_of(self, features: np.ndarray) -> int:
        """A list's size as k counts it: without the always-kept columns, and with a group as one."""
        return self.constraints.size(np.flatnonzero(np.isin(self.dataset.candidates, features)))

    def run(self, calls: Sequence[tuple[FoldFunction, int]], share: float) -> list[Any]:
        """Each function's value on its fold. Together they move the progress bar by `share`."""
        return self.runner.run(calls, self.progress, share / max(len(calls), 1))

    def _search_metric(self) -> MetricRecipe:
        return self.question.metric or metric_recipe(by_target.search_metric(self.dataset, self.model))

    def _default_jobs(self) -> int:
        enough = _CELLS_WORTH_WORKERS_IF_COMPILED if self.model.compiled else _CELLS_WORTH_WORKERS
        return cpu_count() if self.dataset.columns.size > enough else 1


def _splitter(dataset: Dataset, question: Question, model: Model) -> Splitter:
    if dataset.fold_ids is not None:
        return Splitter(column=dataset.roles["fold"])
    if question.cv is not None:
        return user_splitter(question.cv, dataset, question.seed)
    return Splitter(folds=_FOLDS_IF_COSTLY if model.is_users or isinstance(model, LightGBM) else _FOLDS)
