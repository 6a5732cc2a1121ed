"""The page of `select`, in a real browser."""

import ast
import csv
import json

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import fsbench
from tests.browser import DESKTOP, PHONE, fits_the_screen, printed_text, texts

MARKUP, FORMULA, COMMA = "</script><img src=x onerror=console.error(1)>", "=1+1", 'größe, "net"'
LONG = "months_since_the_customer_last_called_the_support_line"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("kept")


@pytest.fixture(scope="module")
def advice(folder):
    rng = np.random.default_rng(0)
    names = [LONG, MARKUP, FORMULA, COMMA, *(f"noise_{j}" for j in range(8))]
    frame = pd.DataFrame(rng.normal(size=(400, 12)), columns=names)
    risk = frame.iloc[:, :4] @ [8, 5, 3, 1.5] + rng.logistic(size=400)
    frame["left"] = np.where(risk > 3, "yes", "no")
    return fsbench.select(frame, "left", model="linear", k=4, jobs=1, out=folder)


def pick(page, size):
    page.click(f'.picker [data-size="{size}"]')


def shown_names(page):
    return texts(page, "article .names li")


@pytest.mark.parametrize("width", [DESKTOP, PHONE])
def test_every_size_shows_its_columns_and_what_it_gives_up(visit, advice, folder, width):
    page, saved = visit(folder, width), json.loads((folder / "selection.json").read_text(encoding="utf-8"))
    assert shown_names(page) == saved["features"] == [LONG, MARKUP, FORMULA, COMMA]
    everything = saved["features"] + [column["name"] for column in saved["dropped"]]
    left = (advice.predictions["true"] == "yes").sum()
    assert len(saved["curve"]) == page.locator(".picker button").count() > 4
    for point in saved["curve"]:
        pick(page, point["size"])
        assert sorted(shown_names(page)) == sorted(point["features"] or everything)
        assert len(shown_names(page)) == point["size"] and fits_the_screen(page)
        assert texts(page, "article h3")[0].endswith(f"AUC {point['lead']['estimate']:.3f}")
        assert f"Of the {left} " in texts(page, ".practice dd")[0]
    assert not page.locator("main img").count()


def test_the_score_and_the_folds_are_explained_before_the_sizes(visit, advice, folder):
    opening = visit(folder).inner_text("#decision")
    assert "0.5 is guessing" in opening and "folds: in each, a model is trained" in opening


def test_the_size_is_in_the_address_and_back_restores_it(visit, advice, folder):
    page = visit(folder)
    pick(page, 1)
    page.click('.pick[data-size="2"]')  # a point of the curve
    assert page.url.endswith("#columns=2") and shown_names(page) == [LONG, MARKUP]
    page.reload()
    assert shown_names(page) == [LONG, MARKUP]
    page.go_back()
    page.wait_for_selector("#size-1")
    assert texts(page, ".picker [aria-pressed=true]") == ["1"] and shown_names(page) == [LONG]


def test_the_buttons_copy_the_list_that_is_shown(visit, advice, folder):
    page = visit(folder)

    def copied(form):
        page.click(f"[data-copy={form}]:visible")
        page.wait_for_selector(f'[data-copy={form}]:text("Copied"):visible')
        return page.evaluate("navigator.clipboard.readText()")

    assert ast.literal_eval(copied("python")) == advice.features
    assert next(csv.reader([copied("commas")])) == advice.features
    pick(page, 3)
    assert copied("lines").splitlines() == [LONG, MARKUP, f"'{FORMULA}"]


def test_a_phone_shows_every_row_and_breaks_no_word(visit, advice, folder):
    page = visit(folder, PHONE)
    assert texts(page, "#table-columns tbody th") == advice.features
    boxes = page.eval_on_selector_all(
        ".scroll", "all => all.map(e => [e.scrollWidth - e.clientWidth, e.scrollHeight - e.clientHeight])"
    )
    assert boxes and not np.any(boxes)
    # The long name is wider than the screen. Each of its words must still lie on one line.
    lines_of_words = page.eval_on_selector(
        "#table-columns tbody th",
        """cell => [...cell.childNodes].filter(node => node.data).map(node => {
            const range = new Range();
            range.selectNode(node);
            return [...range.getClientRects()].map(box => box.top);
        })""",
    )
    assert {len(lines) for lines in lines_of_words} == {1} and len(np.unique(lines_of_words)) > 1


def test_print_has_the_picked_size_and_every_table_with_its_headings(visit, advice, folder, tmp_path):
    page = visit(folder)
    pick(page, 2)
    text = " ".join(printed_text(page, tmp_path).split())
    assert "2 columns: AUC" in text and "4 columns: AUC" not in text and "Copy the list" not in text
    expected = [*page.locator("thead th").all_text_contents(), *advice.dropped["name"], FORMULA, COMMA]
    assert "loss against all" in expected and [words for words in expected if words not in text] == []


def test_the_notebook_view_is_light_and_its_sizes_can_be_picked(visit, advice, tmp_path):
    cell = advice._repr_html_()
    assert len(cell) < 100_000
    (tmp_path / "report.html").write_text(f'<body aria-busy="false">{cell}', encoding="utf-8")
    frame = visit(tmp_path).frames[1]
    pick(frame, 1)
    assert shown_names(frame) == [LONG]


def test_the_picture_fills_a_slide(advice, folder):
    with Image.open(folder / "figures" / "curve.png") as picture:
        assert picture.size == (1920, 1080)
