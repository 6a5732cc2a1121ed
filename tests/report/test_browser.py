"""A study's page in a real browser, with the network off. Any console error fails a test."""

import re
from dataclasses import replace

import pytest

from fsbench.report import write
from tests.browser import PHONE, drawn, fits_the_screen, printed_text, texts
from tests.report.conftest import SCRIPT
from tests.report.made_up import HOSTILE, dataset, made_up, table
from tests.studies import skip_figures


def hover_text(page, chart, trace=0):
    page.eval_on_selector(chart, f"plot => Plotly.Fx.hover(plot, [{{curveNumber: {trace}, pointNumber: 0}}])")
    return "".join(texts(page, f"{chart} .hovertext"))


def test_the_study_page_on_a_desktop(visit, hostile_report):
    page = visit(hostile_report)
    assert fits_the_screen(page)
    for link in page.eval_on_selector_all("a[href]", "all => all.map(a => a.getAttribute('href'))"):
        assert page.locator(link).count() if link.startswith("#") else (hostile_report / link).is_file()

    # Names stay text, in charts too.
    chart = "[data-live=scores] .js-plotly-plot"
    assert HOSTILE[1] in texts(page, f"{chart} .ytick") and not page.locator("main b, img[src=x]").count()
    expected = table(hostile_report, "summary").set_index("selector")["accuracy"]
    assert hover_text(page, chart, 6) == f"{SCRIPT}accuracy: {expected[SCRIPT]:.4g}"

    for path in ("tables/runs_accuracy.tex", "methods.txt"):
        page.click(f'[data-copy="{path}"]')
        page.wait_for_selector(f'[data-copy="{path}"]:text("Copied")')
        assert page.evaluate("navigator.clipboard.readText()") == (hostile_report / path).read_text()

    features = "#table-frequencies tbody tr"
    assert {row[:8] for row in texts(page, features)} == {HOSTILE[1], "</script"}
    assert not [row for row in texts(page, features) if "f1499" in row]
    page.fill("#table-frequencies input", "wide f1499")
    page.wait_for_selector("#table-frequencies .rest", state="detached")
    assert [row[:18] for row in texts(page, features)] == ["</script>widef1499"]

    page.click("#table-summary th:has-text('rank')")
    page.click("#table-summary th[aria-sort=ascending]")
    page.wait_for_selector("#table-summary th[aria-sort=descending]")
    ranks = list(map(float, texts(page, "#table-summary tbody td:nth-child(3)")))
    assert ranks == sorted(ranks, reverse=True) and ranks[0] > ranks[-1]


def test_the_study_page_on_a_phone(visit, hostile_report):
    page = visit(hostile_report, PHONE)
    assert fits_the_screen(page)
    scroll = page.locator("#table-runs_accuracy .scroll")
    name, score = scroll.locator("tbody td").first, scroll.locator("tbody td").nth(1)
    before = name.bounding_box()["x"], score.bounding_box()["x"]
    scroll.evaluate("box => box.scrollLeft = 500")
    assert (name.bounding_box()["x"], score.bounding_box()["x"]) == pytest.approx(
        (before[0], before[1] - 500)
    )
    page.click("#table-parameters summary")
    widths = page.eval_on_selector_all("#table-parameters td", "cells => cells.map(c => c.offsetWidth)")
    assert max(widths) < 0.6 * PHONE


@pytest.fixture(scope="module")
def sweep(tmp_path_factory):
    """A report of two sizes, models and kinds of target, in which `cfs` leads at a size of its own."""
    folder, datasets = tmp_path_factory.mktemp("sweep"), [dataset(f"set{i}", folds=2) for i in range(12)]
    datasets.append(dataset("price", folds=2, task="regression", metric="rmse"))
    study = made_up(datasets, ["all", "ig", "mi", "cfs"], sizes=["2", "4"], models=["nb", "knn"], step=0.05)
    for cell in [cell for cell in study.results if cell.selector == "cfs"]:
        study.results[cell._replace(k="")] = replace(study.results.pop(cell), features=[0, 1, 2])
    with pytest.MonkeyPatch.context() as patch:
        skip_figures(patch)
        write.write_report(study, folder)
    return folder


def switches(page):
    return page.eval_on_selector_all("#controls select", "all => all.map(select => select.value)")


def hide(page, role, name):
    page.click(f"#controls summary:has-text('{role}')")
    page.uncheck(f"#controls [value={name}]")


def test_the_address_holds_the_view_and_back_restores_it(visit, sweep):
    page = visit(sweep)
    page.select_option("[name=model]", "knn")
    page.select_option("[name=metric]", "auc")
    hide(page, "Selectors", "ig")
    shared = page.url

    for _ in range(3):
        page.go_back()
    assert switches(page) == ["classification", "nb", "2", "accuracy"]
    assert texts(page, "#part-2 div.table :is(h3, h4)") == ["Accuracy", "classification, nb, k = 2"]
    assert "ig" in texts(page, "#table-accuracy th")

    page.goto("about:blank")
    page.goto(shared)
    assert switches(drawn(page)) == ["classification", "knn", "2", "auc"]
    assert texts(page, "#part-2 div.table :is(h3, h4)") == ["AUC", "classification, knn, k = 2"]
    assert texts(page, "#table-auc th") == ["dataset", "all", "mi", "cfs"]
    means = table(sweep, "auc").query("classifier == 'knn' and k == '2'").groupby("selector")["mean"].mean()
    plotted = page.eval_on_selector("[data-live=scores] .js-plotly-plot", "p => p.data.map(t => t.x[0])")
    assert plotted == pytest.approx(means[["all", "mi", "cfs"]].tolist(), rel=1e-5)

    # The metric applies to the verdicts, the summary and the standing too.
    assert "mean AUC" in texts(page, ".answer")[1]
    assert texts(page, "#table-summary th")[1] == texts(page, "#table-standing th")[3] == "AUC"
    page.select_option("[name=kind]", "regression")
    assert texts(page, "#part-2 div.table h3") == ["RMSE"]


def test_the_verdict_the_copies_and_the_print_follow_the_view(visit, sweep, tmp_path):
    page = visit(sweep)
    verdict = texts(page, ".answer")[1]
    assert '"cfs" is not held to k = 2: it kept 3.0' in verdict
    assert '"cfs" is significantly better than "mi"' in verdict
    assert "cfs †" in texts(page, "[data-live=scores] .ytick") and "`" not in page.inner_text("main")

    hide(page, "Selectors", "cfs")
    verdicts = " ".join(texts(page, ".answer"))
    assert '"mi" is significantly better than "ig"' in verdicts and "cfs" not in verdicts
    page.click("#table-accuracy [data-copy-view]")
    page.wait_for_selector("#table-accuracy button:text('Copied')")
    assert page.evaluate("navigator.clipboard.readText()").startswith("dataset\tall\tig\tmi\n")

    page.fill("#table-accuracy input", "nothing")
    page.wait_for_selector("""#table-accuracy :text('No row matches "nothing".'):visible""")
    text = printed_text(drawn(page), tmp_path)
    assert "Model: nb; k: 2; Metric: accuracy; Selectors (3 of 4)" in text and 'matches "nothing"' in text
    assert "knn, k =" not in text and "k = 4" not in text
    # The table of features runs over several pages, and each of them repeats its headings.
    pages = [own for own in text.split("\f") if re.search(r"^set\d+ f\d ", own, re.MULTILINE)]
    assert len(pages) > 1 and all("dataset feature ig mi" in own for own in pages)

    page.click("#controls summary:has-text('Selectors')")
    page.click("#selector-menu button:text('Show none')")
    assert "nothing to show" in drawn(page).inner_text("[data-live=scores] .plots")
