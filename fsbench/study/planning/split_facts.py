"""The numbers of folds and rows that a dataset's splits really have, for the study's records and warnings."""

from typing import Any

import numpy as np

from fsbench.core.dataset import Dataset
from fsbench.core.splits import Splitter
from fsbench.errors import InputError
from fsbench.stats.splits import mean_overlap
from fsbench.study.config.model import Config, DatasetConfig


def inner_fold_counts(config: Config, entry: DatasetConfig, dataset: Dataset) -> list[int]:
    """Each number of inner folds that some outer split gets, ascending; none if no selector uses them."""
    selectors, splitter, settings = config.selectors_for(entry), entry.splitter, config.settings
    if not any(s.consults_model(size) for s in selectors for size in s.sizes(entry.sizes)):
        return []
    if settings.selection_sees == "all":
        return [splitter.n_folds(dataset)]
    rows = dataset.with_features(dataset.kept[:0])
    # Only groups of unequal size can make one repeat differ from another.
    repeats = splitter.repeats if dataset.groups is not None and not has_same_folds(splitter, dataset) else 1
    trains = (
        train for repeat in range(repeats) for train, _ in splitter.splits(dataset, settings.seed, repeat)
    )
    return sorted({_inner_count(rows.take(train), settings.inner_folds) for train in trains})


def _inner_count(rows: Dataset, asked: int) -> int:
    try:
        return Splitter(folds=asked).n_folds(rows)
    except InputError:  # the rows are of one group, or of one time
        return 0


def inner_fold_warnings(counts: list[int], config: Config, dataset: Dataset) -> list[str]:
    asked = config.settings.inner_folds
    if counts in ([], [asked]) or config.settings.selection_sees == "all":
        return []
    unit = "time" if dataset.time is not None else "row" if dataset.groups is None else "group"
    if counts[0] == 0:
        return [
            f"Some splits train on a single {unit}, which cannot be divided into inner folds. Searches and "
            "`k: auto` will fail there."
        ]
    used = f"{counts[0]:,}" if len(counts) == 1 else f"{counts[0]:,} to {counts[-1]:,}"
    return [f"The training rows hold too few {unit}s for {asked:,} inner folds, so {used} are used."]


def has_same_folds(splitter: Splitter, dataset: Dataset) -> bool:
    """Whether the splits involve no random draw, and so are the same in every repeat."""
    return dataset.time is not None or not (splitter.folds or splitter.test_fraction)


def split_fields(entry: DatasetConfig, dataset: Dataset, seed: int) -> dict[str, Any]:
    """The fields of a DatasetRecord that describe the outer splits."""
    splitter, tests = entry.splitter, [test for _, test in entry.splitter.splits(dataset, seed, 0)]
    cv = splitter.as_dict()
    if splitter.folds or splitter.pairs or splitter.column:
        cv["folds"] = len(tests)
    if entry.own_splits and entry.own_splits.reference:
        cv["import"] = entry.own_splits.reference
    return {
        "cv": cv,
        "test_rows": list(map(len, tests)),
        "test_overlap": mean_overlap(tests, dataset.n_rows) if splitter.pairs else 0.0,
        "same_folds": has_same_folds(splitter, dataset),
    }


def target_fields(entry: DatasetConfig, dataset: Dataset, seed: int) -> dict[str, Any]:
    """The fields that describe the target. A pooled R² needs the variance of the rows that are tested."""
    fields = dataset.outcome.summary()
    if "target_variance" in fields and has_same_folds(entry.splitter, dataset):
        tested = np.concatenate([test for _, test in entry.splitter.splits(dataset, seed, 0)])
        return dataset.with_features(dataset.kept[:0]).take(tested).outcome.summary()
    return fields
