"""Leak-free, fast benchmarks of feature selection. Only the names in `__all__` are public."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from fsbench.api import run
    from fsbench.errors import FetchError, FsbenchError, InputError
    from fsbench.selectors.auto import Auto
    from fsbench.selectors.controls import AllFeatures, FixedFeatures, RandomFeatures
    from fsbench.selectors.filters.contingency import (
        ChiSquared,
        GainRatio,
        InformationGain,
        MutualInformation,
        OneR,
        SymmetricalUncertainty,
    )
    from fsbench.selectors.filters.embedded import L1, RFE, ForestImportance
    from fsbench.selectors.filters.greedy import CMIM, JMI, MRMR
    from fsbench.selectors.filters.jm import JMave, JMBh, JMmc, JMmin
    from fsbench.selectors.filters.moments import Anova, Correlation, Variance
    from fsbench.selectors.filters.redundancy import CFS, FCBF
    from fsbench.selectors.filters.relieff import ReliefF
    from fsbench.selectors.registry import make_selector
    from fsbench.selectors.searches.dss import DSS
    from fsbench.selectors.searches.evaluator import Evaluator
    from fsbench.selectors.searches.evolutionary import DE, GA, PSO
    from fsbench.selectors.searches.search import Search
    from fsbench.selectors.searches.sequential import SBS, SFFS, SFS, Exhaustive

__all__ = [
    "CFS",
    "CMIM",
    "DE",
    "DSS",
    "FCBF",
    "GA",
    "JMI",
    "L1",
    "MRMR",
    "PSO",
    "RFE",
    "SBS",
    "SFFS",
    "SFS",
    "AllFeatures",
    "Anova",
    "Auto",
    "ChiSquared",
    "Correlation",
    "Evaluator",
    "Exhaustive",
    "FetchError",
    "FixedFeatures",
    "ForestImportance",
    "FsbenchError",
    "GainRatio",
    "InformationGain",
    "InputError",
    "JMBh",
    "JMave",
    "JMmc",
    "JMmin",
    "MutualInformation",
    "OneR",
    "RandomFeatures",
    "ReliefF",
    "Search",
    "SymmetricalUncertainty",
    "Variance",
    "make_selector",
    "run",
]

# Imported on first use, so that the command line starts quickly.
_HOMES = (
    *("errors", "selectors.registry", "selectors.auto", "selectors.controls"),
    *(f"selectors.searches.{name}" for name in ("dss", "evolutionary", "search", "sequential")),
    *(f"selectors.filters.{name}" for name in ("contingency", "embedded", "greedy", "jm")),
    *(f"selectors.filters.{name}" for name in ("moments", "redundancy", "relieff")),
    "api",
)


def __getattr__(name: str) -> Any:
    for home in _HOMES if name in __all__ else ():
        if found := getattr(importlib.import_module(f"fsbench.{home}"), name, None):
            return found
    raise AttributeError(f"module 'fsbench' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
