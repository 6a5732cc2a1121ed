"""The answer as the JSON that `--json` prints. Released keys never change."""

from dataclasses import asdict
from typing import Any

from fsbench.advice.findings import (
    DroppedColumn,
    ExternalScores,
    Findings,
    Interval,
    KeptColumn,
    MetricScores,
    RuleCost,
    Score,
    Subset,
)
from fsbench.advice.render.verdict import verdict

Record = dict[str, Any]


def as_json(found: Findings) -> Record:
    """Plain dicts, lists and numbers. Keys for options that were not used are left out."""
    shown = (found.metric.name, found.lead.name)
    record = {
        "features": list(found.features),
        **_metric(found.metric, with_intervals=True),
        "p": found.p,
        "found": found.found,
        "metric": found.metric.name,
        "method": found.method,
        "classifier": found.model,
        "folds": found.folds,
        "target": found.target,
        "task": found.task,
        "rows": found.rows,
        "rows_used": found.rows_used,
        "n_features": found.n_features,
        "score_kind": found.score_kind,
        "lead_metric": found.lead.name,
        "metrics": {name: _metric(scores, name in shown) for name, scores in found.metrics.items()},
        "optimism": found.optimism,
        "cautious": _subset(found.cautious or found.recommended),
        "curve": [_curve_point(point, found.n_features) for point in found.curve],
        "columns": [_kept(column) | _q_value(column, found) for column in found.columns],
        "pairs": [
            {"columns": list(pair.columns), "worth": pair.worth, "worth_interval": _ends(pair.worth_interval)}
            for pair in found.pairs
        ],
        "dropped": [_dropped(column) | _q_value(column, found) for column in found.dropped],
        "suspects": [{"column": suspect.column, "kind": suspect.kind} for suspect in found.suspects],
    }
    return record | _optional(found) | {"warnings": list(found.warnings), "verdict": verdict(found)}


def _optional(found: Findings) -> Record:
    record: Record = {}
    if found.has_q_values:
        record["fdr"] = found.fdr
    if found.within is not None:
        record["within"] = found.within
    if without := found.without_suspects:
        record["without_suspects"] = _subset(without.subset) | {"all_features": without.all_features}
    if own := found.positive:
        record["positive"] = {
            "class": own.label,
            "recall": own.recall,
            "precision": own.precision,
            "specificity": own.specificity,
        }
    if found.test:
        record["test"] = _test(found.test, has_own_lead=found.lead.name != found.metric.name)
    if found.rules:
        record["rules"] = list(map(_rule, found.rules))
    if found.groups:
        record["groups"] = [
            {"name": group.name, "worth": group.worth, "worth_interval": _ends(group.worth_interval)}
            for group in found.groups
        ]
    if found.model_parameters:
        record["model_parameters"] = found.model_parameters
    if found.risk_groups or found.hazard_ratios_note:
        record["hazard_ratios"] = [term._asdict() for term in found.hazard_ratios]
        record["hazard_ratios_note"] = found.hazard_ratios_note
        record["risk_groups"] = [group._asdict() for group in found.risk_groups]
    return record


def _rule(rule: RuleCost) -> Record:
    is_groups = isinstance(rule.setting, dict)
    return {
        "rule": rule.rule,
        "setting": {name: list(members) for name, members in rule.setting.items()}
        if is_groups
        else rule.setting,
        "cost": rule.cost,
        "cost_interval": _ends(rule.cost_interval),
        "features_without": list(rule.features_without),
        "displaced": list(map(asdict, rule.displaced)),
    }


def _ends(interval: Interval) -> list[float] | None:
    return None if interval is None else list(interval)


def _score(score: Score) -> Record:
    return {"estimate": score.estimate, "interval": _ends(score.interval)}


def _metric(scores: MetricScores, with_intervals: bool) -> Record:
    record: Record = {
        "estimate": scores.estimate,
        "all_features": scores.all_features,
        "chance": scores.chance,
    }
    if with_intervals:
        record |= {"interval": _ends(scores.interval), "gain_interval": _ends(scores.gain_interval)}
    return record


def _subset(subset: Subset) -> Record:
    return {"features": list(subset.features), **_score(subset.score), "lead": _score(subset.lead)}


def _curve_point(point: Subset, n_features: int) -> Record:
    record = {"size": point.size} | _subset(point)
    return record | {"features": None} if point.size == n_features else record


def _kept(column: KeptColumn) -> Record:
    return {
        "name": column.name,
        "score": column.score,
        "chosen_in_folds": column.chosen_in_folds,
        "always_keep": column.always_keep,
        "worth": column.worth,
        "worth_interval": _ends(column.worth_interval),
        "substitutes": [substitute.name for substitute in column.substitutes],
        "substitute_costs": [substitute.cost for substitute in column.substitutes],
    }


def _dropped(column: DroppedColumn) -> Record:
    return {"name": column.name, "reason": column.reason, "with": list(column.redundant_with)}


def _q_value(column: KeptColumn | DroppedColumn, found: Findings) -> Record:
    return {"q": column.q} if found.has_q_values else {}


def _test(test: ExternalScores, has_own_lead: bool) -> Record:
    record: Record = {"rows": test.rows, "estimate": test.estimate, "all_features": test.all_features}
    if has_own_lead:
        record["lead"] = {"estimate": test.lead_estimate, "all_features": test.lead_all_features}
    return record
