"""One self-contained HTML page."""

import base64
from collections.abc import Sequence
from pathlib import Path

import jinja2

from fsbench.report.canvas import Picture
from fsbench.report.table import Table


def render_page(
    title: str,
    answers: Sequence[tuple[str, list[str]]],
    cautions: Sequence[str],
    tables: Sequence[Table],
    pictures: Sequence[Picture] = (),
    methods: str = "",
    bibliography: str = "",
) -> str:
    """The first table stands above the figures, and the others fold away below them."""
    template = jinja2.Template(
        Path(__file__).with_name("page.html").read_text(encoding="utf-8"), autoescape=True
    )
    return template.render(
        title=title,
        answers=answers,
        cautions=cautions,
        tables=tables,
        pictures=[(picture, base64.b64encode(picture.png).decode()) for picture in pictures],
        methods=methods,
        bibliography=bibliography,
    )
