"""Reading a page in a real browser. The fixture `visit` opens one."""

import shutil
import subprocess

import pytest

DESKTOP, PHONE = 1280, 390


def drawn(page):
    page.wait_for_selector("body[aria-busy=false]")
    return page


def texts(page, selector):
    """Of the elements that can be seen."""
    return page.eval_on_selector_all(
        selector, "all => all.filter(e => e.checkVisibility()).map(e => e.textContent)"
    )


def fits_the_screen(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def printed_text(page, folder):
    if not shutil.which("pdftotext"):
        pytest.skip("needs pdftotext")
    page.pdf(path=folder / "page.pdf", format="A4")
    command = ["pdftotext", "-raw", folder / "page.pdf", "-"]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout
