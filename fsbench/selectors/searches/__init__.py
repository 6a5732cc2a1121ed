"""Wrapper searches: they propose subsets, and the evaluator scores them."""

from fsbench.selectors.base import BaseSelector
from fsbench.selectors.searches import (
    ants,
    daea,
    dss,
    evolutionary,
    hawks,
    nsga2,
    pareto,
    sequential,
    sparse_ea,
    swarms,
)

SEARCHES: tuple[type[BaseSelector], ...] = (
    *(dss.DSS, evolutionary.GA, evolutionary.PSO, evolutionary.DE),
    *(swarms.GWO, swarms.WOA, hawks.HHO, swarms.CSO, ants.ACO),
    *(pareto.Pareto, nsga2.NSGA2, sparse_ea.SparseEA, daea.DAEA),
    *(sequential.SFS, sequential.SBS, sequential.SFFS, sequential.Exhaustive),
)
