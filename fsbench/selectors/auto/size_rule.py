"""Choosing a path and a size from one matrix of held-out scores, and the bias of having chosen.

The matrix has a row per subset that was tried and a column per block of test rows. Larger is better in it.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from fsbench.models.metrics import Metric
from fsbench.selectors.auto.scoring import standard_error

_RESAMPLES = 500
_ONE_SIDED_95 = 1.645  # standard errors
_MARGINS_TO_RULE_OUT = 2
# With few rows or events, a standard error can be most of the gain, and weak columns look like noise.
_MARGINS_OF_NOISE = 4


class Margins(NamedTuple):
    """The losses that a list may have, as shares of the best score's gain over guessing."""

    recommended: float = 0.025
    cautious: float = 0.004


def margin(metric: Metric, score: float, baseline: float, share: float = Margins().recommended) -> float:
    """The loss that is too small to matter, in the metric's units, beside a score and that of guessing."""
    return share * max(metric.direction * (score - baseline), 0.0)


def rules_out_loss(losses: np.ndarray, margin: float) -> bool:
    """Whether the 95% bound on the mean of the blocks' losses is within twice the margin."""
    return bool(losses.mean() + _ONE_SIDED_95 * standard_error(losses) <= _MARGINS_TO_RULE_OUT * margin)


def shows_loss(losses: np.ndarray, margin: float) -> bool:
    """Whether the 95% bound on the mean of the blocks' losses lies above the margin."""
    return bool(losses.mean() - _ONE_SIDED_95 * standard_error(losses) > margin)


@dataclass(frozen=True, eq=False)
class SizeRule:
    scores: np.ndarray  # (subsets, blocks)
    paths: np.ndarray  # a number for each subset's path
    sizes: np.ndarray
    baseline: float  # the score of guessing
    everything: float  # the score of all the columns
    leaves_only_noise: np.ndarray | bool = False  # per subset: whether the columns it lacks look like noise

    @cached_property
    def best_score(self) -> float:
        """The best subset's score, less the bias of picking the best of many.

        The score of all the columns has no such bias, so the correction stops there.
        """
        drawn, left_out = self._resampled(self.scores)
        highest = float(self.scores[self.best()].mean())
        corrected = highest - self._bias(left_out, self.best(), self._best(drawn))
        return max(corrected, min(self.everything, highest))

    def margin(self, share: float) -> float:
        return share * max(self.best_score - self.baseline, 0.0)

    def best(self) -> int:
        return int(self._best(self.scores.mean(axis=1)))

    def shortest(self, share: float) -> int:
        """The smallest subset on the best path whose score is within the margin of `best_score`.

        The rows must also rule out a loss of twice the margin. Otherwise a short table's noisy curve would
        come within the margin at some small size by chance. Noise gets no such benefit of the doubt: except
        for a cautious list, a subset that leaves out only noise need only be within one standard error of
        the best, or score as well as another such subset that is. Even so it may not lose over four margins.
        """
        return int(self._shortest(self.scores.mean(axis=1), share))

    def optimism(self, share: float, scores: np.ndarray) -> float:
        """How much `shortest` overstates its score, in `scores`: the same matrix in any metric.

        This is bootstrap bias-corrected cross-validation (Tsamardinos, Greasidou and Borboudakis 2018): the
        choice is repeated on resampled blocks, and is scored on the blocks that were left out.
        """
        picks = self._shortest(self._resampled(self.scores)[0], share)
        return self._bias(self._resampled(scores)[1], self.shortest(share), picks)

    def _best(self, means: np.ndarray) -> np.ndarray:
        return self._on_best_path(means).argmax(axis=-1)

    def _shortest(self, means: np.ndarray, share: float) -> np.ndarray:
        """`means` is (subsets,) or (resamples, subsets)."""
        bias, margin = self.scores[self.best()].mean() - self.best_score, self.margin(share)
        means, rounding = self._on_best_path(means), 1e-12 * abs(self.scores).max()
        losses = means.max(axis=-1, keepdims=True) - bias - means - rounding
        errors = self._errors_of_differences[means.argmax(axis=-1)]
        is_enough = (losses <= margin) & (losses + _ONE_SIDED_95 * errors <= _MARGINS_TO_RULE_OUT * margin)
        if share > Margins().cautious:
            is_within_error = self.leaves_only_noise & (losses <= errors)
            allowed_loss = np.where(is_within_error, losses, -np.inf).max(axis=-1, keepdims=True)
            allowed_loss = np.minimum(allowed_loss, _MARGINS_OF_NOISE * margin)
            is_enough |= self.leaves_only_noise & (losses <= allowed_loss)
        return np.where(is_enough, self.sizes, np.inf).argmin(axis=-1)

    @cached_property
    def _errors_of_differences(self) -> np.ndarray:
        """The standard error of the difference between every two subsets' scores."""
        differences = self.scores[:, None] - self.scores
        return differences.std(axis=-1) / np.sqrt(max(self.scores.shape[1] - 1, 1))

    def _on_best_path(self, means: np.ndarray) -> np.ndarray:
        """Minus infinity off the path with the best mean over sizes, which is steadier than a peak."""
        numbers = np.unique(self.paths)
        by_path = np.stack([means[..., self.paths == path].mean(axis=-1) for path in numbers], axis=-1)
        return np.where(self.paths == numbers[by_path.argmax(axis=-1)][..., None], means, -np.inf)

    @cached_property
    def _counts(self) -> np.ndarray:
        """How often each resample draws each block. Resamples that leave no block out are dropped."""
        n_blocks = self.scores.shape[1]
        counts = np.random.default_rng(0).multinomial(n_blocks, np.full(n_blocks, 1 / n_blocks), _RESAMPLES)
        return counts[(counts == 0).any(axis=1)]

    def _resampled(self, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each subset's mean on the drawn blocks and on the others: both (resamples, subsets)."""
        is_out = self._counts == 0
        return self._counts @ scores.T / scores.shape[1], is_out @ scores.T / is_out.sum(axis=1)[:, None]

    @staticmethod
    def _bias(left_out: np.ndarray, pick: int, repeated_picks: np.ndarray) -> float:
        if not len(left_out):
            return 0.0
        repeated = left_out[np.arange(len(left_out)), repeated_picks]
        return max(float((left_out[:, pick] - repeated).mean()), 0.0)
