"""From cross-validation's predictions to the findings."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from fsbench.advice.evaluation import by_target, decision, suspects
from fsbench.advice.evaluation.cv_scores import ScoreGain
from fsbench.advice.evaluation.external import external_scores
from fsbench.advice.evaluation.importance import describe_columns
from fsbench.advice.evaluation.rule_costs import rule_costs
from fsbench.advice.evaluation.trial import Candidate, Trial, cross_validate, no_optimism
from fsbench.advice.findings import AgainstAll, Findings, MetricScores, Score, Subset, WithoutSuspects
from fsbench.core.dataset import Dataset
from fsbench.execution.recipes import ModelRecipe
from fsbench.execution.resolve import model_recipe
from fsbench.models.linear import Linear
from fsbench.models.metrics import Metric, standard_metrics
from fsbench.names import quoted
from fsbench.selectors.controls import FixedFeatures

_INPUT_NOTES = {
    "indicators": "The model refused categorical columns, so it was given an indicator for each level.",
    "imputed array": "The model refused the table as it is, so it was given an array with missing values "
    "imputed and an indicator for each level.",
}


def summarise(trial: Trial, n_rows: int, overview: list[str], test: Dataset | None) -> Findings:
    """`n_rows` is the table's, of which the trial may have used a sample."""
    setup, dataset, question = trial.setup, trial.setup.dataset, trial.setup.question
    external = external_scores(trial, test) if test else None
    columns, metrics = describe_columns(trial), _metrics(trial)
    lead, has_q_values = metrics[setup.lead.name], trial.q_values is not None
    is_whole = len(trial.chosen.features) == dataset.n_features and not setup.rows.are_too_few
    signal = _signal(trial)
    without_suspects, rules = _without_suspects(trial), rule_costs(trial)
    recommended = _subset(trial, trial.chosen, partial(_optimism, trial))
    return Findings(
        name=dataset.name,
        overview=overview + _input_notes(trial),
        target=dataset.target,
        task=dataset.task,
        rows=n_rows,
        rows_used=dataset.n_rows,
        n_features=dataset.n_features,
        warnings=dataset.warnings + setup.runner.warnings + (external.warnings if external else []),
        method=question.selector.label,
        model=setup.model_recipe.label,
        folds=len(setup.rows.splits),
        score_kind=trial.score_kind,
        standing=AgainstAll.THE_SAME_COLUMNS if is_whole else decision.standing(lead, trial.margin),
        recommended=replace(recommended, features=[column.name for column in columns.kept]),
        metric=metrics[setup.metric.name],
        lead=lead,
        metrics=metrics,
        p=_gain(trial, trial.chosen, setup.metric, _optimism(trial, setup.metric)).p,
        curve=[_subset(trial, point) for point in trial.curve],
        columns=columns.kept,
        dropped=columns.dropped,
        suspects=suspects.suspects_of(dataset),
        cautious=_cautious(trial, recommended),
        margin=trial.margin,
        optimism=_optimism(trial, setup.lead),
        pairs=columns.pairs,
        groups=columns.groups,
        rules=rules,
        is_typed_list=question.selector.name == FixedFeatures.name,
        fdr=question.selector.parameters.get("fdr") if has_q_values else None,
        has_q_values=has_q_values,
        within=question.within,
        k=list(setup.counts),
        model_settings=_settings(setup.model_recipe),
        model_parameters=_tuned_parameters(trial.chosen),
        without_suspects=without_suspects,
        positive=by_target.positive_class(trial.chosen.scores) if _has_positive(trial) else None,
        test=external,
        **signal,
        **by_target.survival_findings(dataset, trial.chosen.features, trial.chosen.scores),
    )


def _has_positive(trial: Trial) -> bool:
    return trial.setup.question.names_positive or trial.setup.lead.needs_positive


def _optimism(trial: Trial, metric: Metric) -> float:
    return 0.0 if trial.chosen is trial.everything else trial.optimism(metric)


def _gain(trial: Trial, candidate: Candidate, metric: Metric, optimism: float) -> ScoreGain:
    """Against all the columns. Nested folds each pick a size, which only the test over folds allows for."""
    over_folds = not trial.setup.uses_size_curve
    gain = candidate.scores.gain(trial.everything.scores, metric, over_folds)
    return gain.less_bias(metric.direction * optimism)


def _metrics(trial: Trial) -> dict[str, MetricScores]:
    """Every metric that serves the target. Only those shown get intervals and a bias correction."""
    setup, ours, metrics = trial.setup, trial.chosen.scores, {}
    for metric in {each.name: each for each in (*standard_metrics(setup.dataset), setup.metric)}.values():
        is_shown = metric.name in (setup.metric.name, setup.lead.name)
        optimism = _optimism(trial, metric) if is_shown else 0.0
        scores = decision.metric_scores(setup, metric, ours, trial.everything.scores, optimism)
        if is_shown:
            scores = decision.with_intervals(
                scores, metric, ours, _gain(trial, trial.chosen, metric, optimism)
            )
        metrics[metric.name] = scores
    return metrics


def _subset(trial: Trial, candidate: Candidate, optimism: Callable[[Metric], float] = no_optimism) -> Subset:
    setup, ours = trial.setup, candidate.scores

    def score(metric: Metric) -> Score:
        scores = decision.metric_scores(setup, metric, ours, trial.everything.scores, optimism(metric))
        return Score(scores.estimate, decision.with_intervals(scores, metric, ours, ScoreGain(None)).interval)

    loss = _gain(trial, candidate, setup.lead, optimism(setup.lead)).times(-setup.lead.direction)
    return Subset(
        [setup.dataset.feature_names[j] for j in candidate.features],
        score(setup.metric),
        score(setup.lead),
        loss.value,
        loss.interval,
        *by_target.in_practice(ours, setup.rows.baseline, setup.lead, _has_positive(trial)),
    )


def _cautious(trial: Trial, recommended: Subset) -> Subset:
    """The shortest list with no measurable loss. Without a size curve it is read from the nested curve."""
    cautious = trial.cautious
    if cautious is None:
        lead, rules = trial.setup.lead, trial.setup.dataset.rules
        allowed = [point for point in trial.curve if not (rules and point is trial.everything)]
        longer = [trial.chosen, *(p for p in allowed if len(p.features) > len(trial.chosen.features))]
        losses = [-lead.direction * (_gain(trial, point, lead, 0).value or 0) for point in longer]
        enough = max(trial.margin / 4, min(losses))
        cautious = next(point for point, loss in zip(longer, losses, strict=True) if loss <= enough)
    if cautious is trial.chosen:
        return recommended
    if cautious is trial.everything:
        return _subset(trial, cautious)
    return _subset(trial, cautious, partial(trial.optimism, cautious=True))


def _signal(trial: Trial) -> dict[str, Any]:
    """Whether the list predicts; and if not, whether anything simpler finds what the model missed."""
    setup, dataset = trial.setup, trial.setup.dataset
    if trial.q_values is not None:
        found = len(trial.chosen.features) > len(dataset.kept)
    else:
        found = decision.shows_signal(setup, trial.chosen.scores)
    level = 0.05 if found else decision.SECOND_OPINION_LEVEL
    all_show_signal = decision.shows_signal(setup, trial.everything.scores, level)
    if found or setup.rows.are_too_few:
        return {"found": found, "all_show_signal": all_show_signal}
    related = decision.related_columns(dataset)
    return {
        "found": trial.q_values is None and bool(np.isin(related, trial.chosen.features).any()),
        "all_show_signal": all_show_signal,
        "missed_signal": [dataset.feature_names[j] for j in related],
        "linear_shows_signal": not (len(related) or all_show_signal) and _linear_shows_signal(trial),
    }


def _linear_shows_signal(trial: Trial) -> bool:
    setup = trial.setup
    if isinstance(setup.model, Linear):
        return False
    question = replace(setup.question, jobs=1)
    linear = replace(setup, question=question, model_recipe=model_recipe(Linear.name))
    (everything,) = cross_validate(linear, [(trial.everything.features, trial.everything.subsets)], 0)
    return decision.shows_signal(linear, everything.scores, decision.SECOND_OPINION_LEVEL)


def _without_suspects(trial: Trial) -> WithoutSuspects | None:
    if (again := suspects.without_suspects(trial)) is None:
        return None
    chosen, everything, optimism = again
    return WithoutSuspects(_subset(trial, chosen, optimism), everything.scores.estimate(trial.setup.metric))


def _settings(model: ModelRecipe) -> dict[str, Any]:
    """The parameters that differ from the model's defaults."""
    defaults = {} if model.plugin else model_recipe(model.name).parameters
    return {
        name: value
        for name, value in model.parameters.items()
        if name not in defaults or defaults[name] != value
    }


def _tuned_parameters(candidate: Candidate) -> dict[str, Any]:
    """The setting that most folds chose, for a model that tunes itself."""
    tuned = [fold.details["tuned"] for fold in candidate.scores.folds if fold.details.get("tuned")]
    counts = Counter(map(repr, tuned))
    return max(tuned, key=lambda parameters: counts[repr(parameters)], default={})


def _input_notes(trial: Trial) -> list[str]:
    """How a user's model saw the table, where that is not as it was read."""
    forms = {fold.details.get("input") for fold in trial.everything.scores.folds}
    notes = [note for form, note in _INPUT_NOTES.items() if form in forms]
    if unread := trial.setup.model.unread_columns(trial.setup.dataset):
        notes.append(f"The model's ColumnTransformer does not read {quoted(unread)}.")
    return notes
