"""Duplicate rows, such as oversampling before an export leaves."""

from collections.abc import Collection

import numpy as np

from fsbench.core.dataset import Dataset

_FEWEST_COPIES, _LEAST_SHARE = 3, 0.02  # of any one class; fewer cannot move a score
_COINCIDENCES = 0.01  # how many pairs of rows may be expected to be as alike by chance


def originals(dataset: Dataset, ignored: Collection[str] = ()) -> np.ndarray | None:
    """For each row, the first row that it copies, or itself. None if copies are too few to matter.

    The `ignored` columns may differ. Rows that coincide because the columns have few values are not copies.
    """
    compared = [j for j, name in enumerate(dataset.feature_names) if name not in ignored]
    _, firsts, kinds, counts = np.unique(
        fingerprints(dataset, compared), return_index=True, return_inverse=True, return_counts=True
    )
    if dataset.n_rows - len(firsts) < _FEWEST_COPIES:
        return None
    copied = (counts > 1) & improbable_rows(dataset, compared, firsts, counts > 1)
    found = np.where(copied[kinds], firsts[kinds], np.arange(dataset.n_rows))
    copies = np.bincount(dataset.strata, found != np.arange(dataset.n_rows))
    matters = copies.sum() >= _FEWEST_COPIES and (copies > _LEAST_SHARE * np.bincount(dataset.strata)).any()
    return found if matters else None


def fingerprints(dataset: Dataset, compared: list[int]) -> np.ndarray:
    """A hash of each row's values in the compared columns and in the target."""
    if dataset.is_sparse:
        columns = [np.random.default_rng(0).random(len(compared)) @ dataset.columns[compared]]
    else:
        columns = [dataset.columns[j] for j in compared]
    prints = np.zeros(dataset.n_rows, np.uint64)
    for column in (*columns, *dataset.outcome.content()):
        # Adding 0.0 gives -0.0 the bits of 0.0.
        prints ^= np.where(np.isnan(column), np.inf, column + 0.0).view(np.uint64)
        prints ^= prints >> np.uint64(32)
        prints *= np.uint64(0x9E3779B97F4A7C15)
    return prints


def improbable_rows(
    dataset: Dataset, compared: list[int], distinct: np.ndarray, asked: np.ndarray
) -> np.ndarray:
    """Which of the distinct rows would be very unlikely to occur twice if the columns were independent."""
    limit = np.log(_COINCIDENCES / len(distinct) ** 2)
    if dataset.is_sparse:
        filled = dataset.columns[compared][:, distinct] != 0
        return np.log(np.maximum(filled.sum(axis=1), 1) / len(distinct)) @ filled < limit
    log_chance = np.zeros(len(distinct))
    for j in compared:
        _, codes, counts = np.unique(dataset.columns[j, distinct], return_inverse=True, return_counts=True)
        log_chance += np.log(counts / len(distinct))[codes]
        if (log_chance[asked] < limit).all():
            break
    return log_chance < limit
