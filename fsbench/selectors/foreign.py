"""Selectors around other people's functions and estimators."""

import inspect
from collections.abc import Iterator
from typing import Any

import numpy as np

from fsbench.core.capabilities import ANY_TARGET
from fsbench.core.dataset import CLASSIFICATION, MAX_DENSE_CELLS
from fsbench.core.seeds import integer_seed
from fsbench.errors import FsbenchError
from fsbench.selectors.base import BaseSelector, SizedSelector, parameters
from fsbench.selectors.problem import Problem, Selection
from fsbench.selectors.ranker import Ranker

# What a fitted estimator may leave, in the order in which they are looked for. mlxtend's is k_feature_idx_.
SUBSETS = ("get_support", "support_", "k_feature_idx_")
RANKINGS = ("ranking_", "scores_", "feature_importances_")
_SCORES_OF_CLASSES = ("chi2", "f_classif", "mutual_info_classif")  # of scikit-learn


@parameters
class Foreign(BaseSelector):
    """Its abilities are those that `code` declares as attributes, or else those that it shows."""

    code: Any = None  # the function or estimator

    @property
    def serves(self) -> tuple[str, ...]:  # type: ignore[override]
        declared = getattr(self.code, "serves", None)
        if declared:
            return (declared,) if isinstance(declared, str) else tuple(declared)
        return (CLASSIFICATION,) if any(map(_needs_classes, self._parts())) else ANY_TARGET

    @property
    def takes_weights(self) -> bool:  # type: ignore[override]
        named = "sample_weight" in inspect.signature(getattr(self.code, "fit", self.code)).parameters
        return getattr(self.code, "takes_weights", named)

    @property
    def takes_sparse(self) -> bool:  # type: ignore[override]
        return getattr(self.code, "takes_sparse", _is_scikit_learns(self.code))

    @property
    def stochastic(self) -> bool:  # type: ignore[override]
        return getattr(self.code, "stochastic", True)

    @property
    def may_keep_nothing(self) -> bool:  # type: ignore[override]
        return getattr(self.code, "may_keep_nothing", False)

    def _parts(self) -> Iterator[Any]:
        yield self.code
        if hasattr(self.code, "get_params"):
            yield from self.code.get_params().values()

    def _call(self, function: Any, problem: Problem, **arguments: Any) -> Any:
        """With copies, so that a plug-in cannot change what the other selectors see."""
        # A plug-in gets survival times if it declares that it serves them, and otherwise residuals.
        rows = problem.imputed_rows if getattr(self.code, "serves", None) else problem.rows
        # scikit-learn's take sparse input only as far as their parts do, so dense is safer while it fits.
        if not hasattr(self.code, "takes_sparse") and rows.n_rows * rows.n_features <= MAX_DENSE_CELLS:
            rows = rows.dense()
        if rows.weights is not None:
            arguments["sample_weight"] = rows.weights.copy()
        X = rows.columns.T.tocsr(copy=True) if rows.is_sparse else rows.columns.T.copy()
        return function(X, rows.outcome.for_plugins(), **arguments)

    def _fitted(self, problem: Problem, **settings: Any) -> Any:
        from sklearn.base import clone

        estimator = clone(self.code, safe=False)
        for key, value in settings.items():
            setattr(estimator, key, value)
        seed = integer_seed(problem.seed, "plug-in")
        if hasattr(estimator, "get_params"):
            given = estimator.get_params().items()
            estimator.set_params(**{k: seed for k, v in given if k.endswith("random_state") and v is None})
        self._call(estimator.fit, problem)
        return estimator


@parameters
class ForeignRanker(Foreign, Ranker):
    origin: str = ""  # names the code and its settings, whose reprs need not tell two apart

    def _step_key(self, problem: Problem) -> tuple[object, ...]:
        return "plug-in ranking", self.origin, problem.seed


@parameters
class ScoreFunction(ForeignRanker):
    """Ranks by a function from (X, y) to a score per column."""

    arguments: Any = None

    def _score(self, problem: Problem) -> np.ndarray:
        arguments = dict(self.arguments or {})
        if "random_state" in inspect.signature(self.code).parameters:
            arguments.setdefault("random_state", integer_seed(problem.seed, "plug-in"))
        result = self._call(self.code, problem, **arguments)
        if isinstance(result, tuple) and result and np.ndim(result[0]):
            result = result[0]  # scikit-learn's score functions add p-values
        return _checked_scores(result, problem, "The function must return")


@parameters
class RankingEstimator(ForeignRanker):
    """Ranks by what an estimator leaves: ranks, of which 1 is best, or scores, of which the largest is."""

    def _score(self, problem: Problem) -> np.ndarray:
        name, values = _left_by(self._fitted(problem), RANKINGS)
        values = np.array(values, float)
        return _checked_scores(-values if name == "ranking_" else values, problem, f"{name} must hold")


@parameters
class SelfSizingEstimator(Foreign):
    """Keeps what an estimator keeps."""

    def _select(self, problem: Problem, k: int | None) -> Selection:
        return _kept_by(self._fitted(problem), problem)


@parameters
class SizedEstimator(Foreign, SizedSelector):
    """Keeps what an estimator keeps when told k. With `auto` or `free`, its own setting holds."""

    takes_free = True

    size_parameter: str = "k"

    @property
    def revision(self) -> int:  # type: ignore[override]
        return 2 if self._has_default_threshold else 1

    @property
    def _has_default_threshold(self) -> bool:
        """SelectFromModel keeps fewer than `max_features` unless its threshold is lifted."""
        return self.size_parameter == "max_features" and getattr(self.code, "threshold", 0) is None

    def _select(self, problem: Problem, k: int | None) -> Selection:
        settings: dict[str, float] = {} if k is None else {self.size_parameter: k}
        if settings and self._has_default_threshold:
            settings["threshold"] = -np.inf
        return _kept_by(self._fitted(problem, **settings), problem)


def _is_scikit_learns(code: Any) -> bool:
    return str(getattr(code, "__module__", "")).startswith("sklearn.")


def _needs_classes(part: Any) -> bool:
    from sklearn.base import is_classifier

    function = getattr(part, "func", part)  # of a partial
    if _is_scikit_learns(function) and getattr(function, "__name__", "") in _SCORES_OF_CLASSES:
        return True
    try:
        return not isinstance(part, type) and is_classifier(part)
    except AttributeError:  # it has no scikit-learn tags
        return False


def _left_by(estimator: Any, names: tuple[str, ...]) -> tuple[str, Any]:
    for name in names:
        if (value := getattr(estimator, name, None)) is not None:
            return name, value() if callable(value) else value
    raise FsbenchError(f"After fit, it has none of {', '.join(names)}.")


def _kept_by(estimator: Any, problem: Problem) -> Selection:
    name, values = _left_by(estimator, SUBSETS)
    kept, width = np.asarray(values), problem.rows.n_features
    if name != "k_feature_idx_" and kept.shape == (width,) and np.isin(kept, (0, 1)).all():
        return Selection(np.flatnonzero(kept))
    if kept.ndim == 1 and kept.dtype != bool and np.isin(kept, np.arange(width)).all():
        return Selection(np.unique(kept).astype(int))
    raise FsbenchError(f"{name} must give a mask of {width} columns, or the positions of those kept.")


def _checked_scores(values: Any, problem: Problem, demand: str) -> np.ndarray:
    scores, width = np.array(values, float), problem.rows.n_features
    if scores.shape != (width,):
        raise FsbenchError(f"{demand} {width} scores, one per column; the shape it gave is {scores.shape}.")
    if np.isnan(scores).all():
        raise FsbenchError("It gave NaN for every column.")
    return np.nan_to_num(scores, nan=np.finfo(float).min / 2, posinf=np.finfo(float).max / 2)
