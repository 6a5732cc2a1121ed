"""The loss that LightGBM boosts for each kind of target."""

from typing import Any

import numpy as np

from fsbench.core.dataset import Dataset
from fsbench.kernels.survival.cox import PartialLikelihood

# The cap on a leaf's log-odds. With a rare class, small leaves or a high learning rate diverge without it.
_LARGEST_STEP = 10
# At this offset, in standard deviations, 32-bit labels are rounded by about 1% of a deviation.
_LARGEST_OFFSET = 1e5
_SMALLEST_SPREAD, _LARGEST_SPREAD = 1e-12, 1e12  # squared, they must fit LightGBM's 32-bit gains
# The L2 penalty on a leaf's log risk, in expected events. Rows that leave early have Hessians near zero.
_COX_PENALTY = 10.0


class Objective:
    """A margin is `offset` plus `unit` times LightGBM's raw score, which is trained on `labels`."""

    offset, unit = 0.0, 1.0

    def __init__(self, rows: Dataset) -> None:
        self.rows, self.labels = rows, rows.y

    def settings(self, capped: bool) -> dict[str, Any]:
        """LightGBM's parameters for this loss. `capped` asks for protection against divergence."""
        raise NotImplementedError

    def first_hessians(self) -> np.ndarray:
        """Each row's Hessian in the first tree, up to a factor."""
        return self.rows.row_weights

    def may_rescale(self) -> bool:
        """Whether the labels of a large share of these rows could get an offset or a unit."""
        return False


class _SquaredError(Objective):
    """A target that LightGBM's 32-bit labels would blur is centred or scaled. Any other is left as it is."""

    def __init__(self, rows: Dataset) -> None:
        super().__init__(rows)
        self.offset, self.unit = self._scale(margin=1)
        self.labels = (rows.y - self.offset) / self.unit

    def settings(self, capped: bool) -> dict[str, Any]:
        return {"objective": "regression"}

    def may_rescale(self) -> bool:
        return self._scale(margin=2) != (0, 1)

    def _scale(self, margin: float) -> tuple[float, float]:
        centre, spread = float(self.rows.y.mean()), float(self.rows.y.std()) or 1.0
        is_far = abs(centre) > _LARGEST_OFFSET / margin * spread
        is_usual = _SMALLEST_SPREAD * margin < spread < _LARGEST_SPREAD / margin
        return centre if is_far else 0, 1 if is_usual else spread


class _LogLoss(Objective):
    def __init__(self, rows: Dataset) -> None:
        super().__init__(rows)
        self._present, self.labels = np.unique(rows.y, return_inverse=True)

    def settings(self, capped: bool) -> dict[str, Any]:
        settings = {"objective": "binary", "max_delta_step": _LARGEST_STEP if capped else 0}
        if len(self._present) > 2:
            settings |= {"objective": "multiclass", "num_class": len(self._present)}
        return settings


class _CoxLoss(Objective):
    """The negative log partial likelihood, which LightGBM takes as a function."""

    def __init__(self, rows: Dataset) -> None:
        super().__init__(rows)
        assert rows.events is not None
        self._likelihood = PartialLikelihood(rows.y, rows.events, rows.weights)

    def settings(self, capped: bool) -> dict[str, Any]:
        def derivatives(log_risks: np.ndarray, _: Any) -> tuple[np.ndarray, np.ndarray]:
            return self._likelihood.derivatives(log_risks)[1:]

        # LightGBM fails on a custom loss if its filter leaves no column, so the filter is turned off.
        return {"objective": derivatives, "lambda_l2": _COX_PENALTY, "feature_pre_filter": False}

    def first_hessians(self) -> np.ndarray:
        return self._likelihood.derivatives(np.zeros(self.rows.n_rows)).hessian


def objective_for(rows: Dataset) -> Objective:
    if rows.events is not None:
        return _CoxLoss(rows)
    return _LogLoss(rows) if rows.classes else _SquaredError(rows)
