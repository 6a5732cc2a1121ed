"""`python -m benchmarks.survival_references`: the Cox model and both C's beside their references.

Times are rounded to make many ties. Where a reference takes no weights, it gets each row repeated as often
as its weight says. The largest differences are written to results/published.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd
from lifelines import CoxPHFitter
from lifelines.utils import concordance_index
from sksurv.linear_model import CoxPHSurvivalAnalysis
from sksurv.metrics import concordance_index_censored, concordance_index_ipcw

from benchmarks.survival import PUBLISHED, as_dataset, public_table
from fsbench.core.dataset import Dataset
from fsbench.core.encoding import encode
from fsbench.core.fold import Fold
from fsbench.models.metrics import METRICS
from fsbench.models.survival.cox import CoxScorer
from fsbench.models.survival.hazard_ratios import hazard_ratios

_TABLES = ("veteran", "GBSG2", "whas500", "rott2")
_DISTINCT_TIMES = 40


def _tied(name: str, weighted: bool) -> Dataset:
    """The table's numeric columns. The longest times are censored, so that Uno's weights are all defined."""
    table = public_table(name).filter(regex="^(time|event|num_)").dropna()
    steps = np.ceil(_DISTINCT_TIMES * table["time"] / table["time"].quantile(0.9))
    table = table.assign(
        time=steps.clip(upper=_DISTINCT_TIMES), event=table["event"] * (steps < _DISTINCT_TIMES)
    )
    weights = np.random.default_rng(0).integers(1, 4, len(table)).astype(float) if weighted else None
    return replace(as_dataset(table), weights=weights)


def _repeated(rows: Dataset) -> Dataset:
    return replace(rows.take(np.repeat(np.arange(rows.n_rows), rows.row_weights.astype(int))), weights=None)


def _differences(dataset: Dataset) -> Iterator[tuple[str, str, float]]:
    """What is compared, the reference, and the largest absolute difference."""
    fold = Fold.cut(dataset, (np.arange(0, dataset.n_rows, 2), np.arange(1, dataset.n_rows, 2)))
    train, test, features = _repeated(fold.train), _repeated(fold.test), np.arange(dataset.n_features)
    scorer = CoxScorer(fold.train, fold.test, encode(fold.train, fold.test), cost=1)
    design, outcomes = encode(fold.train, train).test.T, train.outcome.for_users()
    expected = CoxPHSurvivalAnalysis(alpha=1, tol=1e-13).fit(design, outcomes).coef_
    yield "Ridge Cox coefficients", "scikit-survival", abs(scorer.coefficients(features) - expected).max()

    frame = pd.DataFrame(dataset.columns.T / dataset.columns.std(axis=1)).add_prefix("x")
    frame = frame.assign(time=dataset.y, event=dataset.events, weight=dataset.row_weights)
    precise = {"precision": 1e-12, "r_precision": 1e-15}
    expected = CoxPHFitter().fit(frame, "time", "event", weights_col="weight", fit_options=precise).params_
    slopes = [term.coefficient for term in hazard_ratios(dataset, features).terms] * dataset.columns.std(
        axis=1
    )
    yield "Log hazard ratios per SD", "lifelines", abs(slopes - expected).max()

    risks = scorer.margins(features).round(1)  # rounding makes tied risks
    harrell, uno = (METRICS[name].measure(fold.test, risks)[0] for name in ("c_index", "c_uno"))
    risks = np.repeat(risks[0], fold.test.row_weights.astype(int))
    yield (
        "Harrell's C",
        "scikit-survival",
        abs(harrell - concordance_index_censored(test.events, test.y, risks)[0]),
    )
    yield "Harrell's C", "lifelines", abs(harrell - concordance_index(test.y, -risks, test.events))
    expected = concordance_index_ipcw(outcomes, test.outcome.for_users(), risks, tau=_DISTINCT_TIMES)[0]
    yield "Uno's C", "scikit-survival", abs(uno - expected)


if __name__ == "__main__":
    rows = [
        (*found, label)
        for label, weighted in (("Unweighted", False), ("Weighted", True))
        for name in _TABLES
        for found in _differences(_tied(name, weighted))
    ]
    found = pd.DataFrame(rows, columns=["Result", "Reference", "difference", "weights"])
    largest = found.pivot_table("difference", ["Result", "Reference"], "weights", "max", sort=False)
    shown = largest.map(lambda difference: f"{difference:.0e}" if difference else "0")
    shown.to_csv(PUBLISHED / "survival-references.csv")
    print(shown.to_string())
