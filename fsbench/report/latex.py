"""Tables as LaTeX that needs booktabs alone. One too large for a page is split."""

import unicodedata
from functools import cache

from fsbench.report.table import Section, Shown, Table

_LINE = 78  # characters across an article's page, at \footnotesize
_ROWS_PER_PAGE = 44
_WIDEST_COLUMN = 30
_GREEK = "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi".split()  # noqa: SIM905
_SPECIAL = (
    {letter: f"\\{letter}" for letter in "#$%&_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", '"': "''", "`": "'"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "]": "{]}", "*": "{*}"}
    | {
        "±": r"$\pm$",
        "×": r"$\times$",
        "−": "$-$",
        "–": r"\textendash{}",
        "’": "'",
        "χ": r"$\chi$",
        "²": "$^2$",
    }
    | {
        "ß": r"\ss{}",
        "ø": r"\o{}",
        "Ø": r"\O{}",
        "æ": r"\ae{}",
        "ł": r"\l{}",
        "µ": r"$\mu$",
        "°": r"$^\circ$",
    }
    | {chr(0x3B1 + i): f"$\\{name}$" for i, name in enumerate(_GREEK)}
)
_ACCENTS = dict(zip("\u0300\u0301\u0302\u0303\u0308\u030a\u030c\u0327", "`'^~\"rvc", strict=True))


@cache
def _letter(letter: str) -> str:
    if letter in _SPECIAL or letter.isascii():
        return _SPECIAL.get(letter, letter if letter.isprintable() else " ")
    base, *marks = list(unicodedata.normalize("NFD", letter))
    if base.isascii() and len(marks) == 1 and marks[0] in _ACCENTS:
        return f"\\{_ACCENTS[marks[0]]}{{{base}}}"
    return f"(U+{ord(letter):04X})"  # pdflatex has no glyph for it


def escape(text: str) -> str:
    return "".join(map(_letter, text)).replace("--", "-{}-")


def as_latex(table: Table) -> str:
    floats: list[str] = []
    for section in table.sections:
        rows = section.rows
        pages = [rows[start : start + _ROWS_PER_PAGE] for start in range(0, len(rows), _ROWS_PER_PAGE)]
        for columns in _column_groups(section):
            for page in pages:
                caption = ": ".join(filter(None, [table.title, section.title])) + ". "
                caption += "Continued." if floats else table.note
                floats.append(_float(section, columns, page, page is pages[-1], caption))
    # LaTeX can hold back only so many floats.
    parts = (text + "\\clearpage\n" * (i % 8 == 7) for i, text in enumerate(floats))
    return "% Needs \\usepackage{booktabs}\n" + "".join(parts)


def _length(section: Section, j: int) -> int:
    return max(
        [len(section.header[j]), *(len(row[j].text + row[j].mark) for row in section.rows + section.footer)]
    )


def _column_groups(section: Section) -> list[list[int]]:
    widths = [min(_length(section, j), _WIDEST_COLUMN) + 1.5 for j in range(len(section.header))]
    labels = list(range(min(section.n_labels, len(widths))))
    groups = [labels.copy()]
    for j in range(len(labels), len(widths)):
        if groups[-1] != labels and sum(widths[i] for i in groups[-1]) + widths[j] > _LINE:
            groups.append(labels.copy())
        groups[-1].append(j)
    return groups


def _float(section: Section, columns: list[int], rows: list[list[Shown]], last: bool, caption: str) -> str:
    def lines(part: list[list[Shown]]) -> list[str]:
        return [" & ".join(_cell(row[j]) for j in columns) + r" \\" for row in part]

    layout = "".join(
        "p{4.4cm}" if _length(section, j) > _WIDEST_COLUMN else "l" if j < section.n_labels else "r"
        for j in columns
    )
    footer = [r"\midrule", *lines(section.footer)] if last and section.footer else []
    return "\n".join(
        [
            r"\begin{table}[htbp]\centering\footnotesize\setlength{\tabcolsep}{3pt}",
            f"\\caption{{{escape(caption)}}}",
            f"\\begin{{tabular}}{{{layout}}}",
            *(r"\toprule", *lines([list(map(Shown, section.header))]), r"\midrule", *lines(rows), *footer),
            "\\bottomrule\n\\end{tabular}\n\\end{table}\n",
        ]
    )


def _cell(cell: Shown) -> str:
    text = escape(cell.text)
    text = f"\\textbf{{{text}}}" if cell.bold else f"{{{text}}}" if text.startswith("(") else text
    return text + {"+": "$^+$", "−": "$^-$"}.get(cell.mark, "")
