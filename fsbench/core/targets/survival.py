"""A time-to-event target with right censoring (survival)."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from fsbench.core.targets.base import Target
from fsbench.kernels.survival.cox import PartialLikelihood


@dataclass(frozen=True, eq=False)
class SurvivalTarget(Target):
    """`y` is the follow-up time, and `events` says whether the event was seen at that time.

    A prediction is a log relative risk: the higher, the sooner the event is expected.
    """

    task = "survival"
    description, plural = "times to an event", "survival targets"
    default_metric = deployed_metric = smooth_metric = "c_index"
    stratified_by = "event"
    strata_plural = "outcomes"  # the rows with an event, and the censored rows

    events: np.ndarray

    @property
    def strata(self) -> np.ndarray:
        return self.events.astype(np.int64)

    @property
    def strata_names(self) -> tuple[str, ...]:
        return "censored", "event"

    def baseline(self, n_rows: int) -> tuple[np.ndarray, np.ndarray]:
        return np.zeros(n_rows), np.empty((n_rows, 0))

    def row_losses(self, predicted: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
        """Each row's part in the negative log partial likelihood of these rows."""
        return self._likelihood.row_losses(predicted)

    def martingale_residuals(self) -> np.ndarray:
        """Observed less expected events, under a Cox model with no feature."""
        expected = self._likelihood.expected_events(np.zeros(len(self.y)))[1]
        return self.events - expected / self._likelihood.weights

    def for_users(self) -> np.ndarray:
        """The structured array that scikit-survival takes."""
        outcomes = np.empty(len(self.y), [("event", bool), ("time", float)])
        outcomes["event"], outcomes["time"] = self.events, self.y
        return outcomes

    def for_plugins(self) -> np.ndarray:
        return self.for_users()

    def perfect_output(self) -> tuple[np.ndarray, np.ndarray]:
        return -self.y.argsort().argsort() / len(self.y), np.empty((len(self.y), 0))

    def as_columns(self) -> dict[str, np.ndarray]:
        return {"event": self.events.astype(int), "target": self.y}

    def summary(self) -> dict[str, Any]:
        return {"n_events": int(self.events.sum())}

    def for_filters(self) -> dict[str, Any]:
        return {"y": self.martingale_residuals(), "events": None, "uncensored_share": None}

    def for_test_rows(self, test: Self) -> dict[str, Any]:
        return {"uncensored_share": self.censoring_curve(test.y)}

    def censoring_curve(self, times: np.ndarray) -> np.ndarray:
        """The Kaplan-Meier estimate of remaining uncensored beyond each of `times`.

        At a tied time, events come before censoring.
        """
        at_risk = self._per_moment(np.ones(len(self.y)))[::-1].cumsum()[::-1] - self._per_moment(self.events)
        censored = self._per_moment(~self.events)
        censored_share = np.divide(censored, at_risk, out=np.zeros(len(at_risk)), where=censored > 0)
        curve = np.r_[1.0, np.cumprod(np.maximum(1 - censored_share, 0))]
        return curve[np.searchsorted(np.unique(self.y), times, side="right")]

    def content(self) -> list[np.ndarray]:
        return [self.y, self.events]

    @cached_property
    def _likelihood(self) -> PartialLikelihood:
        return PartialLikelihood(self.y, self.events, self.weights)

    @cached_property
    def _moments(self) -> np.ndarray:
        """Each row's position among the distinct times."""
        return np.unique(self.y, return_inverse=True)[1]

    def _per_moment(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self._moments, values if self.weights is None else values * self.weights)
