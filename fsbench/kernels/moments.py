"""Per-class means and sums of squares."""

import numpy as np

from fsbench.kernels.compiler import kernel


@kernel(interpretable=True)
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


@kernel(interpretable=True)
def weighted_class_moments(
    starts: np.ndarray,
    rows: np.ndarray,
    values: np.ndarray,
    y: np.ndarray,
    n_classes: int,
    weights: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """`class_moments` of weighted rows, in time that grows with the entries listed."""
    sizes, masses = np.zeros(n_classes, np.int64), np.zeros(n_classes)
    for row in range(len(y)):
        if y[row] >= 0:
            sizes[y[row]] += 1
            masses[y[row]] += weights[row]
    means, squares = np.zeros((len(starts) - 1, n_classes)), np.zeros((len(starts) - 1, n_classes))
    listed, listed_mass = np.empty(n_classes, np.int64), np.empty(n_classes)
    origins, shifts = np.empty(n_classes), np.empty(n_classes)
    for j in range(len(means)):
        listed[:], listed_mass[:], origins[:], shifts[:] = 0, 0.0, 0.0, 0.0
        for entry in range(starts[j], starts[j + 1]):
            row = rows[entry] if len(rows) else entry - starts[j]
            c = y[row]
            if c >= 0:
                if listed[c] == 0:
                    origins[c] = values[entry]
                listed[c] += 1
                listed_mass[c] += weights[row]
                shifts[c] += weights[row] * (values[entry] - origins[c])
        for c in range(n_classes):
            if listed[c]:
                zeros = max(masses[c] - listed_mass[c], 0.0) if listed[c] < sizes[c] else 0.0
                shifts[c] = (shifts[c] - zeros * origins[c]) / masses[c]
                means[j, c] = origins[c] + shifts[c]
                squares[j, c] = zeros * means[j, c] ** 2
        for entry in range(starts[j], starts[j + 1]):
            row = rows[entry] if len(rows) else entry - starts[j]
            c = y[row]
            if c >= 0:
                squares[j, c] += weights[row] * (values[entry] - origins[c] - shifts[c]) ** 2
    return means, squares
