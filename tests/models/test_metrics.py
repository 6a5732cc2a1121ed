import numpy as np
import pytest
from sklearn import metrics

from fsbench.models.metrics import hand_till_auc, split_metrics


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("seed", range(12))
def test_metrics_equal_scikit_learns(seed):
    rng = np.random.default_rng(seed)
    truth = np.r_[0:4, rng.integers(4, size=20)]
    votes = rng.integers(1, 4, size=(24, 4)) * [1, 1, 1, seed % 2]
    probabilities = votes / votes.sum(axis=1, keepdims=True)
    predicted = probabilities.argmax(axis=1)
    found = split_metrics(truth, predicted, probabilities)
    del found["auc_labels"]
    assert found == pytest.approx(
        {
            "accuracy": metrics.accuracy_score(truth, predicted),
            "balanced_accuracy": metrics.balanced_accuracy_score(truth, predicted),
            "f_measure": metrics.f1_score(truth, predicted, average="macro"),
            "kappa": metrics.cohen_kappa_score(truth, predicted),
            "mcc": metrics.matthews_corrcoef(truth, predicted),
            "auc": metrics.roc_auc_score(truth, probabilities, multi_class="ovo"),
        }
    )


def test_auc_averages_the_pairs_present():
    probabilities = np.array([[0.8, 0.1, 0.1], [0.1, 0.1, 0.8]])
    assert hand_till_auc(np.array([0, 2]), probabilities) == 1
    assert hand_till_auc(np.array([2, 2]), probabilities) is None
