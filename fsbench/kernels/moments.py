"""Per-class means and sums of squares."""

import numpy as np
from numba import njit


@njit(cache=True, nogil=True)
def class_moments(columns: np.ndarray, y: np.ndarray, n_classes: int) -> tuple[np.ndarray, np.ndarray]:
    """Means and summed squared deviations, each (features, classes). Rows whose y is -1 are skipped.

    Values are measured from one of their class, so a constant gets exactly 0.
    """
    means, squares = np.zeros((len(columns), n_classes)), np.zeros((len(columns), n_classes))
    members = np.empty(len(y), np.uint64)
    for c in range(n_classes):
        count = 0
        for i in range(len(y)):
            if y[i] == c:
                members[count] = i
                count += 1
        for j in range(len(columns) if count else 0):
            origin, total, square = columns[j, members[0]], 0.0, 0.0
            for i in range(count):
                total += columns[j, members[i]] - origin
            shift = total / count
            for i in range(count):
                square += (columns[j, members[i]] - origin - shift) ** 2
            means[j, c], squares[j, c] = origin + shift, square
    return means, squares
