"""paper.tex: the experimental setup and the results section of a paper, ready to compile."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

from fsbench.report.analysis.comparison import Block, Comparison
from fsbench.report.analysis.rank_groups import rank_groups
from fsbench.report.analysis.standing import Standing
from fsbench.report.latex.document import document, figure_float, table_input
from fsbench.report.latex.escape import prose
from fsbench.report.latex.tables import label_of
from fsbench.report.tables.table import Table
from fsbench.report.text.caveats import limitations
from fsbench.report.text.rank_groups import diagram_finding
from fsbench.report.text.standing import stability_and_time, standing_verdict
from fsbench.report.text.verdict import headline, significance

if TYPE_CHECKING:
    from fsbench.report.figures.registry import Drawn


class Paper(NamedTuple):
    code: str
    used: set[str]  # the labels of the tables and figures that it includes


def paper(standing: Standing, tables: list[Table], figures: list["Drawn"]) -> Paper:
    comparison, writer = standing.comparison, _Writer(standing.comparison, tables, figures)
    if comparison.design:
        writer.lines += ["\\section{Experimental setup}", "\\input{methods}"]
        writer.table("paper_datasets", "describes the datasets.")
        writer.end_paragraph()
    writer.lines.append("\\section{Results}")
    _write_results(writer, standing)
    ending = ["\\clearpage", *([] if comparison.design else ["\\nocite{*}"])]
    ending += ["\\bibliographystyle{plain}", "\\bibliography{references}"]
    command = "% pdflatex paper && bibtex paper && pdflatex paper && pdflatex paper\n"
    return Paper(command + document(comparison, comparison.name, [], writer.lines + ending), writer.used)


class _Writer:
    """Collects paragraphs, each after the floats that it refers to. A float that is absent is skipped."""

    def __init__(self, comparison: Comparison, tables: list[Table], figures: list["Drawn"]) -> None:
        self._comparison, self._figures = comparison, figures
        self._tables = {table.name: table for table in tables if table.sections}
        self._sentences: list[str] = []
        self.lines: list[str] = []
        self.used: set[str] = set()

    def say(self, sentences: Iterable[str]) -> None:
        self._sentences += map(prose, sentences)

    def table(self, name: str, says: str) -> None:
        if table := self._tables.get(name):
            self._refer("Table", label_of(table), table_input(table), says)

    def figure(self, kind: str, says: str, block: Block | None = None) -> None:
        for figure in self._figures:
            if figure.kind == kind and (block is None or block in figure.blocks):
                self._refer("Figure", f"fig:{figure.name}", figure_float(self._comparison, figure), says)

    def _refer(self, word: str, label: str, code: str, says: str) -> None:
        self.used.add(label)
        self.lines.append(code)
        self._sentences.append(f"{word}~\\ref{{{label}}} {prose(says)}")

    def end_paragraph(self) -> None:
        if self._sentences:
            self.lines += ["\\begin{sloppypar}", *self._sentences, "\\end{sloppypar}"]
        self._sentences = []


def _write_results(writer: _Writer, standing: Standing) -> None:
    comparison = standing.comparison
    if comparison.is_sweep:
        writer.table("standing", "gives the standing.")
        writer.say(standing_verdict(standing))
        writer.figure("mean_against_k", "shows how the score depends on the subset size.")
        writer.end_paragraph()
    else:
        writer.table("summary", "gives each selector's mean results.")
    shown = ", and for ".join(block.title for block in comparison.featured if block.title)
    writer.table("paper_scores", f"gives the score on each dataset{shown and f' for {shown}'}.")
    for block in comparison.featured:
        writer.say(_finding(comparison, block))
        writer.figure("critical_difference", "compares the mean ranks.", block)
        writer.end_paragraph()
    if not comparison.is_sweep:
        writer.table("runs_hypervolume", "compares the searches' Pareto fronts.")
    for block in (block for block in comparison.featured if block.has_runs):
        writer.figure("convergence", "shows how the searches converged.", block)
    writer.figure("standing", "sets stability and time beside the mean rank.")
    writer.say(stability_and_time(standing))
    writer.end_paragraph()
    writer.say(limitations(comparison))
    writer.end_paragraph()


def _finding(comparison: Comparison, block: Block) -> list[str]:
    """The text relies on the same test as the diagram beside it."""
    sentences, ranked = headline(comparison, block, block.lead), rank_groups(comparison, block, block.lead)
    if ranked and ranked.critical:
        return [*sentences, diagram_finding(ranked)]
    return [*sentences, *significance(comparison, block, block.lead)]
