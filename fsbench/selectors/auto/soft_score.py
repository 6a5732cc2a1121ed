"""Scoring subsets by the probability given to the true class, which is less noisy than counting hits."""

from collections.abc import Callable

import numpy as np

from fsbench.models.base import SplitScorer
from fsbench.selectors.inner_cv import InnerValidation, as_batch, parts

# By chance, the best of p noise columns raises the score on n rows in proportion to log(p) / n.
_CHANCE_GAIN = 0.25


class SoftScore:
    """Remembers the best subset of each size. Classes weigh equally, unless the metric is accuracy."""

    def __init__(self, inner: InnerValidation) -> None:
        self.inner, self.evaluations = inner, 0
        self._best: dict[int, tuple[float, np.ndarray]] = {}
        counts = np.bincount(inner.data.y, inner.data.weights)
        weights = np.ones(len(counts)) if inner.metric.name == "accuracy" else 1 / np.where(counts, counts, 1)
        self._weights = [weights[scorer.truth] * scorer.test.row_weights for scorer in inner.scorers]

    def measure(self, subsets: list[np.ndarray]) -> np.ndarray:
        batch = self.inner.with_kept(as_batch(subsets))
        values = self._mean(lambda scorer, part: scorer.true_class_probability(part), batch)
        for subset, value in zip(subsets, values, strict=True):
            self._note(np.sort(subset), value)
        return values

    def on_split(self, split: int, subsets: list[np.ndarray]) -> np.ndarray:
        self.evaluations += len(subsets)
        probabilities = self.inner.scorers[split].true_class_probability(
            self.inner.with_kept(as_batch(subsets))
        )
        return np.average(probabilities, axis=1, weights=self._weights[split])

    def step(self, base: np.ndarray, toggles: np.ndarray) -> tuple[np.ndarray, float]:
        """The best subset that differs from `base` by one of `toggles`."""
        whole = self.inner.base_with_kept(base)
        values = self._mean(lambda scorer, part: scorer.true_class_probability_toggled(whole, part), toggles)
        subset = np.setxor1d(base, toggles[values.argmax()])
        self._note(subset, values.max())
        return subset, values.max()

    def choice(self, tolerance: float, k: int | None) -> np.ndarray:
        """The best of size k; or the smallest within `tolerance` of the best, net of each column's price."""
        price = _CHANCE_GAIN * np.log(self.inner.n_candidates) / self.inner.data.n_rows
        net = {size: value - price * size for size, (value, _) in self._best.items()}
        enough = max(net.values()) - tolerance
        return self._best[k or min(size for size, value in net.items() if value >= enough)][1]

    def _mean(
        self, probabilities: Callable[[SplitScorer, np.ndarray], np.ndarray], batch: np.ndarray
    ) -> np.ndarray:
        self.evaluations += len(batch)
        total = np.zeros(len(batch))
        for scorer, weights in zip(self.inner.scorers, self._weights, strict=True):
            total += np.concatenate([probabilities(scorer, part) @ weights for part in parts(batch, scorer)])
        return (total / sum(weights.sum() for weights in self._weights)).round(10)

    def _note(self, subset: np.ndarray, value: float) -> None:
        if len(subset) not in self._best or value > self._best[len(subset)][0]:
            self._best[len(subset)] = value, subset
