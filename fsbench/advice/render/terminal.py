"""The answer as text."""

from fsbench.advice.findings import Findings
from fsbench.advice.render import sections
from fsbench.advice.render.verdict import verdict
from fsbench.report.tables.render_text import as_text
from fsbench.report.tables.table import listed
from fsbench.report.text.terminal import paragraph

_MOST_NAMED = 20
_LONGEST_ADDITION = 60


def terminal_text(found: Findings) -> str:
    parts = [_lines(found.overview), paragraph(verdict(found))]
    if found.columns:
        heading = paragraph(f"{sections.columns_heading(found)}. {sections.columns_note(found)}")
        parts.append(f"{heading}\n{_table(sections.column_rows(found))}")
    parts.append(_lines(sections.dropped_sentences(found, _MOST_NAMED)))
    curve = [
        row | {"adds": added}
        for row, added in zip(sections.curve_rows(found), _additions(found), strict=True)
    ]
    parts.append(f"How few columns will do\n{_table(curve)}")
    parts.append(_lines(sections.estimate_sentences(found)))
    return "\n\n".join(filter(None, parts))


def _additions(found: Findings) -> list[str]:
    """What each size has that the one before lacks, where that fits on a line."""
    additions, before = [], set[str]()
    for point in found.curve:
        features = point.features if point.size < found.n_features else []
        text = ", ".join(name for name in features if name not in before)
        if features and (lost := before - set(features)):
            text += f"; less {', '.join(sorted(lost))}"
        additions.append(text if len(text) <= _LONGEST_ADDITION else f"{text[: _LONGEST_ADDITION - 3]}...")
        before = set(features)
    return additions


def _lines(sentences: list[str]) -> str:
    return "\n".join(map(paragraph, sentences))


def _table(rows: list[sections.Row]) -> str:
    return as_text(listed("", rows))
