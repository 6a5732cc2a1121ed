"""Who beats whom on each dataset, when selectors are compared at equal subset sizes.

Selectors that follow the study's k meet at each k. A selector that chooses its own size meets each of them at
that size, on the rival's curve of score against size. Two such selectors are compared by how far each lies
above the rivals' median curve at its own size.
"""

from typing import NamedTuple

import numpy as np

from fsbench.report.analysis.comparison import Block

_TIE = 1e-12
# A size within this factor of the sweep's smallest or largest size counts as covered by the sweep.
_NEAR = 1.25


class Contests(NamedTuple):
    wins: np.ndarray  # (datasets, selectors, selectors), as `mean_ranks` takes them
    outside: set[str]  # the selectors whose own size lies outside the sweep on most datasets


class _Sweep(NamedTuple):
    """One model on one dataset. Scores are signed so that higher is better."""

    scores: np.ndarray  # (values of k, selectors)
    sizes: np.ndarray  # the mean subset sizes, in the same shape
    is_fixed: np.ndarray  # per value of k: whether it is a given size, as against `auto` or `free`
    width: float  # the dataset's number of features
    full_score: float  # with all features; NaN if that was not measured


def contests(
    blocks: list[Block], datasets: list[str], selectors: list[str], baseline: str | None
) -> Contests:
    """For blocks of one kind of target. A selector without a score on a dataset has NaN for that dataset."""
    own_size = np.array([any(s in block.own_size for block in blocks) for s in selectors], bool)
    rows = {block: _rows(block, [*selectors, baseline] if baseline else selectors) for block in blocks}
    wins, outside = [], []
    for dataset in datasets:
        per_model = []
        for model in dict.fromkeys(block.classifier for block in blocks if dataset in rows[block]):
            own = [block for block in blocks if block.classifier == model and dataset in rows[block]]
            scores, sizes = np.stack([rows[block][dataset] for block in own], axis=1)
            width, full_score = own[0].widths.get(dataset, np.inf), scores[0, -1] if baseline else np.nan
            is_fixed = np.array([block.own_k.get(dataset, block.k) not in ("auto", "free") for block in own])
            sweep = _Sweep(
                scores[:, : len(selectors)], sizes[:, : len(selectors)], is_fixed, width, full_score
            )
            won, is_outside = _wins(sweep, own_size)
            per_model.append(won)
            outside.append(is_outside)
        wins.append(np.mean(per_model, axis=0))
    mostly_outside = np.mean(outside, axis=0) > 0.5
    return Contests(
        np.array(wins), {s for s, is_out in zip(selectors, mostly_outside, strict=True) if is_out}
    )


def _rows(block: Block, selectors: list[str]) -> dict[str, np.ndarray]:
    """By dataset, the selectors' signed scores above their subset sizes."""
    scores = block.means(block.lead)[selectors].to_numpy() * block.measures[block.lead].direction
    sizes = block.means("n_selected")[selectors].to_numpy()
    return dict(zip(block.datasets, np.stack([scores, sizes], axis=1), strict=True))


def _wins(sweep: _Sweep, own_size: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The share of the comparisons that each selector wins against each, and whose size is off the sweep."""
    rivals, outside = ~own_size, np.zeros(len(own_size), bool)
    # The largest size stands for a k, since rules can leave some selectors short of it.
    k_sizes = np.fmax.reduce(sweep.sizes[:, rivals], axis=1, initial=np.nan)
    # Where k is capped at the dataset's width, all selectors tie, and that says nothing about them.
    selects = ~(sweep.is_fixed & (k_sizes >= sweep.width))
    scores = sweep.scores[selects] if selects.any() else sweep.scores
    wins = _beats(scores[:, :, None], scores[:, None, :]).mean(axis=0)
    on_curve = sweep.is_fixed & ~np.isnan(k_sizes)
    matched = np.flatnonzero(own_size & ~np.isnan(sweep.sizes[0]))
    if not (on_curve.any() and len(matched)):
        return wins, outside
    sizes, own_scores = sweep.sizes[0, matched], sweep.scores[0, matched]
    curves = sweep.scores[on_curve][:, rivals]
    theirs = scores_at_sizes(sizes, k_sizes[on_curve], curves, sweep.width, sweep.full_score)
    won = _beats(own_scores[:, None], theirs)
    wins[np.ix_(matched, rivals)], wins[np.ix_(rivals, matched)] = won, 1 - won.T
    margins = own_scores - np.nanmedian(theirs, axis=1)
    wins[np.ix_(matched, matched)] = _beats(margins[:, None], margins)
    outside[matched] = (sizes * _NEAR < k_sizes[on_curve].min()) | (sizes > k_sizes[on_curve].max() * _NEAR)
    return wins, outside


def scores_at_sizes(
    wanted: np.ndarray, sizes: np.ndarray, curves: np.ndarray, width: float, full_score: float
) -> np.ndarray:
    """Estimates of the scores at the wanted sizes, as (wanted, selectors), from curves of (sizes, selectors).

    Between two measured sizes the estimate is linear in log(size). Past the largest size a curve flattens
    towards the score of all features, so there it is linear in 1 / √size. Otherwise a curve stays level.
    """
    sizes, first = np.unique(np.maximum(sizes, 1), return_index=True)
    wanted = np.maximum(wanted, 1)
    weights = np.array([np.interp(np.log(wanted), np.log(sizes), unit) for unit in np.eye(len(sizes))])
    scores = weights.T @ curves[first]
    if np.isnan(full_score) or width <= sizes[-1]:
        return scores
    progress = np.interp(-(wanted**-0.5), [-(sizes[-1] ** -0.5), -(width**-0.5)], [0, 1])[:, None]
    return (1 - progress) * scores + progress * full_score


def _beats(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """1 for a win, 0.5 for a tie, 0 for a loss, and NaN where either score is missing."""
    return np.heaviside(np.where(abs(first - second) < _TIE, 0, first - second), 0.5)
