"""The parts of the answer that differ between classes, numbers and survival times."""

from typing import Any

import numpy as np
import pandas as pd

from fsbench.advice.evaluation.cv_scores import CrossValidated, finite
from fsbench.advice.findings import PositiveClass
from fsbench.advice.options import Question
from fsbench.advice.render.vocabulary import figure
from fsbench.core.dataset import Dataset
from fsbench.models.base import Model
from fsbench.models.bayes import NaiveBayes
from fsbench.models.metrics import METRICS, Metric
from fsbench.models.survival.hazard_ratios import hazard_ratios
from fsbench.models.survival.kaplan_meier import SurvivalCurve, risk_thirds
from fsbench.report.text.phrases import counted
from fsbench.selectors.filters.contingency import InformationGain
from fsbench.selectors.filters.moments import Anova
from fsbench.selectors.ranker import Ranker


def is_imbalanced(dataset: Dataset) -> bool:
    """Whether one class is so much larger than another that accuracy says little."""
    sizes = np.bincount(dataset.strata, dataset.weights)
    return bool(sizes.max() > 2 * sizes.min())


def search_metric(dataset: Dataset, model: Model) -> str:
    """What selectors optimise by default: a proper score, unless accuracy is safe."""
    if not dataset.classes or model.name == NaiveBayes.name:
        return dataset.outcome.default_metric
    if model.additive:
        return "log_loss"
    return "brier" if is_imbalanced(dataset) else "accuracy"


def quick_filter(dataset: Dataset) -> tuple[Ranker, str]:
    """A filter that scores the columns for a selector that does not, and the name of its score."""
    return (InformationGain(), "information gain") if dataset.classes else (Anova(), "F statistic")


def metric_warnings(dataset: Dataset, metric: Metric, question: Question) -> list[str]:
    """A metric such as recall is seldom meant for the larger class."""
    if not metric.needs_positive or dataset.n_classes != 2 or question.names_positive:
        return []
    if (share := np.average(dataset.y, weights=dataset.weights)) <= 0.5:
        return []
    other, positive = dataset.classes
    return [
        f'{metric.name} takes "{positive}" as the positive class, and {share:.0%} of the rows are of that '
        f'class. To look for "{other}", name it with {question.spell("positive")}.'
    ]


def ranking_skill(scores: CrossValidated) -> np.ndarray:
    """Per fold, how much better than chance the predictions order the rows, however ill calibrated."""
    truth = scores.rows.truth
    if truth.events is not None:
        return finite(scores.per_fold(METRICS["c_index"])) - 0.5
    if not truth.classes:
        folds = zip(scores.rows.fold_truths, scores.folds, strict=True)
        return np.array([_correlation(test.y, fold.predicted) for test, fold in folds])
    if len(areas := finite(scores.per_fold(METRICS["auc"]))) > 2:
        return areas - 0.5
    weights = np.bincount(truth.y, truth.weights)
    return scores.per_fold(METRICS["accuracy"]) - weights.max() / weights.sum()


def _correlation(truth: np.ndarray, predicted: np.ndarray) -> float:
    return float(np.corrcoef(truth, predicted)[0, 1]) if np.ptp(truth) > 0 and np.ptp(predicted) > 0 else 0.0


def positive_class(scores: CrossValidated) -> PositiveClass | None:
    truth = scores.rows.truth
    if truth.n_classes != 2:
        return None
    (rejections, false_alarms), (misses, hits) = truth.outcome.confusion(scores.predicted)
    ratios = (hits, misses), (hits, false_alarms), (rejections, false_alarms)
    return PositiveClass(truth.classes[1], *(float(a / (a + b)) if a + b else None for a, b in ratios))


def in_practice(
    scores: CrossValidated, baseline: CrossValidated, lead: Metric, has_positive: bool
) -> tuple[str, str]:
    """A sentence on the out-of-fold predictions in the table's own terms, and its figure alone.

    Each row counts once, whatever its weight.
    """
    once = np.unique(scores.rows.positions, return_index=True)[1]
    truth, predicted = scores.rows.truth.take(once), scores.predicted[once]
    if truth.events is not None:
        seen = f"{_risk_thirds(scores)[-1].events:,}"
        return f"The third of the rows at highest risk has {seen} of the {truth.events.sum():,} events.", seen
    if not truth.classes:
        error, guessing = (
            figure(abs(each - truth.y).mean()) for each in (predicted, baseline.predicted[once])
        )
        sentence = f'Predictions of "{truth.target}" are off by {error} on average'
        return f"{sentence}, against {guessing} for guessing the mean.", error
    if truth.n_classes != 2:
        right = f"{(predicted == truth.y).sum():,}"
        return f"Of {truth.n_rows:,} rows, {right} are given the right class.", right
    code = 1 if has_positive else int(truth.y.mean() <= 0.5)
    is_sought, label = truth.y == code, truth.classes[code]
    opening = f'Of the {is_sought.sum():,} rows of class "{label}",'
    share = _flagged_share(lead)
    if share is None and (lead.needs_positive or not lead.needs_probabilities):
        hits, alarms = ((predicted == code)[side].sum() for side in (is_sought, ~is_sought))
        if hits + alarms and "@" not in lead.name:
            false_alarms = counted(int(alarms), "false alarm")
            return f"{opening} {hits:,} are found, with {false_alarms}.", f"{hits:,}, with {false_alarms}"
    flagged = int(is_sought.sum()) if share is None else round(share * truth.n_rows)
    found = f"{_in_top(scores.probabilities[once, code], is_sought, flagged):,}"
    return f"{opening} {found} are found by flagging the {flagged:,} most likely rows.", found


def _flagged_share(metric: Metric) -> float | None:
    """The share of rows that a metric such as recall@10% flags."""
    cut = metric.name.partition("@")[2]
    return float(cut[:-1]) / 100 if cut.endswith("%") and not metric.is_users else None


def _in_top(values: np.ndarray, is_sought: np.ndarray, count: int) -> int:
    """How many sought rows are among the `count` with the highest values. Tied rows count in proportion."""
    levels = np.unique(-values, return_inverse=True)[1]
    rows, sought = (np.r_[0, np.bincount(levels, weights).cumsum()] for weights in (None, is_sought))
    return round(float(np.interp(count, rows, sought)))


def _risk_thirds(scores: CrossValidated) -> list[SurvivalCurve]:
    return risk_thirds(scores.rows.dataset, scores.rows.by_fold, [fold.predicted for fold in scores.folds])


def survival_findings(dataset: Dataset, features: np.ndarray, scores: CrossValidated) -> dict[str, Any]:
    """The fields of the findings that only a survival target has."""
    if dataset.events is None or not len(features):
        return {}
    ratios = hazard_ratios(dataset, features)
    thirds = _risk_thirds(scores)
    return {"hazard_ratios": ratios.terms, "hazard_ratios_note": ratios.note, "risk_groups": thirds}


def predictions_frame(scores: CrossValidated) -> pd.DataFrame:
    """A row per tested row and fold. `row` counts the source's rows from 1."""
    rows, truth = scores.rows, scores.rows.truth
    frame = pd.DataFrame(
        {
            "row": (rows.positions if truth.row_ids is None else truth.row_ids) + 1,
            "fold": np.repeat(np.arange(len(rows.by_fold)), list(map(len, rows.by_fold))),
        }
    )
    for name, values in (("true", truth.y), ("predicted", scores.predicted)):
        frame[name] = pd.Categorical.from_codes(values, pd.Index(truth.classes)) if truth.classes else values
    if truth.events is not None:
        frame.insert(3, "event", truth.events.astype(int))
    shares = pd.DataFrame(scores.probabilities, columns=[f"p_{label}" for label in truth.classes])
    return frame.join(shares).sort_values(["row", "fold"], ignore_index=True)
