import numpy as np
import pytest
from sklearn import metrics

from fsbench.models.metrics import split_metrics
from tests.tables import labelled


def votes(seed, n_classes):
    rng = np.random.default_rng(seed)
    truth = np.r_[0:n_classes, rng.integers(n_classes, size=20)]
    chances = np.r_[np.ones(n_classes - 1), seed % 2]
    probabilities = rng.multinomial(8, chances / chances.sum(), len(truth)) / 8
    return truth, probabilities.argmax(axis=1), probabilities


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("n_classes", [2, 4])
@pytest.mark.parametrize("seed", range(8))
def test_metrics_equal_scikit_learns(seed, n_classes):
    truth, predicted, probabilities = votes(seed, n_classes)
    scores = probabilities[:, 1] if n_classes == 2 else probabilities
    per_class = [metrics.brier_score_loss(truth == c, probabilities[:, c]) for c in range(n_classes)]
    found = split_metrics(labelled(truth), predicted, probabilities)
    del found["auc_labels"]
    assert found == pytest.approx(
        {
            "accuracy": metrics.accuracy_score(truth, predicted),
            "balanced_accuracy": metrics.balanced_accuracy_score(truth, predicted),
            "f_measure": metrics.f1_score(truth, predicted, average="macro"),
            "kappa": metrics.cohen_kappa_score(truth, predicted),
            "mcc": metrics.matthews_corrcoef(truth, predicted),
            "auc": metrics.roc_auc_score(truth, scores, multi_class="ovo"),
            "average_precision": metrics.average_precision_score(truth, scores),
            "log_loss": metrics.log_loss(truth, probabilities),
            "brier": per_class[1] if n_classes == 2 else sum(per_class),
        }
    )


def test_metrics_of_a_quantity_equal_scikit_learns():
    truth, predicted = np.random.default_rng(0).normal(size=(2, 30))
    assert split_metrics(labelled(truth, numeric=True), predicted, np.empty((30, 0))) == pytest.approx(
        {
            "r2": metrics.r2_score(truth, predicted),
            "rmse": metrics.root_mean_squared_error(truth, predicted),
            "mae": metrics.mean_absolute_error(truth, predicted),
        }
    )


@pytest.mark.parametrize("n_classes", [0, 2, 4])
@pytest.mark.parametrize("seed", range(8))
def test_integer_weights_equal_repeated_rows(seed, n_classes):
    truth, predicted, probabilities = votes(seed, n_classes or 5)
    weights = np.random.default_rng(seed).integers(1, 6, len(truth))
    copies = np.repeat(np.arange(len(truth)), weights)
    weighted = labelled(truth, numeric=not n_classes, weights=weights.astype(float))
    repeated = labelled(truth[copies], numeric=not n_classes)
    assert split_metrics(weighted, predicted, probabilities) == pytest.approx(
        split_metrics(repeated, predicted[copies], probabilities[copies]), abs=1e-12
    )


def test_auc_averages_the_pairs_present():
    probabilities = np.array([[0.8, 0.1, 0.1], [0.1, 0.1, 0.8]])
    assert split_metrics(labelled([0, 2]), np.array([0, 2]), probabilities)["auc"] == 1
    assert split_metrics(labelled([2, 2]), np.array([0, 2]), probabilities)["auc"] is None
