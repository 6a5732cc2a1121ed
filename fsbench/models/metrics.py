"""Measures of predictions. They equal scikit-learn's, at a small share of the cost."""

from collections.abc import Callable

import numpy as np

METRICS = ("accuracy", "balanced_accuracy", "f_measure", "kappa", "mcc", "auc")


def confusion_matrix(truth: np.ndarray, predicted: np.ndarray, n_classes: int) -> np.ndarray:
    """Rows are true classes, and columns predicted ones."""
    return np.bincount(truth * n_classes + predicted, minlength=n_classes**2).reshape(n_classes, n_classes)


def score_labels(metric: str, truth: np.ndarray, predicted: np.ndarray, n_classes: int) -> np.ndarray:
    """The metric for each row of `predicted`, (candidates, test rows)."""
    right = predicted == truth
    if metric == "accuracy":
        return np.count_nonzero(right, axis=1) / len(truth)
    cells = predicted + n_classes * np.arange(len(predicted))[:, None]
    size = len(predicted) * n_classes
    hits = np.bincount(cells[right], minlength=size).reshape(-1, n_classes)
    called = np.bincount(cells.ravel(), minlength=size).reshape(-1, n_classes)
    actual = np.bincount(truth, minlength=n_classes)
    return _FROM_COUNTS[metric](hits / len(truth), called / len(truth), actual / len(truth))


def split_metrics(
    truth: np.ndarray, predicted: np.ndarray, probabilities: np.ndarray
) -> dict[str, float | None]:
    n_classes = probabilities.shape[1]
    found = {name: float(score_labels(name, truth, predicted[None], n_classes)[0]) for name in METRICS[:-1]}
    return found | {
        "auc": hand_till_auc(truth, probabilities),
        "auc_labels": label_auc(confusion_matrix(truth, predicted, n_classes)),
    }


def hand_till_auc(truth: np.ndarray, probabilities: np.ndarray) -> float | None:
    """The mean over ordered pairs of the classes present; None if there is just one."""
    counts = np.bincount(truth, minlength=probabilities.shape[1])
    present = np.flatnonzero(counts)
    if len(present) < 2:
        return None
    total = 0.0
    for label in present:
        scores = probabilities[:, label]
        own = np.sort(scores[truth == label])
        beaten = 1 - (own.searchsorted(scores, "left") + own.searchsorted(scores, "right")) / (2 * len(own))
        total += (beaten / counts[truth])[truth != label].sum()
    return float(total / (len(present) * (len(present) - 1)))


def label_auc(confusion: np.ndarray) -> float | None:
    """As pROC's multiclass AUC of predicted labels, which takes their numbers for scores."""
    confusion = confusion[confusion.any(axis=1)]
    if len(confusion) < 2:
        return None
    sizes, running = confusion.sum(axis=1, keepdims=True), confusion.cumsum(axis=1)
    twice_median = (running <= (sizes - 1) // 2).sum(axis=1) + (running <= sizes // 2).sum(axis=1)
    above = ((running - confusion / 2) / sizes) @ (confusion / sizes).T
    areas = np.where(twice_median[:, None] <= twice_median, above, 1 - above)
    return float(areas[np.triu_indices(len(areas), 1)].mean())


def _ratio(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    return np.divide(top, bottom, out=np.zeros(np.broadcast(top, bottom).shape), where=bottom > 1e-12)


def _balanced_accuracy(hits: np.ndarray, called: np.ndarray, actual: np.ndarray) -> np.ndarray:
    return _ratio(hits, actual).sum(axis=1) / np.count_nonzero(actual)


def _macro_f1(hits: np.ndarray, called: np.ndarray, actual: np.ndarray) -> np.ndarray:
    return _ratio(2 * hits, called + actual).sum(axis=1) / np.count_nonzero(called + actual, axis=1)


def _kappa(hits: np.ndarray, called: np.ndarray, actual: np.ndarray) -> np.ndarray:
    return _ratio(hits.sum(axis=1) - called @ actual, 1 - called @ actual)


def _matthews(hits: np.ndarray, called: np.ndarray, actual: np.ndarray) -> np.ndarray:
    spread = (1 - (called**2).sum(axis=1)) * (1 - actual @ actual)
    return _ratio(hits.sum(axis=1) - called @ actual, np.sqrt(np.maximum(spread, 0)))


_FROM_COUNTS: dict[str, Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]] = {
    "balanced_accuracy": _balanced_accuracy,
    "f_measure": _macro_f1,
    "kappa": _kappa,
    "mcc": _matthews,
}
