"""How much the scores of different splits depend on each other, for any way of splitting."""

from collections.abc import Iterable

import numpy as np

# A t-test over splits that hold fewer test rows than this between them measures those rows, not the methods.
MIN_TESTED_ROWS = 10


def mean_overlap(test_sets: Iterable[np.ndarray], n_rows: int) -> float:
    """The share of their rows that two test sets have in common, averaged over all pairs of test sets.

    It is 0 for the folds of one cross-validation, and 1 where every split tests the same rows.
    """
    total, n_sets = np.zeros(n_rows), 0
    for rows in map(np.unique, test_sets):
        total[rows] += 1 / np.sqrt(len(rows))
        n_sets += 1
    # Each test set is a unit vector, so the square of their sum is n_sets plus the overlaps of all pairs.
    overlaps = max(float(total @ total) - n_sets, 0.0)
    return round(overlaps / (n_sets * (n_sets - 1)), 12) if n_sets > 1 else 0.0


def corrected_share(n_test: float, n_train: float, overlap: float = 0.0) -> float | None:
    """The term that the corrected t-test adds to 1 / splits; None where all splits test the same rows.

    Two splits whose scores correlate at r need the term r / (1 − r). Nadeau and Bengio take r to be the test
    rows' share of all rows, which gives test rows / training rows. That share is also the overlap of two
    random test sets, so test sets that overlap more than random ones use their overlap instead.
    """
    if overlap >= 1:
        return None
    return max(n_test / n_train, overlap / (1 - overlap))


def variance_correction(pairs: Iterable[tuple[np.ndarray, np.ndarray]], n_rows: int) -> float | None:
    """`corrected_share` of explicit (training rows, test rows) pairs."""
    trains, tests = zip(*pairs, strict=True)
    n_test, n_train = (sum(map(len, side)) / len(side) for side in (tests, trains))
    return corrected_share(n_test, n_train, mean_overlap(tests, n_rows))
