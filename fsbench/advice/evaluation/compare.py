"""Whether a given list does as well as all the columns, by the test of `select`'s verdict."""

from typing import NamedTuple

import numpy as np

from fsbench.advice.evaluation.decision import metric_scores, negligible_loss, standing, with_intervals
from fsbench.advice.evaluation.setup import Setup
from fsbench.advice.evaluation.trial import cross_validate
from fsbench.advice.findings import AgainstAll, MetricScores
from fsbench.advice.options import Question
from fsbench.advice.sampling import rows_to_use
from fsbench.core.dataset import Dataset


class ListComparison(NamedTuple):
    standing: AgainstAll
    lead: MetricScores
    margin: float  # the largest loss that is too small to matter


def compare_with_all(dataset: Dataset, features: np.ndarray, question: Question) -> ListComparison:
    """Cross-validate the model on `features` and on all the columns."""
    with Setup.of(rows_to_use(dataset, question), question) as setup:
        lists = [
            (each, [each] * len(setup.rows.splits)) for each in (features, np.arange(dataset.n_features))
        ]
        ours, everything = (each.scores for each in cross_validate(setup, lists, 1))
    scores = metric_scores(setup, setup.lead, ours, everything)
    lead = with_intervals(scores, setup.lead, ours, ours.gain(everything, setup.lead))
    margin = negligible_loss(setup, everything)
    return ListComparison(standing(lead, margin), lead, margin)
