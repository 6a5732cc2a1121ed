"""The answer as text."""

from fsbench.advice.findings import Findings, Subset
from fsbench.advice.render import sections
from fsbench.advice.render.verdict import verdict_sentences
from fsbench.advice.render.vocabulary import figure
from fsbench.report.tables.render_text import as_text
from fsbench.report.tables.table import listed
from fsbench.report.text.terminal import paragraph

_MOST_NAMED = 6
_LONGEST_ADDITION = 56


def terminal_text(found: Findings) -> str:
    headline, *remarks = verdict_sentences(found)
    parts = [
        _lines(found.overview),
        _lines([headline, " ".join(remarks), _in_practice(found)]),
        _columns(found),
        _lines(sections.rule_sentences(found)),
        _lines(sections.dropped_sentences(found, _MOST_NAMED)),
        _curve(found),
        _table("Hazard ratios", sections.hazard_rows(found), [found.hazard_ratios_note]),
        _table("Rows by their out-of-fold risk", sections.risk_group_rows(found)),
        _lines(sections.estimate_sentences(found)),
    ]
    return "\n\n".join(filter(None, parts))


def _in_practice(found: Findings) -> str:
    ours, everything = found.recommended, found.curve[-1]
    if not found.found:
        return ""
    if ours.size == found.n_features:
        return ours.in_practice
    return f"{ours.in_practice} With all the columns: {everything.in_practice_figure}."


def _columns(found: Findings) -> str:
    notes = [sections.columns_note(found), *sections.column_sentences(found)]
    return _table(sections.columns_heading(found), sections.column_rows(found, most_substitutes=2), notes)


def _curve(found: Findings) -> str:
    """Each size names what it adds to the size before."""
    rows, before = [], list[str]()
    for row, point in zip(sections.curve_rows(found), found.curve, strict=True):
        added = [name for name in point.features if name not in before]
        lost = [name for name in before if name not in point.features]
        change = _fitted(added) + (f"; drops {_fitted(lost)}" if lost else "")
        if point.size == found.n_features and len(added) > 3:
            change = f"the other {len(added):,}"
        rows.append({"columns": row["columns"], found.lead.title: _on_curve(found, point), "adds": change})
        before = point.features
    return _table("Score by number of columns", rows) if len(rows) > 2 else ""


def _on_curve(found: Findings, point: Subset) -> str:
    """The point's score, and beside it the corrected estimate if the verdict quotes that."""
    corrected = sections.corrected_estimates(found).get(point.size)
    return figure(point.lead.estimate) + ("" if corrected is None else f" (corrected {figure(corrected)})")


def _fitted(names: list[str]) -> str:
    """As many whole names as fit on a line."""
    count = min(len(names), _LONGEST_ADDITION)
    while count > 1 and len(", ".join(names[:count])) > _LONGEST_ADDITION:
        count -= 1
    return ", ".join(names[:count]) + (f" and {len(names) - count:,} more" if count < len(names) else "")


def _lines(sentences: list[str]) -> str:
    return "\n".join(map(paragraph, filter(None, sentences)))


def _table(heading: str, rows: list[sections.Row], notes: list[str] | None = None) -> str:
    return "\n".join(filter(None, [heading, as_text(listed("", rows)), _lines(notes or [])])) if rows else ""
