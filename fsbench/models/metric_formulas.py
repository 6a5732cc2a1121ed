"""The metrics' formulas. They equal scikit-learn's, and a row of weight w counts as w rows.

`predicted` is (subsets, test rows), and `probabilities` is (test rows, classes). NaN means undefined.
"""

import numpy as np

from fsbench.core.dataset import Dataset


def accuracy(test: Dataset, predicted: np.ndarray) -> np.ndarray:
    if test.weights is None:
        return np.count_nonzero(predicted == test.y, axis=1) / test.n_rows
    return _mean(test, predicted == test.y)


def balanced_accuracy(test: Dataset, predicted: np.ndarray) -> np.ndarray:
    hits, _, actual = _shares(test, predicted)
    return _ratio(hits, actual).sum(axis=1) / np.count_nonzero(actual)


def geometric_mean_recall(test: Dataset, predicted: np.ndarray) -> np.ndarray:
    hits, _, actual = _shares(test, predicted)
    return (hits[:, actual > 0] / actual[actual > 0]).prod(axis=1) ** (1 / np.count_nonzero(actual))


def macro_f1(test: Dataset, predicted: np.ndarray) -> np.ndarray:
    hits, called, actual = _shares(test, predicted)
    return _ratio(2 * hits, called + actual).sum(axis=1) / np.count_nonzero(called + actual, axis=1)


def kappa(test: Dataset, predicted: np.ndarray) -> np.ndarray:
    hits, called, actual = _shares(test, predicted)
    return _ratio(hits.sum(axis=1) - called @ actual, 1 - called @ actual)


def matthews(test: Dataset, predicted: np.ndarray) -> np.ndarray:
    hits, called, actual = _shares(test, predicted)
    spread = (1 - (called**2).sum(axis=1)) * (1 - actual @ actual)
    return _ratio(hits.sum(axis=1) - called @ actual, np.sqrt(np.maximum(spread, 0)))


def hand_till_auc(test: Dataset, probabilities: np.ndarray) -> float:
    """The mean over ordered pairs of the classes present."""
    truth, weights = test.y, test.row_weights
    counts = np.bincount(truth, weights, test.n_classes)
    present = np.flatnonzero(counts)
    if len(present) < 2:
        return np.nan
    total = 0.0
    for label in present:
        scores, members = probabilities[:, label], np.flatnonzero(truth == label)
        members = members[np.argsort(scores[members])]
        own, running = scores[members], np.r_[0, weights[members].cumsum()]
        below = running[own.searchsorted(scores, "left")] + running[own.searchsorted(scores, "right")]
        total += ((1 - below / (2 * counts[label])) * weights / counts[truth])[truth != label].sum()
    return float(total / (len(present) * (len(present) - 1)))


def average_precision(test: Dataset, probabilities: np.ndarray) -> float:
    """The second of two classes is positive. With more classes, the mean of each against the rest."""
    present = np.unique(test.y)
    if len(present) < 2:
        return np.nan
    areas = []
    for label in [1] if test.n_classes == 2 else present:
        level = np.unique(-probabilities[:, label], return_inverse=True)[1]
        hits = np.bincount(level, np.where(test.y == label, test.row_weights, 0))
        areas.append(hits @ (hits.cumsum() / np.bincount(level, test.row_weights).cumsum()) / hits.sum())
    return float(np.mean(areas))


def log_loss(test: Dataset, probabilities: np.ndarray) -> float:
    return float(_mean(test, test.outcome.row_losses(test.y, probabilities)))


def brier(test: Dataset, probabilities: np.ndarray) -> float:
    """The squared errors are summed over the classes, or for two classes taken of the second alone."""
    squares = ((probabilities - np.eye(test.n_classes)[test.y]) ** 2).sum(axis=1)
    return float(_mean(test, squares / 2 if test.n_classes == 2 else squares))


def label_auc(confusion: np.ndarray) -> float:
    """As pROC's multiclass AUC of predicted labels, which takes their numbers for scores."""
    confusion = confusion[confusion.any(axis=1)]
    if len(confusion) < 2:
        return np.nan
    sizes, running = confusion.sum(axis=1, keepdims=True), confusion.cumsum(axis=1)
    twice_median = (running < sizes / 2).sum(axis=1) + (running <= sizes / 2).sum(axis=1)
    above = ((running - confusion / 2) / sizes) @ (confusion / sizes).T
    areas = np.where(twice_median[:, None] <= twice_median, above, 1 - above)
    return float(areas[np.triu_indices(len(areas), 1)].mean())


def r2(test: Dataset, predicted: np.ndarray) -> np.ndarray:
    if test.y.min() == test.y.max():
        return np.full(len(predicted), np.nan)
    return 1 - _mean(test, (predicted - test.y) ** 2) / _mean(test, (test.y - _mean(test, test.y)) ** 2)


def rmse(test: Dataset, predicted: np.ndarray) -> np.ndarray:
    return np.sqrt(_mean(test, (predicted - test.y) ** 2))


def mae(test: Dataset, predicted: np.ndarray) -> np.ndarray:
    return _mean(test, abs(predicted - test.y))


def _mean(test: Dataset, per_row: np.ndarray) -> np.ndarray:
    return per_row @ test.row_weights / test.row_weights.sum()


def _shares(test: Dataset, predicted: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Per subset and class, the shares of the rows that are true positives, predicted as it, and in it."""
    n, right = test.n_classes, predicted == test.y
    cells, size = predicted + n * np.arange(len(predicted))[:, None], len(predicted) * n
    if test.weights is None:
        hits, called = np.bincount(cells[right], minlength=size), np.bincount(cells.ravel(), minlength=size)
    else:
        weights = np.broadcast_to(test.weights, cells.shape)
        hits, called = (
            np.bincount(cells[right], weights[right], size),
            np.bincount(cells.ravel(), weights.ravel(), size),
        )
    actual = np.bincount(test.y, test.weights, n)
    return hits.reshape(-1, n) / actual.sum(), called.reshape(-1, n) / actual.sum(), actual / actual.sum()


def _ratio(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    return np.divide(top, bottom, out=np.zeros(np.broadcast(top, bottom).shape), where=bottom > 1e-12)
