"""How good a Pareto front of error against subset size is."""

from collections.abc import Sequence

import moocore
import numpy as np

from fsbench.store.records import Result

SIDES = {"train": "training", "test": "test"}


def front_points(result: Result, side: str, n_features: int) -> np.ndarray:
    """(error, share of the features) for each subset whose error is defined."""
    pairs = [(point[f"{side}_error"], len(point["features"]) / n_features) for point in result.front]
    points = np.array(pairs, float).reshape(-1, 2)
    return points[np.isfinite(points[:, 0])]


def front_measures(results: Sequence[Result], n_features: int) -> dict[str, list[float]]:
    """For the Pareto fronts of one split. IGD is measured from their joint non-dominated points."""
    train, test = ([front_points(result, side, n_features) for result in results] for side in SIDES)
    return {
        "train_hypervolume": [moocore.hypervolume(own, ref=[1, 1]) if len(own) else np.nan for own in train],
        "igd": _distances(test),
        "train_igd": _distances(train),
    }


def _distances(fronts: list[np.ndarray]) -> list[float]:
    pooled = np.concatenate(fronts)
    best = moocore.filter_dominated(pooled) if len(pooled) else pooled
    return [moocore.igd(moocore.filter_dominated(own), ref=best) if len(own) else np.nan for own in fronts]


def attainment(fronts: Sequence[np.ndarray], levels: Sequence[float]) -> tuple[np.ndarray, np.ndarray]:
    """Sizes, and per level the least error that this share of the fronts reach at no greater size.

    The error is infinite where too few of the fronts have so small a subset.
    """
    sizes = np.unique(np.concatenate(fronts)[:, 1])
    reached = np.full((len(fronts), len(sizes)), np.inf)
    for row, front in zip(reached, fronts, strict=True):
        np.minimum.at(row, np.searchsorted(sizes, front[:, 1]), front[:, 0])
    ordered = np.sort(np.minimum.accumulate(reached, axis=1), axis=0)
    return sizes, ordered[np.ceil(np.array(levels) * len(fronts)).astype(int) - 1]
