"""Running tasks. Every back end calls `run_batch`."""

import traceback
import warnings
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from fsbench.core.constraints import Constraints
from fsbench.core.dataset import Dataset
from fsbench.core.stopwatch import Stopwatch
from fsbench.errors import FsbenchError, described
from fsbench.execution.context import BatchRows, FoldContext
from fsbench.execution.fronts import Errors, hypervolume, tested, training_front
from fsbench.execution.plugins.loading import Plugin
from fsbench.execution.tasks import Batch, OnProgress, Returned
from fsbench.selectors.choose import choose
from fsbench.selectors.problem import Selection
from fsbench.store.records import Result


def run_batch(batch: Batch, dataset: Dataset, on_progress: OnProgress | None = None) -> Iterator[Result]:
    """A result per task, in order. A task that fails gives a result with its error."""
    rows = BatchRows(batch, dataset)
    selections, source_subsets = dict(batch.selections), dict(batch.source_subsets)
    for task in batch.tasks:
        context = FoldContext(rows, task, partial(on_progress or (lambda key, share: None), task.key))
        attempt = partial(_attempt, task.key, [*task.plugins, *batch.metric.plugins])
        if task.function:
            yield attempt(partial(_called, context))
            continue
        selection = task.selection or task.key
        if selection not in selections:
            selections[selection] = attempt(partial(_chosen, context, source_subsets))
        result = replace(selections[selection], key=task.key)
        if result.error is None:
            source_subsets[task.key] = result.features
            chosen = replace(result, selection=task.selection)
            result = attempt(partial(_scored, context, chosen))
            if result.error is not None:  # so that a corrected model or metric need only score the subset
                result = replace(result, selection=task.selection, unscored=vars(chosen))
        yield result


def _attempt(key: str, plugins: list[Plugin], step: Callable[[], Result]) -> Result:
    try:
        return step()
    except (Exception, SystemExit) as error:
        return Result(key, error=_describe_failure(error, plugins))


def _called(context: FoldContext) -> Returned:
    """Warnings are handed back, so that each is shown once and not once per fold."""
    assert context.task.function
    with warnings.catch_warnings(record=True) as caught:
        context.seed_plugins()
        value = context.task.function(context)
    return Returned(context.task.key, value=value, warnings=tuple(str(each.message) for each in caught))


def _chosen(context: FoldContext, source_subsets: dict[str, list[int]]) -> Result:
    """The part of the result that the training rows alone decide."""
    k, problem = _count(context, source_subsets), context.problem()
    selector = context.selector
    _ = problem.rows  # imputed here, so that no selector's time includes it
    with Stopwatch() as selecting:
        selection = choose(selector, problem, k)
    if len(selection.features) == len(context.dataset.kept) and not selector.may_keep_nothing:
        raise FsbenchError("The selector kept no feature.")
    front = []
    if selection.by_size:
        front = training_front(selection.by_size, Errors(context.metric, context.training_rows))
    return Result(
        context.task.key,
        features=sorted(selection.features.tolist()),
        select_seconds=selecting.seconds,
        fitness=selection.fitness,
        evaluations=selection.evaluations,
        trace=selection.trace,
        front=front,
        inner_score=_inner_score(selection),
    )


def _inner_score(selection: Selection) -> float | None:
    """The subset's score in the inner folds, without any size penalty."""
    chosen = set(selection.features.tolist())
    scores = (value for subset, value in selection.by_size if set(subset.tolist()) == chosen)
    return next(scores, None) if selection.by_size else selection.fitness


def _scored(context: FoldContext, chosen: Result) -> Result:
    data, fold = context.dataset, context.fold
    scored = context.score(np.array(chosen.features, np.int64))
    metrics, front = scored.metrics, []
    if data.decoys:
        metrics["decoys_selected"] = len({data.feature_names[j] for j in chosen.features} & {*data.decoys})
    if chosen.front:
        errors = Errors(context.metric, context.training_rows)
        front = tested(chosen.front, errors, context.model, fold, context.seed)
        metrics["hypervolume"] = hypervolume(front, data.n_features)
    return replace(
        chosen,
        confusion=fold.test.outcome.confusion(scored.predicted).tolist(),
        metrics=metrics,
        n_train=fold.train.n_rows,
        n_test=fold.test.n_rows,
        tuned=scored.details.get("tuned", {}),
        total_seconds=chosen.select_seconds + scored.seconds,
        front=front,
    )


def _count(context: FoldContext, source_subsets: dict[str, list[int]]) -> int | None:
    """The task's k, or None if the selector chooses the size."""
    task, dataset = context.task, context.dataset
    if task.size is None or task.source_key is None:
        return task.size.count(len(dataset.candidates)) if task.size else None
    if task.source_key not in source_subsets:
        raise FsbenchError(f'The size comes from "{task.size.same_as}", which failed.')
    chosen = np.flatnonzero(np.isin(dataset.candidates, source_subsets[task.source_key]))
    if count := Constraints(dataset).size(chosen):
        return count
    raise FsbenchError(f'The size comes from "{task.size.same_as}", which kept no feature.')


def _describe_failure(error: BaseException, plugins: Iterable[Plugin]) -> str:
    """One line, which for a user's code names the line at fault."""
    modules = {file.path: name for plugin in plugins for name, file in plugin.files.items()}
    cause = error.__cause__ if isinstance(error, FsbenchError) and error.__cause__ else error
    frames = [frame for frame in traceback.extract_tb(cause.__traceback__) if frame.filename in modules]
    place = f" (in {modules[frames[-1].filename]}, line {frames[-1].lineno})" if frames else ""
    if isinstance(error, FsbenchError):
        return str(error) + (place if error.__cause__ else "")
    return described(error) + place
