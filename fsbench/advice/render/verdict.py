"""The decision, in a few sentences."""

from fsbench.advice.evaluation.decision import NEGLIGIBLE, below_guessing
from fsbench.advice.findings import Findings, Standing
from fsbench.advice.render.vocabulary import figure, span
from fsbench.names import quoted
from fsbench.report.text.phrases import counted

_OPENINGS = {
    Standing.BETTER: "Selection helps: with {kept}, predictions are significantly better than with all",
    Standing.AS_GOOD: "{kept} will do: any loss against all of them is negligible",
    Standing.WORSE: "Selection has a price: with {kept}, predictions are significantly worse than with all",
    Standing.UNCLEAR: "These rows can't tell whether {kept} will do as well as all of them",
}


def verdict(found: Findings) -> str:
    if not found.found:
        return " ".join([_nothing_found(found), *_suspects_kept(found)])
    sentences = [*_rule(found), _comparison(found, found.standing), *_weakness(found)]
    return " ".join([*sentences, *_fewer(found), *_suspects_kept(found), *_unsteady(found)])


def _nothing_found(found: Findings) -> str:
    if found.fdr:
        reason = f"no column stands out at an estimated false discovery rate of {100 * found.fdr:g}%"
    else:
        reason = f'the chosen columns do not predict "{found.target}" significantly better than chance'
    advice = "More rows, or another model, may show a signal."
    if found.all_show_signal:
        advice = "All the columns together do predict it, so keep them."
    elif found.folds < 4:
        advice = f"With only {counted(found.folds, 'fold')} to test on, even a strong signal can be missed."
    return f"Nothing was found: {reason}, so selection doesn't help here. {advice}"


def _rule(found: Findings) -> list[str]:
    if found.fdr:
        n = sum(not column.always_keep for column in found.columns)
        return [
            f"{counted(n, 'column')} {'matters' if n == 1 else 'matter'}, at an estimated false discovery "
            f"rate of {100 * found.fdr:g}% (the share of them that may be luck)."
        ]
    if found.within is not None:
        title = found.lead.title
        return [f"This is the smallest subset within {found.within:g} of the best {title}."]
    return []


def _comparison(found: Findings, standing: Standing) -> str:
    lead, title = found.lead, found.lead.title
    if standing is Standing.THE_SAME_COLUMNS:
        return f"Selection doesn't help here: every column is kept ({title} {figure(lead.estimate)})."
    opening = _OPENINGS[standing].format(kept=f"{len(found.features):,} of {found.n_features:,} columns")
    figures = f"{title} {figure(lead.estimate)} against {figure(lead.all_features)}"
    if lead.gain_interval:
        figures += f"; the difference lies within {span(lead.gain_interval, '+', lead.estimate)}"
    return f"{opening} ({figures})."


def _fewer(found: Findings) -> list[str]:
    """Points to a much smaller size that scores nearly as well, unless the user's own rule set the size."""
    lead, direction = found.lead, found.lead.direction
    if found.within is not None or found.has_q_values or lead.estimate is None or lead.chance is None:
        return []
    margin = NEGLIGIBLE * direction * (lead.estimate - lead.chance)
    for point in found.curve:
        loss = direction * (lead.estimate - (point.lead.estimate or 0))
        if point.size <= len(found.features) / 2 and loss <= margin:
            return [f"Even {counted(point.size, 'column')} would score {figure(point.lead.estimate)}."]
    return []


def _weakness(found: Findings) -> list[str]:
    sentences = []
    for figures in below_guessing(found.lead, found.metric):
        guess = "always naming the largest class" if figures.name == "accuracy" else "guessing"
        sentences.append(
            f"There is a signal, but in {figures.title} the model does no better than {guess} "
            f"({figure(figures.estimate)} against {figure(figures.chance)})."
        )
    return sentences[:1]


def _suspects_kept(found: Findings) -> list[str]:
    suspects = [suspect.column for suspect in found.suspects]
    kept = [name for name in found.features if name in suspects]
    sentences = []
    if kept:
        sentences.append(
            f"Caution: the columns kept include a suspected id or leak ({quoted(kept, len(kept))}), "
            "so the estimate may be too high."
        )
    if without := found.without_suspects:
        sentences.append(
            f"Without the suspected {quoted(suspects, len(suspects))}, {found.lead.title} "
            f"is {figure(without.subset.lead.estimate)}, with {counted(without.subset.size, 'column')}."
        )
    return sentences


def _unsteady(found: Findings) -> list[str]:
    rare = [
        column
        for column in found.columns
        if column.chosen_in_folds < (1 if column.substitutes else found.folds / 2)
    ]
    if not rare:
        return []
    rare.sort(key=lambda column: column.chosen_in_folds)
    named = ", ".join(f'"{column.name}" ({column.chosen_in_folds})' for column in rare[:10])
    more = f" and {len(rare) - 10:,} more" if len(rare) > 10 else ""
    return [
        f"Fewer than half of the {found.folds} folds chose {named}{more}: "
        f"{'it' if len(rare) == 1 else 'each'} may be luck, or one of several columns that do the same job."
    ]
