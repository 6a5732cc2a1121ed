"""appendix.tex: the tables and figures that paper.tex leaves out."""

from dataclasses import replace
from typing import TYPE_CHECKING

from fsbench.report.analysis.comparison import Comparison
from fsbench.report.latex.document import document, figure_float, table_input
from fsbench.report.latex.tables import as_latex
from fsbench.report.tables.scores import file_name
from fsbench.report.tables.table import Table

if TYPE_CHECKING:
    from fsbench.report.figures.registry import Drawn

_FLOATS_AT_ONCE = 8  # LaTeX can hold back only so many
_SWITCH = [
    "% Most tables are shown for the paper's k and model alone. Write \\everyblocktrue to show all of them.",
    "\\newif\\ifeveryblock\\everyblockfalse",
]


def appendix(comparison: Comparison, tables: list[Table], figures: list["Drawn"]) -> str:
    body = [
        *_section("Tables", [_table(comparison, table) for table in tables if table.sections]),
        *_section("Figures", [figure_float(comparison, figure) for figure in figures]),
    ]
    numbering = "\\renewcommand{\\thetable}{A\\arabic{table}}\\renewcommand{\\thefigure}{A\\arabic{figure}}"
    preamble = [numbering, *(_SWITCH if comparison.is_sweep else [])]
    return "% pdflatex appendix\n" + document(comparison, f"{comparison.name}: appendix", preamble, body)


def _section(title: str, floats: list[str]) -> list[str]:
    lines = [f"\\section*{{{title}}}"] if floats else []
    for i, code in enumerate(floats, 1):
        lines += [code, "\\clearpage"] if i % _FLOATS_AT_ONCE == 0 or i == len(floats) else [code]
    return lines


def _table(comparison: Comparison, table: Table) -> str:
    """The summary and the leading metric are given for the whole sweep, and the rest for the paper's part."""
    whole = {"summary", "best_k", *(file_name(comparison, block.lead) for block in comparison.blocks)}
    featured = set(comparison.scope(comparison.featured)["block"].split())
    sections = [own for own in table.sections if not own.scope or featured & set(own.scope["block"].split())]
    if table.name in whole or len(sections) == len(table.sections):
        return table_input(table)
    part = as_latex(replace(table, sections=sections), comparison.options.columns)
    return f"\\ifeveryblock{table_input(table)}\\else\n{part}\\fi"
