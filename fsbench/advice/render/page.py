"""The answer as one self-contained page, for someone who does not code."""

import html
import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

import jinja2
import pandas as pd
from markupsafe import Markup

from fsbench.advice.findings import Findings, Subset
from fsbench.advice.render import sections
from fsbench.advice.render.charts import curve_chart, kaplan_meier_chart, subsets_by_size
from fsbench.advice.render.inline_plot import inline_plot
from fsbench.advice.render.verdict import verdict_sentences
from fsbench.advice.render.vocabulary import difference, figure, model_words, span, titled
from fsbench.outputs import Files
from fsbench.report.html.data import with_code
from fsbench.report.text.phrases import counted, joined

Row = dict[str, str]

# These keep the page light on a table with thousands of columns. selection.json names every column.
_MOST_NAMES_SHOWN, _MOST_NAMES_COPIED, _MOST_DROPPED_SHOWN = 200, 5000, 1000
_MOST_CLASSES_IN_A_CONFUSION_TABLE = 30
_LONGEST_UNBROKEN_WORD = 28  # what fits on a line of a small phone
_BREAK_IN_A_NAME = re.compile(r"(?<=[_./])(?=[^\W\d])|(?<=[a-z])(?=[A-Z])")
_FILE_CONTENTS = {
    "reduced.csv": "Every row of the table, with only the kept columns and the target.",
    "predictions.csv": "A prediction for each held-out row, from a model that was trained without it.",
    "selection.json": "The list and all these figures, for fsbench apply, fsbench check and other programs.",
    "figures/curve.png": "The score at each size, for a slide.",
    "figures/curve.pdf": "The same, for print.",
    "figures/kaplan_meier.png": "The Kaplan-Meier curves, for a slide.",
    "figures/kaplan_meier.pdf": "The same, for print.",
}


class SizeChoice(NamedTuple):
    """One size that the reader can pick."""

    subset: Subset
    label: str  # "recommended", "cautious", "all" or nothing
    comparison: str  # a sentence on how it compares with all the columns
    correction: str  # a sentence on why the headline gives this list another score, if it does
    added: list[str]  # the columns that the next smaller size lacks
    removed: list[str]


def answer_page(found: Findings, confusion: pd.DataFrame, files: Files) -> str:
    """The page. `files` are those written beside it, which it links to."""
    return _render(found, confusion, files, is_embedded=False)


def notebook_html(found: Findings, confusion: pd.DataFrame) -> str:
    """The page in a frame of its own, which keeps its styles and script apart from the notebook's."""
    page = html.escape(_render(found, confusion, {}, is_embedded=True))
    style = "width: 100%; height: 720px; border: 0"
    return (
        f'<iframe title="Columns to keep" allow="clipboard-write" style="{style}" srcdoc="{page}"></iframe>'
    )


def _render(found: Findings, confusion: pd.DataFrame, files: Files, is_embedded: bool) -> str:
    choices = _size_choices(found)
    return _template().render(
        found=found,
        is_embedded=is_embedded,
        verdict=verdict_sentences(found),
        choices=choices,
        first_size=found.recommended.size or found.n_features,
        lists={c.subset.size: c.subset.features for c in choices if c.subset.size <= _MOST_NAMES_COPIED},
        size_rows=[_size_row(found, choice) for choice in choices],
        curve=inline_plot(curve_chart(found)),
        kaplan_meier=inline_plot(kaplan_meier_chart(found)),
        worth_bars=_worth_bars(found),
        dropped=_dropped_groups(found),
        confusion_rows=_confusion_rows(confusion),
        files={path: contents for path, contents in _FILE_CONTENTS.items() if path in files},
    )


def _size_choices(found: Findings) -> list[SizeChoice]:
    labels = {found.n_features: "all"}
    if found.found:
        labels |= {found.cautious.size: "cautious"} if found.cautious else {}
        labels[found.recommended.size] = "kept" if found.k or found.is_typed_list else "recommended"
    choices, smaller = [], list[str]()
    for subset in subsets_by_size(found):
        before, now = set(smaller), set(subset.features)
        added = [name for name in subset.features if name not in before]
        removed = [name for name in smaller if name not in now]
        sentences = _comparison(found, subset), _correction(found, subset)
        choices.append(SizeChoice(subset, labels.get(subset.size, ""), *sentences, added, removed))
        smaller = subset.features
    return choices


def _comparison(found: Findings, subset: Subset) -> str:
    everything = found.lead.all_features
    if subset.size == found.n_features:
        return f"This is the whole table. Guessing scores {figure(found.lead.chance)}."
    against = f"all {found.n_features:,} columns, which score {figure(everything)}"
    if subset.loss is None:
        return f"Compare {against}."
    if not (amount := difference(subset.lead.estimate, everything)):
        return f"That is the same as {against}."
    sentence = f"That is {amount} {'worse' if subset.loss > 0 else 'better'} than {against}."
    if subset.loss_interval and subset.loss_interval[0] <= 0 <= subset.loss_interval[1]:
        sentence += " The difference could be due to chance."
    return sentence


def _correction(found: Findings, subset: Subset) -> str:
    picked = next(
        (own for own in (found.recommended, found.cautious) if own and own.size == subset.size), None
    )
    if picked is None or not difference(picked.lead.estimate, subset.lead.estimate):
        return ""
    return (
        f"On new rows, expect {figure(picked.lead.estimate)}. This size was picked for its score, and a "
        "score that was picked tends to look better than it is."
    )


def _size_row(found: Findings, choice: SizeChoice) -> Row:
    subset, everything = choice.subset, found.lead.all_features
    is_whole_table = subset.size == found.n_features
    has_loss = not is_whole_table and subset.loss is not None
    change = joined(choice.added, most=20)
    if choice.removed:
        change += f"; drops {joined(choice.removed, most=20)}"
    if is_whole_table and len(choice.added) > 3:
        change = f"the other {len(choice.added):,}"
    return {
        "columns": f"{subset.size:,} ({choice.label})" if choice.label else f"{subset.size:,}",
        found.lead.title: figure(subset.lead.estimate),
        "loss against all": figure(subset.loss, like=everything) if has_loss else "",
        "95% interval of the loss": "" if is_whole_table else span(subset.loss_interval, like=everything),
        "adds": change,
    }


def _worth_bars(found: Findings) -> list[dict[str, float] | None]:
    """Per kept column, where its bar and its interval start and end, in per cent of the cell's width."""
    spans = [column.worth_interval or (column.worth or 0,) * 2 for column in found.columns]
    left, right = min([0, *map(min, spans)]), max([0, *map(max, spans)])
    bars: list[dict[str, float] | None] = []
    for column, (low, high) in zip(found.columns, spans, strict=True):
        if column.worth is None or left == right:
            bars.append(None)
            continue
        ends = {"start": min(column.worth, 0), "end": max(column.worth, 0), "low": low, "high": high}
        bars.append({key: round(100 * (value - left) / (right - left), 1) for key, value in ends.items()})
    return bars


def _dropped_groups(found: Findings) -> dict[str, list[str]]:
    """The dropped columns by reason. Redundant columns are grouped by the kept column that they repeat."""
    groups: dict[str, list[str]] = {}
    for reason, words in sections.REASONS.items():
        for column in found.dropped:
            if column.reason == reason:
                heading = f'{words} with "{column.redundant_with[0]}"' if column.redundant_with else words
                groups.setdefault(heading, []).append(column.name)
    return groups


def _breakable(text: str) -> Markup:
    """Let a name that is too long for a line break between its parts, as in `snake_case` or `CamelCase`."""
    return Markup(" ").join(
        Markup("<wbr>").join(_BREAK_IN_A_NAME.split(word)) if len(word) > _LONGEST_UNBROKEN_WORD else word
        for word in text.split(" ")
    )


def _confusion_rows(confusion: pd.DataFrame) -> list[Row]:
    if len(confusion) > _MOST_CLASSES_IN_A_CONFUSION_TABLE:
        return []
    return [
        {"true class": str(label)} | {f"predicted {other}": f"{count:,}" for other, count in counts.items()}
        for label, counts in confusion.iterrows()
    ]


def _filled_keys(rows: list[Row]) -> list[str]:
    return [key for key in rows[0] if any(row[key] for row in rows)]


@cache
def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("assets")),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.globals |= {
        "sections": sections,
        "breakable": _breakable,
        "counted": counted,
        "figure": figure,
        "filled_keys": _filled_keys,
        "model_words": model_words,
        "most_dropped": _MOST_DROPPED_SHOWN,
        "most_names": _MOST_NAMES_SHOWN,
        "titled": titled,
        "with_code": with_code,
    }
    return environment.get_template("answer.html")
