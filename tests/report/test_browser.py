"""The pages in a real browser, with the network off. Any console error fails a test."""

import re

import pytest

from fsbench.report import write
from tests.browser import PHONE, drawn, fits_the_screen, printed_text, texts
from tests.report.conftest import SCRIPT
from tests.report.made_up import HOSTILE, dataset, made_up, table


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


def test_the_study_page_on_a_phone_and_on_paper(visit, hostile_report, tmp_path):
    page = visit(hostile_report, PHONE)
    assert fits_the_screen(page)
    scroll = page.locator("#table-runs_accuracy .scroll")
    name, score = scroll.locator("tbody td").first, scroll.locator("tbody td").nth(1)
    before = name.bounding_box()["x"], score.bounding_box()["x"]
    scroll.evaluate("box => box.scrollLeft = 500")
    assert (name.bounding_box()["x"], score.bounding_box()["x"]) == pytest.approx(
        (before[0], before[1] - 500)
    )

    titles = page.eval_on_selector_all(".table > :first-child", "all => all.map(e => e.textContent)")
    assert len(titles) == len(list(hostile_report.glob("tables/*.csv")))
    text = printed_text(page, tmp_path)
    assert [title for title in titles if title not in text] == []
    assert [mean for mean in table(hostile_report, "kappa")["mean"] if f"{mean:.4f}" not in text] == []
    part = text[text.index("\nKappa\n") : text.index("\nMCC\n")]
    assert len(re.findall(r"±", part)) == 1 + len(table(hostile_report, "kappa"))  # one is in the note
    assert not page.locator("main details[open], .for-print").count()


def test_switches_and_filters(visit, tmp_path, monkeypatch):
    monkeypatch.setattr(write, "draw_figures", lambda *_: ([], {}))
    datasets = ["one", "three", dataset("price", task="regression", metric="rmse")]
    write.write_report(
        made_up(datasets, ["ig", "mi", "all"], sizes=["2", "4"], models=["knn", "svm"]), tmp_path
    )
    page = visit(tmp_path)
    for name, value in (("model", "svm"), ("k", "4"), ("metric", "auc")):
        page.select_option(f"[name={name}]", value)
    assert [answer[:48] for answer in texts(page, ".answer")] == [
        'classes, svm, k = 4"mi" has the best mean AUC ov'
    ]
    assert texts(page, "#part-2 div.table :is(h3, h4)") == ["AUC", "classes, svm, k = 4"]

    for role, name in (("Selectors", "ig"), ("Datasets", "one")):
        page.click(f"#controls summary:text('{role}')")
        page.uncheck(f"#controls [value={name}]")
    assert texts(page, "#table-auc th") == ["dataset", "mi", "all"]
    assert texts(page, "#table-auc tbody .name") == ["three"]
    means = table(tmp_path, "auc").set_index(["classifier", "k", "dataset", "selector"])["mean"]
    plotted = drawn(page).eval_on_selector(
        "[data-live=scores] .js-plotly-plot", "p => p.data.map(t => t.x[0])"
    )
    assert plotted == pytest.approx([means["svm", "4", "three", name] for name in ("mi", "all")], rel=1e-5)

    page.select_option("[name=kind]", "quantities")
    assert texts(drawn(page), "#part-2 div.table h3") == ["RMSE"]
