"""Selectors that do not consult the study's classifier."""

from fsbench.selectors.base import Selector
from fsbench.selectors.filters import contingency, embedded, greedy, jm, moments, redundancy, relieff

FILTERS: tuple[type[Selector], ...] = (
    *(jm.JMmc, jm.JMave, jm.JMBh, jm.JMmin),
    *(contingency.MutualInformation, contingency.InformationGain, contingency.GainRatio),
    *(contingency.SymmetricalUncertainty, contingency.ChiSquared, contingency.OneR, relieff.ReliefF),
    *(greedy.MRMR, greedy.JMI, greedy.CMIM, redundancy.FCBF, redundancy.CFS),
    *(moments.Anova, moments.Correlation, moments.Variance),
    *(embedded.L1, embedded.ForestImportance, embedded.RFE),
)
