"""What all figures for print share: the style, one colour and marker per selector, and saving."""

import io
import warnings
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from typing import Any

import matplotlib
import pypdfium2
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, LogLocator, NullLocator
from matplotlib.transforms import ScaledTranslation

from fsbench.outputs import Files
from fsbench.report.figures.chart import COLOURS
from fsbench.report.text.phrases import printable

_DOTS_PER_INCH = 130
_MARKERS = "osD^vPX"
_STYLE: Any = {
    # STIX matches the Times of most journals, and is embedded in half the time that DejaVu takes.
    "font.family": ["STIXGeneral", "DejaVu Sans"],
    "font.size": 10,
    "text.parse_math": False,
    "text.usetex": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": 10,
    "axes.titley": 1.0,  # spares a search for room above the ticks
    "axes.formatter.useoffset": False,
    "legend.frameon": False,
    "legend.markerscale": 1.5,
    "lines.markersize": 4,
    "lines.linewidth": 1.2,
    "figure.autolayout": False,
    "figure.constrained_layout.use": False,
    "pdf.compression": 2,
    "pdf.fonttype": 42,  # publishers refuse Type 3
}


@contextmanager
def styled() -> Iterator[None]:
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")
        yield


def look(selectors: list[str], selector: str) -> dict[str, Any]:
    place = selectors.index(selector)
    return {"color": COLOURS[place % len(COLOURS)], "marker": _MARKERS[place % len(_MARKERS)]}


def short(name: str, most: int = 44) -> str:
    name = printable(name)
    return name if len(name) <= most else f"{name[: most - 13]}…{name[-12:]}"


def blank(width: float, height: float) -> Figure:
    return Figure((width, height), layout="constrained")


def name_rows(axes: Axes, names: Iterable[str], first: float = 0) -> None:
    """Label the rows with plain text, which matplotlib draws far more quickly than ticks."""
    axes.set_yticks([])
    beside = axes.get_yaxis_transform() + ScaledTranslation(-0.05, 0, axes.figure.dpi_scale_trans)
    for row, name in enumerate(names):
        axes.text(0, first + row, short(name), transform=beside, ha="right", va="center_baseline")


def name_columns(axes: Axes, names: Iterable[str], first: float = 0) -> None:
    axes.set_xticks([])
    below = axes.get_xaxis_transform() + ScaledTranslation(0, -0.03, axes.figure.dpi_scale_trans)
    slanted: dict[str, Any] = {"rotation": 45, "rotation_mode": "anchor", "ha": "right", "va": "top"}
    for column, name in enumerate(names):
        axes.text(first + column, 0, short(name), transform=below, **slanted)


def log_across(axes: Axes) -> None:
    axes.set_xscale("log")
    plain = FuncFormatter(lambda x, _: f"{x:g}")
    axes.xaxis.set(major_locator=LogLocator(numticks=6), major_formatter=plain, minor_locator=NullLocator())


def add_legend(figure: Figure, selectors: list[str], shown: list[str]) -> None:
    handles = [Line2D([], [], linestyle="", **look(selectors, selector)) for selector in shown]
    # The space keeps matplotlib from hiding a name that starts with an underscore.
    labels = [f" {short(selector)}" for selector in shown]
    figure.legend(
        handles, labels, loc="outside right center", ncols=(len(shown) - 1) // 16 + 1, handletextpad=0
    )


def saved(figure: Figure, name: str, title: str) -> Files:
    """The figure's PNG and PDF, by their paths in a report's folder."""
    figure.suptitle("\n".join(short(line, 100) for line in title.split("\n")), fontsize=11, gid="title")
    # The layout is done here, since saving would draw the figure twice to do it.
    if engine := figure.get_layout_engine():
        engine.execute(figure)
    figure.set_layout_engine(None)
    png, pdf = io.BytesIO(), io.BytesIO()
    figure.savefig(pdf, format="pdf", metadata={"CreationDate": None})
    # Rendering the PDF takes a third of the time that drawing the figure again would.
    with closing(pypdfium2.PdfDocument(pdf.getvalue())) as document:
        document[0].render(scale=_DOTS_PER_INCH / 72).to_pil().save(png, "png", compress_level=3)
    return {f"figures/{name}.png": png.getvalue(), f"figures/{name}.pdf": pdf.getvalue()}


def title_height(figure: Figure) -> float:
    """How many points at the top of a saved figure its title takes."""
    title = next(text for text in figure.texts if text.get_gid() == "title")
    return (figure.bbox.height - title.get_window_extent().y0) * 72 / figure.dpi
