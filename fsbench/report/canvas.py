"""What all figures share: the style, one look per selector, and saving."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import matplotlib
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from fsbench.report.text_formats import printable

# Okabe and Ito's colours, then Paul Tol's. Markers tell selectors apart where colours repeat.
_COLOURS = "0072B2 D55E00 009E73 CC79A7 E69F00 56B4E9 000000 882255 999933 332288 44AA99 AA4499 888888"
_MARKERS = "osD^vPX"
_STYLE: Any = {
    "font.size": 9,
    "text.parse_math": False,
    "text.usetex": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": 9,
    "axes.formatter.useoffset": False,
    "legend.frameon": False,
    "pdf.fonttype": 42,
}


@dataclass
class Picture:
    name: str
    caption: str
    png: bytes
    pdf: bytes


@contextmanager
def styled() -> Iterator[None]:
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")
        yield


def look(selectors: list[str], selector: str) -> dict[str, Any]:
    colours, place = _COLOURS.split(), selectors.index(selector)
    return {"color": f"#{colours[place % len(colours)]}", "marker": _MARKERS[place % len(_MARKERS)]}


def short(name: str, most: int = 26) -> str:
    name = printable(name)
    return name if len(name) <= most else f"{name[: most - 9]}…{name[-8:]}"


def blank(width: float, height: float) -> Figure:
    return Figure((width, height), layout="constrained")


def add_legend(figure: Figure, selectors: list[str], shown: list[str]) -> None:
    handles = [Line2D([], [], linestyle="", **look(selectors, selector)) for selector in shown]
    # The space keeps matplotlib from hiding a name that starts with an underscore.
    labels = [f" {short(selector)}" for selector in shown]
    figure.legend(
        handles, labels, loc="outside right center", ncols=(len(shown) - 1) // 16 + 1, handletextpad=0
    )


def saved(figure: Figure, name: str, title: str, caption: str) -> Picture:
    figure.suptitle(printable(title), fontsize=10, wrap=True)
    png, pdf = io.BytesIO(), io.BytesIO()
    figure.savefig(png, format="png", dpi=130)
    figure.set_layout_engine("none")
    figure.savefig(pdf, format="pdf", metadata={"CreationDate": None})
    return Picture(name, caption, png.getvalue(), pdf.getvalue())
