"""A report's table: full-precision records for CSV, and sections to be read."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple

import pandas as pd

from fsbench.report.analysis.comparison import Block, Comparison
from fsbench.report.analysis.measures import show
from fsbench.report.text.phrases import counted

Record = dict[str, Any]
Forms = dict[str, Callable[[Any], str]]  # how the values under a key are shown
# A column's role tells the page's filters what its cells name. OF_SELECTOR marks one selector's own column.
_ROLES = {"dataset": "dataset", "metric": "metric"} | dict.fromkeys(
    ("selector", "first", "second"), "selector"
)
OF_SELECTOR = "of-selector"


class Shown(NamedTuple):
    """A cell as it is shown."""

    text: str
    bold: bool = False
    mark: str = ""
    spread: str = ""  # follows a ±
    shade: float = 0.0  # from 0 to 1, on the page
    citation: str = ""  # a BibTeX key, cited after the text in LaTeX

    @property
    def whole(self) -> str:
        return f"{self.text} ± {self.spread}" if self.spread else self.text


_plain_cell = lru_cache(2**14)(Shown)  # a long table repeats most of its texts


@dataclass
class Section:
    """One grid of a table, usually that of one block."""

    title: str
    header: list[str]
    rows: list[list[Shown]]
    footer: list[list[Shown]] = field(default_factory=list)
    n_labels: int = 1  # leading columns that name a row
    roles: list[str] = field(default_factory=list)  # per column
    scope: dict[str, str] = field(default_factory=dict)  # the block, metric, dataset or selector it is about

    def leading(self, most: int) -> list[bool]:
        """Which rows to show if there is room for about `most`: the first few of every dataset."""
        if len(self.rows) <= most or "dataset" not in self.roles:
            return [i < most for i in range(len(self.rows))]
        names = [row[self.roles.index("dataset")].text for row in self.rows]
        quota, seen, shown = max(most // len(set(names)), 1), Counter[str](), []
        for name in names:
            seen[name] += 1
            shown.append(seen[name] <= quota)
        return shown


@dataclass
class Table:
    name: str
    title: str
    note: str
    records: pd.DataFrame
    sections: list[Section]


def listed(title: str, records: list[Record], n_labels: int = 1, forms: Forms | None = None) -> Section:
    """A section with a row per record, without the columns that are empty in every record."""
    keys, forms = dict.fromkeys(key for record in records for key in record), forms or {}
    columns = {key: [forms.get(key, show)(record.get(key)) for record in records] for key in keys}
    header = [key for key, texts in columns.items() if any(texts)]
    rows = [list(map(_plain_cell, texts)) for texts in zip(*(columns[key] for key in header), strict=True)]
    roles = [_ROLES.get(key, "") for key in header]
    return Section(title, [key.replace("_", " ") for key in header], rows, n_labels=n_labels, roles=roles)


def by_block(
    comparison: Comparison,
    name: str,
    title: str,
    note: str,
    make: Callable[[Block], Iterable[Record]],
    n_labels: int = 1,
    scores: Iterable[str] = (),
) -> Table:
    """A table with a section per block. `scores` are the keys whose values are in the leading metric."""
    made, sections = [(block, list(make(block))) for block in comparison.blocks], []
    for block, records in made:
        lead = block.measures[block.lead]
        heading = ", ".join(filter(None, [lead.label, block.title])) if scores else block.title
        if records:
            sections.append(listed(heading, records, n_labels, forms=dict.fromkeys(scores, lead.text)))
            sections[-1].scope = comparison.scope(block)
    return Table(name, title, note, stacked(made), sections)


def stacked(made: list[tuple[Block, list[Record]]]) -> pd.DataFrame:
    """The records of all blocks as one frame, each with its model and k."""
    rows = []
    for block, records in made:
        before, after = (
            {"classifier": block.classifier, "k": block.k},
            {"target": block.kind_in_files} if block.kind else {},
        )
        rows += [before | record | after for record in records]
    return pd.DataFrame(rows)


def shortfall_note(block: Block, selector: str, ignored: Iterable[str] = ()) -> str:
    """Such as "failed on 2 datasets"; empty if the selector has every result outside the ignored datasets."""
    lacking = [d for d in block.datasets if d not in ignored and not block.find(d, selector)]
    kinds = Counter(_status(block, dataset, selector) for dataset in lacking)
    return ", ".join(f"{kind} on {counted(count, 'dataset')}" for kind, count in sorted(kinds.items()))


def _status(block: Block, dataset: str, selector: str) -> str:
    if shortfall := block.shortfalls.get((dataset, selector)):
        return shortfall.status
    return "not run" if block.was_left_out(dataset, selector) else "missing"
