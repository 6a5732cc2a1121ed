"""How strongly two columns are associated, from 0 to 1, whatever their types."""

import numpy as np

from fsbench.core.dataset import Dataset


class Associations:
    """Absolute Spearman correlation, the correlation ratio or Cramér's V, by the columns' types.

    A pair is measured on the rows where both values are known, without weights, and only when asked for.
    """

    def __init__(self, rows: Dataset) -> None:
        self._rows = rows
        self._measured: dict[int, np.ndarray] = {}
        self._ranks: dict[int, np.ndarray | None] = {}

    def between(self, feature: int, others: np.ndarray) -> np.ndarray:
        if feature not in self._measured:
            self._measured[feature] = np.full(self._rows.n_features, np.nan)
        measured = self._measured[feature]
        for other in others[np.isnan(measured[others])].tolist():
            measured[other] = self._measure(feature, other)
        return measured[others]

    def _measure(self, first: int, second: int) -> float:
        first_ranks, second_ranks = self._complete_ranks(first), self._complete_ranks(second)
        if first_ranks is not None and second_ranks is not None:
            return min(abs(first_ranks @ second_ranks), 1.0)
        # A nominal column, if there is one, comes first.
        first, second = sorted((first, second), key=lambda feature: not self._rows.n_levels[feature])
        a, b = self._values(first), self._values(second)
        known = ~(np.isnan(a) | np.isnan(b))
        a, b = a[known], b[known]
        if len(a) < 2 or a.min() == a.max() or b.min() == b.max():
            return 0.0
        if self._rows.n_levels[second]:
            return min(_cramers_v(a, b), 1.0)
        if self._rows.n_levels[first]:
            return min(_correlation_ratio(a, b), 1.0)
        return min(abs(_unit_ranks(a) @ _unit_ranks(b)), 1.0)

    def _complete_ranks(self, feature: int) -> np.ndarray | None:
        """The ranks of a numeric column with no missing value, which serve all its pairs."""
        if feature not in self._ranks:
            values = self._values(feature)
            is_plain = not self._rows.n_levels[feature] and not np.isnan(values).any()
            self._ranks[feature] = _unit_ranks(values) if is_plain else None
        return self._ranks[feature]

    def _values(self, feature: int) -> np.ndarray:
        columns = self._rows.columns
        return columns[[feature]].toarray()[0] if self._rows.is_sparse else columns[feature]


def _unit_ranks(values: np.ndarray) -> np.ndarray:
    """Mid-ranks, centred and scaled so that a dot product of two is their correlation."""
    _, positions, counts = np.unique(values, return_inverse=True, return_counts=True)
    ranks = (counts.cumsum() - counts / 2 - len(values) / 2)[positions]
    return ranks / (np.linalg.norm(ranks) or 1.0)


def _correlation_ratio(levels: np.ndarray, values: np.ndarray) -> float:
    codes, centred = np.unique(levels, return_inverse=True)[1], values - values.mean()
    between_levels = (np.bincount(codes, centred) ** 2 / np.bincount(codes)).sum()
    return float(np.sqrt(between_levels / (centred @ centred)))


def _cramers_v(first: np.ndarray, second: np.ndarray) -> float:
    a, b = np.unique(first, return_inverse=True)[1], np.unique(second, return_inverse=True)[1]
    a_counts, b_counts = np.bincount(a), np.bincount(b)
    # Only the filled cells are counted, since the full table of two id-like columns would be huge.
    cells, counts = np.unique(a * len(b_counts) + b, return_counts=True)
    phi_squared = (counts**2 / a_counts[cells // len(b_counts)] / b_counts[cells % len(b_counts)]).sum() - 1
    return float(np.sqrt(max(phi_squared, 0) / (min(len(a_counts), len(b_counts)) - 1)))
