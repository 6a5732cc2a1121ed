"""Hazard ratios of chosen columns, from one unpenalised Cox model.

Tied times follow Efron's rule, so that the figures are those of R's `coxph` and of lifelines. Breslow's rule,
which the searches use for its speed, orders rows as well but pulls the ratios towards 1 when ties are many.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from fsbench.core.dataset import Dataset
from fsbench.core.fold import Fold
from fsbench.core.weights import are_counts

_MOST_LEVELS = 10  # the rarer levels of a column share one term
_WIDEST_GRADE = 5  # whole numbers within this span are taken for a grade or stage
_MOST_TERMS, _FEWEST_EVENTS_PER_TERM, _ADVISED_EVENTS_PER_TERM = 100, 2, 10
# This penalty is too small to move an estimate, but keeps finite a coefficient that has none. Such a
# coefficient is then known by its enormous standard error.
_PENALTY, _LARGEST_ERROR = 1e-7, 20
_MOST_STEPS, _LEAST_DECREMENT = 100, 1e-10
_Z_95 = 1.959963984540054


class HazardRatio(NamedTuple):
    """The numbers are None if the term has no estimate, as for a level with no event."""

    column: str
    contrast: str  # what the ratio compares: "per 12.3 (one SD)" or "III vs I"
    ratio: float | None
    low: float | None  # of the 95% Wald interval
    high: float | None
    coefficient: float | None  # the log hazard ratio per unit of a numeric column, or of the level


class HazardRatios(NamedTuple):
    terms: list[HazardRatio]
    note: str  # how to read them, or why there are none


class _Term(NamedTuple):
    column: str
    contrast: str
    values: np.ndarray  # per row, in units of the contrast
    unit: float = 1.0  # the contrast, in the column's own units


def hazard_ratios(dataset: Dataset, features: np.ndarray) -> HazardRatios:
    """Of `features` together, on all rows. Missing values are imputed with the column's mean or mode."""
    assert dataset.events is not None
    n_events = int(dataset.events.sum())
    terms: list[_Term] = []
    if len(features) <= _MOST_TERMS:
        kept = dataset.with_features(np.asarray(features, int)).dense()
        rows = Fold.untested(kept).imputed.train
        for j in np.flatnonzero(~rows.constant).tolist():
            terms += _level_terms(rows, j) if rows.n_levels[j] else [_numeric_term(rows, j, kept.columns[j])]
    if max(len(features), len(terms)) > min(n_events / _FEWEST_EVENTS_PER_TERM, _MOST_TERMS):
        return HazardRatios(
            [],
            f"No hazard ratios are given: they need at least {_FEWEST_EVENTS_PER_TERM} events per "
            f"coefficient ({n_events:,} events were seen) and at most {_MOST_TERMS} coefficients.",
        )
    if not terms:
        return HazardRatios([], "")
    slopes, errors = _fit(dataset, np.array([term.values for term in terms]).T)
    ratios = [_ratio(*parts) for parts in zip(terms, slopes.tolist(), errors.tolist(), strict=True)]
    return HazardRatios(ratios, _note(ratios, n_events))


def _level_terms(rows: Dataset, feature: int) -> Iterator[_Term]:
    """A term for each level against the commonest."""
    name, values, levels = rows.feature_names[feature], rows.columns[feature], rows.levels[feature]
    assert levels is not None
    counts = np.bincount(values.astype(int))
    reference, *others = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)].tolist()
    for level in sorted(others[: _MOST_LEVELS - 1]):
        yield _Term(name, f"{levels[level]} vs {levels[reference]}", values == level)
    if rare := others[_MOST_LEVELS - 1 :]:
        label = levels[rare[0]] if len(rare) == 1 else f"{len(rare)} rarer levels"
        yield _Term(name, f"{label} vs {levels[reference]}", np.isin(values, rare))


def _numeric_term(rows: Dataset, feature: int, unimputed: np.ndarray) -> _Term:
    """A flag's two values are contrasted, a grade is per step, and a measurement per standard deviation."""
    name, values = rows.feature_names[feature], rows.columns[feature]
    centred = values - np.average(values, weights=rows.weights)
    distinct = np.unique(unimputed[~np.isnan(unimputed)])
    span = float(distinct[-1] - distinct[0])
    if len(distinct) == 2:
        return _Term(name, f"{distinct[1]:g} vs {distinct[0]:g}", centred / span, span)
    if span <= _WIDEST_GRADE and not (distinct % 1).any():
        return _Term(name, "per 1", centred)
    spread = float(f"{np.sqrt(np.average(centred**2, weights=rows.weights)):.3g}")
    return _Term(name, f"per {spread:,.12g} (one SD)", centred / spread, spread)


def _ratio(term: _Term, slope: float, error: float) -> HazardRatio:
    if not error < _LARGEST_ERROR:
        return HazardRatio(term.column, term.contrast, None, None, None, None)
    ratio, low, high = np.exp(slope + _Z_95 * error * np.array([0, -1, 1])).tolist()
    return HazardRatio(term.column, term.contrast, ratio, low, high, slope / term.unit)


def _note(ratios: list[HazardRatio], n_events: int) -> str:
    sentences = [
        "The hazard ratios and their 95% intervals come from one Cox model of the kept columns on all rows.",
        "They are not adjusted for selection: the same rows chose the columns, so the ratios tend to lie too "
        "far from 1 and the intervals are too narrow.",
    ]
    if n_events < _ADVISED_EVENTS_PER_TERM * len(ratios):
        sentences.append(f"With {n_events:,} events for {len(ratios)} coefficients, they are also unstable.")
    if any(ratio.ratio is None for ratio in ratios):
        sentences.append("A term has no estimate if other terms determine it or it separates the events.")
    return " ".join(sentences)


def _fit(dataset: Dataset, X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Coefficients and standard errors.

    As in R, the errors are Lin and Wei's robust ones if rows are grouped or have weights that are not counts.
    """
    likelihood = _Efron(dataset, X - X.mean(axis=0))
    slopes, step, lowest = np.zeros(X.shape[1]), np.zeros(X.shape[1]), np.inf
    for _ in range(_MOST_STEPS):
        with np.errstate(all="ignore"):
            trial = likelihood.at(slopes + step)
        if not -np.inf < trial[0] <= lowest:
            step = step / 2
            continue
        slopes, (lowest, scores, information) = slopes + step, trial
        covariance = np.linalg.inv(information + _PENALTY * np.eye(len(slopes)))
        step = covariance @ (gradient := scores.sum(axis=0) - _PENALTY * slopes)
        if gradient @ step < _LEAST_DECREMENT:
            break
    errors = np.sqrt(abs(np.diag(covariance)))
    if dataset.groups is not None:
        scores = np.array([np.bincount(dataset.groups, column) for column in scores.T]).T
    if dataset.groups is not None or not are_counts(dataset.row_weights):
        errors = np.where(errors < _LARGEST_ERROR, np.linalg.norm(scores @ covariance, axis=0), np.inf)
    return slopes + step, errors


class _Efron:
    """The partial likelihood has a factor per event. Of d tied events, the l-th takes l/d of each away."""

    def __init__(self, dataset: Dataset, X: np.ndarray) -> None:
        assert dataset.events is not None
        self._X, self._events = X, dataset.events
        self._weights = dataset.row_weights
        self._stages = np.unique(dataset.y[self._events]).searchsorted(dataset.y, "right")
        self._factors = np.sort(self._stages[self._events])  # each factor's stage
        self._ties = np.maximum(np.bincount(self._factors), 1)
        places = np.arange(len(self._factors)) - self._factors.searchsorted(self._factors)
        self._fractions = (places / self._ties[self._factors])[:, None]
        deaths = np.bincount(self._stages, self._weights * self._events)
        self._powers = (deaths / self._ties)[self._factors, None]

    def at(self, slopes: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
        """The penalised loss, each row's weighted score residuals, and the information matrix."""
        X, events, stages, factors = self._X, self._events[:, None], self._stages, self._factors
        log_risks = X @ slopes - (X @ slopes).max()
        risks, died = (self._weights * np.exp(log_risks))[:, None], self._weights * self._events
        moments = risks * np.c_[np.ones(len(X)), X]
        at_risk = self._per_stage(stages, moments)[::-1].cumsum(axis=0)[::-1][factors]
        at_risk -= self._fractions * self._per_stage(stages, moments * events)[factors]
        totals, means = at_risk[:, :1], at_risk[:, 1:] / at_risk[:, :1]
        steps = self._powers / totals * np.c_[np.ones(len(means)), means]
        exposure = self._per_stage(factors, steps).cumsum(axis=0)[stages]
        exposure = risks * (exposure - events * self._per_stage(factors, self._fractions * steps)[stages])
        expected = exposure[:, :1] * X
        own_means = (self._per_stage(factors, means) / self._ties[:, None])[stages]
        loss = (self._powers * np.log(totals)).sum() - died @ log_risks + _PENALTY * slopes @ slopes / 2
        scores = died[:, None] * (X - own_means) - expected + exposure[:, 1:]
        return float(loss), scores, X.T @ expected - means.T @ (self._powers * means)

    def _per_stage(self, stages: np.ndarray, values: np.ndarray) -> np.ndarray:
        return np.array([np.bincount(stages, column, len(self._ties)) for column in values.T]).T
