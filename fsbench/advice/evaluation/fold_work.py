"""What a worker does for `select` on one split."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from fsbench.advice.evaluation.by_target import quick_filter
from fsbench.advice.evaluation.cv_scores import unscored
from fsbench.core.dataset import Dataset
from fsbench.core.seeds import integer_seed
from fsbench.errors import FsbenchError
from fsbench.execution.context import FoldContext, make_problem
from fsbench.execution.recipes import MetricRecipe
from fsbench.execution.tasks import ALL_ROWS
from fsbench.models.score import Scored
from fsbench.selectors.auto.paths import quick_model
from fsbench.selectors.auto.trials import Step
from fsbench.selectors.choose import choose
from fsbench.selectors.controls import FixedFeatures
from fsbench.selectors.problem import Selection
from fsbench.selectors.ranker import Ranker


class Choice(NamedTuple):
    """A selector's work on one set of training rows. Features are positions in the whole table."""

    selections: list[Selection]  # one for each size asked for
    scores: np.ndarray  # per feature: the selector's own, or else a quick filter's
    score_kind: str
    order: np.ndarray  # every feature, best first
    ranked: np.ndarray  # the start of that order that the scores support, cut to obey the rules


def choose_columns(counts: Sequence[int | None], longest: int, context: FoldContext) -> Choice:
    """Select once for each of the `counts`, and rank about `longest` columns for the curve."""
    selector, data, problem = context.selector, context.training_rows, context.problem()
    selections = []
    for count in counts:
        selections.append(choose(selector, problem, count))
        context.progress(len(selections) / len(counts))
    leading, scores = selections[-1].features, selections[-1].scores
    if len(leading) == len(data.kept) and not selector.may_keep_nothing:
        raise FsbenchError("The selector kept no feature.")
    has_order, score_kind = scores is not None, f"{context.task.selector.label} score"
    if scores is None:
        scores, score_kind = _quick_scores(data), quick_filter(data)[1]
    by_score = np.r_[data.kept, data.candidates[np.argsort(-scores[data.candidates], kind="stable")]]
    selected = leading
    if not has_order:
        leading = by_score[np.isin(by_score, leading)]
    elif isinstance(selector, Ranker) and longest + len(data.kept) > len(leading):
        leading = choose(selector, problem, longest).features
    order = np.r_[leading, by_score[~np.isin(by_score, leading)]]
    is_ranked = np.isin(order, selected)
    if not isinstance(selector, FixedFeatures):
        is_ranked |= _stands_out(scores)[order]
    candidates = np.searchsorted(data.candidates, order[is_ranked & ~np.isin(order, data.kept)])
    constraints = problem.constraints
    ranked = constraints.placed(constraints.cut(candidates, max(longest, 2 * len(selected))))
    if has_order and context.number == ALL_ROWS and (~is_ranked).sum() > 1:
        unranked = order[~is_ranked]  # the answer names the first few, which should not be an accident
        order[~is_ranked] = unranked[np.argsort(-_quick_scores(data)[unranked], kind="stable")]
    return Choice(selections, scores, score_kind, order, ranked)


def _quick_scores(data: Dataset) -> np.ndarray:
    scores = choose(quick_filter(data)[0], make_problem(data, (0,)), 1).scores
    assert scores is not None
    return scores


def _stands_out(scores: np.ndarray) -> np.ndarray:
    """Which columns have a score, other than a lowest score that several share and that orders nothing."""
    has_score = np.isfinite(scores)
    is_lowest = scores == scores[has_score].min(initial=np.inf)
    return has_score & ~is_lowest if is_lowest.sum() > 1 else has_score


def score_subsets(subsets: Sequence[np.ndarray], context: FoldContext) -> list[Scored]:
    """Fit and score the model on each subset. Equal subsets share one fit."""
    known: dict[frozenset[int], Scored] = {}
    results = []
    for subset in subsets:
        if (key := frozenset(subset.tolist())) not in known:
            known[key] = context.score(subset)
        results.append(known[key])
        context.progress(len(results) / len(subsets))
    return results


def predict_quickly(subsets: Sequence[np.ndarray], context: FoldContext) -> list[Scored]:
    """The output for each subset, from a cheaper form of the model if it has one."""
    model, used = quick_model(context.model, context.fold.train.n_rows), np.unique(np.concatenate(subsets))
    fold = context.fold.with_features(used)
    context.seed_plugins()
    scorer, outputs = model.scorer(model.view(fold), integer_seed(context.seed, "classifier")), []
    for subset in subsets:
        if len(subset):
            outputs.append(scorer.fit_predict(np.searchsorted(used, np.sort(subset)).astype(np.int32)))
        else:
            outputs.append(fold.train.outcome.baseline(fold.test.n_rows))
        context.progress(len(outputs) / len(subsets))
    return [unscored(*output) for output in outputs]


def run_steps(steps: Sequence[Step], scored_by: MetricRecipe, context: FoldContext) -> list[Any]:
    """The steps of one fold run together, so that its rows are cut and encoded once."""
    results: list[Any] = []
    metric = scored_by.build(context.dataset)

    def progress(share_of_step: float) -> None:
        context.progress((len(results) + share_of_step) / len(steps))

    for step in steps:
        context.seed_plugins()
        results.append(step(context.fold, context.model, metric, progress))
        progress(0)
    return results
