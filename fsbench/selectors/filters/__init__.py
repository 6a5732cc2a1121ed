"""Selectors that do not consult the study's model."""

from fsbench.selectors.base import BaseSelector
from fsbench.selectors.filters import contingency, embedded, greedy, jm, moments, redundancy, relieff

FILTERS: tuple[type[BaseSelector], ...] = (
    *(jm.JMmc, jm.JMave, jm.JMBh, jm.JMmin),
    *(contingency.MutualInformation, contingency.InformationGain, contingency.GainRatio),
    *(contingency.SymmetricalUncertainty, contingency.ChiSquared, contingency.OneR, relieff.ReliefF),
    *(greedy.MRMR, greedy.JMI, greedy.CMIM, redundancy.FCBF, redundancy.CFS),
    *(moments.Anova, moments.Correlation, moments.Variance, moments.CoxScore),
    *(embedded.L1, embedded.ForestImportance, embedded.RFE),
)
