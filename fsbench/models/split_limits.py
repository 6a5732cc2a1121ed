"""Finding the columns whose signal LightGBM's minimum row counts would hide.

By default a leaf needs 20 rows, each side of a split by levels needs 100, and a level with under 10 rows is
ignored. A rare flag or a category on a short table can then never be used, however well it predicts. Such
columns are found here, from training rows, so that the limits are lowered for the fits that need it only.

LightGBM does not count rows, but estimates their number from their share of the Hessians. So do the
"sizes" here: a row of half the mean weight is half a row.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import scipy  # loads scipy.special on first use

from fsbench.core.dataset import Dataset
from fsbench.core.weights import are_counts

# Shares of the target's variance: what a subset must lose for limits to be lowered, and one column to count.
_MATERIAL_SHARE, _LEAST_SHARE = 0.05, 0.01
_SIGNIFICANCE = 1e-4
_MOST_ONE_HOT_LEVELS = 3  # LightGBM splits these one level at a time, under the leaf's limit alone
_MOST_LEVELS_PER_SPLIT = 32
_SIMULATED_SPLITS = 20
_CELLS_PER_BLOCK = 2_000_000


class SplitLimits(NamedTuple):
    """The fewest rows in a leaf, on a side of a split by levels, and in a level that is not ignored."""

    leaf_rows: int
    category_rows: int
    level_rows: int = 10

    def times(self, factor: int) -> "SplitLimits":
        return SplitLimits(*(factor * limit for limit in self))


def is_material(shares: np.ndarray) -> bool:
    """Whether some columns' hidden shares matter. Correlated columns overlap, so they add in quadrature."""
    return bool(np.linalg.norm(shares) >= _MATERIAL_SHARE)


class HiddenSignal:
    """Per column, the share of the target's variance that is significant, and out of reach under `limits`.

    `responses` is (outputs, rows): the numeric target, or an indicator per class. The output that loses most
    counts, so that a rare class is not outweighed by the others. `hessians` are those of the first tree.
    """

    def __init__(
        self, rows: Dataset, responses: np.ndarray, hessians: np.ndarray, limits: SplitLimits
    ) -> None:
        self.limits, self.n_rows, self._weights = limits, rows.n_rows, rows.row_weights
        self._total, self._sizes = self._weights.sum(), hessians / (hessians.mean() or 1)
        # Unequal relative weights make a sum vary more than their total suggests (Kish's design effect).
        self._design_effect = 1 if are_counts(self._weights) else self._weights @ self._weights / self._total
        centred = responses - (responses @ self._weights / self._total)[:, None]
        spreads = np.sqrt(centred**2 @ self._weights / self._total)
        self._scores = centred[spreads > 0] / spreads[spreads > 0, None]
        self._weighted = self._scores * self._weights

        self.in_rare_values, self.in_levels = np.zeros((2, rows.n_features))
        self.rare_rows = np.full(rows.n_features, float(limits.leaf_rows))  # the size of the rare group
        if not len(self._scores) or rows.n_rows < 2:
            return
        for features, values in self._numeric_blocks(rows):
            self._scan_tails(features, values)
        for j in np.flatnonzero(rows.n_levels).tolist():
            self._scan_levels(j, rows.columns[j], rows.n_levels[j])

    def _numeric_blocks(self, rows: Dataset) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Dense blocks of the numeric columns, without those that a cheap bound rules out."""
        squares = self._weighted * self._scores / self._total
        if (squares / np.maximum(self._sizes, 1e-12)).max() * self.limits.leaf_rows < _LEAST_SHARE:
            return
        features = np.flatnonzero(rows.n_levels == 0)
        if rows.is_sparse:
            listed = rows.columns.astype(bool)
            is_full = np.diff(listed.indptr) > rows.n_rows / 2
            features = np.flatnonzero(is_full | ((listed @ squares.T).max(axis=1) >= _LEAST_SHARE / 2))
        step = max(_CELLS_PER_BLOCK // rows.n_rows, 1)
        for start in range(0, len(features), step):
            block = features[start : start + step]
            yield block, rows.columns[block].toarray() if rows.is_sparse else rows.columns[block]

    def _scan_tails(self, features: np.ndarray, values: np.ndarray) -> None:
        """Each column's lowest and highest values. Missing values may join either side of a split."""
        missing = np.isnan(values)
        incomplete = missing.any(axis=1)
        for sign in (1, -1):
            self._scan_lowest(features, np.where(missing, np.inf, sign * values))
            self._scan_lowest(
                features[incomplete], np.where(missing[incomplete], -np.inf, sign * values[incomplete])
            )

    def _scan_lowest(self, features: np.ndarray, values: np.ndarray) -> None:
        """Compare the largest group of low values that is too small for a leaf with the smallest that is not.

        The two differ by one row in a continuous column. In a flag, ties make the second all of the rows.
        """
        edges = self._leaf_edges(values)
        tied = np.flatnonzero((values == edges).sum(axis=1) > 1)
        rare, allowed = values[tied] < edges[tied], values[tied] <= edges[tied]
        shares = self._significant_shares(rare @ self._weights, self._weighted @ rare.T)
        within_reach = self._shares(allowed @ self._weights, self._weighted @ allowed.T)
        within_reach[:, ~allowed @ self._sizes < self.limits.leaf_rows] = 0
        hidden = np.where(within_reach < shares / 2, shares - within_reach, 0).max(axis=0)
        worse = hidden > self.in_rare_values[features[tied]]
        self.in_rare_values[features[tied][worse]] = hidden[worse]
        self.rare_rows[features[tied][worse]] = rare[worse] @ self._sizes

    def _leaf_edges(self, values: np.ndarray) -> np.ndarray:
        """Per column, the value up to which the lowest rows are enough for a leaf: (columns, 1)."""
        last = min(int(np.sort(self._sizes).cumsum().searchsorted(self.limits.leaf_rows)), self.n_rows - 1)
        lowest = np.argpartition(values, last)[:, : last + 1]  # enough, even if these are the lightest rows
        lowest = np.take_along_axis(lowest, np.take_along_axis(values, lowest, 1).argsort(), 1)
        places = (self._sizes[lowest].cumsum(axis=1)[:, :-1] < self.limits.leaf_rows).sum(1, keepdims=True)
        return np.take_along_axis(values, np.take_along_axis(lowest, places, 1), 1)

    def _scan_levels(self, feature: int, values: np.ndarray, n_levels: int) -> None:
        codes = np.where(np.isnan(values), n_levels, values).astype(np.int64)
        counts = np.bincount(codes)
        seen = np.flatnonzero(counts)
        totals, sizes = (np.bincount(codes, each)[seen] for each in (self._weights, self._sizes))
        sums = np.array([np.bincount(codes, each)[seen] for each in self._weighted])
        explained, is_missing, left = (sums**2 / totals).sum(axis=1), seen == n_levels, np.zeros_like(sums)
        related = np.flatnonzero(explained >= _LEAST_SHARE * self._total)
        if len(seen) < 2 or not len(related):
            return
        left[related] = [self._left_by_splits(sums[output], totals, sizes, is_missing) for output in related]

        shares = self._significant_shares(totals, sums) * (sizes < self.limits.leaf_rows)
        shares = np.where(self._shares(totals, left) > shares / 2, shares, 0).max(axis=0)
        if shares.any():
            self.in_rare_values[feature], self.rare_rows[feature] = shares.sum(), sizes[shares > 0].min()
        if (~is_missing).sum() > _MOST_ONE_HOT_LEVELS:
            hidden = self._share_between_levels((left**2 / totals).sum(axis=1), explained, counts[seen])
            self.in_levels[feature] = max(hidden, shares.sum())

    def _left_by_splits(
        self, sums: np.ndarray, totals: np.ndarray, sizes: np.ndarray, is_missing: np.ndarray
    ) -> np.ndarray:
        """Each level's summed residuals, after boosting on this column within the limits."""
        leaf_rows, category_rows, level_rows = self.limits
        if (~is_missing).sum() <= _MOST_ONE_HOT_LEVELS:
            alone = ~is_missing & (sizes >= leaf_rows) & (sizes.sum() - sizes >= leaf_rows)
            if alone.all():
                return np.zeros_like(sums)
            return np.where(alone, 0, sums - totals * sums[~alone].sum() / totals[~alone].sum())
        usable, fewest = np.flatnonzero(~is_missing & (sizes >= level_rows)), max(leaf_rows, category_rows)
        most_levels, sums = min(_MOST_LEVELS_PER_SPLIT, (len(usable) + 1) // 2), sums.copy()
        for _ in range(_SIMULATED_SPLITS):
            order = usable[np.argsort(sums[usable] / (totals[usable] + level_rows))]
            sides = np.array([order[:most_levels], order[::-1][:most_levels]])
            side_rows, side_totals, side_sums = (each[sides].cumsum(axis=1) for each in (sizes, totals, sums))
            allowed = (side_rows >= fewest) & (sizes.sum() - side_rows >= fewest)
            gains = np.where(allowed, self._shares(side_totals, side_sums), 0)
            if gains.max(initial=0) < _LEAST_SHARE / _SIMULATED_SPLITS:
                break
            best = np.unravel_index(gains.argmax(), gains.shape)
            steps = np.full(len(sums), -side_sums[best] / (self._total - side_totals[best]))
            steps[sides[best[0], : best[1] + 1]] = side_sums[best] / side_totals[best]
            sums -= steps * totals
        return sums

    def _share_between_levels(self, left: np.ndarray, explained: np.ndarray, counts: np.ndarray) -> float:
        """An F test of the squares between levels that the splits leave, of those that levels explain."""
        between, within = len(counts) - 1, self._total / self._design_effect - len(counts)
        if within < 1:
            return 0.0
        noise = np.maximum(self._total - explained, 1e-12) / within
        # With a rare class or heavy tails, small levels make F vary as it would on fewer degrees of freedom.
        kurtosis = np.maximum(self._scores**4 @ self._weights / self._total - 3, 0)
        freedom = between / (1 + kurtosis * (1 / counts).mean() / 2)
        p_values = scipy.special.fdtrc(freedom, within, left / between / noise)
        shares = (left - between * noise) / self._total
        return float(np.where((p_values < _SIGNIFICANCE) & (shares >= _LEAST_SHARE), shares, 0).max())

    def _shares(self, totals: np.ndarray, sums: np.ndarray) -> np.ndarray:
        """The share of variance explained by parting each group, of weight `totals`, from the other rows."""
        products = totals * (self._total - totals)
        return np.divide(sums**2, products, out=np.zeros(sums.shape), where=products > 1e-9 * self._total)

    def _significant_shares(self, totals: np.ndarray, sums: np.ndarray) -> np.ndarray:
        """`_shares` where they pass Bennett's inequality, which holds for a few rows of any distribution."""
        highest, lowest = self._scores.max(axis=1)[:, None], self._scores.min(axis=1)[:, None]
        bounds = np.where(sums > 0, highest, -lowest)
        ratios = bounds * abs(sums) / np.maximum(totals, 1e-12)
        evidence = totals / self._design_effect / bounds**2 * ((1 + ratios) * np.log1p(ratios) - ratios)
        shares = self._shares(totals, sums)
        return np.where((evidence > -np.log(_SIGNIFICANCE)) & (shares >= _LEAST_SHARE), shares, 0)
