"""How strongly each column, taken on its own, is associated with the kept columns and with the target."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from fsbench.core.dataset import Dataset
from fsbench.kernels.stumps import BINS
from fsbench.selectors.error_control.terms import Terms
from fsbench.selectors.univariate_tests import discoveries, independence_p_values

_MOST_ROWS, _MOST_CELLS = 5000, 10_000_000
_ROWS_PER_BIN, _MOST_BINS = 15, 10


@dataclass(frozen=True)
class Relations:
    kept: np.ndarray  # features
    examined: np.ndarray  # features; of a very large table, only the best ranked
    # (examined, kept): the correlation ratio of the kept column on the other's bins, from 0 to 1
    ratios: np.ndarray
    has_signal: np.ndarray  # per examined feature, at a false discovery rate of 5%

    @cached_property
    def places(self) -> dict[int, int]:
        """Each examined feature's row in `ratios`. The kept features come first."""
        return {feature: place for place, feature in enumerate(self.examined.tolist())}

    def between(self, feature: int, kept: int) -> float:
        return float(self.ratios[self.places[feature], self.places[kept]])


def relations(dataset: Dataset, kept: np.ndarray, order: np.ndarray) -> Relations:
    rows = np.sort(np.random.default_rng(0).permutation(dataset.n_rows)[:_MOST_ROWS])
    examined = np.r_[kept, order[~np.isin(order, kept)][: _MOST_CELLS // len(rows)]]
    sample = dataset.with_features(examined).take(rows).dense()
    terms = Terms.of(sample)
    members, freedom = _members(terms)
    ratios = np.zeros((len(examined), len(kept)))
    for position in range(len(kept)):
        explained = _explained(members, _as_numbers(terms.bins[position], terms.nominal[position]))
        adjusted = 1 - (1 - explained) * (len(rows) - 1) / np.maximum(len(rows) - 1 - freedom, 1)
        ratios[:, position] = np.sqrt(np.clip(adjusted, 0, 1))
    if sample.groups is not None:  # the rows of a group are not independent evidence
        sample = sample.take(np.unique(sample.groups, return_index=True)[1])
    return Relations(kept, examined, ratios, discoveries(independence_p_values(sample), 0.05))


def _members(terms: Terms) -> tuple[sparse.csr_array, np.ndarray]:
    """Which rows are in each bin, (features × BINS, rows); and each feature's degrees of freedom."""
    n_features, n_rows = terms.bins.shape
    n_bins = int(np.clip(n_rows // _ROWS_PER_BIN, 3, _MOST_BINS))
    coarse = np.ceil(np.arange(BINS) * n_bins / (BINS - 1)).astype(np.uint8)
    is_fine = terms.nominal | np.array([len(np.unique(bins)) <= n_bins for bins in terms.bins])
    cells = np.where(is_fine[:, None], terms.bins, coarse[terms.bins]) + BINS * np.arange(n_features)[:, None]
    members = sparse.csc_array(
        (np.ones(cells.size), cells.T.ravel(), np.arange(n_rows + 1) * n_features),
        (n_features * BINS, n_rows),
    ).tocsr()
    return members, np.count_nonzero(np.diff(members.indptr).reshape(-1, BINS), axis=1) - 1


def _as_numbers(bins: np.ndarray, nominal: bool) -> np.ndarray:
    """(outputs, rows): an indicator per level, or the rank, with the middle rank for a missing value."""
    if nominal or len(np.unique(bins)) <= 2:
        return (bins == np.unique(bins)[:, None]).astype(float)
    return np.where(bins > 0, bins, BINS / 2)[None]


def _explained(members: sparse.csr_array, values: np.ndarray) -> np.ndarray:
    """Per feature, the share of the variance of `values` that lies between its bins."""
    centred = values - values.mean(axis=1, keepdims=True)
    between = ((members @ centred.T) ** 2).sum(axis=1) / np.maximum(np.diff(members.indptr), 1)
    return between.reshape(-1, BINS).sum(axis=1) / max((centred**2).sum(), 1e-12)
