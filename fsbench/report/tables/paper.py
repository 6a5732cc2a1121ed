"""The two tables that only paper.tex has: the datasets with their citations, and one table of scores."""

from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from fsbench.report.analysis.comparison import Block, Comparison
from fsbench.report.analysis.standing import Standing
from fsbench.report.latex.citations import dataset_topic
from fsbench.report.tables.details import repository_ids
from fsbench.report.tables.scores import file_name
from fsbench.report.tables.table import Section, Shown, Table
from fsbench.report.text.targets import target_summary


def paper_tables(standing: Standing, tables: dict[str, Table]) -> Iterator[Table]:
    comparison = standing.comparison
    if comparison.design:
        yield _datasets(comparison)
    sources = [_source(comparison, block, tables) for block in comparison.featured]
    sections = [
        _narrowed(comparison, block, table, standing.foremost)
        for block, table in zip(comparison.featured, sources, strict=True)
    ]
    note = max((table.note for table in sources), key=len)
    if len(standing.foremost) < len(comparison.selectors):
        note += f" Bold type, marks and ranks refer to all {len(comparison.selectors)} selectors."
    yield Table("paper_scores", "Scores per dataset", note, pd.DataFrame(), sections)


def _datasets(comparison: Comparison) -> Table:
    records = [record for record in comparison.records.values() if not record.error]
    columns = {
        "dataset": [Shown(record.name, citation=dataset_topic(record)) for record in records],
        "rows": [Shown(f"{record.n_rows:,}") for record in records],
        "features": [Shown(f"{len(record.feature_names):,}") for record in records],
        "of which decoys": [Shown(str(len(record.decoys) or "")) for record in records],
        "target": [Shown(target_summary(record)) for record in records],
        "repository": [Shown(", ".join(repository_ids(record))) for record in records],
    }
    columns = {name: cells for name, cells in columns.items() if any(cell.text for cell in cells)}
    section = Section("", list(columns), list(map(list, zip(*columns.values(), strict=True))))
    return Table("paper_datasets", "Datasets", "", pd.DataFrame(), [section] if records else [])


def _source(comparison: Comparison, block: Block, tables: dict[str, Table]) -> Table:
    """Where searches were run several times on one split, the spread over runs is the only spread."""
    name, entries = file_name(comparison, block.lead), block.entries.values()
    over_runs = block.has_runs and all(entry.has_one_split for entry in entries)
    return tables.get(f"runs_{name}" if over_runs else name, tables[name])


def _narrowed(comparison: Comparison, block: Block, table: Table, selectors: list[str]) -> Section:
    """The block's section of the table, with the columns of these selectors and their subset sizes."""
    section = next(own for own in table.sections if own.scope == comparison.scope(block, block.lead))
    footer = section.footer
    if block.own_size - {comparison.control("all")} or block.k in ("auto", "free"):
        kept, sizes = block.measures["n_selected"], block.complete("n_selected").mean()
        footer = [*footer, [Shown(kept.title), *(Shown(kept.text(sizes.get(s))) for s in section.header[1:])]]
    columns = [0, *(j for j, name in enumerate(section.header) if j and name in selectors)]
    return replace(
        section,
        title=", ".join(filter(None, [block.measures[block.lead].label, block.title])),
        header=[section.header[j] for j in columns],
        rows=[[row[j] for j in columns] for row in section.rows],
        footer=[[row[j] for j in columns] for row in footer],
        roles=[],
    )
