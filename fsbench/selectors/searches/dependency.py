"""Mutual information between features: the whole matrix if that is cheap, else the parts asked for."""

from functools import lru_cache

import numpy as np

from fsbench.errors import InputError
from fsbench.kernels.information import entropies, information_with
from fsbench.selectors.searches.evaluator import Evaluator

_ALWAYS_WHOLE = 1500
LARGEST_TABLE = 8000  # features, for which the matrix takes 256 MB
_CACHED_CELLS = 30_000_000


def dependencies(evaluate: Evaluator, bins: int, in_play: int) -> "Dependencies":
    """`in_play` is the most features that the search holds at one time."""
    if min(evaluate.n_features, in_play) > LARGEST_TABLE:
        raise InputError(
            f"DSS can relate {LARGEST_TABLE:,} features at a time, and 2 × population × k is {in_play:,}. "
            "Lower k or the population."
        )
    if evaluate.n_features <= max(_ALWAYS_WHOLE, in_play):
        return evaluate.shared(("dependencies", bins), lambda: _WholeMatrix(evaluate.binned(bins)))
    return Dependencies(evaluate.binned(bins))


class Dependencies:
    """Mutual information between features, in bits, computed on demand."""

    def __init__(self, binned: np.ndarray) -> None:
        self._codes = np.array(binned.T, np.int32, order="C")
        self._n_bins = self._codes.max(axis=1).astype(np.int64) + 1
        self.entropy = entropies(self._codes, self._n_bins)
        self._row = lru_cache(_CACHED_CELLS // binned.shape[1])(self._compute_row)
        self._known, self._table = np.arange(0), np.empty((0, 0), np.float32)

    def rows(self, subsets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Rows of the matrix, and the row of each entry of `subsets`."""
        features, places = np.unique(subsets, return_inverse=True)
        return np.array([self._row(int(f)) for f in features]), places.reshape(subsets.shape).astype(np.int32)

    def between(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        return np.array([self._with(f, slice(g, g + 1))[0] for f, g in zip(first, second, strict=True)])

    def explained(self, subsets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """A table of I(f; g) / H(f) at [g, f], and the place in it of each entry of `subsets`."""
        features, places = np.unique(subsets, return_inverse=True)
        table = np.empty((len(features), len(features)), np.float32)
        _, now, before = np.intersect1d(features, self._known, return_indices=True)
        table[np.ix_(now, now)] = self._table[np.ix_(before, before)]
        codes, n_bins = self._codes[features], self._n_bins[features]
        for new in np.delete(np.arange(len(features)), now):
            table[new] = table[:, new] = information_with(codes, n_bins, codes[new], n_bins[new])
        self._known, self._table = features, table
        return _as_shares(table, self.entropy[features]), places.reshape(subsets.shape).astype(np.int32)

    def _compute_row(self, feature: int) -> np.ndarray:
        return self._with(feature, slice(None))

    def _with(self, feature: int, others: slice) -> np.ndarray:
        codes, n_bins = self._codes, self._n_bins
        return information_with(codes[others], n_bins[others], codes[feature], n_bins[feature]).astype(
            np.float32
        )


class _WholeMatrix(Dependencies):
    def __init__(self, binned: np.ndarray) -> None:
        super().__init__(binned)
        n_features = binned.shape[1]
        self._table = np.empty((n_features, n_features), np.float32)
        for f in range(n_features):
            self._table[f, f:] = self._table[f:, f] = self._with(f, slice(f, None))
        self._shares = _as_shares(self._table, self.entropy)

    def rows(self, subsets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return self._table, subsets

    def between(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        return self._table[first, second]

    def explained(self, subsets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return self._shares, subsets


def _as_shares(table: np.ndarray, entropy: np.ndarray) -> np.ndarray:
    shares = table / np.where(entropy > 1e-9, entropy, np.inf).astype(np.float32)
    np.fill_diagonal(shares, 1)
    return shares
