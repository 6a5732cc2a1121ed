"""What paper.tex and appendix.tex share: the frame of a document, and its floats."""

from typing import TYPE_CHECKING

from fsbench.report.analysis.comparison import OPTIMISTIC, Comparison
from fsbench.report.files import table_stem
from fsbench.report.latex.escape import prose
from fsbench.report.tables.table import Table

if TYPE_CHECKING:
    from fsbench.report.figures.registry import Drawn


def document(comparison: Comparison, title: str, preamble: list[str], body: list[str]) -> str:
    options = "a4paper,twocolumn" if comparison.options.columns == 2 else "a4paper"
    lines = [
        f"\\documentclass[{options}]{{article}}",
        "\\usepackage[margin=25mm]{geometry}",
        "\\usepackage{booktabs,graphicx}",
        "\\renewcommand{\\topfraction}{0.9}\\renewcommand{\\textfraction}{0.1}",
        "\\renewcommand{\\floatpagefraction}{0.75}",
        "\\setlength{\\belowcaptionskip}{4pt}",
        *preamble,
        f"\\title{{{prose(title)}}}\\author{{}}\\date{{}}",
        "\\begin{document}",
        "\\maketitle",
        *body,
        "\\end{document}",
    ]
    return "\n".join(lines) + "\n"


def table_input(table: Table) -> str:
    return f"\\input{{{table_stem(table)}}}"


def figure_float(comparison: Comparison, figure: "Drawn") -> str:
    """The figure's own title is cropped away, since the caption repeats it."""
    title = f"{figure.title} ({OPTIMISTIC})" if comparison.optimistic else figure.title
    return (
        "\\begin{figure*}[tp]\\centering\n"
        f"\\includegraphics[trim=0 0 0 {figure.title_height:.0f},clip,width=\\linewidth,"
        f"height=0.8\\textheight,keepaspectratio]{{figures/{figure.name}.pdf}}\n"
        f"\\caption{{{prose(f'{title}. {figure.caption}')}}}\\label{{fig:{figure.name}}}\n"
        "\\end{figure*}"
    )
