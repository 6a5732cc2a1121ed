"""What a worker does for `select` on one split, by way of `choose` and `score`."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from fsbench.core.dataset import Dataset
from fsbench.errors import FsbenchError
from fsbench.execution.context import FoldContext, make_problem
from fsbench.execution.tasks import ALL_ROWS
from fsbench.models.score import Scored, score
from fsbench.selectors.base import Selector
from fsbench.selectors.choose import choose
from fsbench.selectors.filters.contingency import InformationGain
from fsbench.selectors.filters.moments import Anova
from fsbench.selectors.problem import Selection
from fsbench.selectors.ranker import Ranker


class Choice(NamedTuple):
    selection: Selection  # with scores, be they a stand-in's
    score_kind: str
    by_size: dict[int, np.ndarray]  # the curve's subsets; a size counts the columns always kept
    order: np.ndarray  # every feature, best first


class Tested(NamedTuple):
    choice: Choice
    selected: Scored
    by_size: dict[int, Scored]  # also of no column, and of all


def choose_and_test(
    counts: tuple[int | None, ...], sizes: tuple[int, ...], context: FoldContext
) -> Choice | Tested:
    """Select once for each k in `counts`. The curve's other `sizes` are cut from the last selection."""
    choice = _choice(context, counts, sizes)
    if context.number == ALL_ROWS:
        return choice
    known: dict[frozenset[int], Scored] = {}

    def scored(features: np.ndarray) -> Scored:
        subset = frozenset(features.tolist())
        if subset not in known:
            known[subset] = context.score(features)
        return known[subset]

    subsets = {0: np.arange(0), **choice.by_size}
    by_size = {size: scored(subset) for size, subset in subsets.items()}
    return Tested(choice, scored(choice.selection.features), by_size)


def score_subsets(subsets: list[np.ndarray], context: FoldContext) -> list[dict[str, Any]]:
    """Each subset's metrics, under the model's quick twin if it has one."""
    model = context.model.for_search(context.fold.train.n_rows)
    used = np.unique(np.concatenate(subsets))
    narrow = context.fold.with_features(used)
    return [score(model, narrow, np.searchsorted(used, subset), context.seed).metrics for subset in subsets]


def _choice(context: FoldContext, counts: tuple[int | None, ...], sizes: tuple[int, ...]) -> Choice:
    selector, data, problem = context.selector, context.fold.train, context.problem()
    selections = [choose(selector, problem, count) for count in counts]
    selection, score_kind = selections[-1], f"{context.task.selector.label} score"
    if len(selection.features) == len(data.kept) and not selector.may_keep_nothing:
        raise FsbenchError("The selector kept no feature.")
    leading, scores = selection.features, selection.scores
    if scores is None:
        stand_in, score_kind = _stand_in(data)
        scores = choose(stand_in, make_problem(data, (0,)), 1).scores
    assert scores is not None
    by_score = np.r_[data.kept, data.candidates[np.argsort(-scores[data.candidates], kind="stable")]]
    if selection.scores is None:
        leading = by_score[np.isin(by_score, leading)]
    elif isinstance(selector, Ranker) and max(sizes, default=0) > len(leading):
        leading = choose(selector, problem, max(sizes) - len(data.kept)).features
    order = np.r_[leading, by_score[~np.isin(by_score, leading)]]
    by_size = {size: order[:size] for size in (*sizes, data.n_features)}
    for count, found in zip(counts, selections, strict=True):
        if count is not None:
            by_size[len(data.kept) + count] = found.features
    return Choice(replace(selection, scores=scores), score_kind, by_size, order)


def _stand_in(data: Dataset) -> tuple[Selector, str]:
    """A quick filter that scores the columns for a selector that does not."""
    if data.classes:
        return InformationGain(), "information gain"
    return Anova(), "F statistic"
