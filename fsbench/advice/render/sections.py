"""The tables and sentences that the terminal and the page share."""

from typing import Any

from fsbench.advice.findings import (
    ADDS_LITTLE,
    NO_SIGNAL,
    REDUNDANT,
    UNEXAMINED,
    Findings,
    KeptColumn,
    RuleCost,
    Substitute,
)
from fsbench.advice.render.verdict import longer_cautious_list
from fsbench.advice.render.vocabulary import difference, figure, model_words, span, titled
from fsbench.names import quoted
from fsbench.report.text.phrases import counted

Row = dict[str, str]

REASONS = {
    REDUNDANT: "redundant",
    ADDS_LITTLE: "has some signal, but less to add than those kept",
    NO_SIGNAL: "shows no signal on its own",
    UNEXAMINED: "ranked too low to be examined",
}


def columns_heading(found: Findings) -> str:
    if found.is_typed_list:
        return "The columns that you listed"
    return "Columns to keep" if found.found else "The columns that fit best, possibly by chance"


def columns_note(found: Findings) -> str:
    note = (
        f"Worth is the loss in {found.lead.title} when the model is refitted without the column. "
        "A substitute's cost is the loss from the exchange."
    )
    if any(other.is_kept for column in found.columns for other in column.substitutes):
        note += ' A substitute marked "kept" is already in the list, so the exchange only drops the column.'
    if found.has_q_values:
        note += " q is the lowest estimated false discovery rate at which the column is kept."
    return note


def column_rows(found: Findings, most_substitutes: int = 3) -> list[Row]:
    rows, like = [], found.lead.estimate
    for column in found.columns:
        row = {
            "column": column.name,
            "worth": "" if column.worth is None else figure(column.worth, like=like),
            "95% interval": span(column.worth_interval, like=like),
        }
        if found.has_q_values:
            row["q"] = "" if column.q is None else f"{column.q:.3f}"
        if not found.is_typed_list:
            folds = f"{column.chosen_in_folds} of {found.folds} folds"
            row["chosen in"] = "always" if column.always_keep else folds
        rows.append(row | {"substitutes (cost)": _substitutes(column, most_substitutes, like)})
    return rows


def _substitutes(column: KeptColumn, most: int, like: float | None) -> str:
    def named(other: Substitute) -> str:
        remarks = ["kept"] * other.is_kept + ([] if other.cost is None else [figure(other.cost, like=like)])
        return f"{other.name} ({', '.join(remarks)})" if remarks else other.name

    return ", ".join(map(named, column.substitutes[:most])) or ("" if column.worth is None else "none")


def column_sentences(found: Findings) -> list[str]:
    """The pairs that cover for each other, the worth of column groups, and why any worth is negative."""
    like = found.lead.estimate
    sentences = [
        f'"{pair.columns[0]}" and "{pair.columns[1]}" cover for each other: dropping both costs '
        f"{figure(pair.worth, like=like)} ({span(pair.worth_interval, like=like)})."
        for pair in found.pairs
    ]
    sentences += [
        f'The group "{group.name}" as a whole is worth {figure(group.worth, like=like)}'
        + (f" ({span(group.worth_interval, like=like)})." if group.worth_interval else ".")
        for group in found.groups
    ]
    by_note: dict[str, list[str]] = {}
    for column in found.columns:
        if column.note and figure(column.worth, like=like).startswith("-"):
            by_note.setdefault(column.note, []).append(column.name)
    return sentences + [f"Negative worth of {quoted(names, 8)}: {note}." for note, names in by_note.items()]


def curve_rows(found: Findings) -> list[Row]:
    rows = []
    for point in found.curve:
        marks = {"all": point.size == found.n_features, "kept": {*point.features} == {*found.features}}
        if found.cautious and not marks["kept"] and not marks["all"]:
            marks["cautious"] = point.size == found.cautious.size
        labels = ", ".join(label for label, applies in marks.items() if applies)
        rows.append(
            {
                "columns": f"{point.size:,} ({labels})" if labels else f"{point.size:,}",
                found.lead.title: figure(point.lead.estimate),
                "95% interval": span(point.lead.interval),
            }
        )
    return rows


def rule_sentences(found: Findings) -> list[str]:
    """What each of the user's rules cost, and which column gave way to which."""
    return [_rule_sentence(rule, found) for rule in found.rules]


def _rule_sentence(rule: RuleCost, found: Findings) -> str:
    if rule.rule == "max_k":
        subject = f"The limit of {counted(rule.setting, 'column')}"
        if any(other.rule == "column_groups" for other in found.rules):
            subject += " (a group counts once)"
    elif rule.rule == "max_correlation":
        subject = f"The limit of {rule.setting:g} on correlation"
    else:
        subject = f"Keeping {quoted(list(rule.setting))} whole"
    if {*rule.features_without} == {*found.features}:
        return f"{subject} did not change the list."
    like, cost = found.lead.estimate, rule.cost or 0
    amount = figure(abs(cost), like=like)
    effect = f"costs {amount}" if cost > 0 else f"gains {amount}"
    if amount == figure(0, like=like):
        effect = "costs nothing"
    effect += f" in {found.lead.title}"
    if rule.cost_interval:
        low, high = rule.cost_interval
        effect += f" (95% interval {span((low, high) if cost >= 0 else (-high, -low), like=like)})"
        effect += ", which may be chance" if low < 0 < high and amount != figure(0, like=like) else ""
    yielded = [
        f'"{each.column}" gave way to "{each.gave_way_to}" (correlation {each.association:.2f})'
        for each in rule.displaced
        if each.gave_way_to
    ]
    changes = "; ".join(yielded[:5]) or f"Without this rule, the list would {_changes(rule, found)}"
    return f"{subject} {effect}. {changes}."


def _changes(rule: RuleCost, found: Findings) -> str:
    changes = {
        "gain": [name for name in rule.features_without if name not in found.features],
        "lose": [name for name in found.features if name not in rule.features_without],
    }
    return " and ".join(f"{verb} {quoted(names)}" for verb, names in changes.items() if names)


def hazard_rows(found: Findings) -> list[Row]:
    return [
        {
            "column": term.column,
            "contrast": term.contrast,
            "hazard ratio": "not estimable" if term.ratio is None else _ratio(term.ratio),
            "95% interval": " to ".join(_ratio(end) for end in (term.low, term.high) if end is not None),
        }
        for term in found.hazard_ratios
    ]


def _ratio(value: float) -> str:
    return f"{value:,.2f}" if 0.1 <= value < 1e6 else f"{value:.2g}"


def risk_group_rows(found: Findings) -> list[Row]:
    return [
        {
            "third": group.label,
            "rows": f"{group.rows:,}",
            "events": f"{group.events:,}",
            "median time": "not reached" if group.median is None else f"{group.median:,.4g}",
        }
        for group in found.risk_groups
    ]


def dropped_sentences(found: Findings, most: int) -> list[str]:
    """A sentence per reason, which names `most` columns at most."""
    sentences, named = [], set[str]()
    groups = {rule.rule: rule.setting for rule in found.rules}.get("column_groups", {})
    if dropped_groups := [name for name, members in groups.items() if not {*members} & {*found.features}]:
        sentences.append(f"Column groups that are dropped whole: {quoted(dropped_groups, most)}.")
        named.update(*(groups[name] for name in dropped_groups))
    if (cautious := longer_cautious_list(found)) and cautious.size < found.n_features:
        added = [name for name in cautious.features if name not in named and name not in found.features]
        sentences += [f"Dropped, but in the cautious list: {quoted(added, most)}."] if added else []
        named.update(added)
    rest = [each for each in found.dropped if each.name not in named]
    by_reason = {reason: [each for each in rest if each.reason == reason] for reason in REASONS}
    if redundant := by_reason.pop(REDUNDANT):
        pairs = [f'"{each.name}" (with "{each.redundant_with[0]}")' for each in redundant[:most]]
        more = f" and {len(redundant) - most:,} more" if len(redundant) > most else ""
        sentences.append(f"Dropped as redundant: {', '.join(pairs)}{more}.")
    openings = {
        ADDS_LITTLE: "Dropped, though with some signal on their own",
        NO_SIGNAL: "Dropped, with no signal on their own",
        UNEXAMINED: "Dropped, and ranked too low to be examined",
    }
    for reason, dropped in by_reason.items():
        if dropped:
            sentences.append(f"{openings[reason]}: {quoted([each.name for each in dropped], most)}.")
    return sentences


def method_sentence(found: Findings) -> str:
    selecting = "over" if found.is_typed_list else "selecting anew in each of"
    model = model_words(found.model, found.task)
    return f"Expected on new rows, with {model}, {selecting} {counted(found.folds, 'fold')}:"


def estimate_sentences(found: Findings) -> list[str]:
    sentences = [method_sentence(found)]
    for scores in dict.fromkeys([found.lead, found.metric]):
        interval = f" (95% interval {span(scores.interval)})" if scores.interval else ""
        sentences.append(
            f"With these columns: {titled(scores.title, scores.estimate)}{interval}. "
            f"With all features: {figure(scores.all_features)}. By chance: {figure(scores.chance)}."
        )
    return sentences + _qualifications(found) + _other_scores(found)


def _qualifications(found: Findings) -> list[str]:
    lead, sentences = found.lead, []
    if lead.interval:
        sentences.append(
            "An interval is where the score on a new batch, half as large as this one, should fall."
        )
    if lead.pooled:
        sentences.append(
            f"{lead.title} is computed over all held-out rows at once, as the folds are small or unlike."
        )
    if corrected_estimates(found):
        sentences.append(
            "The size was chosen on the rows that scored it, so the estimate is corrected for selection bias."
        )
    if found.model_settings:
        sentences.append(f"The model's settings are {_assignments(found.model_settings)}.")
    if found.model_parameters:
        chosen = _assignments(found.model_parameters)
        sentences.append(f"With these columns, the model's own search most often chose {chosen}.")
    return sentences


def corrected_estimates(found: Findings) -> dict[int, float | None]:
    """By size, the estimates of the recommended and cautious lists that differ from the curve's scores."""
    on_curve = {point.size: point.lead.estimate for point in found.curve}
    lists = [found.recommended] if found.optimism else []
    if cautious := longer_cautious_list(found):
        lists.append(cautious)
    return {
        subset.size: subset.lead.estimate
        for subset in lists
        if difference(on_curve.get(subset.size), subset.lead.estimate)
    }


def _assignments(parameters: dict[str, Any]) -> str:
    return ", ".join(f"{name}={value}" for name, value in parameters.items())


def _other_scores(found: Findings) -> list[str]:
    sentences = []
    if own := found.positive:
        sentences.append(
            f'The positive class is "{own.label}". At the model\'s own threshold, by default a '
            f"probability of 0.5, recall is {figure(own.recall)}, precision {figure(own.precision)} and "
            f"specificity {figure(own.specificity)}."
        )
    if without := found.without_suspects:
        sentences.append(
            f"Without the suspected columns: {titled(found.lead.title, without.subset.lead.estimate)}, "
            f"keeping {quoted(without.subset.features, 30) or 'none'}."
        )
    if test := found.test:
        with_all = "" if test.lead_all_features is None else f", {figure(test.lead_all_features)} with all"
        sentences.append(
            f"On the {counted(test.rows, 'row')} of the test table: "
            f"{titled(found.lead.title, test.lead_estimate)} with these columns{with_all}."
        )
        if test.warnings:
            sentences.append(
                f"That score may mislead: see the {counted(len(test.warnings), 'warning')} on the test table."
            )
    return sentences
