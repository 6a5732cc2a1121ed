"""A report's table: full-precision records for CSV, and sections to be read."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import pandas as pd

from fsbench.report.comparison import Block, Comparison

_MOST_ROWS_SHOWN = 200
Record = dict[str, Any]


class Shown(NamedTuple):
    text: str
    bold: bool = False
    mark: str = ""


@dataclass
class Section:
    title: str
    header: list[str]
    rows: list[list[Shown]]
    footer: list[list[Shown]] = field(default_factory=list)
    n_labels: int = 1  # leading columns that name a row


@dataclass
class Table:
    name: str
    title: str
    note: str
    records: pd.DataFrame
    sections: list[Section]


def show(value: Any) -> str:
    if value is None or pd.isna(value):
        return ""
    if not isinstance(value, float):
        return str(value)
    if 0 < abs(value) < 1e-4:
        return f"{value:.1e}" if abs(value) > 1e-300 else "0.0000"
    return f"{value:z.4f}" if abs(value) < 10 else f"{value:.2f}" if abs(value) < 1000 else f"{value:.0f}"


def listed(title: str, records: list[Record], n_labels: int = 1, most: int = _MOST_ROWS_SHOWN) -> Section:
    """Records as they are, without the columns that all leave empty."""
    keys = dict.fromkeys(key for record in records for key in record)
    header = [key for key in keys if any(show(record.get(key)) for record in records)]
    if len(records) > most:
        title += f" (the first {most} of {len(records):,} rows; the CSV has all)"
    rows = [[Shown(show(record.get(key))) for key in header] for record in records[:most]]
    return Section(title, [key.replace("_", " ") for key in header], rows, n_labels=n_labels)


def by_block(
    comparison: Comparison,
    name: str,
    title: str,
    note: str,
    make: Callable[[Block], Iterable[Record]],
    n_labels: int = 1,
) -> Table:
    made = [(block, list(make(block))) for block in comparison.blocks]
    sections = [listed(block.title, records, n_labels) for block, records in made if records]
    return Table(name, title, note, stacked(made), sections)


def stacked(made: list[tuple[Block, list[Record]]]) -> pd.DataFrame:
    return pd.DataFrame(
        [{"classifier": b.classifier, "k": b.k} | record for b, records in made for record in records]
    )


def gap_note(block: Block, selector: str) -> str:
    """Such as "failed on 2 dataset(s)"; empty if the selector has every result."""
    gaps = [block.gap(dataset, selector).partition(" (")[0] for dataset in block.datasets]
    kinds = [kind for kind in ("failed", "not run", "missing") if kind in gaps]
    return ", ".join(f"{kind} on {gaps.count(kind)} dataset(s)" for kind in kinds)
