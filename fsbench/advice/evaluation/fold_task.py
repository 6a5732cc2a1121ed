"""What a worker does for `select` on one split, by way of `choose` and `score`."""

import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from fsbench.core.dataset import Dataset
from fsbench.core.fold import Fold
from fsbench.core.seeds import Seed
from fsbench.errors import FsbenchError
from fsbench.execution.run_task import describe_failure, seed_plugins
from fsbench.execution.tasks import Batch, Task
from fsbench.models.score import Scored, score
from fsbench.selectors.base import Selector
from fsbench.selectors.choose import choose
from fsbench.selectors.filters.contingency import InformationGain
from fsbench.selectors.filters.moments import Anova
from fsbench.selectors.problem import Problem, Selection
from fsbench.selectors.ranker import Ranker
from fsbench.store.records import Result

ALL_ROWS = -1  # in place of a fold's number, for the selection that is the answer
Step = Callable[[Batch, Fold, Seed], Any]


@dataclass(frozen=True)
class Done(Result):
    value: Any = None  # what the step returned
    warnings: tuple[str, ...] = ()


class Choice(NamedTuple):
    selection: Selection  # with scores, be they a stand-in's
    score_kind: str
    by_size: dict[int, np.ndarray]  # the curve's subsets; a size counts the columns always kept
    order: np.ndarray  # every feature, best first


class Tested(NamedTuple):
    choice: Choice
    selected: Scored
    by_size: dict[int, Scored]  # also of no column, and of all


def run_step(step: Step, batch: Batch, dataset: Dataset) -> Iterator[Result]:
    """For a batch of one task. Warnings are handed back, so that each is shown once and not once per fold."""
    (task,) = batch.tasks
    seed: Seed
    if task.fold == ALL_ROWS:
        fold, seed = Fold.untested(dataset), (batch.settings.seed,)
    else:
        split = batch.splitter.splits(dataset, batch.settings.seed, batch.repeat)[task.fold]
        fold, seed = Fold.cut(dataset, split), (batch.settings.seed, batch.repeat, task.fold)
    try:
        with warnings.catch_warnings(record=True) as caught:
            seed_plugins(task, seed)
            value = step(batch, fold, seed)
    except (Exception, SystemExit) as error:
        yield Result(task.key, error=describe_failure(error, task))
    else:
        yield Done(task.key, value=value, warnings=tuple(str(warning.message) for warning in caught))


def choose_and_test(
    counts: tuple[int | None, ...], sizes: tuple[int, ...], batch: Batch, fold: Fold, seed: Seed
) -> Choice | Tested:
    """Select once for each k in `counts`. The curve's other `sizes` are cut from the last selection."""
    (task,) = batch.tasks
    model = task.classifier.build()
    problem = Problem(Fold.untested(fold.train), seed, model, batch.settings.metric)
    choice = _choice(task, problem, counts, sizes)
    if task.fold == ALL_ROWS:
        return choice
    known: dict[frozenset[int], Scored] = {}

    def scored(features: np.ndarray) -> Scored:
        subset = frozenset(features.tolist())
        if subset not in known:
            seed_plugins(task, seed)
            known[subset] = score(model, fold, features, seed)
        return known[subset]

    subsets = {0: np.arange(0), **choice.by_size}
    by_size = {size: scored(subset) for size, subset in subsets.items()}
    return Tested(choice, scored(choice.selection.features), by_size)


def score_subsets(subsets: list[np.ndarray], batch: Batch, fold: Fold, seed: Seed) -> list[dict[str, Any]]:
    """Each subset's metrics, under the model's quick twin if it has one."""
    model = batch.tasks[0].classifier.build().for_search(fold.train.n_rows)
    used = np.unique(np.concatenate(subsets))
    narrow = fold.with_features(used)
    return [score(model, narrow, np.searchsorted(used, subset), seed).metrics for subset in subsets]


def _choice(task: Task, problem: Problem, counts: tuple[int | None, ...], sizes: tuple[int, ...]) -> Choice:
    selector, data = task.selector.build(), problem.training.train
    selections = [choose(selector, problem, count) for count in counts]
    selection, score_kind = selections[-1], f"{task.selector.label} score"
    if len(selection.features) == len(data.kept) and not selector.may_keep_nothing:
        raise FsbenchError("The selector kept no feature.")
    leading, scores = selection.features, selection.scores
    if scores is None:
        stand_in, score_kind = _stand_in(data)
        scores = choose(stand_in, Problem.of(data), 1).scores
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
