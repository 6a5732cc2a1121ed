"""paper.tex: the experimental setup and the results section of a paper, ready to compile."""

from collections.abc import Iterator, Sequence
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
    comparison = standing.comparison
    writer = _Writer(standing, tables, figures)
    body = [*writer.setup(), "\\section{Results}", *writer.results(), "\\clearpage"]
    body += [] if comparison.design else ["\\nocite{*}"]
    body += ["\\bibliographystyle{plain}", "\\bibliography{references}"]
    command = "% pdflatex paper && bibtex paper && pdflatex paper && pdflatex paper\n"
    return Paper(command + document(comparison, comparison.name, [], body), writer.used)


class _Writer:
    def __init__(self, standing: Standing, tables: list[Table], figures: list["Drawn"]) -> None:
        self._standing, self._comparison, self._figures = standing, standing.comparison, figures
        self._tables = {table.name: table for table in tables if table.sections}
        self.used: set[str] = set()

    def setup(self) -> Iterator[str]:
        if self._comparison.design:
            yield from ("\\section{Experimental setup}", "\\input{methods}")
            yield from self._table("paper_datasets", "describes the datasets.")

    def results(self) -> Iterator[str]:
        comparison = self._comparison
        if comparison.is_sweep:
            finding = standing_verdict(self._standing)
            yield from self._table("standing", "gives the standing over the whole study.", finding)
        else:
            yield from self._table("summary", "gives each selector's mean results.")
        yield from self._figure("mean_against_k", "shows how the score depends on the subset size.")
        shown = " and for ".join(block.title for block in comparison.featured if block.title)
        yield from self._table("paper_scores", f"gives the score on each dataset{shown and f' for {shown}'}.")
        for block in comparison.featured:
            yield _paragraph(prose(" ".join(_finding(comparison, block))))
            yield from self._figure("critical_difference", "compares the mean ranks.", block)
        if not comparison.is_sweep:
            yield from self._table("runs_hypervolume", "compares the searches' Pareto fronts.")
        for block in comparison.featured if any(block.has_runs for block in comparison.blocks) else []:
            yield from self._figure("convergence", "shows how the searches converged.", block)
        costs = stability_and_time(self._standing)
        yield from self._figure("standing", "sets stability and time beside the mean rank.", sentences=costs)
        if limits := limitations(comparison):
            yield _paragraph(f"\\paragraph{{Limitations.}} {prose(' '.join(limits))}")

    def _table(self, name: str, says: str, sentences: Sequence[str] = ()) -> Iterator[str]:
        if table := self._tables.get(name):
            yield from (table_input(table), self._mention("Table", label_of(table), [says, *sentences]))

    def _figure(
        self, kind: str, says: str, block: Block | None = None, sentences: Sequence[str] = ()
    ) -> Iterator[str]:
        for figure in self._figures:
            if figure.kind == kind and (block is None or block in figure.blocks):
                yield figure_float(self._comparison, figure)
                yield self._mention("Figure", f"fig:{figure.name}", [says, *sentences])

    def _mention(self, word: str, label: str, sentences: list[str]) -> str:
        self.used.add(label)
        return _paragraph(f"{word}~\\ref{{{label}}} {prose(' '.join(sentences))}")


def _paragraph(code: str) -> str:
    return f"\\begin{{sloppypar}}\n{code}\n\\end{{sloppypar}}"


def _finding(comparison: Comparison, block: Block) -> list[str]:
    """The text relies on the same test as the diagram beside it."""
    sentences, ranked = headline(comparison, block, block.lead), rank_groups(comparison, block, block.lead)
    if ranked and ranked.critical:
        return [*sentences, diagram_finding(ranked)]
    return [*sentences, *significance(comparison, block, block.lead)]
