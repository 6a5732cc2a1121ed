"""A suite's board: one standing of its selectors over all the tables, sizes and models."""

from __future__ import annotations

import csv
import io
from collections.abc import Collection
from typing import TYPE_CHECKING, Any

from tabulate import tabulate

from fsbench.outputs import write_whole
from fsbench.suites.manifest import Suite

if TYPE_CHECKING:
    from fsbench.report.analysis.standing import Standing

Board = list[dict[str, Any]]  # best first; the baseline that keeps every column comes last, with no rank

_FIGURES = ("mean_rank", "rank_low", "rank_high", "score", "size", "stability", "decoys")


def board_of(standing: Standing, newcomers: Collection[str] = ()) -> Board:
    """Each selector's figures as plain JSON, with its time as a multiple of the reference selector's."""
    return [
        {
            "selector": row.selector,
            **{name: getattr(row, name) for name in _FIGURES},
            "scores": {standing.measures[name].title: value for name, value in row.scores.items()},
            "relative_time": row.seconds,
            "datasets": row.datasets,
            "own_size": row.own_size,
            "stored": row.selector not in newcomers,
        }
        for row in (*standing.rows, *filter(None, [standing.baseline]))
    ]


def board_cells(board: Board) -> list[list[str]]:
    """A heading, and a row of text for each selector. A column that would be empty is left out."""

    def figures(name: str, form: str) -> list[str]:
        return ["" if row[name] is None else format(row[name], form) for row in board]

    def scores(title: str) -> list[str]:
        return [f"{row['scores'][title]:z.3f}" if title in row["scores"] else "" for row in board]

    ends = zip(figures("rank_low", ".1f"), figures("rank_high", ".1f"), strict=True)
    own_sizes = ["own " if row["own_size"] and row["mean_rank"] else "" for row in board]
    times = [row["relative_time"] for row in board]
    columns = {
        "place": ["" if row["mean_rank"] is None else str(place_of(row, board)) for row in board],
        "selector": [row["selector"] + ("" if row["stored"] else " (new)") for row in board],
        "mean rank": figures("mean_rank", ".1f"),
        "95% interval": [low and f"{low} to {high}" for low, high in ends],
        **{title: scores(title) for row in board for title in row["scores"]},
        "columns": [own + size for own, size in zip(own_sizes, figures("size", ".1f"), strict=True)],
        "stability": figures("stability", "z.2f"),
        "decoys": figures("decoys", ".2f"),
        "time": ["" if time is None else "<0.01" if time < 0.01 else f"{time:.2f}" for time in times],
        "tables": figures("datasets", "d") if len({row["datasets"] for row in board}) > 1 else [],
    }
    filled = {heading: cells for heading, cells in columns.items() if any(cells)}
    return [list(filled), *map(list, zip(*filled.values(), strict=True))]


def place_of(row: dict[str, Any], board: Board) -> int:
    """Selectors with the same mean rank share a place."""
    return 1 + sum(other["mean_rank"] < row["mean_rank"] - 1e-9 for other in board if other["mean_rank"])


def board_text(suite: Suite, cells: list[list[str]]) -> str:
    alignment = ["left" if heading == "selector" else "right" for heading in cells[0]]
    # The heading goes in as a row, since tabulate pads headings, and the board would not fit a terminal.
    table = tabulate(cells, tablefmt="plain", disable_numparse=True, colalign=alignment)
    return (
        f"The suite {suite.title}: {suite.description}\n\n{table}\n\n"
        "Each figure is a mean over the sizes, models and tables. Rank 1 is best, and its interval is taken\n"
        "over the tables. A selector that chooses its own size is ranked against the others at that size.\n"
        f"Scores are on held-out rows, and times are multiples of the time of {suite.reference}."
    )


def write_board(suite: Suite, standing: Standing) -> None:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(board_cells(board_of(standing)))
    write_whole(suite.folder / f"{suite.name}-board.csv", text.getvalue())


def stored_board_cells(suite: Suite) -> list[list[str]]:
    return list(csv.reader((suite.folder / f"{suite.name}-board.csv").read_text("utf-8").splitlines()))
