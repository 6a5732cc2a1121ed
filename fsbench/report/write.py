"""Writing a report's files, and its summary for the terminal."""

import textwrap
from collections.abc import Sequence
from pathlib import Path

from fsbench.outputs import Files, csv_text, write_files
from fsbench.report.analysis.build import compare_scores, compare_study
from fsbench.report.analysis.comparison import OPTIMISTIC, Comparison
from fsbench.report.analysis.csv_frames import folds_frame, fronts_frame, traces_frame
from fsbench.report.analysis.outside_scores import Row
from fsbench.report.analysis.standing import Standing, standing_of
from fsbench.report.analysis.view_options import Choices
from fsbench.report.figures.curves import block_charts
from fsbench.report.figures.registry import Drawn, draw_figures
from fsbench.report.files import table_files, table_stem
from fsbench.report.folder import check_report_folder, tables_and_figures
from fsbench.report.html.study import study_page
from fsbench.report.latex.appendix import appendix
from fsbench.report.latex.citations import bibliography
from fsbench.report.latex.paper import paper
from fsbench.report.latex.tables import as_latex, label_of
from fsbench.report.tables.best_k import best_k_table
from fsbench.report.tables.classes import class_tables
from fsbench.report.tables.details import detail_tables
from fsbench.report.tables.fitness import fitness_tables
from fsbench.report.tables.paper import paper_tables
from fsbench.report.tables.published import published_tables
from fsbench.report.tables.scores import run_tables, score_tables
from fsbench.report.tables.significance import significance_tables
from fsbench.report.tables.standing import standing_table
from fsbench.report.tables.subsets import subset_tables
from fsbench.report.tables.summary import summary_table
from fsbench.report.tables.table import Table
from fsbench.report.text.methods import Methods
from fsbench.report.text.terminal import terminal_summary
from fsbench.store.records import Study


def write_report(
    study: Study, out: Path, choices: Choices | None = None, rivals: list[Row] | None = None
) -> str:
    """Write everything under `out`, and return the summary. The files of raw results ignore the choices."""
    check_report_folder(out)
    comparison = compare_study(study, choices or Choices(), rivals)
    files: Files = {"folds.csv": csv_text(folds_frame(study)), "traces.csv": csv_text(traces_frame(study))}
    if len(fronts := fronts_frame(study)):
        files["fronts.csv"] = csv_text(fronts)
    return _write(comparison, out, files)


def write_scores_report(source: Path, rows: list[Row], out: Path, choices: Choices) -> str:
    return _write(compare_scores(source.stem, rows, choices), out, {}, [source])


def _write(comparison: Comparison, out: Path, files: Files, inputs: Sequence[Path] = ()) -> str:
    standing = standing_of(comparison)
    tables = report_tables(standing)
    for table in tables.values():
        files |= table_files(table, comparison.options.columns)
    charts = {block: block_charts(comparison, block) for block in comparison.blocks}
    figures, pictures = draw_figures(standing, charts)
    files |= pictures | _texts(comparison) | _documents(standing, tables, figures)
    files["report.html"] = study_page(standing, tables, charts, figures, files)
    outdated = [*tables_and_figures(out), *(["fronts.csv"] if comparison.design else [])]
    write_files(out, files, outdated, inputs)
    return terminal_summary(standing, tables, out)


def report_tables(standing: Standing) -> dict[str, Table]:
    """The tables that have something to show, by name."""
    comparison = standing.comparison
    tables = [
        standing_table(standing),
        summary_table(comparison),
        *score_tables(comparison),
        *run_tables(comparison),
        *significance_tables(comparison),
    ]
    if comparison.design:
        tables += [
            *published_tables(comparison),
            *subset_tables(comparison),
            *class_tables(comparison),
            *fitness_tables(comparison),
            best_k_table(comparison),
            *detail_tables(comparison, comparison.design),
        ]
    tables = [table for table in tables if table.sections or table.name == "t_tests"]
    return {table.name: _flagged(comparison, table) for table in tables}


def _flagged(comparison: Comparison, table: Table) -> Table:
    if comparison.optimistic:
        table.title += f" ({OPTIMISTIC})"
        table.records["selection"] = "optimistic"
    return table


def _documents(standing: Standing, tables: dict[str, Table], figures: list[Drawn]) -> Files:
    comparison = standing.comparison
    own = [_flagged(comparison, table) for table in paper_tables(standing, tables)]
    files: Files = {f"{table_stem(t)}.tex": as_latex(t, comparison.options.columns) for t in own}
    files["paper.tex"], used = paper(standing, [*tables.values(), *own], figures)
    files["appendix.tex"] = appendix(
        comparison,
        [table for table in tables.values() if label_of(table) not in used],
        [figure for figure in figures if f"fig:{figure.name}" not in used],
    )
    return files


def _texts(comparison: Comparison) -> Files:
    if not comparison.design:
        return {"references.bib": bibliography(["across", "friedman", "holm"])}
    methods = Methods(comparison)
    return {
        "methods.txt": f"{_wrapped(methods.as_text())}\n",
        "methods.tex": f"\\begin{{sloppypar}}\n{_wrapped(methods.as_latex())}\n\\end{{sloppypar}}\n",
        "references.bib": bibliography(methods.topics, comparison.design.datasets),
    }


def _wrapped(text: str) -> str:
    paragraphs = text.split("\n\n")
    return "\n\n".join(
        textwrap.fill(p, 100, break_on_hyphens=False, break_long_words=False) for p in paragraphs
    )
