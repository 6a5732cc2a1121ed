"""A report's summary for the terminal."""

import textwrap
from dataclasses import replace
from pathlib import Path

from fsbench.report.comparison import Comparison, metric_name
from fsbench.report.table import Record, Section, Table, listed
from fsbench.report.text_formats import as_text, printable
from fsbench.report.verdict import cautions

_WIDTH = 110
_MOST_BLOCKS_IN_FULL = 4


def paragraph(text: str) -> str:
    return textwrap.fill(printable(text), _WIDTH, break_on_hyphens=False, break_long_words=False)


def terminal_summary(
    comparison: Comparison, answers: list[tuple[str, list[str]]], tables: dict[str, Table], out: Path
) -> str:
    parts = []
    for i, (title, sentences) in enumerate(answers):
        parts.append(paragraph(f"== {comparison.name}{f' ({title})' if title else ''} =="))
        parts[-1] += "\n" + paragraph(" ".join(sentences))
        if len(answers) <= _MOST_BLOCKS_IN_FULL:
            parts += [as_text(tables["summary"].sections[i]), *_details(comparison, i, tables)]
    return "\n\n".join([*parts, *map(paragraph, cautions(comparison)), f"Full report: {out / 'report.html'}"])


def _details(comparison: Comparison, i: int, tables: dict[str, Table]) -> list[str]:
    block, lead, reference = comparison.blocks[i], comparison.lead, comparison.reference
    across = len(block.complete(lead)) > 1
    if not across and "within" not in tables:
        return []
    records = tables["t_tests" if across else "within"].records
    records = records[(records["classifier"] == block.classifier) & (records["k"] == block.k)]
    if not across:
        records = records[records["splits"] > 0].assign(
            sd=lambda f: [block.spread(d, s, lead) for d, s in zip(f["dataset"], f["selector"], strict=True)]
        )
        shown = records[["selector", "mean", "sd", "gain", "t", "p", "p_holm", "note"]].to_dict("records")
        return (
            [f"{metric_name(lead)}: corrected paired t-tests against {reference}\n{_text(shown)}"]
            if shown
            else []
        )
    grid = list(tables.values())[1].sections[i]
    parts = [f"{metric_name(lead)}\n{as_text(part)}" for part in _narrowed(grid)]
    if shown := records.loc[records["metric"] == lead, ["selector", "n", "t", "p", "note"]].to_dict(
        "records"
    ):
        parts.append(f"{metric_name(lead)}: paired t-tests, {reference} minus the selector\n{_text(shown)}")
    return parts


def _narrowed(section: Section, step: int = 4) -> list[Section]:
    def part(rows: list, start: int) -> list:
        return [[row[0], *row[start : start + step]] for row in rows]

    return [
        replace(
            section,
            header=part([section.header], j)[0],
            rows=part(section.rows, j),
            footer=part(section.footer, j),
        )
        for j in range(1, len(section.header), step)
    ]


def _text(records: list[Record]) -> str:
    return as_text(listed("", records))
