"""paper.tex, which inputs the methods, every table and every figure, and compiles as it is."""

from typing import TYPE_CHECKING

from fsbench.report.analysis.comparison import Comparison
from fsbench.report.files import table_stem
from fsbench.report.latex.escape import prose
from fsbench.report.tables.table import Table

if TYPE_CHECKING:
    from fsbench.report.figures.registry import Drawn

_FLOATS_AT_ONCE = 8  # LaTeX can hold back only so many


def paper(comparison: Comparison, tables: list[Table], figures: list["Drawn"]) -> str:
    spread = comparison.options.columns == 2
    lines = [
        "% pdflatex paper && bibtex paper && pdflatex paper && pdflatex paper",
        f"\\documentclass{'[twocolumn]' if spread else ''}{{article}}",
        "\\usepackage{booktabs,graphicx}",
        f"\\title{{{prose(comparison.name)}}}\\author{{}}\\date{{}}",
        "\\begin{document}",
        "\\maketitle",
    ]
    if comparison.design:
        lines += ["\\section{Methods}", "\\input{methods}"]
    floats = [f"\\input{{{table_stem(table)}}}" for table in tables if table.sections]
    for i, code in enumerate(floats + [_figure(figure) for figure in figures], 1):
        lines += [code, "\\clearpage"] if i % _FLOATS_AT_ONCE == 0 else [code]
    ending = ["\\clearpage", "\\nocite{*}", "\\bibliographystyle{plain}", "\\bibliography{references}"]
    return "\n".join([*lines, *ending, "\\end{document}\n"])


def _figure(figure: "Drawn") -> str:
    return (
        "\\begin{figure*}[tp]\\centering\n"
        "\\includegraphics[width=\\linewidth,height=0.8\\textheight,keepaspectratio]"
        f"{{figures/{figure.name}.pdf}}\n"
        f"\\caption{{{prose(f'{figure.title}. {figure.caption}')}}}\\label{{fig:{figure.name}}}\n"
        "\\end{figure*}"
    )
