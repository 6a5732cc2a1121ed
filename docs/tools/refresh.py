"""Fills the manual's measured tables from result files, and its outputs and pictures from its examples.

python -m docs.tools.refresh              # every table
python -m docs.tools.refresh PAGE ...     # also run these pages, for their outputs and pictures
python -m docs.tools.refresh --examples   # also run every page that shows an output or a picture
"""

import contextlib
import csv
import os
import re
import shutil
import sys
import tempfile
from pathlib import Path

from docs.tools.examples import PAGES, ROOT, examples, run

_TABLE = re.compile(r"^(<!-- table: (\S+) -->\n)(?s:.*?)^<!-- end -->", re.MULTILINE)
_OUTPUT = re.compile(
    r'^(?P<opening><!-- output:?(?: from "(?P<first>.*)")?(?: (?P<count>\d+)(?P<paragraphs> paragraphs?)?)?'
    r" -->\n+```text\n)(?s:.*?)^```$",
    re.MULTILINE,
)
_PICTURE = re.compile(r"^<!-- picture: (\S+) -->\n+!\[.*\]\((\S+)\)", re.MULTILINE)
_LONG_FLOAT = re.compile(r"-?\d+\.\d{5,}(e[+-]?\d+)?")
_NUMERIC_CELL = re.compile(r"[+−-]?[\d,.]+(e[+-]?\d+)?[%×]?|")
_TERMINAL_WIDTH = 100


def with_current_tables(page_text: str) -> str:
    """The page with each measured table as its result file has it."""
    return _TABLE.sub(lambda old: f"{old[1]}\n{_markdown_table(ROOT / old[2])}\n<!-- end -->", page_text)


def _markdown_table(path: Path) -> str:
    with path.open(encoding="utf-8", newline="") as file:
        header, *rows = ([_cell(text) for text in row] for row in csv.reader(file))
    is_numeric = [all(_NUMERIC_CELL.fullmatch(row[j]) for row in rows) for j in range(len(header))]
    alignment = ["---:" if numeric else "---" for numeric in is_numeric]
    return "".join(f"| {' | '.join(row)} |\n" for row in (header, alignment, *rows))


def _cell(text: str) -> str:
    if _LONG_FLOAT.fullmatch(text):
        return f"{float(text):.4g}" if abs(float(text)) < 1000 else f"{float(text):,.0f}"
    return text.replace("|", r"\|")


def with_current_outputs(page: Path, page_text: str) -> str:
    """Run the page's examples in an empty folder, save its pictures, and return it with their output."""
    page_examples = examples(page_text)
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        printed = {
            example.end: text.replace(folder + os.sep, "")
            for example, text in zip(page_examples, run(page_examples), strict=True)
        }
        for source, picture in _PICTURE.findall(page_text):
            _save_picture(source, page.parent / picture)

    def filled(marker: re.Match) -> str:
        text = printed[max(end for end in printed if end < marker.start())]
        return f"{marker['opening']}{_excerpt(text, marker)}\n```"

    return _OUTPUT.sub(filled, page_text)


def _excerpt(text: str, marker: re.Match) -> str:
    lines, first_words = [line.rstrip() for line in text.splitlines()], marker["first"]
    starts = [number for number, line in enumerate(lines) if (first_words or "") in line]
    if not starts:
        sys.exit(f'No line of this output holds "{first_words}":\n{text}')
    rest, separator = "\n".join(lines[starts[0] :]), "\n\n" if marker["paragraphs"] else "\n"
    count = int(marker["count"]) if marker["count"] else None
    return separator.join(rest.split(separator)[:count]).strip("\n")


def _save_picture(source: str, picture: Path) -> None:
    """`source` is an image, or a web page of which the first screen, or the part after a #, is captured."""
    picture.parent.mkdir(exist_ok=True)
    file, _, anchor = source.partition("#")
    if not file.endswith(".html"):
        shutil.copyfile(file, picture)
        return
    from playwright.sync_api import sync_playwright

    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        tab = browser.new_page(viewport={"width": 1100, "height": 900})
        tab.goto(Path(file).resolve().as_uri())
        tab.wait_for_selector("body:not([aria-busy=true])")
        tab.wait_for_timeout(1500)  # charts are drawn after the page has loaded
        (tab.locator(f"#{anchor}") if anchor else tab).screenshot(path=picture)


def main(arguments: list[str]) -> None:
    os.environ["COLUMNS"] = str(_TERMINAL_WIDTH)
    named = {Path(argument).resolve() for argument in arguments}
    for page in PAGES:
        old = page.read_text(encoding="utf-8")
        new = with_current_tables(old)
        shows_results = _OUTPUT.search(new) or _PICTURE.search(new)
        if page.resolve() in named or ("--examples" in arguments and shows_results):
            new = with_current_outputs(page, new)
        if new != old:
            page.write_text(new, encoding="utf-8")
            print(f"Refreshed {page.relative_to(ROOT)}")


if __name__ == "__main__":
    main(sys.argv[1:])
