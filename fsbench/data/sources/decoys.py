"""Decoys: generated columns that show how often a selector keeps an irrelevant or a redundant feature."""

from dataclasses import replace
from typing import Any

import numpy as np

from fsbench.core.dataset import Dataset, Notice
from fsbench.core.seeds import random_stream
from fsbench.data.limits import check_shape, check_sparse_shape
from fsbench.data.spec import Decoys
from fsbench.errors import InputError


def with_decoys(dataset: Dataset, decoys: Decoys) -> Dataset:
    """Decoys come after the real columns. They depend on neither the target nor a study's seed."""
    counts = {kind: count for kind, count in decoys.counts(dataset.n_features).items() if count}
    if not counts:
        return dataset
    _check_size(dataset, dataset.n_features + sum(counts.values()))
    blocks, names, levels = [dataset.columns], list[str](), list(dataset.levels)
    for kind, count in counts.items():
        random = random_stream((0,), f"{kind} decoys")
        sources = np.resize(random.permutation(_varying_columns(dataset)), count)
        blocks.append((_sparse if dataset.is_sparse else _dense)(dataset, kind, sources, random))
        for number, j in enumerate(sources, 1):
            origin = "" if kind == "noise" else f":{dataset.feature_names[j]}"
            names.append(f"decoy:{kind}{number}{origin}")
            levels.append(None if kind == "noise" else dataset.levels[j])
    if taken := set(names).intersection(dataset.feature_names):
        raise InputError(f'It has a column "{min(taken)}" already, which is the name of a decoy. Rename it.')
    note = f"Decoy columns are added: {', '.join(f'{count:,} {kind}' for kind, count in counts.items())}."
    return replace(
        dataset,
        columns=_stacked(blocks),
        feature_names=(*dataset.feature_names, *names),
        levels=tuple(levels),
        dtypes=dataset.dtypes and (*dataset.dtypes, *[""] * len(names)),
        decoys=tuple(names),
        notices=(*dataset.notices, Notice("note", note)),
    )


def _check_size(dataset: Dataset, width: int) -> None:
    try:
        if dataset.is_sparse:
            check_sparse_shape(dataset.n_rows, width, dataset.columns.nnz * width // dataset.n_features)
        else:
            check_shape(dataset.n_rows, width)
    except InputError as error:
        raise InputError(f"With these `decoys`: {error}") from None


def _varying_columns(dataset: Dataset) -> np.ndarray:
    varying = np.flatnonzero(~dataset.constant)
    return varying if len(varying) else np.arange(dataset.n_features)


def _dense(dataset: Dataset, kind: str, sources: np.ndarray, random: np.random.Generator) -> np.ndarray:
    if kind == "noise":
        return random.normal(size=(len(sources), dataset.n_rows))
    block = dataset.columns[sources]
    for column, j in zip(block, sources, strict=True):
        if kind == "shuffled":
            random.shuffle(column)
        elif dataset.levels[j] is None:
            known = column[~np.isnan(column)]
            column += random.normal(0, known.std() if len(known) else 0, len(column))
        else:
            column[:] = column[_half_shuffled(len(column), random)]
    return block


def _half_shuffled(n: int, random: np.random.Generator) -> np.ndarray:
    """A permutation that leaves half of the rows in their places."""
    order, moved = np.arange(n), random.choice(n, n // 2, replace=False)
    order[np.sort(moved)] = moved
    return order


def _sparse(dataset: Dataset, kind: str, sources: np.ndarray, random: np.random.Generator) -> Any:
    """Each decoy has as many zeros as its source, so that the table stays sparse."""
    block = dataset.columns[sources]
    for start, end in zip(block.indptr[:-1], block.indptr[1:], strict=True):
        rows = block.indices[start:end]
        if kind == "blurred":
            moved = np.flatnonzero(random.random(len(rows)) < 0.5)
            drawn = random.choice(dataset.n_rows, len(rows), replace=False)
            rows[moved] = drawn[~np.isin(drawn, np.delete(rows, moved))][: len(moved)]
        else:
            rows[:] = random.choice(dataset.n_rows, len(rows), replace=False)
    if kind == "noise":
        block.data = abs(random.normal(size=block.nnz))
    block.has_sorted_indices = False
    block.sort_indices()
    return block


def _stacked(blocks: list[Any]) -> Any:
    if isinstance(blocks[0], np.ndarray):
        return np.vstack(blocks)
    from scipy.sparse import vstack

    return vstack(blocks, format="csr")
