"""Which rows of a table `select` uses, and which of them stay together."""

from dataclasses import replace

import numpy as np

from fsbench.advice.options import Question
from fsbench.core.dataset import Dataset, Notice
from fsbench.core.seeds import random_stream
from fsbench.data.checks.duplicate_rows import originals

_CELLS, _FEWEST_ROWS, _MOST_ROWS = 3_000_000, 20_000, 60_000
_RARE_ROWS = 300  # a sample grows, to twice its size at most, to hold this many of the rarest class


def rows_to_use(dataset: Dataset, question: Question, may_sample: bool = True) -> Dataset:
    """Splits that the user made are left as they are."""
    if dataset.fold_ids is not None or question.has_own_splits:
        return dataset
    return _with_copies_grouped(_sampled(dataset, question) if may_sample else dataset)


def _sampled(dataset: Dataset, question: Question) -> Dataset:
    """A long table's sample, in the same class shares, for the models that `select` takes by default."""
    size = int(np.clip(_CELLS // dataset.n_features, _FEWEST_ROWS, _MOST_ROWS))
    rarest = np.unique(dataset.strata, return_counts=True)[1].min()
    size = int(np.clip(_RARE_ROWS * dataset.n_rows // rarest, size, 2 * size))
    if dataset.n_rows <= size or not question.model_for(dataset).build().additive:
        return dataset
    shuffled = random_stream((question.seed,), "sample").permutation(dataset.n_rows)
    by_class = shuffled[np.argsort(dataset.strata[shuffled], kind="stable")]
    spaced = by_class[np.arange(size) * dataset.n_rows // size]
    rows = np.union1d(spaced, np.unique(dataset.strata, return_index=True)[1])  # no class is lost
    note = Notice(
        "note",
        f"To save time, a random sample of {len(rows):,} of the {dataset.n_rows:,} rows is used. A model "
        f"trained on all of them may score higher. {question.spell('max_rows')} sets another size.",
    )
    numbered = dataset if dataset.row_ids is not None else replace(dataset, row_ids=np.arange(dataset.n_rows))
    return replace(numbered.take(rows), notices=(*dataset.notices, note))


def _with_copies_grouped(dataset: Dataset) -> Dataset:
    """So that no row is tested on a model that was trained on its copy."""
    if all(notice.kind != "copies" for notice in dataset.notices):
        return dataset
    ids = [name for notice in dataset.notices if notice.kind == "id" for name in notice.columns]
    firsts = originals(dataset, ids)
    return dataset if firsts is None else replace(dataset, groups=np.unique(firsts, return_inverse=True)[1])
