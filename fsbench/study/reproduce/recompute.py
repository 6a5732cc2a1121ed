"""Computing stored results again, and saying how the two differ."""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import closing

from fsbench.core.dataset import Dataset
from fsbench.execution.runner import execute
from fsbench.names import quoted
from fsbench.store.records import Result
from fsbench.study.planning.plan import Plan

# Processors and BLAS libraries differ in the last digits of a sum.
TOLERANCE = 1e-6


def recompute(
    plan: Plan, datasets: Mapping[str, Dataset], keys: Collection[str], jobs: int | None = None
) -> dict[str, Result]:
    """Fresh results for these tasks of the plan, by key. Nothing is read from a store, or written."""
    with closing(execute(plan.only(keys), datasets, jobs)) as arrivals:
        return {result.key: result for arrived in arrivals for result in arrived if result.key in keys}


def differences(stored: Result, fresh: Result, feature_names: Sequence[str]) -> Iterator[str]:
    """Each way in which a stored result differs, times aside. What it does not hold is not compared."""
    if fresh.error:
        yield f"computing it again failed: {fresh.error}"
        return
    if stored.features != fresh.features:
        names = [
            quoted([feature_names[j] if 0 <= j < len(feature_names) else f"#{j}" for j in result.features], 8)
            for result in (stored, fresh)
        ]
        yield f"the subset is stored as [{names[0]}], and recomputed as [{names[1]}]"
        return
    values = {name: (value, fresh.metrics.get(name)) for name, value in stored.metrics.items()}
    values |= {"fitness": (stored.fitness, fresh.fitness)} if stored.fitness is not None else {}
    for name, (old, new) in values.items():
        if not agree(old, new):
            yield f"{name} is stored as {_shown(old)}, and recomputed as {_shown(new)}"
    for name in ("confusion", "trace", "front", "tuned", "evaluations", "inner_score", "n_train", "n_test"):
        if (old := getattr(stored, name)) and not agree(old, getattr(fresh, name)):
            yield f"its stored `{name}` differs from the recomputed one"


def agree(first: object, second: object) -> bool:
    """Whether two pieces of JSON are equal, with numbers within the tolerance."""
    if isinstance(first, int | float) and isinstance(second, int | float):
        return math.isclose(first, second, rel_tol=TOLERANCE, abs_tol=1e-9)
    if isinstance(first, list) and isinstance(second, list):
        return len(first) == len(second) and all(map(agree, first, second))
    if isinstance(first, dict) and isinstance(second, dict):
        return first.keys() == second.keys() and all(agree(first[key], second[key]) for key in first)
    return first == second


def _shown(value: object) -> str:
    return f"{value:.7g}" if isinstance(value, float) else "undefined" if value is None else repr(value)
