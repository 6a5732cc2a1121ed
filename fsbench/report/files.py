"""The files of one table, by their paths in a report's folder."""

import re

from fsbench.outputs import Files, csv_text
from fsbench.report.latex.tables import as_latex
from fsbench.report.tables.render_text import as_markdown
from fsbench.report.tables.table import Table


def table_stem(table: Table) -> str:
    return "tables/" + re.sub(r"\W", "_", table.name)[:80]


def table_files(table: Table, columns: int | None = None) -> Files:
    texts = {"csv": csv_text(table.records), "md": as_markdown(table), "tex": as_latex(table, columns)}
    return {f"{table_stem(table)}.{ending}": text for ending, text in texts.items()}
