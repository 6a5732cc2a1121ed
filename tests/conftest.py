import gc
import os
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

from fsbench.cli import main
from tests.browser import DESKTOP, drawn
from tests.studies import skip_figures

# With so many libraries loaded, frequent garbage collection slows the tests and numba's compiler.
gc.set_threshold(100_000)

# Resolved once, so that tests can change folder.
REAL_DATA = [
    Path(folder).resolve() for folder in os.environ.get("FSBENCH_DATA", "").split(os.pathsep) if folder
]


@pytest.fixture(autouse=True)
def _no_outside_world(monkeypatch, tmp_path_factory):
    """No test reads the user's cache or data, or reaches a real service."""
    monkeypatch.delenv("FSBENCH_DATA", raising=False)
    monkeypatch.setenv("FSBENCH_CACHE", str(tmp_path_factory.mktemp("cache")))
    for service in ("OPENML", "UCI", "GITHUB"):
        monkeypatch.setenv(f"FSBENCH_{service}_URL", "unset://")


@pytest.fixture(autouse=True)
def _no_figures(request, monkeypatch):
    """Figures take most of a report's time, so only shared fixtures and the tests that ask draw them."""
    if not request.node.get_closest_marker("figures"):
        skip_figures(monkeypatch)


@pytest.fixture
def real_data(_no_outside_world, monkeypatch):
    """The folder of real datasets, which catalogue names then resolve to."""
    if not REAL_DATA:
        pytest.skip("needs FSBENCH_DATA")
    monkeypatch.setenv("FSBENCH_DATA", os.pathsep.join(map(str, REAL_DATA)))
    return REAL_DATA[0]


@pytest.fixture
def reference(real_data):
    """The folder of Weka's and R's full outputs, beside the real datasets."""
    folder = real_data.parent / "reference"
    if not folder.is_dir():
        pytest.skip("needs a `reference` folder beside FSBENCH_DATA")
    return folder


@pytest.fixture
def cli(tmp_path, monkeypatch):
    """Runs `fsbench` in an empty folder. An error that is not turned into a message fails the test."""
    monkeypatch.chdir(tmp_path)
    return lambda *words: CliRunner().invoke(main, [str(word) for word in words], catch_exceptions=False)


@pytest.fixture(scope="module")
def browser():
    with pytest.importorskip("playwright.sync_api").sync_playwright() as driver:
        program = shutil.which("chromium") or driver.chromium.executable_path
        if not Path(program).exists():
            pytest.skip("needs Chromium: `playwright install chromium`")
        yield driver.chromium.launch(executable_path=program)


@pytest.fixture
def visit(browser):
    """Opens a folder's report.html with the network off. Any console error fails the test."""
    context, faults = browser.new_context(offline=True, permissions=["clipboard-read", "clipboard-write"]), []
    context.set_default_timeout(120_000)

    def visit(folder, width=DESKTOP):
        page = context.new_page()
        page.set_viewport_size({"width": width, "height": 800})
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("pageerror", faults.append)
        page.on("request", lambda call: call.url.startswith("http") and faults.append(call.url))
        page.goto((folder / "report.html").as_uri())
        return drawn(page)

    yield visit
    context.close()
    assert faults == []
