"""Whether the kept columns still predict as well as all the columns, on a later table with a target."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from fsbench.advice.deployment.record import SavedMethod, SavedScores, SelectionFile
from fsbench.advice.deployment.result import CheckProblem, ScoreCheck
from fsbench.advice.evaluation.compare import compare_with_all
from fsbench.advice.findings import AgainstAll, MetricScores
from fsbench.advice.options import Question, Spelling
from fsbench.advice.render.vocabulary import figure, model_words, span
from fsbench.core.dataset import Dataset
from fsbench.data.source import Source
from fsbench.errors import InputError
from fsbench.models.metrics import METRICS
from fsbench.models.registry import MODELS
from fsbench.names import fold_name, match_name, quoted
from fsbench.report.text.phrases import counted

# A model that is refitted on a small table scores lower for that reason alone. So the score is compared with
# the saved score only on a table with at least half as many rows as the first, or with this many.
_ROWS_TO_COMPARE_WITH_SAVED = 2000


class ScoreOptions(NamedTuple):
    """What the caller asks for in place of what the file records."""

    spell: Spelling
    model: Any = None
    model_param: Any = None
    metric: Any = None
    jobs: int | None = None


class _CannotScore(Exception):
    """The table does not allow the score to be checked, which is no fault of the selection."""


def check_score(
    saved: SelectionFile, table: Source, target_values: Any, options: ScoreOptions
) -> tuple[ScoreCheck | None, list[CheckProblem], list[str]]:
    """The figures, the problem with them if there is one, and notes on how they were obtained."""
    question, stand_ins = _question(saved, options)
    try:
        dataset, reading_notes = _labelled_rows(saved, table, target_values)
        kept = _kept_positions(saved, dataset)
        comparison = compare_with_all(dataset, kept, question)
        now = comparison.lead
        is_untestable = comparison.standing is AgainstAll.TOO_FEW_ROWS
        if is_untestable or now.estimate is None or now.all_features is None or now.gain_interval is None:
            raise _CannotScore("The table has too few labelled rows to cross-validate.")
    except _CannotScore as reason:
        return None, [], [f"The score was not checked. {reason}"]
    then = saved.scores_in(now.name)
    low, high = sorted(-now.direction * end for end in now.gain_interval)
    score = ScoreCheck(
        now.name,
        question.model_for(dataset).label,
        now.estimate,
        now.all_features,
        now.direction * (now.all_features - now.estimate),
        (low, high),
        _allowed_loss(then, now.direction, comparison.margin),
    )
    figures, notes = _figures(score, now.title, dataset), stand_ins + reading_notes
    if low > score.allowed_loss:
        fault = f"The kept columns no longer do as well as all the columns. {figures}"
    elif not stand_ins and _has_lost_signal(saved, now, dataset.n_rows):
        fault = (
            f"The kept columns have lost over half of their lead on guessing: {now.title} was "
            f"{figure(then.estimate)} when they were selected. {figures}"
        )
    else:
        return score, [], [figures, *notes]
    return score, [CheckProblem(None, "score", fault)], notes


def _allowed_loss(then: SavedScores, direction: int, margin: float) -> float:
    """The loss that was accepted at selection, plus the margin; or its interval's top, if that is more."""
    accepted = max(direction * ((then.all_features or 0) - (then.estimate or 0)), 0)
    return max([accepted + margin, *(-direction * end for end in then.gain_interval or ())])


def _figures(score: ScoreCheck, title: str, dataset: Dataset) -> str:
    model, like = model_words(score.model, dataset.task), score.estimate
    return (
        f"Cross-validated on {counted(dataset.n_rows, 'row')} with {model}, {title} is "
        f"{figure(score.estimate)} with the kept columns and {figure(score.all_features)} with all "
        f"{dataset.n_features:,}. The loss has a 95% interval of {span(score.loss_interval, like=like)}, "
        f"and is a problem only if that lies wholly above {figure(score.allowed_loss, like=like)}."
    )


def _has_lost_signal(saved: SelectionFile, now: MetricScores, n_rows: int) -> bool:
    """A list can match all the columns because neither predicts the target any longer."""
    then = saved.scores_in(now.name)
    if not saved.found or n_rows < min((saved.rows_used or saved.rows) / 2, _ROWS_TO_COMPARE_WITH_SAVED):
        return False
    if then.estimate is None or then.chance is None or now.interval is None or now.chance is None:
        return False
    lead_then = now.direction * (then.estimate - then.chance)
    return lead_then > 0 and max(now.direction * (end - now.chance) for end in now.interval) < lead_then / 2


def _question(saved: SelectionFile, options: ScoreOptions) -> tuple[Question, list[str]]:
    """How to score, and a sentence for each of the user's own methods for which a default stands in."""
    if saved.deployment:
        recorded = {"model": saved.deployment.model, "metric": saved.deployment.metric}
    else:
        names = {
            "model": (saved.classifier, set(MODELS)),
            "metric": (saved.lead_metric or saved.metric, set(METRICS)),
        }
        recorded = {
            option: SavedMethod(name=name, built_in=name in known)
            for option, (name, known) in names.items()
            if name
        }
    given, stand_ins = options._asdict(), []
    for option, method in recorded.items():
        if given[option] is not None:
            continue
        if method.is_safe_to_build:
            given[option] = method.name
            if option == "model" and not options.model_param:
                given["model_param"] = method.parameters
        else:
            stand_ins.append(
                f'The default {option} stood in for your own, "{method.name}", because fsbench never runs '
                f"code that a selection file names. To use yours, give it with {options.spell(option)}."
            )
    return Question.read(**given, seed=saved.deployment.seed if saved.deployment else 0), stand_ins


def _labelled_rows(saved: SelectionFile, table: Source, target_values: Any) -> tuple[Dataset, list[str]]:
    """The table with the roles that its columns had, and without the columns that were never candidates."""
    if not saved.features or table.absent(saved.features):
        raise _CannotScore("A kept column is absent." if saved.features else "The selection keeps no column.")
    roles, notes = _roles(saved, table, target_values is not None)
    candidates = [*saved.features, *(column.name for column in saved.dropped or ())]
    known = {fold_name(name) for name in [*candidates, *roles.values()]}
    others = [name for name in table.column_names if fold_name(name) not in known]
    categorical = saved.deployment.categorical if saved.deployment else []
    absent = table.absent(candidates)
    spec = replace(
        table.spec,
        **roles,
        task=saved.task,
        positive=saved.positive_value,
        drop=() if saved.dropped is None else tuple(others),
        categorical=tuple(name for name in categorical if name not in absent),
    )
    try:
        dataset = replace(table, spec=spec, target=target_values).dataset()
    except InputError as error:
        if target_values is not None or table.spec.target:  # the caller asked for the score outright
            raise
        raise _CannotScore(str(error)) from None
    if saved.dropped is None and dataset.n_features != saved.n_features:
        raise _CannotScore("The selection does not record which columns it was made from.")
    if absent:
        notes.append(f"Of the columns that were not kept, the table lacks {quoted(absent)}.")
    return dataset, notes


def _roles(saved: SelectionFile, table: Source, has_target_values: bool) -> tuple[dict[str, Any], list[str]]:
    """The column in each role, and a note for each optional role whose column is absent."""
    roles: dict[str, str | None] = {"target": saved.target}
    if saved.deployment:
        roles = {str(role): name for role, name in saved.deployment.roles.items()}
    roles["target"] = table.spec.target or roles.get("target")
    present, notes = {}, []
    for role, name in roles.items():
        if has_target_values and role == "target":
            continue
        if name and not table.absent([name]):
            present[role] = name
        elif role not in ("target", "event"):
            notes.append(f'The table has no {role} column "{name}", so the rows were scored without it.')
        elif not has_target_values:
            raise _CannotScore(f'The table has no {role} column "{name}".' if name else "No target is named.")
    return present, notes


def _kept_positions(saved: SelectionFile, dataset: Dataset) -> np.ndarray:
    names = {name: match_name(name, dataset.feature_names) for name in saved.features}
    if unusable := [name for name, found in names.items() if found is None]:
        raise _CannotScore(f"No model can use {quoted(unusable)} as this table has it.")
    if len(names) == dataset.n_features:
        raise _CannotScore("The table has no other columns to compare the kept columns with.")
    return np.array([dataset.feature_names.index(found) for found in names.values() if found])
