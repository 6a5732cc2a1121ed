"""Boruta."""

from typing import Annotated

import numpy as np
import scipy  # loads scipy.special on first use
from pydantic import Field

from fsbench.core.dataset import Dataset
from fsbench.core.fold import Fold
from fsbench.selectors.base import parameters
from fsbench.selectors.boosted.base import Boosted
from fsbench.selectors.problem import Problem, Selection
from fsbench.selectors.univariate_tests import discoveries

_LEAST_SHADOWS = 5


@parameters
class Boruta(Boosted):
    """Keep the columns whose LightGBM gain beats the best shuffled copy's significantly often.

    Rejected columns leave the model. A score is the share of its rounds in which a column won.
    """

    name = "boruta"
    source = "Kursa and Rudnicki (2010)"
    stochastic = may_keep_nothing = True

    rounds: Annotated[int, Field(ge=1, le=10_000, description="the most fits")] = 100
    alpha: Annotated[float, Field(gt=0, lt=0.5, description="level of the binomial tests")] = 0.05
    tentative: Annotated[
        bool, Field(description="also keep the undecided columns whose median gain beats the best shadow's")
    ] = False

    def _select(self, problem: Problem, k: int | None) -> Selection:
        data, random = problem.training.train, problem.random("boruta")
        count = len(data.candidates)
        hits, played = np.zeros(count, int), np.zeros(count, int)
        confirmed, rejected = np.zeros(count, bool), np.zeros(count, bool)
        history: list[tuple[np.ndarray, np.ndarray]] = []
        bars: list[float] = []
        while len(bars) < self.rounds and not (confirmed | rejected).all():
            active = np.flatnonzero(~rejected)
            table = _with_shadows(data, data.candidates[active], random)
            scorer = self._scorer(Fold.untested(table), problem)
            found = scorer.gains(scorer.fit(np.arange(table.n_features)))
            bars.append(found[len(active) + len(data.kept) :].max())
            history.append((active, found[: len(active)]))
            hits[active] += found[: len(active)] > bars[-1]
            played[active] += 1
            undecided = ~confirmed[active]
            confirmed[active] |= undecided & self._too_few(len(bars) - hits[active], len(bars))
            rejected[active] |= undecided & self._too_few(hits[active], len(bars))
        standing = np.flatnonzero(~rejected)
        medians = np.median([gain[active.searchsorted(standing)] for active, gain in history], axis=0)
        if self.tentative:
            confirmed[standing] |= medians > np.median(bars)
        ranked = standing[np.argsort(-medians, kind="stable")]
        return Selection(ranked[confirmed[ranked]], hits / played)

    def _too_few(self, counts: np.ndarray, rounds: int) -> np.ndarray:
        """Than a fair coin gives: corrected for the columns by false discovery rate, and for the rounds."""
        chances = scipy.special.bdtr(counts, rounds, 0.5)
        return discoveries(chances, self.alpha) & (chances <= self.alpha / rounds)


def _with_shadows(data: Dataset, features: np.ndarray, random: np.random.Generator) -> Dataset:
    """The features, those always kept, and a shuffled copy of each of the former."""
    copies = np.tile(features, -(-_LEAST_SHADOWS // len(features)))
    table = data.with_features(np.r_[features, data.kept, copies])
    columns = table.columns
    for j in range(table.n_features - len(copies), table.n_features):
        if table.is_sparse:
            span = slice(*columns.indptr[j : j + 2])
            columns.indices[span] = random.choice(table.n_rows, span.stop - span.start, replace=False)
        else:  # by the same draws as a sparse twin
            values = columns[j, columns[j] != 0]
            columns[j] = 0
            columns[j, random.choice(table.n_rows, len(values), replace=False)] = values
    if table.is_sparse:
        columns.has_sorted_indices = False
        columns.sort_indices()
    return table
