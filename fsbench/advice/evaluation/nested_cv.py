"""Nested cross-validation, for any selector: it selects anew in every fold, and once on all rows."""

from functools import partial

import numpy as np

from fsbench.advice.evaluation.decision import negligible_loss
from fsbench.advice.evaluation.fold_work import Choice, choose_columns
from fsbench.advice.evaluation.setup import Setup
from fsbench.advice.evaluation.trial import Trial, cross_validate, smallest_within
from fsbench.execution.tasks import ALL_ROWS

_SIZES = (1, 2, 3, 4, 5, 6, 8, 10, 15, 20, 30, 50, 100)
_FEW_SIZES, _COSTLY_CELLS = (1, 2, 3, 5, 10, 20, 30), 200_000
_FINE_SIZES = (*range(1, 13), 15, 20, 25, 30, 40, 50, 70, 100, 200, 500)


def run_nested(setup: Setup, with_curve: bool = True) -> Trial:
    dataset, counts, within = setup.dataset, setup.counts, setup.question.within
    sizes = _curve_sizes(setup) if len(counts) < 2 and (with_curve or within is not None) else ()
    work = partial(choose_columns, counts or (None,), max(sizes, default=0))
    choices: list[Choice] = setup.run([(work, n) for n in (ALL_ROWS, *range(len(setup.rows.splits)))], 0.6)
    final = choices[0]

    # Each list is the subset from all rows, followed by the subset of each fold.
    selected = [[choice.selections[n].features for choice in choices] for n in range(len(final.selections))]
    if sizes and not counts:
        sizes += (setup.size_of(selected[0][0]),)
    prefixes = [
        [_prefix(setup, choice.ranked, size) for choice in choices]
        for size in sizes
        if size and all(size <= setup.size_of(choice.ranked) for choice in choices)
    ]
    lists = [*selected, *prefixes, [final.order] * len(choices)]
    scored = cross_validate(setup, [(features, subsets) for features, *subsets in lists], 0.4)

    # A selector that sizes its own subset keeps other numbers of columns in other folds, so its score is
    # no point of the curve.
    asked, everything = scored[: len(selected)], scored[-1]
    points = [*scored[len(selected) : -1], *(asked if counts else []), everything]
    curve = [point for _, point in sorted({len(point.features): point for point in points}.items())]
    if within is not None and not counts:
        asked = (curve[:-1] if dataset.rules else curve) or asked
    return Trial(
        setup,
        smallest_within(setup, asked),
        curve,
        final.order,
        final.scores,
        final.score_kind,
        negligible_loss(setup, everything.scores),
        final.selections[-1].q_values,
    )


def _curve_sizes(setup: Setup) -> tuple[int, ...]:
    dataset = setup.dataset
    sizes: tuple[int, ...] = _SIZES
    if setup.question.within is not None or (len(dataset.candidates) <= 12 and not setup.model.is_users):
        sizes = _FINE_SIZES
    elif setup.model.is_users or (dataset.columns.size > _COSTLY_CELLS and not setup.model.compiled):
        sizes = _FEW_SIZES
    most = min(setup.constraints.largest_size, len(dataset.candidates) - 1)
    return tuple(size for size in sizes if size <= most)


def _units(setup: Setup, features: np.ndarray) -> np.ndarray:
    """A number per feature after those that are always kept. The columns of a group share theirs."""
    dataset = setup.dataset
    return setup.constraints.units[np.searchsorted(dataset.candidates, features[len(dataset.kept) :])]


def _prefix(setup: Setup, ranked: np.ndarray, count: int) -> np.ndarray:
    """The first `count` columns or groups, after those that are always kept."""
    starts = np.sort(np.unique(_units(setup, ranked), return_index=True)[1])
    return ranked if count >= len(starts) else ranked[: len(setup.dataset.kept) + starts[count]]
