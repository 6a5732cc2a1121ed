"""Scoring subsets by cross-validation on the rows that selection may see."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fsbench.core.constraints import Constraints
from fsbench.core.dataset import Dataset
from fsbench.core.fold import Fold
from fsbench.core.splits import Split
from fsbench.models.base import Model, SplitScorer, toggled_subsets
from fsbench.models.metrics import Metric

# Bounds the (subsets, test rows) arrays of one call.
_CELLS_PER_CALL = 4_000_000


@dataclass(frozen=True, eq=False)
class InnerValidation:
    """Subsets count features among the candidates; the `kept` ones are added to each."""

    data: Dataset
    splits: Sequence[Split]
    model: Model
    metric: Metric
    seed: int
    redrawable: bool = False  # whether the splits are plain random folds, of which more may be drawn

    @cached_property
    def kept(self) -> np.ndarray:
        return self.data.kept

    @property
    def n_candidates(self) -> int:
        return len(self.data.candidates)

    def folds(self) -> Iterator[Fold]:
        return (Fold.cut(self.data, split) for split in self.splits)

    @cached_property
    def scorers(self) -> list[SplitScorer]:
        """One per split, on the candidates followed by the kept features."""
        views = (self.model.view(fold) for fold in self.folds())
        if len(self.kept):
            views = (view.with_features(self._constraints.candidates_then_kept) for view in views)
        return [self.model.scorer(view, self.seed) for view in views]

    def score(self, subsets: np.ndarray) -> np.ndarray:
        """The metric's mean over the splits, for a batch of subsets. An error is negated: more is better."""
        return np.add.reduce([self.score_on(scorer, subsets) for scorer in self.scorers]) / len(self.scorers)

    def score_on(self, scorer: SplitScorer, subsets: np.ndarray) -> np.ndarray:
        subsets = self.with_kept(subsets)
        if self.metric.needs_probabilities:
            return np.array([self.measure_one(scorer, *scorer.fit_predict(s[s >= 0])) for s in subsets])
        return np.concatenate([self._measure(scorer, scorer.predict(p)) for p in parts(subsets, scorer)])

    def score_toggled(self, base: np.ndarray, toggles: np.ndarray) -> np.ndarray:
        """`score` for `base` with each of `toggles` added or removed."""
        if self.metric.needs_probabilities:
            return self.score(toggled_subsets(base, toggles))
        base = self.base_with_kept(base)
        per_split = [
            np.concatenate([self._measure(s, s.predict_toggled(base, p)) for p in parts(toggles, s)])
            for s in self.scorers
        ]
        return np.mean(per_split, axis=0)

    def base_with_kept(self, base: np.ndarray) -> np.ndarray:
        return self.with_kept(np.asarray(base, np.int32)[None])[0]

    def with_kept(self, subsets: np.ndarray) -> np.ndarray:
        return self._constraints.with_kept(subsets)

    def measure_one(self, scorer: SplitScorer, predicted: np.ndarray, probabilities: np.ndarray) -> float:
        return self._as_fitness(self.metric.of(scorer.test, predicted, probabilities)).item()

    def _measure(self, scorer: SplitScorer, predicted: np.ndarray) -> np.ndarray:
        return self._as_fitness(self.metric.measure(scorer.test, predicted))

    def _as_fitness(self, values: np.ndarray | float) -> np.ndarray:
        return self.metric.direction * np.where(np.isnan(values), self.metric.if_undefined, values)

    @cached_property
    def _constraints(self) -> Constraints:
        return Constraints(self.data)


def parts(batch: np.ndarray, scorer: SplitScorer) -> list[np.ndarray]:
    step = max(_CELLS_PER_CALL // len(scorer.truth), 1)
    return [batch[start : start + step] for start in range(0, len(batch), step)]


def as_batch(subsets: Sequence[np.ndarray]) -> np.ndarray:
    """Subsets of any sizes and order, in the form that scorers take."""
    batch = np.full((len(subsets), max(1, *map(len, subsets))), -1, np.int32)
    for row, subset in zip(batch, subsets, strict=True):
        row[: len(subset)] = np.sort(subset)
    return batch
