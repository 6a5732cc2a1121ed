"""What a search may see of its problem: the training rows, and what filters make of them."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

import numpy as np

from fsbench.core.capabilities import check_abilities
from fsbench.errors import InputError
from fsbench.names import match_name, suggest
from fsbench.parameters import check_parameters
from fsbench.selectors.base import BaseSelector
from fsbench.selectors.filters import FILTERS
from fsbench.selectors.filters.binning import equal_width_bins
from fsbench.selectors.problem import Problem
from fsbench.selectors.ranker import Ranker

T = TypeVar("T")

_FILTERS = {kind.name: kind for kind in FILTERS}
_GREEDY_PICKS = 200


class TrainingView:
    """The columns that are always kept are left out, as in a mask. Using the view costs no budget."""

    def __init__(self, problem: Problem) -> None:
        self._problem = problem

    @property
    def X(self) -> np.ndarray:
        """The training rows, (rows, features): imputed, with categories as integer codes. Read-only."""
        return _read_only(self._problem.rows.columns.T)

    @property
    def y(self) -> np.ndarray:
        """The class codes from 0, numeric targets, or for survival martingale residuals. Read-only."""
        return _read_only(self._problem.rows.y)

    def binned(self, bins: int = 10) -> np.ndarray:
        """`X` as bin numbers: `bins` of equal width, or one per category. Read-only."""
        return _read_only(equal_width_bins(self._problem.rows, bins)[0].T)

    def scores(self, name: str, **parameters: Any) -> np.ndarray:
        """A filter's score per feature, larger for better.

        A greedy filter such as `mrmr` gives 1 / rank to its first 200 picks, and 0 to the other features.
        """
        if (known := match_name(name, _FILTERS)) is None:
            raise InputError(f'There is no filter "{name}". {suggest(name, _FILTERS)}')
        method = _FILTERS[known](**check_parameters(_FILTERS[known], known, parameters))
        check_abilities(method, known, self._problem.imputed_rows)
        key = ("filter scores", known, repr(parameters), self._problem.seed)
        return self._problem.rows.shared(key, lambda: _filter_scores(method, self._problem)).copy()

    def shared(self, key: Hashable, compute: Callable[[], T]) -> T:
        """`compute()`, done once for the runs and sizes on these rows that give the same `key`."""
        return self._problem.rows.shared(("search", key), compute)


def _filter_scores(method: BaseSelector, problem: Problem) -> np.ndarray:
    n_features = problem.rows.n_features
    if isinstance(method, Ranker) and type(method)._score is Ranker._score:
        # Its criterion changes with each pick, so those of two picks cannot be compared.
        picked = method._select(problem, min(n_features, _GREEDY_PICKS)).features
        scores = np.zeros(n_features)
        scores[picked] = 1 / np.arange(1, len(picked) + 1)
        return scores
    found = method._select(problem, n_features if method.follows_k else None).scores
    assert found is not None
    return found


def _read_only(array: np.ndarray) -> np.ndarray:
    view = array.view()
    view.flags.writeable = False
    return view
