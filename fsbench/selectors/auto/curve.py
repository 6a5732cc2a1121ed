"""The size curve: the cross-validated score of each number of columns, and the lists chosen from it.

Each fold ranks the columns from its own training rows, along one or two paths. The model is scored on the
fold's held-out rows with the best few columns, at growing sizes, until the curve is flat. The recommended
size is the smallest whose loss against the best is too small to matter. The folds vote on which columns fill
it. A bootstrap of the same scores removes the bias of having chosen, so no fold is nested in another.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from fsbench.core.dataset import Dataset
from fsbench.core.splits import Split
from fsbench.models.base import Model
from fsbench.models.boosting import LightGBM
from fsbench.models.metrics import Metric, make_metric
from fsbench.selectors.auto.paths import FULL_ELIMINATION
from fsbench.selectors.auto.scoring import SplitScores
from fsbench.selectors.auto.size_rule import Margins, SizeRule, rules_out_loss, shows_loss
from fsbench.selectors.auto.trials import Job, Point, Rankings, Runner, Trials
from fsbench.selectors.problem import Problem

__all__ = ["Job", "Margins", "Point", "SizeCurve", "best_order", "has_curve", "size_curve"]

_FIRST_SIZES, _FIRST_SIZES_IF_COSTLY = (1, 2, 3, 4, 6, 8), (2, 4, 8)
_LATER_SIZES = (12, 16, 24, 32, 48, 64)  # beyond these, and for a costly model, sizes double
_FINEST_STEP = 1.3  # sizes that differ by less than this factor have no size tried between them
_COSTLY_SUBSETS, _FEWEST_COSTLY_SUBSETS, _MOST_COSTLY_FITS = 14, 8, 100


def has_curve(model: Model, dataset: Dataset) -> bool:
    """Whether `auto` uses the size curve. The other built-in classifiers get the stepwise search."""
    return model.additive or model.is_users or not dataset.classes


@dataclass(frozen=True, eq=False)
class SizeCurve:
    """The outcome of `size_curve`. Features are positions in the whole table, with the always-kept first."""

    trials: Trials
    compared: list[tuple[str, int]]  # the path and size of each subset among which the choice is made
    everything: Point  # all the columns, whatever the rules
    baseline: Point  # no column
    margins: Margins
    problem: Problem
    asked: dict[int, Point] = field(default_factory=dict)  # at the sizes that the caller named

    @cached_property
    def _rule(self) -> SizeRule:
        paths, sizes = zip(*self.compared, strict=True)
        merits = np.array([self.trials.points[key].merits for key in self.compared])
        numbers = np.unique(paths, return_inverse=True)[1]
        baseline, everything = (float(point.merits.mean()) for point in (self.baseline, self.everything))
        leaves_only_noise = np.array([self.trials.leaves_only_noise(key) for key in self.compared])
        return SizeRule(merits, numbers, np.array(sizes), baseline, everything, leaves_only_noise)

    @property
    def path(self) -> str:
        return self.compared[self._rule.best()][0]

    @property
    def recommended_size(self) -> int:
        """Counted as k is: without the always-kept columns, and with a group of columns as one."""
        return self.compared[self._rule.shortest(self.margins.recommended)][1]

    @property
    def cautious_size(self) -> int:
        return self.compared[self._rule.shortest(self.margins.cautious)][1]

    @property
    def recommended(self) -> Point:
        """The shortest list whose loss is too small to matter."""
        return self.trials.points[self.path, self.recommended_size]

    @property
    def cautious(self) -> Point:
        """The shortest list with next to no loss."""
        return self.trials.points[self.path, self.cautious_size]

    def at(self, k: int) -> Point:
        """The point of a size that was asked for."""
        return self.asked[min(k, self.problem.constraints.largest_size)]

    @property
    def points(self) -> dict[int, Point]:
        """The best path's points, by their number of features, ascending."""
        own = [point for (path, _), point in self.trials.points.items() if path == self.path]
        own += [self.cautious, self.recommended, *self.asked.values()]
        by_length = {len(point.features): point for point in own}
        return dict(sorted(by_length.items()))

    @property
    def order(self) -> np.ndarray:
        """Every feature, best first."""
        return self.problem.constraints.placed(self.trials.orders[self.path].order)

    @property
    def margin(self) -> float:
        """The loss that is too small to matter, in the metric's units."""
        return self._rule.margin(self.margins.recommended)

    @property
    def cautious_margin(self) -> float:
        return self._rule.margin(self.margins.cautious)

    @property
    def metric(self) -> Metric:
        return self.everything.scorer.metric

    @property
    def splits(self) -> list[Split]:
        return self.trials.splits

    @property
    def rankings(self) -> Rankings:
        return self.trials.rankings

    @property
    def n_subsets(self) -> int:
        """How many subsets the model was fitted on in each fold. The quick models that rank do not count."""
        return self.trials.n_fits // len(self.splits)

    def optimism(self, metric: Metric | None = None, cautious: bool = False) -> float:
        """By how much the recommended or cautious point's score is too good, for having been chosen."""
        merits = self._rule.scores
        if metric is not None and metric.name != self.metric.name:
            scorer = SplitScores(self.problem.training.train, self.splits, metric)
            merits = np.array(
                [replace(self.trials.points[key], scorer=scorer).merits for key in self.compared]
            )
        return self._rule.optimism(self.margins.cautious if cautious else self.margins.recommended, merits)


def size_curve(
    problem: Problem,
    sizes: Iterable[int] = (),
    run: Runner | None = None,
    margins: Margins = Margins(),  # noqa: B008
    pooled: bool | None = None,
    rankings: Rankings | None = None,
) -> SizeCurve:
    """Rank and score on the problem's inner splits, and choose the sizes.

    `sizes` are scored too, but play no part in the choice. `pooled` is as in `SplitScores`. `rankings` are
    those of an earlier curve on the same splits, whose rules may differ.
    """
    trials = _trials(problem, run, pooled, rankings)
    everything = trials.fixed(np.arange(problem.training.train.n_features))
    baseline = trials.fixed(np.arange(0))
    asked = sorted({min(size, problem.constraints.largest_size) for size in sizes})
    curve = _climb(SizeCurve(trials, [], everything, baseline, margins, problem), len(asked))
    if FULL_ELIMINATION not in trials.orders and _quick_trees_missed_an_interaction(curve):
        trials.add_path(FULL_ELIMINATION)
        curve = _climb(curve, len(asked))
    return replace(curve, asked=dict(zip(asked, trials.exactly(curve.path, asked), strict=True)))


def best_order(problem: Problem) -> tuple[np.ndarray, int]:
    """The candidates along the best path, and how many subsets were scored to find that path."""
    trials = _trials(problem)
    if len(trials.orders) == 1:
        return next(iter(trials.orders.values())).order, 0
    curve = size_curve(problem, rankings=trials.rankings)
    return curve.trials.orders[curve.path].order, curve.n_subsets


def _trials(
    problem: Problem, run: Runner | None = None, pooled: bool | None = None, rankings: Rankings | None = None
) -> Trials:
    data = problem.training.train
    metric = make_metric(problem.metric or data.outcome.deployed_metric)
    return Trials(problem, SplitScores(data, problem.validation.splits, metric, pooled), run, rankings)


def _climb(curve: SizeCurve, n_reserved: int) -> SizeCurve:
    """Score the first sizes, raise the size until the curve is flat, and then fill in below the choice.

    A costly model compares the paths at the first sizes only, and stops when its fits are used up.
    """
    trials, problem = curve.trials, curve.problem
    assert problem.model is not None
    is_costly, largest, paths = not problem.model.additive, _largest_size(curve), list(trials.orders)
    most_subsets = np.inf
    if is_costly:
        affordable = min(_COSTLY_SUBSETS, _MOST_COSTLY_FITS // len(trials.splits))
        most_subsets = max(affordable - n_reserved, _FEWEST_COSTLY_SUBSETS)
    sizes: list[int] = []
    new = sorted({min(size, largest) for size in (_FIRST_SIZES_IF_COSTLY if is_costly else _FIRST_SIZES)})
    while new:
        sizes = sorted(sizes + new)
        compared = [(path, size) for path in paths for size in sizes]
        trials.add(compared)
        curve = replace(curve, compared=compared)
        if is_costly:
            paths = [curve.path]
        spare = most_subsets - trials.n_fits / len(trials.splits)
        if spare < 1:
            break
        if sizes[-1] < largest and not _is_flat(curve, sizes[-1]):
            new = [largest if spare < 2 else _next_size(sizes[-1], largest, is_costly)]
        else:
            new = _size_below(curve.recommended_size, sizes)
    return curve


def _quick_trees_missed_an_interaction(curve: SizeCurve) -> bool:
    """Whether the model clearly needs columns that show nothing alone, and the folds could not name them."""
    shorter = [size for path, size in curve.compared if path == curve.path and size < curve.recommended_size]
    if not (isinstance(curve.problem.model, LightGBM) and shorter):
        return False
    kept, key = curve.recommended, (curve.path, max(shorter))
    folds_agree = all(set(subset) == set(kept.features) for subset in kept.subsets)
    if folds_agree and len(kept.features) < len(curve.everything.features):
        return False
    losses = curve.everything.merits - curve.trials.points[key].merits
    return shows_loss(losses, curve.margin) and curve.trials.leaves_only_noise(key)


def _largest_size(curve: SizeCurve) -> int:
    """The longest list that the rules allow. More columns than rows are no short list."""
    constraints, data = curve.problem.constraints, curve.problem.training.train
    distinct = max(constraints.size(order.distinct) for order in curve.trials.orders.values())
    return min(constraints.largest_size, distinct, data.n_rows)


def _is_flat(curve: SizeCurve, top_size: int) -> bool:
    """Whether the last size gained nothing that matters, and the cautious list matches all the columns.

    A noisy curve can look flat by chance, so the rows must also rule out a loss that matters.
    """
    losses = curve.everything.merits - curve.cautious.merits
    is_matched = losses.mean() <= curve.cautious_margin and rules_out_loss(losses, curve.margin)
    return curve.recommended_size < top_size and is_matched


def _next_size(size: int, largest: int, is_costly: bool) -> int:
    following = next((each for each in _LATER_SIZES if each > size and not is_costly), 2 * size)
    return largest if _FINEST_STEP * following > largest else following


def _size_below(size: int, scored: list[int]) -> list[int]:
    """The size midway to the next smaller one that was scored, if there is room for one."""
    below = max((other for other in scored if other < size), default=0)
    return [(below + size) // 2] if size > max(below + 1, _FINEST_STEP * below) else []
