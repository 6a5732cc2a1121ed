"""What a report measures: each figure's title, direction, bounds and form."""

import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from fsbench.errors import InputError
from fsbench.names import match_name
from fsbench.report_options import ReportOptions
from fsbench.store.records import RELEASED_METRICS, Design, MetricRecord


def show(value: Any) -> str:
    """A cell's text. A number gets fewer decimals the larger it is."""
    if not isinstance(value, float):
        return "" if value is None or value is pd.NA else str(value)
    if math.isnan(value):
        return ""
    if 0 < abs(value) < 1e-4:
        return f"{value:.1e}" if abs(value) > 1e-300 else "0.0000"
    return f"{value:z.4f}" if abs(value) < 10 else f"{value:.2f}" if abs(value) < 1000 else f"{value:.0f}"


@dataclass(frozen=True)
class Measure:
    name: str
    title: str
    direction: int = 1  # -1 where lower is better
    bounds: tuple[float, float] = (0.0, math.inf)
    is_score: bool = True  # as against a cost: time or size
    in_target_units: bool = False  # so that two datasets' values cannot be averaged as they are
    scale: int = 1
    digits: int | None = None

    @property
    def label(self) -> str:
        return f"{self.title} (%)" if self.scale == 100 else self.title

    def text(self, value: float | None) -> str:
        if value is None or math.isnan(value):
            return ""
        return show(float(value)) if self.digits is None else f"{value * self.scale:z.{self.digits}f}"

    def spread_text(self, spread: float | None, mean: float) -> str:
        """A standard deviation, with as many decimals as its mean has."""
        if spread is None or self.digits is not None or not abs(mean) >= 10:
            return self.text(spread)
        return f"{spread:.{len(show(mean).partition('.')[2])}f}"

    def in_prose(self, value: float) -> str:
        return f"{self.text(value)}%" if self.scale == 100 else self.text(value)

    def styled(self, options: ReportOptions) -> "Measure":
        if not self.is_score:
            return self
        if options.percent and self.bounds[1] == 1:
            return replace(self, scale=100, digits=2 if options.digits is None else options.digits)
        return self if options.digits is None else replace(self, digits=options.digits)

    def relative(self) -> "Measure":
        return replace(self, title=f"relative {self.title}")


def _of_metrics(metrics: Iterable[MetricRecord]) -> dict[str, Measure]:
    return {
        m.name: Measure(m.name, m.title, m.direction, (*m.bounds,), in_target_units=m.in_target_units)
        for m in metrics
    }


_SHARE = (0.0, 1.0)
POOLED_R2 = "pooled_r2"
FRONT_METRICS = ("hypervolume", "train_hypervolume", "igd", "train_igd")
COSTS = ("total_seconds", "select_seconds", "n_selected")
# What a report measures beside the metrics that the store describes.
_FURTHER = {
    measure.name: measure
    for measure in (
        Measure(POOLED_R2, "pooled R²", bounds=(-math.inf, 1.0)),
        Measure("auc_labels", "AUC from labels", bounds=_SHARE),
        Measure("hypervolume", "test hypervolume", bounds=_SHARE),
        Measure("train_hypervolume", "training hypervolume", bounds=_SHARE),
        Measure("igd", "test IGD", -1),
        Measure("train_igd", "training IGD", -1),
        Measure("total_seconds", "seconds per split", -1, is_score=False),
        Measure("select_seconds", "seconds to select", -1, is_score=False),
        Measure("n_selected", "features kept", -1, is_score=False, digits=1),
        Measure("decoys_selected", "decoys kept", -1, is_score=False, digits=2),
    )
}
USUAL_MEASURES = _of_metrics(RELEASED_METRICS.values()) | _FURTHER
RANK = Measure("rank", "rank", -1, is_score=False, digits=2)
STABILITY = Measure("stability", "stability", is_score=False, digits=2)


def study_measures(design: Design) -> dict[str, Measure]:
    """All that the study's results may hold, as its store describes it."""
    measures = _of_metrics(design.metrics.values())
    return measures | {name: measure for name, measure in _FURTHER.items() if name not in measures}


def with_relative_times(measures: dict[str, Measure], reference: str) -> dict[str, Measure]:
    titles = {"total_seconds": "time per split", "select_seconds": "time to select"}
    return measures | {
        name: replace(measures[name], title=f"{title}, relative to {reference}")
        for name, title in titles.items()
    }


# Other people's metrics, known by the word that their name ends in: `test_f1`, `error_rate`, `time_(s)`.
_OTHERS = (
    (
        "accuracy|acc|auc|auroc|auprc|f1|f_?measure|precision|recall|sensitivity|specificity|kappa|mcc|r2|"
        "c_?index|concordance|c_uno|g_?mean|tpr|tnr|ppv|npv|hypervolume|hv|stability|jaccard|recall_[0-9_]+",
        Measure("", "", bounds=(-math.inf, 1.0)),
    ),
    ("error|brier|mape|smape|fdr|fpr|fnr", Measure("", "", -1, _SHARE)),
    ("errors|loss|logloss|igd|sd|std", Measure("", "", -1)),
    ("mae|mse|rmse", Measure("", "", -1, in_target_units=True)),
    (
        "(run)?time|duration|seconds|secs?|s|ms|minutes|hours|cost|rank|size|features|selected",
        Measure("", "", -1, is_score=False),
    ),
)
_QUALIFIERS = "score|rate|mean|avg|macro|micro|weighted|test|train|cv|pct|percent"
_INVERTED = re.compile(r"(^|_)(1|one_minus|neg|negative|inverse|to|per)_")


def foreign_measure(name: str, directions: Mapping[str, int]) -> Measure:
    """The measure of a column of outside scores. `directions` are those that the user gave."""
    known = USUAL_MEASURES.get(match_name(name, USUAL_MEASURES) or "") or _by_ending(name)
    if name in directions:
        known = replace(known or Measure("", "", bounds=(-math.inf, math.inf)), direction=directions[name])
    if known is None:
        raise InputError(
            f'Is a higher or a lower "{name}" better? Say which with `--higher {name}` or `--lower {name}`.'
        )
    return replace(known, name=name, title=known.title or name.replace("_", " "))


def _by_ending(name: str) -> Measure | None:
    words = "_".join(re.findall(r"[^\W_]+", name))
    if words == "score":
        return Measure("", "", bounds=(-math.inf, math.inf))
    if _INVERTED.search(words):
        return None
    for endings, measure in _OTHERS:
        if re.search(f"(^|_)({endings})(_({_QUALIFIERS}))*$", words):
            return measure
    return None
