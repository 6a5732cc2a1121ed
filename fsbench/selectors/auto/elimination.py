"""Dropping columns a few at a time, by what a model's held-out loss owes to each."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import scipy  # loads scipy.special on first use

from fsbench.core.dataset import Dataset
from fsbench.models.base import Model
from fsbench.models.metrics import METRICS
from fsbench.models.registry import make_model
from fsbench.selectors.auto.contributions import HeldOut, Measurement, error_of_sum
from fsbench.selectors.auto.row_budget import affordable
from fsbench.selectors.inner_cv import as_batch
from fsbench.selectors.problem import Problem, Selection
from fsbench.selectors.ranker import tie_order
from fsbench.selectors.sizes import size_ladder
from fsbench.selectors.univariate_tests import discoveries, independence_p_values

_FALSE_DISCOVERIES = 0.05
_FEW_ROWS = 500
# The rows that rank the columns also judge the subsets, so each cut flatters itself: by about
# _LUCK × loss / rows for a cut to 1/e of the size.
_LUCK = 20
# A short table is weak where that passes this. If so many of its columns are supported, the rest may be too.
_SHORT_UNITS, _WEAK_LUCK, _SUPPORTED_SHARE = 2000, 0.025, 0.4
_MOST_SPARED = 60  # more unsupported columns than this are taken for junk all the same
_RESERVE, _ROWS_PER_GROUP, _UNEVEN = 1 / 3, 3, 2


class Step(NamedTuple):
    size: int
    losses: np.ndarray  # per row or group, as shares of the loss with no column
    is_supported: bool  # whether there is evidence for every column left

    @property
    def loss(self) -> float:
        return float(self.losses.sum())


@dataclass(frozen=True, eq=False)
class Path:
    order: np.ndarray  # best first: each step's subset is a prefix
    steps: list[Step]  # from large to small
    luck: float
    reserve: float = 0

    def size(self, tolerance: float) -> int:
        """The smallest that the evidence supports and that loses at most `tolerance`, net of luck."""
        whole = self.steps[0]
        start = next((step for step in self.steps if step.is_supported), self.steps[-1])
        lowest = min((step for step in self.steps if step.size <= start.size), key=lambda step: step.loss)
        if lowest.loss > whole.loss + tolerance + error_of_sum(lowest.losses - whole.losses):
            # Columns that are each too faint to show matter together.
            return min(step.size for step in self.steps if step.loss <= whole.loss + tolerance)
        is_weak = len(whole.losses) < _SHORT_UNITS and whole.loss < 1 and self.luck * whole.loss > _WEAK_LUCK
        if is_weak and start.size >= max(_SUPPORTED_SHARE * whole.size, whole.size - _MOST_SPARED):
            start = whole
        # A start that does worse than no column at all has nothing to lose.
        luck = self.luck if start.loss < 1 else 0

        def is_as_good(step: Step, larger: Step) -> bool:
            flattery = luck * larger.loss * np.log(larger.size / step.size)
            return step.size <= larger.size and step.loss + flattery <= larger.loss + tolerance

        safe = [step for step in self.steps if is_as_good(step, start)]
        best = min(safe, key=lambda step: step.loss)
        needed = min(step.size for step in safe if is_as_good(step, best))
        return min(round(needed * (1 + self.reserve)), start.size)


def eliminate(problem: Problem, model: Model) -> Path:
    """One path serves every k."""
    return problem.rows.shared(("elimination", model, problem.seed), lambda: _eliminate(problem, model))


def _eliminate(problem: Problem, model: Model) -> Path:
    rows = problem.native_rows
    p_values = independence_p_values(rows)
    related = discoveries(p_values, _FALSE_DISCOVERIES * _leniency(p_values))
    order = np.lexsort((tie_order(problem, "seeded"), p_values, problem.rows.constant))
    # So few rows cannot vouch for a column among so many, unless it shows its worth alone.
    is_thin = rows.n_rows < min(rows.n_features / 2, _FEW_ROWS)
    pool = order[: min(max(related.sum(), 1) if is_thin else len(order), model.reach[0])].copy()
    held_out = HeldOut(affordable(problem, model), pool)
    left, merits, steps = np.arange(len(pool)), np.zeros(len(pool)), []
    measured = held_out.measure(left)
    reserve = _reserve(rows, measured)
    while True:
        losses, rises, errors, _ = measured
        # A column gets the benefit of the doubt, so one that the held-out rows cannot judge stays longer.
        merits[left] = (merits[left] + 2 * (rises + errors)) / 3
        chances = scipy.special.ndtr(-np.divide(rises, errors, out=np.zeros(len(left)), where=errors > 0))
        supported = related[pool[left]] | (chances < _FALSE_DISCOVERIES / rows.n_features)
        steps.append(Step(len(left), losses, bool(supported.all())))
        if len(left) == 1:
            return Path(order, steps, _LUCK / held_out.telling_rows, reserve)
        ranked = left[np.lexsort((-merits[left], ~supported, problem.rows.constant[pool[left]]))]
        count = _cut(len(left), int((~supported).sum()))
        measured = held_out.measure(np.sort(ranked[:-count]))
        if count == 1 and supported.all():
            ranked, measured = _second_thoughts(held_out, ranked, measured, merits + losses.sum())
        order[: len(left)], left = pool[ranked], np.sort(ranked[:-count])


def _second_thoughts(
    held_out: HeldOut, ranked: np.ndarray, measured: Measurement, forecasts: np.ndarray
) -> tuple[np.ndarray, Measurement]:
    """A column that others need costs more than its own part. Then the next in line may be the one to go."""
    for column in ranked[-2:-4:-1]:
        if measured.losses.sum() <= forecasts[column]:
            break
        others = ranked[ranked != column]
        if (trial := held_out.measure(np.sort(others))).losses.sum() < measured.losses.sum():
            ranked, measured = np.r_[others, column], trial
    return ranked, measured


def _reserve(rows: Dataset, whole: Measurement) -> float:
    """The share of further columns to keep. Where groups or periods differ, new ones may need them."""
    few_groups = rows.groups is not None and len(np.unique(rows.groups)) * _ROWS_PER_GROUP <= rows.n_rows
    return _RESERVE if whole.unevenness > _UNEVEN and (few_groups or rows.time is not None) else 0


def _cut(size: int, doubtful: int) -> int:
    """A fifth of the columns or half of the doubtful ones; and only doubtful ones while any are left."""
    fifth = max(size // 5, 1)
    return min(max(fifth, doubtful // 2), doubtful) if doubtful else fifth


def _leniency(p_values: np.ndarray) -> float:
    """One over Storey's estimate of the share of unrelated columns: the rate of false ones stays the same."""
    return float(np.clip(len(p_values) / (2 * ((p_values > 0.5).sum() + 1)), 1, 4))


def judge_paths(problem: Problem, k: int | None, tolerance: float) -> Selection:
    """For a model of a quantity that cannot tell its columns' parts: two that can propose, and it judges."""
    assert problem.model is not None
    subsets = []
    for path in (eliminate(problem, make_model(name)) for name in ("lightgbm", "linear")):
        sizes = [k] if k else size_ladder(path.size(0), growth=1.5)
        subsets += [path.order[:size] for size in sizes]
    inner = replace(affordable(problem, problem.model), metric=METRICS["r2"])
    scores = inner.score(as_batch(subsets))
    enough = scores.max() - (0 if k else tolerance)
    chosen = min((subset for subset, score in zip(subsets, scores, strict=True) if score >= enough), key=len)
    return Selection(chosen, None, float(problem.validation.score(as_batch([chosen]))[0]), len(subsets))
