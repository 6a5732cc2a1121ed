"""The parts of the answer that the terminal and the page share."""

from fsbench.advice.evaluation.importance import ADDS_LITTLE, NO_SIGNAL, REDUNDANT, UNEXAMINED
from fsbench.advice.findings import Findings
from fsbench.advice.render.vocabulary import figure, model_words, span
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
    return "Columns to keep" if found.found else "The columns that fit best, possibly by chance"


def columns_note(found: Findings) -> str:
    note = f"Worth is the {found.lead.title} lost when the model is refitted without it."
    if found.has_q_values:
        note += " q is the least estimated false discovery rate at which it is kept."
    return note


def column_rows(found: Findings) -> list[Row]:
    rows, score = [], found.lead.estimate
    for column in found.columns:
        folds = f"{column.chosen_in_folds} of {found.folds} folds"
        rows.append(
            {
                "column": column.name,
                "worth": "" if column.worth is None else figure(column.worth, like=score),
                "q": "" if column.q is None else f"{column.q:.3f}",
                "chosen in": "always" if column.always_keep else folds,
                "could be replaced by": ", ".join(other.name for other in column.substitutes),
            }
        )
    return rows


def curve_rows(found: Findings) -> list[Row]:
    rows = []
    for point in found.curve:
        marks = {"all": found.n_features, "kept": len(found.features)}
        labels = ", ".join(label for label, size in marks.items() if size == point.size)
        rows.append(
            {
                "columns": f"{point.size:,} ({labels})" if labels else f"{point.size:,}",
                found.lead.title: figure(point.lead.estimate),
                "95% interval": span(point.lead.interval),
            }
        )
    return rows


def dropped_sentences(found: Findings, most: int) -> list[str]:
    """A sentence per reason, which names `most` columns at most."""
    by_reason = {reason: [d for d in found.dropped if d.reason == reason] for reason in REASONS}
    sentences = []
    if redundant := by_reason.pop(REDUNDANT):
        pairs = [f'"{d.name}" (with {quoted(d.redundant_with)})' for d in redundant[:most]]
        more = f" and {len(redundant) - most:,} more" if len(redundant) > most else ""
        sentences.append(f"Dropped as redundant: {', '.join(pairs)}{more}.")
    openings = {
        ADDS_LITTLE: "Dropped, though with some signal on their own",
        NO_SIGNAL: "Dropped, with no signal on their own",
        UNEXAMINED: "Dropped, and ranked too low to be examined",
    }
    for reason, dropped in by_reason.items():
        if dropped:
            sentences.append(f"{openings[reason]}: {quoted([d.name for d in dropped], most)}.")
    return sentences


def estimate_sentences(found: Findings) -> list[str]:
    sentences = [
        f"Expected on new rows, with {model_words(found.model)}, "
        f"selecting anew in each of {found.folds} folds:"
    ]
    for figures in dict.fromkeys([found.lead, found.metric]):
        interval = f" (95% interval {span(figures.interval)})" if figures.interval else ""
        sentences.append(
            f"With selection: {figures.title} {figure(figures.estimate)}{interval}. "
            f"With all features: {figure(figures.all_features)}. By chance: {figure(figures.chance)}."
        )
    if own := found.positive:
        sentences.append(
            f'Class "{own.label}": recall {figure(own.recall)}, precision {figure(own.precision)}, '
            f"specificity {figure(own.specificity)}."
        )
    if without := found.without_suspects:
        sentences.append(
            f"Without the suspected columns: {found.lead.title} {figure(without.subset.lead.estimate)}, "
            f"keeping {quoted(without.subset.features, 30) or 'none'}."
        )
    if test := found.test:
        sentences.append(
            f"On the {counted(test.rows, 'row')} of the test table: {found.lead.title} "
            f"{figure(test.lead_estimate)} with these columns, {figure(test.lead_all_features)} with all."
        )
    return sentences
