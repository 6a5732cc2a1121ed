"""JM_mc, and the rankers that summarise a column's Jeffries-Matusita distances."""

from fractions import Fraction
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from fsbench.core.column_entries import dense_if_small
from fsbench.selectors.base import BaseSelector, parameters
from fsbench.selectors.filters.jm_distance import class_pairs, jm_distances, subsample_labels
from fsbench.selectors.problem import Problem, Selection
from fsbench.selectors.ranker import Ranker, TieRule, tie_order

_Trials = Annotated[int, Field(ge=0, le=1000, description="subsamples to average over; 0 uses all rows once")]
_Priors = Annotated[bool, Field(description="weigh pairs by class frequency, as Bruzzone et al. do")]
_SOURCE = "Bruzzone, Roli and Serpico (1995)"


@parameters
class _Distances(BaseSelector):
    takes_sparse = True

    form: Annotated[
        Literal["linear", "root"], Field(description="`linear` is 2(1 − e^−B); `root` is its square root")
    ] = "linear"
    trials: _Trials = 0
    subsample: Annotated[float, Field(gt=0, le=1, description="share of each class in a trial")] = 0.9
    variance_floor: Annotated[
        float, Field(gt=0, description="a class's zero variance becomes this share of the column's")
    ] = 0.001

    def _distances(self, problem: Problem) -> np.ndarray:
        """The JM distances, averaged over the trials: (features, class pairs)."""
        rows = problem.rows

        def measure() -> np.ndarray:
            rng, total, table = problem.random("jm trials"), np.float64(0), dense_if_small(rows)
            for _ in range(self.trials or 1):
                y = subsample_labels(rows.y, self.subsample, rng) if self.trials else rows.y
                distances = jm_distances(table, y, self.variance_floor)
                total = total + (np.sqrt(distances) if self.form == "root" else distances)
            mean = np.asarray(total / (self.trials or 1))
            return mean if mean.size else np.zeros((rows.n_features, 1))

        step = ("jm", self.form, self.trials, self.subsample, self.variance_floor, problem.seed)
        return rows.shared(step, measure)


def _pair_priors(problem: Problem) -> np.ndarray:
    shares, (a, b) = np.bincount(problem.rows.y) / problem.rows.n_rows, class_pairs(problem.rows)
    return shares[a] * shares[b] if len(a) else np.ones(1)


@parameters
class JMmc(_Distances):
    """Each pair of classes picks its best columns, and more of them the harder the pair is to separate.

    The subset is the union of the picks. With no more columns than pairs, it is the half picked most often.
    A score is the number of pairs that picked the column, plus half its mean distance.
    """

    name = "jm_mc"
    source = "Sen, Goswami, Mandal and Chakraborty (2022)"
    stochastic = True

    alpha: Annotated[float, Field(gt=0, le=100, description="percent of columns an easy pair picks")] = 10
    rounding: Annotated[
        Literal["even", "up", "down"], Field(description="of a pair's share: `even`, `up` or `down`")
    ] = "even"
    trials: _Trials = 10
    ties: TieRule = "seeded"

    def _select(self, problem: Problem, k: int | None) -> Selection:
        distances, constant = self._distances(problem), problem.rows.constant
        n_features, n_pairs = distances.shape
        tied = np.lexsort((tie_order(problem, self.ties), constant))
        picks = np.zeros(n_features)
        for of_pair in distances[tied].T:
            multiple = 1 if of_pair.max() > 1 else 2 if of_pair.max() > 0.5 else 3
            count = max(min(self._count(multiple, n_features), int((~constant).sum())), 1)
            picks[tied[np.argsort(-of_pair, kind="stable")[:count]]] += 1
        least = np.median(picks[picks > 0]) if n_features <= n_pairs else 1
        scores = picks + distances.mean(axis=1) / 2
        order = tied[np.argsort(-scores[tied], kind="stable")]
        return Selection(order[picks[order] >= least], scores)

    def _count(self, multiple: int, n_features: int) -> int:
        exact = Fraction(str(self.alpha)) * multiple * n_features / 100
        return {"even": round(exact), "up": -(-exact // 1), "down": exact // 1}[self.rounding]


@parameters
class JMave(_Distances, Ranker):
    """The sum of a column's distances over the pairs of m classes, divided by m(m − 1)."""

    name = "jm_ave"
    source = _SOURCE

    priors: _Priors = False

    def _score(self, problem: Problem) -> np.ndarray:
        distances = self._distances(problem)
        return 2 * distances @ _pair_priors(problem) if self.priors else distances.mean(axis=1) / 2


@parameters
class JMBh(_Distances, Ranker):
    """The sum of a column's squared distances over the pairs of classes, after the Bhattacharyya bound."""

    name = "jm_bh"
    source = _SOURCE

    priors: _Priors = False

    def _score(self, problem: Problem) -> np.ndarray:
        squared = self._distances(problem) ** 2
        return squared @ np.sqrt(_pair_priors(problem)) if self.priors else squared.sum(axis=1)


@parameters
class JMmin(_Distances, Ranker):
    """A column's distance for the pair of classes that it separates worst."""

    name = "jm_min"
    source = _SOURCE

    def _score(self, problem: Problem) -> np.ndarray:
        return self._distances(problem).min(axis=1)
