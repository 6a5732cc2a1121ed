"""Where a mean of the folds' R² misleads, so that the R² of all test predictions together is used instead.

A fold's R² is measured against the variance of that fold's own rows. That variance is noisy in a small fold,
and far too small in a fold that holds one site or one period.
"""

import numpy as np

from fsbench.report.analysis.comparison import Block
from fsbench.report.analysis.measures import POOLED_R2
from fsbench.report.text.phrases import counted

_MOST_DISTORTION = 0.05  # the median difference between the mean R² and the pooled R²
_FEWEST_TEST_ROWS = 20  # in a fold


def r2_faults(blocks: list[Block]) -> dict[str, str]:
    """The datasets on which the mean R² misleads, each with the evidence as a phrase."""
    blocks = [block for block in blocks if "r2" in block.measures]
    datasets = dict.fromkeys(dataset for block in blocks for dataset in block.datasets)
    return {dataset: fault for dataset in datasets if (fault := _fault(blocks, dataset))}


def should_pool(blocks: list[Block]) -> bool:
    """For the blocks of one kind of target. The stores of earlier releases do not allow pooling."""
    entries = (entry for block in blocks for entry in block.entries.values())
    return (
        blocks[0].lead == "r2"
        and bool(r2_faults(blocks))
        and not any(np.isnan(entry.mean(POOLED_R2)) for entry in entries)
    )


def _fault(blocks: list[Block], dataset: str) -> str | None:
    entries = [e for block in blocks for e in block.entries_on(dataset).values() if e.grid.shape[1] > 1]
    if not entries:
        return None
    mean, pooled = np.array([[entry.mean("r2"), entry.mean(POOLED_R2)] for entry in entries]).T
    if not np.isnan(mean + pooled).any() and np.median(abs(pooled - mean)) > _MOST_DISTORTION:
        best = pooled.argmax()
        return f"a mean of {mean[best]:z.2f} where the pooled R² is {pooled[best]:z.2f}"
    n_test = round(entries[0].n_test)
    return f"{counted(n_test, 'test row')} per fold" if n_test < _FEWEST_TEST_ROWS else None
