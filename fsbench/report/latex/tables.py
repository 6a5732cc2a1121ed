"""Tables as LaTeX: one labelled float where that is legible, and numbered parts where it is not."""

import re
import textwrap
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

from fsbench.report.latex.escape import escape, prose, spelt, width
from fsbench.report.tables.table import Section, Shown, Table

# Two widths in points, by the page columns spanned. Up to the first, an SD stays beside its mean. Past the
# second, a table is cut into panels. A table that is wider than the page but not cut is scaled down.
_WIDTHS = {None: (400, 480), 1: (290, 480), 2: (560, 660)}
_NARROW_COLUMN = 240  # of a two-column page
_PADDING, _BOLD = 6, 1.15
_LINES_PER_FLOAT, _LETTERS_PER_LINE = 53, 55  # of the table and of its note, in the narrowest setting
_LONGEST_CELL, _LONGEST_LABELS = 28, 52  # in letters, past which text is broken into lines
_MOST_ROWS, _MOST_ROWS_IN_ALL = 400, 1500  # of a section, and of a table's sections together
_FEWEST_ROWS = 60  # a section is never cut to fewer
_NO_MARK = " "  # leaves room for a mark, so that a column's digits line up
_MARKS = {_NO_MARK: r"$^{\phantom{+}}$", "+": "$^+$", "−": "$^-$", "≈": r"$^\approx$"}
_HEAD = (
    "% Needs \\usepackage{booktabs}. With graphicx a wide table shrinks to the line; without, it overhangs.\n"
)
_FIT = r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}"
_WITHOUT_GRAPHICX = r"\providecommand{\resizebox}[3]{\makebox[\linewidth]{#3}}"


class _Cell(NamedTuple):
    code: str
    width: float
    lines: int


_Row = list[_Cell]


@dataclass
class _Panel:
    """One `tabular` environment."""

    title: str
    layout: str
    parts: list[list[_Row]]  # the header, the body and the footer
    width: float

    @cached_property
    def lines(self) -> int:
        return 2 + bool(self.title) + sum(_height(row) for part in self.parts for row in part)


def label_of(table: Table) -> str:
    return "tab:" + re.sub(r"[^A-Za-z0-9_]", "-", table.name)


def as_latex(table: Table, columns: int | None = None) -> str:
    """`columns` of 2 gives `table*`, 1 gives `table`, and None the narrower that fits a two-column page."""
    note, share = table.note, _MOST_ROWS_IN_ALL // max(len(table.sections), 1)
    most_rows = min(_MOST_ROWS, max(share, _FEWEST_ROWS))
    if any(len(section.rows) > most_rows for section in table.sections):
        note += " Only leading rows are shown; the CSV has all."
    room = _LINES_PER_FLOAT - len(note) // (_LETTERS_PER_LINE if columns == 1 else 90)
    floats: list[list[_Panel]] = []
    for section in table.sections:
        for panel in _panels(section, *_WIDTHS[columns], room, most_rows):
            if not floats or sum(own.lines for own in floats[-1]) + panel.lines > room:
                floats.append([])
            floats[-1].append(panel)
    texts = [_HEAD]
    for number, panels in enumerate(floats, 1):
        caption, label = table.title, label_of(table)
        has_one_title = len({panel.title for panel in panels}) == 1
        if has_one_title and panels[0].title:
            caption += f": {panels[0].title}"
        if len(floats) > 1:
            caption += f" (part {number} of {len(floats)})"
        if number > 1:
            label += f"-{number}"
        is_wide = columns == 2 or (columns is None and max(own.width for own in panels) > _NARROW_COLUMN)
        body = "\\par\\medskip\n".join(_tabular(panel, not has_one_title) for panel in panels)
        texts.append(_float("table*" if is_wide else "table", caption, label, body, note))
        if len(floats) > 3 and (number % 8 == 0 or number == len(floats)):
            texts.append("\\clearpage\n")  # LaTeX can hold back only so many floats
    return "".join(texts)


def _panels(section: Section, roomy: float, widest: float, room: int, most_rows: int) -> list[_Panel]:
    rows = [row for row, shown in zip(section.rows, section.leading(most_rows), strict=True) if shown]
    shown = [list(map(Shown, section.header)), *_with_room_for_marks([*rows, *section.footer])]
    n_labels = min(section.n_labels, len(section.header))
    longest = [min(_LONGEST_CELL, _LONGEST_LABELS // max(n_labels, 1))] * n_labels
    longest += [_LONGEST_CELL] * (len(section.header) - n_labels)
    is_prose = [any(len(row[j].text) > _LONGEST_CELL for row in rows) for j in range(len(longest))]
    aligned = ["l" if j < n_labels or is_prose[j] else "r" for j in range(len(longest))]
    for is_tight in (False, True):
        if is_tight and any(cell.spread for row in rows for cell in row):  # each row has two lines anyway
            longest[:n_labels] = [_LONGEST_CELL * 2 // 3] * n_labels
        cells = [[_cell(*own, is_tight) for own in zip(row, longest, aligned, strict=True)] for row in shown]
        if is_tight:  # a long heading then breaks, so as not to widen a column of figures
            names = zip(shown[0][n_labels:], aligned[n_labels:], strict=True)
            cells[0][n_labels:] = [_cell(name, 11, side, True) for name, side in names]
        widths = [_PADDING + max(cell.width for cell in column) for column in zip(*cells, strict=True)]
        if sum(widths) <= roomy:
            break
    panels = []
    for group in _column_groups(n_labels, widths, widest):
        header, *lines = ([row[j] for j in group] for row in cells)
        body, footer = lines[: len(rows)], lines[len(rows) :]
        pages = _pages(body, room - 3 - sum(map(_height, [header, *footer])))
        for page in pages:
            parts = [[header], page, footer if page is pages[-1] else []]
            layout = "".join(aligned[j] for j in group)
            panels.append(_Panel(section.title, layout, parts, sum(widths[j] for j in group)))
    return panels


def _with_room_for_marks(rows: list[list[Shown]]) -> list[list[Shown]]:
    if not (marked := {j for row in rows for j, cell in enumerate(row) if cell.mark}):
        return rows
    return [
        [cell._replace(mark=cell.mark or _NO_MARK) if j in marked else cell for j, cell in enumerate(row)]
        for row in rows
    ]


@lru_cache(2**14)
def _cell(shown: Shown, longest: int, side: str, is_tight: bool) -> _Cell:
    """Long text is broken here, so that each row's size is known. In a tight table an SD goes below."""
    text = spelt(shown.text)
    lines = textwrap.wrap(text, longest, max_lines=30) if len(text) > longest else [text]
    codes = [f"\\textbf{{{escape(line)}}}" if shown.bold else escape(line) for line in lines] or [""]
    widths = [width(line) * (_BOLD if shown.bold else 1) for line in lines] or [0.0]
    if shown.spread and is_tight:
        codes.append(f"{{\\scriptsize$\\pm${shown.spread}}}")
        widths.append(0.94 * width(f"±{shown.spread}"))
    elif shown.spread:
        codes[0] += f"\\,$\\pm$\\,{shown.spread}"
        widths[0] += width(f" ±{shown.spread}")
    if shown.mark:
        codes[0] += _MARKS[shown.mark]
        widths[0] += 5.5
    if shown.citation:
        codes[-1] += f"~\\cite{{{shown.citation}}}"
        widths[-1] += 16
    code = r"\\".join(codes)
    if len(codes) > 1:
        code = f"\\begin{{tabular}}[t]{{@{{}}{side}@{{}}}}{code}\\end{{tabular}}"
    # After a rule, a parenthesis would be read as the rule's option.
    return _Cell(f"{{{code}}}" if code.startswith("(") else code, max(widths), len(codes))


def _height(row: _Row) -> int:
    return max(cell.lines for cell in row)


def _column_groups(n_labels: int, widths: list[float], widest: float) -> list[list[int]]:
    """The fewest groups of columns that fit the width. Each begins with the columns of row names."""
    labels, others = list(range(n_labels)), list(range(n_labels, len(widths)))
    groups = [labels]
    for count in range(1, len(others) + 1):
        size = -(-len(others) // count)
        groups = [labels + others[i : i + size] for i in range(0, len(others), size)]
        if all(sum(widths[j] for j in group) <= widest for group in groups):
            break
    return groups


def _pages(rows: list[_Row], room: int) -> list[list[_Row]]:
    pages: list[list[_Row]] = [[]]
    left = room
    for row in rows:
        if pages[-1] and _height(row) > left:
            pages.append([])
            left = room
        pages[-1].append(row)
        left -= _height(row)
    return pages


def _tabular(panel: _Panel, is_titled: bool) -> str:
    body = "\\midrule\n".join(
        "".join(" & ".join(cell.code for cell in row) + " \\\\\n" for row in part)
        for part in panel.parts
        if part
    )
    code = f"\\begin{{tabular}}{{{panel.layout}}}\n\\toprule\n{body}\\bottomrule\n\\end{{tabular}}"
    if panel.width > _NARROW_COLUMN - 30:
        code = f"{_WITHOUT_GRAPHICX}%\n{_FIT}{{%\n{code}}}"
    return f"{prose(panel.title)}\\par\\smallskip\n{code}\n" if is_titled else f"{code}\n"


def _float(kind: str, caption: str, label: str, body: str, note: str) -> str:
    return (
        f"\\begin{{{kind}}}[{'tp' if kind == 'table*' else 'htbp'}]\\centering\n"
        f"\\caption{{{prose(caption)}}}\\label{{{label}}}\n"
        f"\\footnotesize\\setlength{{\\tabcolsep}}{{3pt}}\n{body}"
        f"\\par\\smallskip{{\\raggedright {prose(note)}\\par}}\n\\end{{{kind}}}\n"
    )
