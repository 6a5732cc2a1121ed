"""Scoring the list on a separate test table."""

import logging

import numpy as np

from fsbench.advice.evaluation.trial import Trial
from fsbench.advice.findings import ExternalScores
from fsbench.core.dataset import Dataset
from fsbench.core.fold import Fold
from fsbench.errors import InputError
from fsbench.models.score import score
from fsbench.names import quoted

logger = logging.getLogger(__name__)

_OF_ONE_COLUMN = ("shift", "new_levels", "missing")  # kinds of notice


def _absent_columns(test: Dataset) -> list[str]:
    return [name for notice in test.notices if notice.kind == "absent" for name in notice.columns]


def external_scores(trial: Trial, test: Dataset) -> ExternalScores:
    """Train on the whole table and score on `test`, which needs the kept columns only."""
    setup, absent = trial.setup, _absent_columns(test)
    kept = [setup.dataset.feature_names[j] for j in trial.chosen.features]
    if lacking := [name for name in kept if name in absent]:
        raise InputError(
            f"The test table lacks {quoted(lacking, 20)}, so it cannot score the columns to keep, which are "
            f"{quoted(kept, 50)}."
        )
    warnings = _differences(test, kept, with_others=not absent)
    for warning in warnings:
        logger.warning("%s", warning)
    fold, metrics = Fold.of(setup.dataset, test), (setup.metric, setup.lead)

    def scores(features: np.ndarray) -> list[float | None]:
        scored = score(setup.model, fold, features, (setup.question.seed, 0, 0), metrics)
        return [scored.metrics[metric.name] for metric in metrics]

    ours = scores(trial.chosen.features)
    theirs = [None, None] if absent else scores(np.arange(test.n_features))
    return ExternalScores(test.n_rows, ours[0], theirs[0], ours[1], theirs[1], warnings)


def _differences(test: Dataset, kept: list[str], with_others: bool) -> list[str]:
    """How the test table differs. Dropped columns bear only on the score with all columns."""
    warnings, others = [], []
    for notice in test.notices:
        if notice.kind in _OF_ONE_COLUMN and notice.columns and notice.columns[0] not in kept:
            others.append(notice.columns[0])
        elif notice.kind not in ("absent", "note", "choice"):
            warnings.append(notice.text)
    if others and with_others:
        warnings.append(
            f"The test table also differs from the training table in {quoted(list(dict.fromkeys(others)))}, "
            "which bears on its score with all columns."
        )
    return warnings
