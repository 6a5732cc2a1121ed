"""Selecting anew in every fold, and once on all rows: the size curve, and the subset that is picked."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from fsbench.advice.evaluation.cv_scores import CrossValidated
from fsbench.advice.evaluation.fold_task import Choice, choose_and_test
from fsbench.advice.evaluation.setup import Setup
from fsbench.execution.tasks import ALL_ROWS
from fsbench.models.metrics import METRICS

_SIZES = (1, 2, 3, 4, 5, 6, 8, 10, 15, 20, 30, 50, 100)
_FEW_SIZES, _COSTLY_CELLS = (1, 2, 3, 5, 10, 20, 30), 200_000
_FINE_SIZES = (*range(1, 13), 15, 20, 25, 30, 40, 50, 70, 100, 200, 500)


@dataclass(frozen=True)
class Trial:
    setup: Setup
    lead: str  # the metric that people are shown
    final: Choice  # from all rows
    features: np.ndarray  # the answer
    subsets: list[np.ndarray]  # what the same rule chose in each fold
    selected: CrossValidated
    curve: dict[int, CrossValidated]  # by ascending size, up to all the columns
    nothing: CrossValidated  # guessing, with no column

    @property
    def everything(self) -> CrossValidated:
        return self.curve[self.setup.dataset.n_features]


def run_nested(setup: Setup, with_curve: bool = True) -> Trial:
    question, dataset = setup.question, setup.dataset
    counts = _counts(setup)
    sizes = _curve_sizes(setup) if len(counts) == 1 and (with_curve or question.within is not None) else ()
    final, *folds = setup.runner.map(
        partial(choose_and_test, counts, sizes), [ALL_ROWS, *range(len(setup.test_rows))]
    )
    held_out = partial(CrossValidated, dataset, setup.test_rows)
    curve = {size: held_out([fold.by_size[size] for fold in folds]) for size in sorted(final.by_size)}
    lead = question.lead_metric(dataset)
    if not question.metric and len(curve[dataset.n_features].values(lead)) < 2:
        lead = question.metric_for(dataset)
    nothing = held_out([fold.by_size[0] for fold in folds])
    if counts == (None,) and question.within is None:
        features, subsets = final.selection.features, [fold.choice.selection.features for fold in folds]
        selected = held_out([fold.selected for fold in folds])
        if 0 < len(features) < dataset.n_features:
            curve = dict(sorted((curve | {len(features): selected}).items()))
            final.by_size[len(features)] = features
        return Trial(setup, lead, final, features, subsets, selected, curve, nothing)
    offered = [len(dataset.kept) + count for count in counts if count] or list(curve)
    size = _smallest_within({size: curve[size] for size in offered}, lead, question.within or 0)
    subsets = [fold.choice.by_size[size] for fold in folds]
    return Trial(setup, lead, final, final.by_size[size], subsets, curve[size], curve, nothing)


def _counts(setup: Setup) -> tuple[int | None, ...]:
    counts = {size.count(len(setup.dataset.candidates)) for size in setup.question.sizes}
    return tuple(sorted(counts, key=lambda count: count or 0))


def _curve_sizes(setup: Setup) -> tuple[int, ...]:
    dataset = setup.dataset
    counts: tuple[int, ...] = _SIZES
    if setup.question.within is not None or len(dataset.candidates) <= 12:
        counts = _FINE_SIZES
    elif dataset.columns.size > _COSTLY_CELLS and not setup.model.build().compiled:
        counts = _FEW_SIZES
    return tuple(len(dataset.kept) + count for count in counts if count < len(dataset.candidates))


def _smallest_within(curve: dict[int, CrossValidated], metric: str, within: float) -> int:
    means = {size: scores.mean(metric) for size, scores in curve.items()}
    merits = {size: METRICS[metric].direction * (mean or 0) for size, mean in means.items()}
    return min(size for size, merit in merits.items() if merit >= max(merits.values()) - within - 1e-12)
