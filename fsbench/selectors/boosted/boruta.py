"""Boruta."""

from collections.abc import Callable
from dataclasses import replace
from typing import Annotated, Any, Literal

import numpy as np
import scipy  # loads scipy.special on first use
from pydantic import Field

from fsbench.core.dataset import Dataset
from fsbench.core.fold import Fold
from fsbench.core.seeds import integer_seed
from fsbench.models.boosting import Bins, BoostingScorer, LightGBM, SizedLightGBM
from fsbench.parameters import AddedLater
from fsbench.selectors.base import parameters
from fsbench.selectors.boosted.base import Boosted
from fsbench.selectors.error_control.resampling import donor_rows
from fsbench.selectors.problem import Problem, Selection
from fsbench.selectors.univariate_tests import discoveries

_LEAST_SHADOWS = 5
_FOREST_DEPTH, _FOREST_LEAF_ROWS = 5, 5
_LEAST_COLUMN_SHARE = 0.05  # offered to a split, so that each column of a wide table gets its chances
_FEWEST_TREES_PER_CLASS = 10


class _ShallowForest(SizedLightGBM):
    """LightGBM as a random forest, in which a column competes with few others at a time."""

    def extra_settings(self, n_features: int) -> dict[str, Any]:
        # LightGBM sums histograms for all the columns of a tree, so drawing those first saves most work.
        per_split = max(n_features**-0.5, _LEAST_COLUMN_SHARE)
        per_tree = min(3 * per_split, 1)
        return {
            "boosting": "rf",
            "max_depth": _FOREST_DEPTH,
            "bagging_fraction": 0.632,  # the share of distinct rows in a bootstrap sample
            "bagging_freq": 1,
            "feature_fraction": per_tree,
            "feature_fraction_bynode": per_split / per_tree,
        }


@parameters
class Boruta(Boosted):
    """Keep the columns whose importance beats that of the best shuffled copy (shadow) significantly often.

    Importance is the gain in a shallow random forest, grown by LightGBM. Rejected columns leave the model.
    A score is the share of its rounds in which a column beat the best shadow.
    """

    name = "boruta"
    source = "Kursa and Rudnicki (2010)"
    stochastic = may_keep_nothing = True

    bins: Bins = 63
    rounds: Annotated[int, Field(ge=1, le=10_000, description="the most rounds, of one fit each")] = 100
    alpha: Annotated[float, Field(gt=0, lt=0.5, description="level of the binomial tests")] = 0.05
    tentative: Annotated[
        bool, Field(description="also keep the undecided columns whose median gain beats the best shadow's")
    ] = False
    ensemble: Annotated[
        Literal["forest", "boosting"],
        Field(description="forest, or boosting, which needs few leaves"),
        AddedLater("boosting"),
    ] = "forest"
    shadows: Annotated[
        Literal["shuffled", "structured"],
        Field(description="shuffled, or structured: keeping groups whole and series in time order"),
        AddedLater("shuffled"),
    ] = "shuffled"

    def _select(self, problem: Problem, k: int | None) -> Selection:
        data, random = problem.training.train, problem.random("boruta")
        count, gains_of = len(data.candidates), self._importance(problem)
        hits, rounds_in = np.zeros(count, int), np.zeros(count, int)
        confirmed, rejected = np.zeros(count, bool), np.zeros(count, bool)
        history: list[tuple[np.ndarray, np.ndarray]] = []
        best_shadows: list[float] = []
        while len(history) < self.rounds and not (confirmed | rejected).all():
            active = np.flatnonzero(~rejected)
            gains = gains_of(self._with_shadows(data, data.candidates[active], random))
            best_shadows.append(gains[len(active) + len(data.kept) :].max())
            history.append((active, gains[: len(active)]))
            hits[active] += gains[: len(active)] > best_shadows[-1]
            rounds_in[active] += 1
            undecided = ~confirmed[active]
            confirmed[active] |= undecided & self._too_few(len(history) - hits[active], len(history))
            rejected[active] |= undecided & self._too_few(hits[active], len(history))
        remaining = np.flatnonzero(~rejected)
        medians = np.median([gain[active.searchsorted(remaining)] for active, gain in history], axis=0)
        if self.tentative:
            confirmed[remaining] |= medians > np.median(best_shadows)
        ranked = remaining[np.argsort(-medians, kind="stable")]
        return Selection(ranked[confirmed[ranked]], hits / rounds_in)

    def _importance(self, problem: Problem) -> Callable[[Dataset], np.ndarray]:
        """A function that fits the trees on a table, and returns each column's gain."""
        data, seeds = problem.training.train, problem.random("forest")
        is_forest = self.ensemble == "forest"
        model = self._forest(data) if is_forest else self._model(data.n_rows)
        # A forest's trees all fit the first gradients, which for the Cox loss are martingale residuals.
        target = data.outcome.for_filters() if is_forest else {}

        def scorer_on(table: Dataset) -> BoostingScorer:
            view = Fold.untested(replace(table, **target)).native
            seed = int(seeds.integers(2**31)) if is_forest else integer_seed(problem.seed, "boosting")
            return BoostingScorer(model, view.train, view.test, seed)

        limits = scorer_on(data).limits_for(np.arange(data.n_features))

        def gains_of(table: Dataset) -> np.ndarray:
            scorer = scorer_on(table)
            return scorer.gains(scorer.fit(np.arange(table.n_features), limits))

        return gains_of

    def _forest(self, data: Dataset) -> LightGBM:
        # With over two classes, LightGBM grows a tree for each class in every round.
        per_class = max(self.trees // len(data.outcome.responses()), min(_FEWEST_TREES_PER_CLASS, self.trees))
        leaf_rows = min(_FOREST_LEAF_ROWS, max(data.n_rows // 10, 1))
        return _ShallowForest(trees=per_class, leaves=self.leaves, leaf_rows=leaf_rows, bins=self.bins)

    def _too_few(self, counts: np.ndarray, rounds: int) -> np.ndarray:
        """Which counts are below a fair coin's, corrected for columns (FDR) and rounds (Bonferroni)."""
        p_values = scipy.special.bdtr(counts, rounds, 0.5)
        return discoveries(p_values, self.alpha) & (p_values <= self.alpha / rounds)

    def _with_shadows(self, data: Dataset, features: np.ndarray, random: np.random.Generator) -> Dataset:
        """The features, then those always kept, then at least one shadow of each of the features."""
        n_sets = -(-_LEAST_SHADOWS // len(features))
        table = data.with_features(np.r_[features, data.kept, np.tile(features, n_sets)])
        first = len(features) + len(data.kept)
        if self.shadows == "shuffled" or (data.groups is None and data.time is None):
            _shuffle_columns(table, first, random)
            return table
        sets = [table.columns[: len(features)][:, donor_rows(data, random)] for _ in range(n_sets)]
        if not table.is_sparse:
            return replace(table, columns=np.vstack([table.columns[:first], *sets]))
        return replace(
            table, columns=scipy.sparse.vstack([table.columns[:first], *sets], "csr").sorted_indices()
        )


def _shuffle_columns(table: Dataset, first: int, random: np.random.Generator) -> None:
    """Shuffle each column from `first` on, in place. Dense and sparse tables use the same random draws."""
    columns = table.columns
    for j in range(first, table.n_features):
        if table.is_sparse:
            span = slice(*columns.indptr[j : j + 2])
            columns.indices[span] = random.choice(table.n_rows, span.stop - span.start, replace=False)
        else:
            values = columns[j, columns[j] != 0]
            columns[j] = 0
            columns[j, random.choice(table.n_rows, len(values), replace=False)] = values
    if table.is_sparse:
        columns.has_sorted_indices = False
        columns.sort_indices()
