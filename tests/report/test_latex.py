import re
import shutil
import subprocess

import pytest

from fsbench.report.latex.escape import escape
from fsbench.report.latex.tables import as_latex
from tests.report.made_up import made_up, tables_of

needs_latex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
SELECTORS = ["jm_mc", "ig", "relieff", "mrmr", "correlation", "ga", "sparse_ea", "pso", "random", "all"]


@pytest.fixture(scope="module")
def tables():
    datasets = [f"breast-cancer-wisconsin-{i}" for i in range(20)]
    return tables_of(made_up(datasets, SELECTORS, searches=["ga", "sparse_ea", "pso"], runs=2))


def compile_in(folder, name):
    done = subprocess.run(["pdflatex", "-interaction=nonstopmode", name], cwd=folder, capture_output=True)
    log = done.stdout.decode("latin-1")
    assert done.returncode == 0, log[-2000:]
    assert re.findall(r"Overfull.*|Float too large.*|.*multiply.defined", log) == []


def compile_text(folder, kind, packages, body):
    if not subprocess.run(["kpsewhich", f"{kind}.cls"], capture_output=True).stdout:
        pytest.skip(f"needs the class {kind}")
    head = rf"\documentclass{{{kind}}}\usepackage{{{packages}}}"
    (folder / "all.tex").write_text(rf"{head}\begin{{document}}Text. {body}\end{{document}}")
    compile_in(folder, "all.tex")


@needs_latex
@pytest.mark.parametrize(
    ("kind", "columns", "packages"),
    [
        ("article", None, "booktabs,graphicx"),
        ("IEEEtran", None, "booktabs"),
        ("IEEEtran", 1, "booktabs,graphicx"),
        ("IEEEtran", 2, "booktabs,graphicx"),
    ],
)
def test_every_table_of_ten_selectors_on_twenty_datasets_fits(tables, tmp_path, kind, columns, packages):
    body = "".join(as_latex(table, columns) for table in tables.values())
    compile_text(tmp_path, kind, packages, body)


def test_a_table_of_scores_is_one_labelled_float(tables):
    for columns, kind in ((None, "table*"), (1, "table"), (2, "table*")):
        code = as_latex(tables["accuracy"], columns)
        assert re.findall(r"\\begin\{(table\*?)\}", code) == [kind]
        assert r"\caption{Accuracy: nb, k = 3}\label{tab:accuracy}" in code


def test_a_long_table_numbers_its_parts_and_keeps_every_dataset(tables):
    code = as_latex(tables["per_class"])
    parts = re.findall(r"\(part (\d+) of (\d+)\)", code)
    assert len(parts) > 1 and parts == [(str(i + 1), str(len(parts))) for i in range(len(parts))]
    assert "wisconsin-19" in code.replace(r"\\", "")


@needs_latex
def test_any_letter_compiles(tmp_path):
    letters = [*range(0x530), *range(0x2000, 0x2300), 0x8868, 0x1F600]
    compile_text(
        tmp_path, "article", "booktabs", "".join(f"x{escape(chr(code))}x\\par\n" for code in letters)
    )


@needs_latex
def test_the_paper_compiles_with_its_citations(hostile_report, tmp_path):
    folder = shutil.copytree(hostile_report, tmp_path / "copy")
    paper = (folder / "paper.tex").read_text()
    for path in [*folder.glob("tables/*.tex"), *folder.glob("figures/*.pdf")]:
        assert f"{path.parent.name}/{path.stem}" in paper
    compile_in(folder, "paper.tex")
    done = subprocess.run(["bibtex", "paper"], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0 and "Warning" not in done.stdout, done.stdout
    assert r"\bibitem{siedlecki1989}" in (folder / "paper.bbl").read_text()
