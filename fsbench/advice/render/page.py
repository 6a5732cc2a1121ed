"""The answer as one page, for someone who does not code."""

import pandas as pd

from fsbench.advice.findings import Findings
from fsbench.advice.render import sections
from fsbench.advice.render.verdict import verdict
from fsbench.names import quoted
from fsbench.outputs import Files
from fsbench.report.figures.chart import Chart, Panel, Series
from fsbench.report.html.page import Answer, Downloads, Folded, Part, page_html
from fsbench.report.tables.table import Table, listed
from fsbench.report.text.phrases import counted

_MOST_BARS = 25
_FILES = [
    "reduced.csv is the reduced table: every row, with the kept columns and the target.",
    "predictions.csv has a prediction for each row tested, made by a model that had not seen it.",
    "selection.json has all these figures, for programs. figures/curve.png and .pdf are the curve.",
]


def answer_page(found: Findings, confusion: pd.DataFrame, files: Files) -> str:
    """`files` are those written beside it."""
    decision = [verdict(found)]
    if found.found:
        decision.append(f"Keep: {quoted(found.features, 30)}.")
    decision.append(f"The score is {found.lead.title}, which is {found.lead.meaning}.")
    curve = _table("curve", "The curve in figures", "", sections.curve_rows(found))
    parts = [
        Part("The decision", [Answer("", decision)]),
        Part("How few columns will do", [curve_chart(found), Folded(curve)]),
        Part(sections.columns_heading(found), _kept(found), short="Columns"),
        Part("Cautions", [Answer("", found.warnings or ["No leak, id or other fault was seen."])]),
        Part("Files", [Answer("", _FILES), Downloads()] if files else []),
        Part("Columns dropped", _dropped(found)),
        Part("How this was worked out", _workings(found, confusion)),
    ]
    return page_html(f"Which columns of {found.name} to keep", parts, files=files)


def curve_chart(found: Findings) -> Chart:
    title, lead = found.lead.title, found.lead
    points = [point for point in found.curve if point.lead.interval]
    sizes, ends = [point.size for point in points], [1, found.n_features]
    low, high = ([point.lead.interval[end] for point in points] for end in (0, 1))
    series = [
        Series("the best columns", sizes, [point.lead.estimate for point in points], low, high),
        Series(f"all {found.n_features:,} columns", ends, [lead.all_features] * 2, style="dashed"),
    ]
    if kept := len(found.features):
        series.append(Series(f"the {kept:,} kept", [kept], [lead.estimate], style="dots"))
    caption = (
        f"The {title} to expect on new rows. The score on a new batch of rows, half as large as this table, "
        "should fall inside the band 95 times in 100."
    )
    panel = Panel("", "columns kept", title, series, log_across=found.n_features > 20)
    return Chart("curve", "Score by number of columns", caption, [panel])


def _kept(found: Findings) -> list[Table | Chart]:
    if not found.columns:
        return []
    note = (
        f"{sections.columns_note(found)} A worth near 0 means that the other columns make up for it. "
        '"Chosen in" counts the trials on part of the rows that picked it too.'
    )
    items: list[Table | Chart] = [_table("columns", "What each is worth", note, sections.column_rows(found))]
    measured = [column for column in found.columns if column.worth is not None]
    if len(measured) > 1:
        top = sorted(measured, key=lambda column: -(column.worth or 0))[:_MOST_BARS]
        bars = Series("worth", [c.name for c in top], [c.worth for c in top], style="bars")
        panel = Panel("", f"{found.lead.title} lost without it", "", [bars])
        items.append(Chart("worth", "The columns worth most", "", [panel]))
    return items


def _dropped(found: Findings) -> list[Table]:
    rows = [
        {"column": d.name, "why": sections.REASONS[d.reason], "with": ", ".join(d.redundant_with)}
        for d in found.dropped
    ]
    note = "A redundant column says much the same as a kept one."
    return [_table("dropped", f"Why {counted(len(rows), 'column')} can go", note, rows)] if rows else []


def _workings(found: Findings, confusion: pd.DataFrame) -> list[Answer | Table]:
    method = (
        f"The rows were split for {found.folds} trials, called folds. In each, the columns were "
        "chosen and a model was trained without some rows, and then scored on those. So every score "
        "comes from rows that neither the choice nor the model had seen. The columns to keep come from one "
        "more choice, on all the rows."
    )
    items: list[Answer | Table] = [
        Answer("The score", [method, *sections.estimate_sentences(found)]),
        Answer("How the table was read", found.overview),
    ]
    if len(confusion):
        rows = [
            {"true class": label} | {f"called {called}": count for called, count in counts.items()}
            for label, counts in confusion.iterrows()
        ]
        table = _table("confusion", "Right and wrong predictions", "", rows)
        table.sections[0].header = list(rows[0])  # as they are spelt, underscores and all
        items.append(table)
    return items


def _table(name: str, title: str, note: str, rows: list[dict]) -> Table:
    return Table(name, title, note, pd.DataFrame(rows), [listed("", rows)])
