"""What a selector is given, and what it gives back."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from fsbench.core.constraints import Constraints
from fsbench.core.dataset import Dataset
from fsbench.core.fold import Fold
from fsbench.core.seeds import Seed, integer_seed, random_stream
from fsbench.core.splits import Split, inner_splits
from fsbench.models.base import Model
from fsbench.models.metrics import Metric, make_metric
from fsbench.selectors.inner_cv import InnerValidation


@dataclass(frozen=True, eq=False)
class Problem:
    """One choice of columns. It holds no test row.

    Selectors count features among the candidates, without those always kept.
    """

    training: Fold
    seed: Seed = (0,)
    model: Model | None = None  # scores subsets, for the selectors that consult one
    metric: Metric | str | None = None  # None for the target's default
    inner: int | Sequence[Split] = 5  # how many inner folds to draw, or the splits themselves

    @classmethod
    def of(cls, dataset: Dataset, seed: Seed = (0,)) -> Problem:
        return cls(Fold.untested(dataset), seed)

    @property
    def rows(self) -> Dataset:
        """The candidates as filters see them: imputed, and with martingale residuals for survival times."""
        return self.training.for_filters

    @property
    def imputed_rows(self) -> Dataset:
        """The candidates, imputed, with the target as it is."""
        return self.training.imputed.candidates.train

    @property
    def native_rows(self) -> Dataset:
        """The candidates, with their missing values, and with the target as it is."""
        return self.training.native.candidates.train

    @property
    def constraints(self) -> Constraints:
        return self.training.constraints

    @cached_property
    def objective(self) -> Metric:
        """The metric that a selector optimises."""
        return make_metric(self.metric or self.training.train.outcome.default_metric)

    @cached_property
    def validation(self) -> InnerValidation:
        assert self.model is not None
        data, metric, seed = self.training.train, self.objective, integer_seed(self.seed, "classifier")
        if not isinstance(self.inner, int):
            return InnerValidation(data, self.inner, self.model, metric, seed)
        splits = inner_splits(data, self.inner, self.random("inner folds"))
        return InnerValidation(data, splits, self.model, metric, seed, redrawable=data.time is None)

    def random(self, purpose: str) -> np.random.Generator:
        return random_stream(self.seed, purpose)

    def within(self, fold: Fold) -> Problem:
        """The same problem on the training rows of an inner fold."""
        return replace(self, training=Fold.untested(fold.train))


@dataclass(frozen=True, eq=False)
class Selection:
    features: np.ndarray  # best first, where the method has an order; may be empty
    scores: np.ndarray | None = None  # per feature, larger is better
    fitness: float | None = None
    evaluations: int | None = None
    trace: list[list[float]] = field(default_factory=list)
    q_values: np.ndarray | None = None  # per feature
    # The best subset found of each size, by ascending size, with its inner score before any size penalty
    by_size: list[tuple[np.ndarray, float]] = field(default_factory=list)
