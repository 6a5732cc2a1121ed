import re
import shutil
import subprocess

import pytest

from fsbench.report import write
from fsbench.report.analysis.view_options import Choices
from fsbench.report.figures import registry
from fsbench.report.latex.escape import escape
from fsbench.report.latex.tables import as_latex
from tests.report.made_up import dataset, made_up, tables_of

pytestmark = pytest.mark.figures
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
    return log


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
def test_the_paper_and_its_appendix_compile_and_hold_everything(hostile_report, tmp_path):
    folder = shutil.copytree(hostile_report, tmp_path / "copy")
    documents = (folder / "paper.tex").read_text() + (folder / "appendix.tex").read_text()
    for path in [*folder.glob("tables/*.tex"), *folder.glob("figures/*.pdf")]:
        assert f"{path.parent.name}/{path.stem}" in documents
    compile_in(folder, "paper.tex")
    compile_in(folder, "appendix.tex")
    done = subprocess.run(["bibtex", "paper"], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0 and "Warning" not in done.stdout, done.stdout
    assert r"\bibitem{siedlecki1989}" in (folder / "paper.bbl").read_text()


@needs_latex
def test_a_sweep_of_ten_selectors_six_sizes_and_two_models_is_a_short_paper(tmp_path, monkeypatch):
    monkeypatch.setattr(registry, "_MANY_SELECTORS", 0)  # so that only the paper's figures are drawn
    monkeypatch.setattr(write, "study_page", lambda *_: "")
    datasets = [dataset(f"set{i}", folds=2, origin={"credit": f"Author {i} (2020)"}) for i in range(4)]
    study = made_up(datasets, SELECTORS, sizes=list("123456"), models=["nb", "knn"])
    write.write_report(study, tmp_path, Choices(options={"k": 5, "model": "knn", "post_hoc": "nemenyi"}))
    assert int(re.search(r"\((\d+)\s+pages", compile_in(tmp_path, "paper.tex"))[1]) <= 15
    paper, scores = (tmp_path / "paper.tex").read_text(), (tmp_path / "tables/paper_scores.tex").read_text()
    assert re.findall(r"(?:input|includegraphics).*\{(?:\w+/)?([\w-]+)", paper) == [
        *("methods", "paper_datasets", "standing", "mean_against_k"),
        *("paper_scores", "critical_difference-knn-k5", "standing"),
    ]
    assert "knn, k = 5" in scores and "Author 3 (2020)" in (tmp_path / "references.bib").read_text()
    assert "the critical difference is 6.77" in paper  # Demšar's 3.164 times √(10 × 11 / 24)
