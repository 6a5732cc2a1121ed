"""A subset's loss on held-out rows, and how it would rise without each column's contribution."""

from typing import NamedTuple, cast

import numpy as np

from fsbench.core.fold import Fold
from fsbench.models.additive import AdditiveScorer
from fsbench.selectors.inner_cv import InnerValidation

_ROWS_SCORED = 2400  # further splits are not fitted
_SHRINKAGES = np.linspace(0.1, 1.3, 13)
_STRETCHES = 20
_CELLS_PER_STEP = 4_000_000


class Measurement(NamedTuple):
    """Losses are shares of the loss of a model with no column. A unit is a group, a time or a row."""

    losses: np.ndarray  # per unit; they sum to the whole
    rises: np.ndarray  # per column
    errors: np.ndarray  # of the rises
    unevenness: float  # F of the rows' losses between groups or periods: about 1 if they are alike


class HeldOut:
    def __init__(self, inner: InnerValidation, pool: np.ndarray) -> None:
        """Subsets count features within `pool`, which counts them among the candidates."""
        data, self._kept = inner.data, np.arange(len(inner.kept))
        # The kept ones go first, so that trees prefer them to their copies.
        features = np.r_[data.kept, data.candidates[pool]]
        # The latest splits, since under time they train on the most.
        splits, scored = list(inner.splits)[::-1], np.cumsum([len(test) for _, test in inner.splits][::-1])
        splits = splits[: scored.searchsorted(_ROWS_SCORED) + 1]
        model = inner.model.for_search(len(splits[0][0]))
        folds = (Fold.cut(data, split).with_features(features) for split in splits)
        scorers = [model.scorer(model.view(fold), inner.seed) for fold in folds]
        self._scorers = cast(list[AdditiveScorer], scorers)
        tested = np.concatenate([test for _, test in splits])
        ties = next((each for each in (data.groups, data.time) if each is not None), np.arange(data.n_rows))
        self._units = np.unique(ties[tested], return_inverse=True)[1]
        self._splits = np.repeat(np.arange(len(splits)), [len(test) for _, test in splits])
        self._blocks = self._units if data.time is None else _stretches(data.time[tested])
        # A rare class limits what the rows can tell, and so do rows that belong together.
        outside_largest = len(tested) - np.bincount(data.strata[tested]).max()
        independence = np.sqrt((self._units.max() + 1) / len(tested))
        self.telling_rows = float(independence * (min(2 * outside_largest, len(tested)) or len(tested)))
        priors = [s.losses(np.tile(s.prior_margins(), s.test.n_rows)) for s in self._scorers]
        weights = data.row_weights[tested]
        self._weights = weights / (weights @ np.concatenate(priors) or 1)
        self._has_classes = bool(data.classes)

    def measure(self, subset: np.ndarray) -> Measurement:
        first = len(self._kept)
        explained = [scorer.explain(np.r_[self._kept, first + subset]) for scorer in self._scorers]
        margins, shrinkage = [margins for margins, _ in explained], 1.0
        if self._has_classes:
            # Overconfidence alone would favour small subsets that rank the rows worse.
            shrinkage = min(_SHRINKAGES, key=lambda factor: self._losses(margins, factor).sum())
        losses, rises = self._losses(margins, shrinkage), []
        step = max(_CELLS_PER_STEP // sum(each.size for each in margins), 1)
        for start in range(first, first + len(subset), step):
            without = [whole - parts[start : start + step] for whole, parts in explained]
            rises += [np.bincount(self._units, row) for row in self._losses(without, shrinkage) - losses]
        return Measurement(
            np.bincount(self._units, losses),
            np.sum(rises, axis=1),
            error_of_sum(np.array(rises)),
            _f_ratio(losses - _means(losses, self._splits), self._blocks),
        )

    def _losses(self, margins: list[np.ndarray], shrinkage: float) -> np.ndarray:
        losses = []
        for scorer, own in zip(self._scorers, margins, strict=True):
            prior = scorer.prior_margins()
            losses.append(scorer.losses(prior + shrinkage * (own - prior)))
        return np.concatenate(losses, axis=-1) * self._weights


def error_of_sum(per_unit: np.ndarray) -> np.ndarray:
    return per_unit.std(axis=-1) * np.sqrt(per_unit.shape[-1])


def _stretches(time: np.ndarray) -> np.ndarray:
    """Runs of successive rows, numbered from 0."""
    return np.unique(np.sort(time).searchsorted(time) * _STRETCHES // len(time), return_inverse=True)[1]


def _means(values: np.ndarray, blocks: np.ndarray) -> np.ndarray:
    """For each value, the mean of its block."""
    return (np.bincount(blocks, values) / np.bincount(blocks))[blocks]


def _f_ratio(values: np.ndarray, blocks: np.ndarray) -> float:
    """The variance between blocks over that within them; 1 where either is unknown."""
    means, n_blocks = _means(values, blocks), blocks.max() + 1
    between, within = ((means - values.mean()) ** 2).sum(), ((values - means) ** 2).sum()
    if n_blocks < 2 or not within:
        return 1.0
    return float(between / (n_blocks - 1) / (within / (len(values) - n_blocks)))
