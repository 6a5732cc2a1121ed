"""Checks of a dataset against the methods and splits that it will meet, before any task runs."""

import logging
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from fsbench.core import user_splits
from fsbench.core.capabilities import Abilities, check_abilities
from fsbench.core.constraints import Constraints
from fsbench.core.dataset import Dataset
from fsbench.core.splits import Splitter
from fsbench.errors import InputError
from fsbench.execution.recipes import ModelRecipe, SelectorRecipe
from fsbench.selectors.command import ExternalCommand
from fsbench.selectors.controls import AllFeatures
from fsbench.selectors.sizes import Size

logger = logging.getLogger(__name__)


def check_methods(
    dataset: Dataset,
    selectors: Sequence[SelectorRecipe],
    models: Sequence[ModelRecipe],
    sizes: Sequence[Size],
) -> None:
    """Raise an InputError that names every selector and model that cannot take the dataset."""
    if found := refusals(dataset, selectors, models, sizes):
        raise InputError("\n".join(found.values()))


def refusals(
    dataset: Dataset,
    selectors: Sequence[SelectorRecipe],
    models: Sequence[ModelRecipe],
    sizes: Sequence[Size],
) -> dict[str, str]:
    """The reason why each unfit selector or model cannot take the dataset, by the method's label."""
    found: dict[str, str] = {}
    try:
        Constraints(dataset).check()
    except InputError as error:
        found[f"the rules of {dataset.name}"] = f"{dataset.name}: {error}"
    for method, label, width in _demands(dataset, selectors, models, sizes):
        try:
            check_abilities(method, label, dataset, width)
        except InputError as error:
            is_undeclared = isinstance(method, ExternalCommand) and dataset.task not in method.serves
            advice = (
                f" If the program takes such a target, add `tasks: [{dataset.task}]`."
                if is_undeclared
                else ""
            )
            found.setdefault(label, f"{dataset.name}: {error}{advice}")
    return found


def _demands(
    dataset: Dataset,
    selectors: Sequence[SelectorRecipe],
    models: Sequence[ModelRecipe],
    sizes: Sequence[Size],
) -> Iterator[tuple[Abilities, str, int]]:
    """Each method, with its label and the most features that it is known to be given."""
    everything, largest = dataset.n_features, 0
    for selector in selectors:
        own_sizes = selector.sizes(sizes)
        yield selector.build(), selector.label, everything
        if any(map(selector.consults_model, own_sizes)):
            for judge in [selector.judge] if selector.judge else models:
                yield judge.build(), judge.label, everything
        counts = [size.count(everything) or 0 for size in own_sizes if size]
        largest = max(largest, *counts, everything if selector.name == AllFeatures.name else 0)
    for model in models:
        yield model.build(), model.label, largest


def admit(dataset: Dataset, splitter: Splitter, sizes: Sequence[Size], more: Iterable[str] = ()) -> Dataset:
    """Add the warnings about splits and sizes, and those in `more`, to the dataset. Log all its warnings."""
    warnings, width = split_warnings(dataset, splitter), len(dataset.candidates)
    if over := list(dict.fromkeys(size.text for size in sizes if size.exceeds(width))):
        warnings.append(f"k = {listed(over, 'values')} is capped at the {width} columns there are.")
    if dataset.rules:
        most = Constraints(dataset).largest_size
        if ruled := list(dict.fromkeys(s.text for s in sizes if (s.count(width) or 0) > most > 0)):
            warnings.append(f"k = {listed(ruled, 'values')} is capped at the {most} that the rules allow.")
    admitted = dataset.with_warnings([*warnings, *more])
    for warning in admitted.warnings:
        logger.warning("%s: %s", dataset.name, warning)
    return admitted


def split_warnings(dataset: Dataset, splitter: Splitter) -> list[str]:
    """Warnings about the dataset's splits. Raises an InputError if they leave nothing to learn from."""
    if splitter.pairs or splitter.column:
        warnings = user_splits.split_warnings(splitter.splits(dataset, 0, 0), dataset)
        if splitter.repeats > 1:
            warnings.append(
                "The given splits are the same in every repeat, so repeats change only the seeds."
            )
        return warnings
    warnings = list(_fold_warnings(dataset, splitter))
    _check_first_rows(dataset, splitter)
    return warnings


def listed(names: list[str], plural: str) -> str:
    if len(names) <= 5:
        return ", ".join(names)
    return f"{', '.join(names[:3])} and {len(names) - 3:,} more {plural}"


def _check_first_rows(dataset: Dataset, splitter: Splitter) -> None:
    """Splits that follow the rows' order, unlike shuffled splits, can leave nothing to learn from."""
    if dataset.time is None and not splitter.train_rows:
        return
    # This also refuses a `time` and `group` that leave some period no past.
    first, *_ = (train for train, _ in splitter.splits(dataset, 0, 0))
    if len(np.unique(dataset.y[first])) < 2:
        remedy = (
            "Shuffle them, or use `folds`." if dataset.time is None else "Use fewer folds, or leave them out."
        )
        raise InputError(f"The first {len(first)} rows all have the same target value. {remedy}")


def _fold_warnings(dataset: Dataset, splitter: Splitter) -> Iterator[str]:
    n_folds = splitter.n_folds(dataset)
    if dataset.time is not None:
        yield from _time_warnings(dataset, splitter, n_folds)
        return
    if splitter.folds and n_folds < splitter.folds:
        units = "rows" if dataset.groups is None else "groups"
        yield f"The table has only {n_folds} {units}, so it gets {n_folds} folds, not {splitter.folds}."
    counts = zip(dataset.outcome.strata_names, np.bincount(dataset.strata), strict=False)
    if splitter.folds and (rare := [f'"{label}" ({n})' for label, n in counts if 0 < n < n_folds]):
        strata = dataset.outcome.strata_plural.capitalize()
        yield (
            f"{strata} with fewer rows than the {n_folds} folds are absent from "
            f"some test folds: {', '.join(rare)}."
        )
    if splitter.train_rows and dataset.groups is not None:
        train, test = np.split(dataset.groups, [splitter.train_rows])
        if straddling := len(np.intersect1d(train, test)):
            yield (
                f"`train_rows` puts {straddling} group(s) on both sides of the split, which inflates scores."
            )


def _time_warnings(dataset: Dataset, splitter: Splitter, n_folds: int) -> Iterator[str]:
    if splitter.folds and n_folds < splitter.folds:
        yield f"Rows of equal `time` stay together, so there are {n_folds} folds, not {splitter.folds}."
    if splitter.repeats > 1:
        yield "Splits by `time` are the same in every repeat, so repeats change only the selectors' seeds."
    unseen: set[int] = set()
    for train, test in splitter.splits(dataset, 0, 0):
        unseen.update(np.setdiff1d(dataset.strata[test], dataset.strata[train]))
    if late := [f'"{dataset.outcome.strata_names[code]}"' for code in sorted(unseen)]:
        word = dataset.outcome.strata_plural
        yield f"Some {word} are tested before any row of theirs is trained on: {listed(late, word)}."
