"""Kaplan-Meier curves of the rows that a model put at low, middle and high risk."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fsbench.core.dataset import Dataset
from fsbench.core.weights import are_counts

_LABELS = ("low risk", "middle risk", "high risk")
_MOST_STEPS = 100
_Z_95 = 1.959963984540054


class SurvivalCurve(NamedTuple):
    """A step function from time 0 to the last follow-up. The lists have one entry per time."""

    label: str
    rows: int
    events: int
    median: float | None  # None if the curve stays above a half
    times: list[float]
    survival: list[float]  # the share still without the event, from this time on
    low: list[float]  # of the pointwise 95% interval
    high: list[float]
    at_risk: list[int]  # the rows followed until this time or longer


def risk_thirds(
    dataset: Dataset, tests: Sequence[np.ndarray], risks: Sequence[np.ndarray]
) -> list[SurvivalCurve]:
    """One curve per third of the out-of-fold risk. `tests` has each fold's rows, and `risks` their risks.

    Rows are ranked within their fold, since each fold's model has a scale of its own. A row that was tested
    more than once gets its mean rank. Tied rows stay together, so a third can be empty, and is then left out.
    """
    assert dataset.events is not None
    tested = np.concatenate(tests)
    shares = np.concatenate([_mid_ranks(risk) for risk in risks])
    rows, positions = np.unique(tested, return_inverse=True)
    thirds = (3 * np.bincount(positions, shares) / np.bincount(positions)).astype(int)
    members = {label: rows[thirds == third] for third, label in enumerate(_LABELS)}
    return [
        kaplan_meier(dataset.y[own], dataset.events[own], dataset.row_weights[own], label)
        for label, own in members.items()
        if len(own)
    ]


def kaplan_meier(time: np.ndarray, events: np.ndarray, weights: np.ndarray, label: str = "") -> SurvivalCurve:
    """The estimate, with Greenwood's interval on the log-log scale. A long curve is thinned to 100 steps.

    Weights that are not counts add no evidence: the interval then takes each risk set's effective size.
    """
    times, steps = np.unique(np.r_[0, time], return_inverse=True)

    def still_followed(per_row: np.ndarray) -> np.ndarray:
        return np.bincount(steps[1:], per_row)[::-1].cumsum()[::-1]

    at_risk = still_followed(weights)
    hazards = np.minimum(np.bincount(steps[1:], weights * events) / at_risk, 1)
    survival = np.cumprod(1 - hazards)
    sizes = at_risk if are_counts(weights) else at_risk**2 / still_followed(weights**2)
    with np.errstate(divide="ignore", invalid="ignore"):
        variances = np.cumsum(hazards / (1 - hazards) / sizes)
        powers = np.exp(-_Z_95 * np.sqrt(variances) / np.log(survival))
    powers = np.where((survival > 0) & (survival < 1), powers, 1)
    shown = np.union1d(np.flatnonzero(hazards), [0, len(times) - 1])
    shown = shown[np.unique(np.linspace(0, len(shown) - 1, _MOST_STEPS + 1).round().astype(int))]
    halved = times[survival <= 0.5 + 1e-12]
    return SurvivalCurve(
        label,
        len(time),
        int(events.sum()),
        float(halved[0]) if len(halved) else None,
        times[shown].tolist(),
        survival[shown].tolist(),
        (survival**powers)[shown].tolist(),
        (survival ** (1 / powers))[shown].tolist(),
        still_followed(np.ones(len(time)))[shown].astype(int).tolist(),
    )


def _mid_ranks(values: np.ndarray) -> np.ndarray:
    """Each value's place among the others, strictly between 0 and 1."""
    ordered = np.sort(values)
    return (ordered.searchsorted(values, "left") + ordered.searchsorted(values, "right")) / (2 * len(values))
