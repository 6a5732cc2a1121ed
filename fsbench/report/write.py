"""Writing a report's files, and its summary for the terminal."""

import textwrap
from collections.abc import Sequence
from pathlib import Path

from fsbench.outputs import Files, csv_text, write_files
from fsbench.report.analysis.blocks import Row
from fsbench.report.analysis.build import compare_scores, compare_study
from fsbench.report.analysis.comparison import OPTIMISTIC, Comparison
from fsbench.report.analysis.csv_frames import folds_frame, fronts_frame, traces_frame
from fsbench.report.analysis.view_options import Choices
from fsbench.report.figures.curves import block_charts
from fsbench.report.figures.registry import draw_figures
from fsbench.report.files import table_files
from fsbench.report.folder import check_report_folder, tables_and_figures
from fsbench.report.html.study import study_page
from fsbench.report.latex.citations import bibliography
from fsbench.report.latex.paper import paper
from fsbench.report.tables.classes import class_tables
from fsbench.report.tables.details import detail_tables
from fsbench.report.tables.published import published_tables
from fsbench.report.tables.scores import run_tables, score_tables
from fsbench.report.tables.significance import significance_tables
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
    tables = report_tables(comparison)
    for table in tables:
        files |= table_files(table, comparison.options.columns)
    charts = {block: block_charts(comparison, block) for block in comparison.blocks}
    figures, pictures = draw_figures(comparison, charts)
    files |= pictures | _texts(comparison) | {"paper.tex": paper(comparison, tables, figures)}
    files["report.html"] = study_page(comparison, tables, charts, figures, files)
    outdated = [*tables_and_figures(out), *(["fronts.csv"] if comparison.design else [])]
    write_files(out, files, outdated, inputs)
    return terminal_summary(comparison, {table.name: table for table in tables}, out)


def report_tables(comparison: Comparison) -> list[Table]:
    tables = [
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
            *detail_tables(comparison, comparison.design),
        ]
    tables = [table for table in tables if table.sections or table.name == "t_tests"]
    for table in tables if comparison.optimistic else []:
        table.title += f" ({OPTIMISTIC})"
        table.records["selection"] = "optimistic"
    return tables


def _texts(comparison: Comparison) -> Files:
    if not comparison.design:
        return {"references.bib": bibliography(["across", "friedman", "holm"])}
    methods = Methods(comparison)
    text, code = (
        textwrap.fill(own, 100, break_on_hyphens=False, break_long_words=False)
        for own in (methods.as_text(), methods.as_latex())
    )
    return {
        "methods.txt": f"{text}\n",
        "methods.tex": f"\\begin{{sloppypar}}\n{code}\n\\end{{sloppypar}}\n",
        "references.bib": bibliography(methods.topics),
    }
