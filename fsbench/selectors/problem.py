"""What a selector is given, and what it gives back."""

from dataclasses import dataclass, field

import numpy as np

from fsbench.prepare.rows import Rows
from fsbench.prepare.seeds import Seed, random_stream
from fsbench.selectors.inner import InnerValidation


@dataclass(frozen=True, eq=False)
class Problem:
    """One choice of columns. Features are counted among the candidates, without those always kept."""

    rows: Rows
    seed: Seed = (0,)
    names: tuple[str, ...] = ()
    inner: InnerValidation | None = None  # given to the selectors that consult a classifier

    def random(self, purpose: str) -> np.random.Generator:
        return random_stream(self.seed, purpose)

    @property
    def validation(self) -> InnerValidation:
        assert self.inner is not None
        return self.inner


@dataclass(frozen=True, eq=False)
class Selection:
    features: np.ndarray  # best first, where the method has an order
    scores: np.ndarray | None = None  # per feature, larger is better
    fitness: float | None = None
    evaluations: int | None = None
    trace: list[list[float]] = field(default_factory=list)
