"""Finds the examples in a page of the manual, and runs them. docs/writing-docs.md describes the format."""

import contextlib
import io
import re
import shlex
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from unittest import mock

from click.testing import CliRunner

from fsbench.cli import main

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]

_BLOCK = re.compile(
    r"^(?P<shortcuts>(?:<!-- in tests: .* -->\n+)*)"
    r"(?P<fence>```+)(?P<language>\w*)\n(?P<code>(?s:.*?))^(?P=fence)$",
    re.MULTILINE,
)
_SHORTCUT = re.compile(r"<!-- in tests: (.*?) => ?(.*?) -->")
_FILE_NAME = re.compile(r"# (\S+\.\w+)\n")
_EXIT_STATUS = re.compile(r"# exits (\d+)")


class Example(NamedTuple):
    language: str
    code: str
    end: int  # its position in the page


def examples(page_text: str, with_shortcuts: bool = False) -> list[Example]:
    """The blocks that are saved or run. `with_shortcuts` makes the replacements that are meant for tests."""
    found = []
    for block in _BLOCK.finditer(page_text):
        code = block["code"]
        for old, new in _SHORTCUT.findall(block["shortcuts"]) if with_shortcuts else ():
            assert old in code, f'The example has no "{old}" to replace.'
            code = code.replace(old, new)
        if block["language"] in ("sh", "python") or _FILE_NAME.match(code):
            found.append(Example(block["language"], code, block.end()))
    return found


def run(page_examples: list[Example]) -> Iterator[str]:
    """Run a page's examples in the current folder, and yield what each prints."""
    namespace = {"__name__": "__main__"}
    for language, code, _ in page_examples:
        if named := _FILE_NAME.match(code):
            Path(named[1]).write_text(code, encoding="utf-8")
            yield ""
        elif language == "python":
            yield _run_python(code, namespace)
        else:
            yield "".join(map(_run_command, code.replace("\\\n", " ").splitlines()))


def _run_python(code: str, namespace: dict) -> str:
    # As in a script or a notebook, modules in the current folder can be imported.
    search_path = [str(Path.cwd()), *sys.path]
    with mock.patch.object(sys, "path", search_path), contextlib.redirect_stdout(io.StringIO()) as printed:
        exec(code, namespace)
    return printed.getvalue()


def _run_command(line: str) -> str:
    if not (words := shlex.split(line, comments=True)):
        return ""
    assert words[0] == "fsbench", f"Only fsbench runs in an `sh` block. Use `bash` for: {line}"
    outcome = CliRunner().invoke(main, words[1:], prog_name="fsbench", catch_exceptions=False)
    expected = int(status[1]) if (status := _EXIT_STATUS.search(line)) else 0
    assert outcome.exit_code == expected, f"{line}\nexited with {outcome.exit_code}:\n{outcome.output}"
    # Progress also goes to standard error, and differs from run to run.
    messages = [text for text in outcome.stderr.splitlines(True) if text.startswith(("Warning:", "Error:"))]
    return "".join(messages) + outcome.stdout
