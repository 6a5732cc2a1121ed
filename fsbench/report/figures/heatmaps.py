"""Figures that are a grid of shaded numbers. Each function returns None where it has nothing to show."""

from functools import cache

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.cm import ScalarMappable
from matplotlib.collections import PathCollection
from matplotlib.colors import Normalize, to_rgba
from matplotlib.figure import Figure
from matplotlib.path import Path
from matplotlib.textpath import TextPath
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import Affine2D

from fsbench.report.analysis.comparison import Block, Comparison, relative
from fsbench.report.figures.style import blank, name_columns, name_rows, short
from fsbench.report.tables.subsets import shares_chosen

_MOST_DATASETS, _MOST_FEATURES = 80, 30
_SHADES, _FIRST_DARK = 20, 11
_SQUARE = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
_LETTER_SIZE = 8.5


def heat_map(comparison: Comparison, block: Block) -> Figure | None:
    lead = block.measures[block.lead]
    means = block.means(lead.name).dropna(how="all").iloc[:_MOST_DATASETS] * lead.scale
    if len(block.datasets) < 2 or not means.size:
        return None
    signed = (relative(means) if lead.in_target_units else means) * lead.direction
    meaning = f"{(lead.relative() if lead.in_target_units else lead).label} behind the best"
    return _map(signed.rsub(signed.max(axis=1), axis=0).to_numpy(), means, meaning, "viridis_r")


def frequencies(comparison: Comparison, block: Block, dataset: str) -> Figure | None:
    shares = shares_chosen(comparison, block, dataset).iloc[:_MOST_FEATURES]
    return _map(shares.to_numpy(), shares, "share of subsets", "Blues") if shares.size else None


def _map(depths: np.ndarray, numbers: pd.DataFrame, meaning: str, palette: str) -> Figure:
    """All cells of one shade are one path, since a matplotlib object for each cell takes seconds to draw."""
    rows, columns = list(map(short, numbers.index)), list(map(short, numbers.columns))
    width = max(2.2 + 0.06 * max(map(len, rows)) + 0.42 * len(columns), 6)
    figure = blank(width, 1.3 + 0.2 * max(len(rows), 10) + 0.045 * max(map(len, columns)))
    axes, largest = figure.subplots(), np.nanmax(depths) or 1
    colours = colormaps[palette].resampled(_SHADES)
    shades = np.nan_to_num(np.minimum(depths / largest * _SHADES, _SHADES - 1), nan=-1).astype(int)
    used = np.unique(shades[shades >= 0])
    shapes = [Path.make_compound_path_from_polys(_squares(shades == shade)) for shade in used]
    axes.add_collection(PathCollection(shapes, facecolors=colours(used), linewidths=0), autolim=False)
    axes.add_artist(_Numbers(axes, numbers.to_numpy(), shades >= _FIRST_DARK))
    name_columns(axes, columns, 0.5)
    name_rows(axes, rows, 0.5)
    axes.set(xlim=(0, len(columns)), ylim=(len(rows), 0))
    key = ScalarMappable(Normalize(0, largest), colours)
    figure.colorbar(
        key, ax=axes, label=meaning, aspect=30, shrink=min(1, 20 / len(rows)), ticks=MaxNLocator(4)
    )
    return figure


def _squares(cells: np.ndarray) -> np.ndarray:
    return np.argwhere(cells)[:, None, ::-1] + _SQUARE


class _Numbers(Artist):
    """Every cell's number, at the cell's centre. Each letter's outline is stamped wherever it occurs."""

    def __init__(self, axes: Axes, numbers: np.ndarray, on_dark: np.ndarray) -> None:
        super().__init__()
        self.set(zorder=3, in_layout=False)
        self._to_screen = axes.transData
        # By letter and colour: a cell's centre, and how many points to the right of it the letter starts.
        self._places: dict[tuple[str, str], list[tuple[float, float, float]]] = {}
        for (i, j), value in np.ndenumerate(numbers):
            text, ink = _brief(value), "white" if on_dark[i, j] else "black"
            start = -sum(map(_advance, text)) / 2
            for letter in text:
                self._places.setdefault((letter, ink), []).append((j + 0.5, i + 0.5, start))
                start += _advance(letter)

    def draw(self, renderer: RendererBase) -> None:
        point, pen = np.asarray(renderer.points_to_pixels(1.0)).item(), renderer.new_gc()
        pen.set_linewidth(0)
        pen.set_snap(False)
        for (letter, ink), places in self._places.items():
            own = np.array(places)
            corners = self._to_screen.transform(own[:, :2]) - [0, 0.33 * _LETTER_SIZE * point]
            corners[:, 0] += own[:, 2] * point
            scale = Affine2D().scale(point)
            renderer.draw_markers(pen, _outline(letter), scale, Path(corners), Affine2D(), to_rgba(ink))
        pen.restore()


def _brief(value: float) -> str:
    if np.isnan(value):
        return "none"
    return f"{value:z.2f}" if abs(value) < 10 else f"{value:.1f}" if abs(value) < 100 else f"{value:.0f}"


def _advance(letter: str) -> float:
    """In points. Digits are all half as wide as they are high."""
    return _LETTER_SIZE * (0.28 if letter in ".-" else 0.5)


@cache
def _outline(letter: str) -> Path:
    return TextPath((0, 0), letter, size=_LETTER_SIZE)
