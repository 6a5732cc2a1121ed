"""What a selector is given, and what it gives back."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from fsbench.prepare.rows import Rows
from fsbench.prepare.seeds import Seed, random_stream

if TYPE_CHECKING:
    from fsbench.selectors.inner import InnerValidation


@dataclass(frozen=True, eq=False)
class Problem:
    """One choice of columns. Features are counted among the candidates, without those always kept."""

    rows: Rows
    seed: Seed = (0,)
    names: tuple[str, ...] = ()
    largest_k: int = 0  # how far a greedy ranking must go to serve every k of the study
    inner: "Callable[[], InnerValidation] | None" = None

    def random(self, purpose: str) -> np.random.Generator:
        return random_stream(self.seed, purpose)


@dataclass(frozen=True, eq=False)
class Selection:
    features: np.ndarray  # best first, where the method has an order
    scores: np.ndarray | None = None  # per feature, larger is better
    fitness: float | None = None
    evaluations: int | None = None
    trace: list[list[float]] = field(default_factory=list)
