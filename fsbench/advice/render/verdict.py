"""The decision, in a few sentences."""

from fsbench.advice.findings import AgainstAll, Findings, Subset
from fsbench.advice.render.vocabulary import difference, figure, span, titled
from fsbench.names import quoted
from fsbench.report.text.phrases import counted, joined

_MOST_NAMED = 8


def verdict(found: Findings) -> str:
    return " ".join(verdict_sentences(found))


def verdict_sentences(found: Findings) -> list[str]:
    """The first sentence is the headline."""
    if found.standing is AgainstAll.TOO_FEW_ROWS:
        return [_too_few_rows(found), *_suspects_kept(found)]
    if not found.found or found.missed_signal:
        return [*_no_prediction(found), *_suspects_kept(found)]
    return [
        *_discoveries(found),
        _comparison(found),
        *_how_sized(found),
        *_cautious(found),
        *_smaller(found),
        *_weakness(found),
        *_suspects_kept(found),
        *_unsteady(found),
    ]


def _too_few_rows(found: Findings) -> str:
    return (
        f"There are too few rows for a test, so these scores are no evidence: "
        f"{titled(found.lead.title, found.lead.estimate)} with {_kept(found)}, and "
        f"{figure(found.lead.all_features)} with all."
    )


def _no_prediction(found: Findings) -> list[str]:
    """ "Nothing was found" is said only if neither all the columns nor a simpler method find anything."""
    if found.fdr:
        reason = f"no column stands out at an estimated false discovery rate of {100 * found.fdr:g}%"
    else:
        reason = f'the chosen columns do not predict "{found.target}" significantly better than chance'
    if found.missed_signal:
        return [
            f"There is a signal, but {reason}.",
            f"A test of each column alone relates {quoted(found.missed_signal, _MOST_NAMED)} to the target.",
            "Another model or method, or more rows, may make use of that.",
        ]
    if found.all_show_signal:
        return [
            f"Selection doesn't help here: {reason}.",
            "All the columns together do predict it, so keep them.",
        ]
    if found.linear_shows_signal:
        return [f"There is a signal, but {reason}.", 'The model "linear" does predict it, so try that model.']
    advice = "More rows, or another model, may show a signal."
    if found.folds < 4:
        advice = f"With only {counted(found.folds, 'fold')} to test on, even a strong signal can be missed."
    return [f"Nothing was found: {reason}, so selection doesn't help here.", advice]


def _discoveries(found: Findings) -> list[str]:
    if not found.fdr:
        return []
    count = sum(not column.always_keep for column in found.columns)
    return [
        f"{counted(count, 'column')} {'matters' if count == 1 else 'matter'}, at an estimated false "
        f"discovery rate of {100 * found.fdr:g}% (the share of them that may be false findings)."
    ]


def _kept(found: Findings) -> str:
    return f"{len(found.features):,} of {counted(found.n_features, 'column')}"


def _comparison(found: Findings) -> str:
    lead, kept = found.lead, _kept(found)
    score = titled(lead.title, lead.estimate)
    if found.standing is AgainstAll.THE_SAME_COLUMNS:
        if _is_sized_by_user(found):
            return f"Every column is kept ({score})."
        return f"Selection doesn't help here: every column is kept ({score})."
    gap = difference(lead.estimate, lead.all_features)
    is_loss = (found.recommended.loss or 0) > 0 and gap
    unclear = f"Keep {kept}, though these rows can't tell whether that costs anything"
    if _is_sized_by_user(found) or found.has_q_values:
        unclear = f"These rows can't tell whether {kept} will do"
    opening = {
        AgainstAll.BETTER: f"Selection helps: with {kept}, predictions are significantly better",
        AgainstAll.AS_GOOD: f"{kept} will do, " + (f"at a cost of {gap}" if is_loss else "at no cost"),
        AgainstAll.WORSE: f"Selection has a price: with {kept}, predictions are significantly worse"
        + (f", by {gap}" if gap else ""),
        AgainstAll.UNCLEAR: unclear,
    }[found.standing]
    figures = f"{score} against {figure(lead.all_features)} with all columns"
    if lead.gain_interval:
        figures += f"; 95% interval of the difference {span(lead.gain_interval, '+', lead.estimate)}"
    return f"{opening} ({figures})."


def _is_sized_by_user(found: Findings) -> bool:
    return bool(found.k) or found.is_typed_list


def _how_sized(found: Findings) -> list[str]:
    if found.within is not None:
        return [f"This is the smallest subset within {found.within:g} of the best {found.lead.title}."]
    if len(found.k) > 1:
        return [f"Of the sizes {joined(list(map(str, found.k)))}, this one scores best."]
    return []


def longer_cautious_list(found: Findings) -> Subset | None:
    """The cautious list, if it is worth offering beside a list whose size the user left open."""
    cautious, is_size_open = found.cautious, not _is_sized_by_user(found) and found.within is None
    return (
        cautious
        if found.found and is_size_open and cautious and cautious.size > len(found.features)
        else None
    )


def _cautious(found: Findings) -> list[str]:
    if (cautious := longer_cautious_list(found)) is None:
        return []
    if cautious.size == found.n_features:
        return ["The cautious choice is to keep all the columns."]
    added = [name for name in cautious.features if name not in found.features]
    return [
        f"The cautious list has {cautious.size:,} columns and scores {figure(cautious.lead.estimate)}. "
        f"It adds {quoted(added, _MOST_NAMED)}."
    ]


def _smaller(found: Findings) -> list[str]:
    """Point to a shorter list that scores better, or to a much shorter one that scores nearly as well."""
    lead, size = found.lead, len(found.features)
    smaller = [point for point in found.curve if point.size < size and point.lead.estimate is not None]
    if found.within is not None or found.has_q_values or lead.estimate is None or not smaller:
        return []

    def gain(point: Subset) -> float:
        return lead.direction * ((point.lead.estimate or 0) - (lead.estimate or 0)) - found.optimism

    highest = max(smaller, key=gain).lead.estimate
    best = next(point for point in smaller if not difference(point.lead.estimate, highest))
    if gain(best) > 0 and difference(best.lead.estimate, lead.estimate):
        return [f"A shorter list scores better, at {figure(best.lead.estimate)}: {_named(best)}."]
    near = [point for point in smaller if point.size <= size / 2 and -gain(point) <= (found.margin or 0)]
    if near and (found.k or found.cautious is None):
        return [
            f"A shorter list scores nearly as well, at {figure(near[0].lead.estimate)}: {_named(near[0])}."
        ]
    return []


def _named(subset: Subset) -> str:
    return quoted(subset.features, _MOST_NAMED) + (" alone" if subset.size == 1 else "")


def _weakness(found: Findings) -> list[str]:
    for scores in (found.lead, found.metric):
        if scores.estimate is not None and not scores.beats_chance:
            guess = "always naming the largest class" if scores.name == "accuracy" else "guessing"
            return [
                f"In {scores.title} the model does no better than {guess} "
                f"({figure(scores.estimate)} against {figure(scores.chance)})."
            ]
    return []


def _suspects_kept(found: Findings) -> list[str]:
    suspects = [suspect.column for suspect in found.suspects]
    sentences = []
    if kept := [name for name in found.features if name in suspects]:
        sentences.append(
            f"Caution: the columns kept include a suspected id or leak ({quoted(kept, len(kept))}), "
            "so the estimate may be too high."
        )
    if without := found.without_suspects:
        sentences.append(
            f"Without the suspected {quoted(suspects, len(suspects))}, {found.lead.title} is "
            f"{figure(without.subset.lead.estimate)}, with {counted(without.subset.size, 'column')}."
        )
    return sentences


def _unsteady(found: Findings) -> list[str]:
    """A column with a substitute is expected to share the folds with it."""
    rare = [
        column.name
        for column in found.columns
        if column.chosen_in_folds < (1 if column.substitutes else found.folds / 2)
    ]
    if not rare or found.is_typed_list:
        return []
    return [
        f"Under half of the folds chose {quoted(rare, _MOST_NAMED)}, so other rows may give another list."
    ]
