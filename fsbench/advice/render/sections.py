"""The parts of the answer that the terminal and the page share."""

from fsbench.advice.evaluation.findings import Findings
from fsbench.advice.evaluation.importance import ADDS_LITTLE, NO_SIGNAL, REDUNDANT, UNEXAMINED, Record
from fsbench.advice.render.vocabulary import figure, metric_title, model_words, span
from fsbench.names import quoted
from fsbench.report.text.phrases import counted

REASONS = {
    REDUNDANT: "redundant",
    ADDS_LITTLE: "has some signal, but less to add than those kept",
    NO_SIGNAL: "shows no signal on its own",
    UNEXAMINED: "ranked too low to be examined",
}


def columns_heading(found: Findings) -> str:
    return "Columns to keep" if found["found"] else "The columns that fit best, possibly by chance"


def columns_note(found: Findings) -> str:
    note = f"Worth is the {metric_title(found['lead_metric'])} lost when the model is refitted without it."
    if any("q" in column for column in found["columns"]):
        note += " q is the least estimated false discovery rate at which it is kept."
    return note


def column_rows(found: Findings) -> list[Record]:
    rows, score = [], found["metrics"][found["lead_metric"]]["estimate"]
    for column in found["columns"]:
        folds = f"{column['chosen_in_folds']} of {found['folds']} folds"
        rows.append(
            {
                "column": column["name"],
                "worth": "" if column["worth"] is None else figure(column["worth"], like=score),
                "q": "" if column.get("q") is None else f"{column['q']:.3f}",
                "chosen in": "always" if column["always_keep"] else folds,
                "could be replaced by": ", ".join(column["substitutes"]),
            }
        )
    return rows


def curve_rows(found: Findings) -> list[Record]:
    rows = []
    for point in found["curve"]:
        marks = {"all": found["n_features"], "kept": len(found["features"])}
        labels = ", ".join(label for label, size in marks.items() if size == point["size"])
        rows.append(
            {
                "columns": f"{point['size']:,} ({labels})" if labels else f"{point['size']:,}",
                metric_title(found["lead_metric"]): figure(point["lead"]["estimate"]),
                "95% interval": span(point["lead"]["interval"]),
            }
        )
    return rows


def dropped_sentences(found: Findings, most: int) -> list[str]:
    """A sentence per reason, which names `most` columns at most."""
    by_reason = {reason: [d for d in found["dropped"] if d["reason"] == reason] for reason in REASONS}
    sentences = []
    if redundant := by_reason.pop(REDUNDANT):
        pairs = [f'"{d["name"]}" (with {quoted(d["with"])})' for d in redundant[:most]]
        more = f" and {len(redundant) - most:,} more" if len(redundant) > most else ""
        sentences.append(f"Dropped as redundant: {', '.join(pairs)}{more}.")
    openings = {
        ADDS_LITTLE: "Dropped, though with some signal on their own",
        NO_SIGNAL: "Dropped, with no signal on their own",
        UNEXAMINED: "Dropped, and ranked too low to be examined",
    }
    for reason, dropped in by_reason.items():
        if dropped:
            sentences.append(f"{openings[reason]}: {quoted([d['name'] for d in dropped], most)}.")
    return sentences


def estimate_sentences(found: Findings) -> list[str]:
    sentences = [
        f"Expected on new rows, with {model_words(found['classifier'])}, "
        f"selecting anew in each of {found['folds']} folds:"
    ]
    for name in dict.fromkeys([found["lead_metric"], found["metric"]]):
        figures = found["metrics"][name]
        interval = f" (95% interval {span(figures['interval'])})" if figures["interval"] else ""
        sentences.append(
            f"With selection: {metric_title(name)} {figure(figures['estimate'])}{interval}. "
            f"With all features: {figure(figures['all_features'])}. By chance: {figure(figures['chance'])}."
        )
    if own := found.get("positive"):
        shares = ", ".join(f"{key} {figure(value)}" for key, value in own.items() if key != "class")
        sentences.append(f'Class "{own["class"]}": {shares}.')
    if without := found.get("without_suspects"):
        sentences.append(
            f"Without the suspected columns: {metric_title(found['lead_metric'])} "
            f"{figure(without['lead']['estimate'])}, keeping {quoted(without['features'], 30) or 'none'}."
        )
    if test := found.get("test"):
        lead = test.get("lead", test)
        sentences.append(
            f"On the {counted(test['rows'], 'row')} of the test table: {metric_title(found['lead_metric'])} "
            f"{figure(lead['estimate'])} with these columns, {figure(lead['all_features'])} with all."
        )
    return sentences
