"""Rankers that score a feature's table of bins against classes."""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from fsbench.core.capabilities import ANY_TARGET
from fsbench.core.column_entries import entries_of, row_counts
from fsbench.core.dataset import Dataset
from fsbench.kernels.cuts import one_rule_hits, weighted_one_rule_hits
from fsbench.models.screening.columns import numeric_blocks, ratio
from fsbench.selectors.base import parameters
from fsbench.selectors.filters.binning import (
    Bins,
    class_information,
    class_uncertainty,
    equal_width_bins,
    is_plain,
    level_bins,
    supervised_bins,
    target_labels,
)
from fsbench.selectors.problem import Problem
from fsbench.selectors.ranker import Ranker


@parameters
class MutualInformation(Ranker):
    """Mutual information with the target in bits, on equal-width bins."""

    name = "mi"
    source = "Lewis (1992)"
    serves = ANY_TARGET
    takes_weights = takes_sparse = True

    bins: Annotated[int, Field(ge=2, le=1000, description="equal-width bins per numeric column")] = 10

    def _score(self, problem: Problem) -> np.ndarray:
        return class_information(equal_width_bins(problem.rows, self.bins), problem.rows)


@parameters
class _Conventional(Ranker):
    takes_weights = takes_sparse = True

    convention: Annotated[
        Literal["weka", "fselector"], Field(description="whose numbers to match: `weka` or R's `fselector`")
    ] = "weka"

    def _bins(self, rows: Dataset) -> Bins:
        return supervised_bins(rows, count_rows=self.convention == "fselector")


@parameters
class InformationGain(_Conventional):
    """Information gain on MDL bins: in bits, or in nats for `fselector`."""

    name = "ig"
    source = "Quinlan (1986)"

    def _score(self, problem: Problem) -> np.ndarray:
        unit = np.log(2) if self.convention == "fselector" else 1
        return class_information(self._bins(problem.rows), problem.rows) * unit


@parameters
class GainRatio(_Conventional):
    """Information gain over the column's own entropy, on MDL bins."""

    name = "gr"
    source = "Quinlan (1986)"

    def _score(self, problem: Problem) -> np.ndarray:
        bins = self._bins(problem.rows)
        return ratio(class_information(bins, problem.rows), bins.entropies())


@parameters
class SymmetricalUncertainty(_Conventional):
    """Information gain over the mean entropy of the column and the class, on MDL bins."""

    name = "su"
    source = "Hall (1999)"

    def _score(self, problem: Problem) -> np.ndarray:
        return class_uncertainty(self._bins(problem.rows), problem.rows)


@parameters
class ChiSquared(_Conventional):
    """Pearson's χ² of MDL bins against classes, or Cramér's V for `fselector`."""

    name = "cs"
    source = "Liu and Setiono (1995)"

    def _score(self, problem: Problem) -> np.ndarray:
        rows = problem.rows
        tables = self._bins(rows).tables(target_labels(rows))
        if self.convention == "weka":
            return tables.chi_square
        shorter_side = np.minimum(tables.bins_used, len(np.unique(rows.y)))
        return np.sqrt(ratio(tables.chi_square, row_counts(rows).sum() * (shorter_side - 1)))


@parameters
class OneR(_Conventional):
    """Percent of the rows that a one-column rule gets right, or FSelector's error rate, reversed."""

    name = "oner"
    source = "Holte (1993)"

    bucket: Annotated[int, Field(ge=1, description="the smallest majority in an interval, for `weka`")] = 6

    def _score(self, problem: Problem) -> np.ndarray:
        rows = problem.rows
        classes, counts = target_labels(rows), row_counts(rows)
        if self.convention == "fselector":
            errors = 1 - self._bins(rows).tables(classes).in_majority / counts.sum()
            return errors.max() + errors.min() - errors
        hits, nominal = np.zeros(rows.n_features), np.flatnonzero(rows.n_levels)
        if len(nominal):
            hits[nominal] = level_bins(rows.with_features(nominal)).tables(classes).in_majority
        for features, values in numeric_blocks(rows):
            if is_plain(rows):
                hits[features] = one_rule_hits(values, values.argsort(axis=1), *classes, self.bucket)
            else:
                hits[features] = weighted_one_rule_hits(*entries_of(values), *classes, counts, self.bucket)
        return 100 * hits / counts.sum()
