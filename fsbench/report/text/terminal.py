"""A report's summary for the terminal."""

import textwrap
from dataclasses import replace
from pathlib import Path

from fsbench.report.analysis.comparison import Block, Comparison
from fsbench.report.analysis.standing import Standing
from fsbench.report.tables.render_text import as_text
from fsbench.report.tables.scores import file_name
from fsbench.report.tables.table import Record, Section, Table, listed
from fsbench.report.text.caveats import cautions
from fsbench.report.text.phrases import printable
from fsbench.report.text.standing import standing_verdict
from fsbench.report.text.verdict import verdict

_WIDTH = 110
_MOST_BLOCKS_IN_FULL = 4


def paragraph(text: str) -> str:
    return textwrap.fill(printable(text), _WIDTH, break_on_hyphens=False, break_long_words=False)


def terminal_summary(standing: Standing, tables: dict[str, Table], out: Path) -> str:
    """A sweep opens with its standing. Of a large sweep's blocks, only those that the paper shows follow."""
    comparison, parts = standing.comparison, []
    is_large = len(comparison.blocks) > _MOST_BLOCKS_IN_FULL
    if comparison.is_sweep and "standing" in tables:
        parts += [_headed(f"{comparison.name}: standing", standing_verdict(standing))]
        parts += map(as_text, tables["standing"].sections)
    for block, summary in zip(comparison.blocks, tables["summary"].sections, strict=True):
        if block in comparison.featured or not is_large:
            heading = f"{comparison.name} ({block.title})" if block.title else comparison.name
            parts.append(_headed(heading, verdict(comparison, block, block.lead)))
        if not is_large:
            parts += [as_text(summary), *_details(comparison, block, tables)]
    return "\n\n".join([*parts, *map(paragraph, cautions(comparison)), f"Full report: {out / 'report.html'}"])


def _headed(heading: str, sentences: list[str]) -> str:
    return f"{paragraph(f'== {heading} ==')}\n{paragraph(' '.join(sentences))}"


def _details(comparison: Comparison, block: Block, tables: dict[str, Table]) -> list[str]:
    lead, reference = block.measures[block.lead], comparison.reference
    name, across = file_name(comparison, lead.name), len(block.complete(lead.name)) > 1
    parts = []
    if block.has_runs or across:
        table = tables[f"runs_{name}" if block.has_runs else name]
        grid = next(own for own in table.sections if own.scope == comparison.scope(block, lead.name))
        title = f"{lead.label}, mean ± SD over runs, against {reference}" if block.has_runs else lead.label
        parts += [f"{title}\n{as_text(part)}" for part in _narrowed(grid)]
    if across:
        tests = [record for record in _records(tables["t_tests"], block) if record["metric"] == lead.name]
        title, keys = f"paired t-tests, {reference} minus the selector", ["selector", "n", "t", "p", "note"]
    else:
        tests = [record for record in _records(tables.get("within"), block) if record["splits"]]
        tests = [own | {"sd": block.spread(own["dataset"], own["selector"], lead.name)} for own in tests]
        title = f"corrected paired t-tests against {reference}"
        keys = ["selector", "mean", "sd", "gain", "t", "p", "p_holm", "note"]
    if tests:
        shown = [{key: record[key] for key in keys} for record in tests]
        section = listed("", shown, forms=dict.fromkeys(("mean", "sd", "gain"), lead.text))
        parts.append(f"{lead.label}: {title}\n{as_text(section)}")
    return parts


def _records(table: Table | None, block: Block) -> list[Record]:
    return [
        record
        for record in (table.records.to_dict("records") if table else [])
        if (record["classifier"], record["k"], record.get("target", ""))
        == (block.classifier, block.k, block.kind_in_files)
    ]


def _narrowed(section: Section, step: int = 4) -> list[Section]:
    """The section in parts of `step` columns, each with the row names, to fit a terminal."""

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
