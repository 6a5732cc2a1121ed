"""Selecting and cross-validating: on `auto`'s size curve where that applies, or else with nested folds."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Any, cast

import numpy as np

from fsbench.advice.evaluation.cv_scores import CrossValidated
from fsbench.advice.evaluation.fold_work import run_steps
from fsbench.advice.evaluation.nested_cv import run_nested
from fsbench.advice.evaluation.setup import Setup
from fsbench.advice.evaluation.trial import Candidate, Trial, no_optimism, smallest_within
from fsbench.execution.context import make_problem
from fsbench.execution.resolve import metric_recipe
from fsbench.selectors.auto import Auto
from fsbench.selectors.auto.curve import Job, Point, SizeCurve, size_curve
from fsbench.selectors.auto.trials import Rankings, Trials
from fsbench.selectors.problem import Problem


def select_columns(setup: Setup, with_curve: bool = True, rankings: Rankings | None = None) -> Trial:
    """Either route moves the progress bar by 1."""
    return _from_size_curve(setup, rankings) if setup.uses_size_curve else run_nested(setup, with_curve)


def _from_size_curve(setup: Setup, rankings: Rankings | None) -> Trial:
    dataset, question, lead, jobs = setup.dataset, setup.question, setup.lead, _JobRunner(setup)
    problem, margins = _problem(setup), cast(Auto, question.selector.build()).margins
    curve = size_curve(problem, setup.counts, jobs.run, margins, lead.name in setup.rows.pooled, rankings)
    setup.progress.advance(1 - jobs.done)
    points = [*curve.points.values(), curve.everything]
    by_size = {len(point.features): _candidate(setup, point) for point in points}

    def candidate(point: Point) -> Candidate:
        return by_size[len(point.features)]

    optimism: Callable[..., float] = cache(curve.optimism)
    chosen = candidate(curve.recommended)
    if setup.counts:
        chosen = smallest_within(setup, [candidate(curve.at(count)) for count in setup.counts])
        optimism = no_optimism
    elif question.within is not None:
        allowed = curve.points.values() if dataset.rules else points
        chosen, optimism = smallest_within(setup, list(map(candidate, allowed))), no_optimism
    by_rank = 1 / (1 + np.argsort(curve.order[~np.isin(curve.order, dataset.kept)]))
    return Trial(
        setup,
        chosen,
        [by_size[size] for size in sorted(by_size)],
        curve.order,
        setup.constraints.spread(by_rank),
        f"{question.selector.label} score",
        curve.margin,
        cautious=candidate(curve.cautious),
        optimism=optimism,
        size_curve=curve,
    )


def under_other_rules(setup: Setup, curve: SizeCurve) -> Callable[[int], Candidate]:
    """A function that cuts the curve's rankings to a size under the rules of `setup`, and scores the cut."""
    trials = Trials(_problem(setup), curve.everything.scorer, _JobRunner(setup).run, curve.rankings)
    return lambda size: _candidate(setup, trials.exactly(curve.path, [size])[0])


def _problem(setup: Setup) -> Problem:
    seed, splits = (setup.question.seed,), list(setup.rows.splits)
    return make_problem(setup.dataset, seed, setup.model, setup.lead, splits)


def _candidate(setup: Setup, point: Point) -> Candidate:
    pseudo_values = {setup.lead.name: setup.lead.direction * point.merits}
    return Candidate(point.features, point.subsets, CrossValidated(setup.rows, point.folds, pseudo_values))


class _JobRunner:
    """Runs the size curve's jobs on the task runner, with one task for each split."""

    def __init__(self, setup: Setup) -> None:
        self._setup, self.done = setup, 0.0
        self._metric = setup.question.metric or metric_recipe(setup.lead.name)

    def run(self, jobs: Sequence[Job], done: float) -> list[Any]:
        splits = list(dict.fromkeys(job.split for job in jobs))
        steps = {split: [job.step for job in jobs if job.split == split] for split in splits}
        calls = [(partial(run_steps, steps[split], self._metric), split) for split in splits]
        results = dict(zip(splits, map(iter, self._setup.run(calls, done - self.done)), strict=True))
        self.done = done
        return [next(results[job.split]) for job in jobs]
