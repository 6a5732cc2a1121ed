"""The argument and options by which a command names one table."""

import functools
from collections.abc import Callable
from typing import Any

import click

Verb = Callable[..., None]

_COLUMNS = "Repeat the option, or separate names with commas."
_ROLE_OPTIONS = (
    click.option(
        "--target", metavar="COL", help="The column to predict. [default: the declared one, else the last]"
    ),
    click.option(
        "--task",
        type=click.Choice(["classification", "regression", "survival"], case_sensitive=False),
        help="The kind of target. [default: survival with --event, else decided by the target's values]",
    ),
    click.option(
        "--event",
        metavar="COL",
        help="For survival: the column that says whether the event was seen. The target is the "
        "follow-up time.",
    ),
    click.option(
        "--positive",
        metavar="VALUE",
        help="The class to tell from all the others. With --event, the value that means the event.",
    ),
    click.option("--drop", multiple=True, metavar="COLS", help=f"Columns to leave out. {_COLUMNS}"),
    click.option(
        "--categorical", multiple=True, metavar="COLS", help="Numeric columns to treat as categories."
    ),
    click.option(
        "--group", metavar="COL", help="Grouped cross-validation: rows that share a value stay in one fold."
    ),
    click.option(
        "--time",
        metavar="COL",
        help="Time-series cross-validation: train on earlier rows and test on later ones. Dates or numbers.",
    ),
    click.option("--weight", metavar="COL", help="Row weights, for fitting and for every metric."),
    click.option("--max-rows", type=click.IntRange(min=2), metavar="N", help="Use a fixed sample of N rows."),
)
_READING_OPTIONS = (
    click.option(
        "--transpose", is_flag=True, help="The file has a row per feature, and a column per sample."
    ),
    click.option("--labels", metavar="FILE", help="A table that holds the target, by sample name."),
    click.option("--format", metavar="NAME", help="Such as csv, arff or libsvm. [default: by the extension]"),
    click.option("--sheet", metavar="NAME", help="A workbook's sheet, by name or number."),
    click.option("--separator", metavar="CHAR", help="The delimiter, such as ; or tab. [default: detected]"),
    click.option("--decimal", type=click.Choice([".", ","]), help="The decimal mark. [default: detected]"),
    click.option("--encoding", metavar="NAME", help="The text encoding. [default: UTF-8, UTF-16 or cp1252]"),
    click.option("--header", type=click.IntRange(min=0), metavar="ROW", help="The header's row; 0 for none."),
    click.option("--missing", multiple=True, metavar="TEXT", help="A further cell text that means missing."),
    click.option("--offline", is_flag=True, help="Download nothing."),
)
_SELECTION_OPTIONS = (
    click.option(
        "--always-keep", multiple=True, metavar="COLS", help=f"Columns that must be kept. {_COLUMNS}"
    ),
    click.option("--max-k", type=click.IntRange(min=1), metavar="N", help="Keep at most N columns."),
    click.option(
        "--max-correlation",
        type=click.FloatRange(0, 1, min_open=True),
        metavar="R",
        help="Keep no two columns that are associated above R, such as 0.7.",
    ),
    click.option(
        "--column-group",
        "column_groups",
        multiple=True,
        metavar="NAME=COLS",
        callback=lambda _context, _option, typed: _column_groups(typed),
        help="Columns that are kept or dropped together and count as one, such as 'bureau=bureau_*' or "
        "'size=height,width'. Repeat the option for more groups.",
    ),
    click.option("--fold-column", metavar="COL", help="A column that holds each row's test fold."),
)


def _column_groups(typed: tuple[str, ...]) -> dict[str, tuple[str, ...]]:
    groups: dict[str, tuple[str, ...]] = {}
    for text in typed:
        name, _, patterns = (part.strip() for part in text.partition("="))
        if not name or not patterns:
            raise click.BadParameter(f'It takes a name and columns, as in size=height,width; not "{text}".')
        groups[name] = (*groups.get(name, ()), patterns)
    return groups


def selection_options(verb: Verb) -> Verb:
    """Add the rules on subsets and the fold column. With `data_options`, they arrive inside `spec`."""
    return _with_options(verb, _SELECTION_OPTIONS)


def data_options(verb: Verb) -> Verb:
    """Add the argument DATA and the options, and pass them on as `spec` and `offline`."""
    return click.argument("data")(table_options(verb))


def table_options(verb: Verb) -> Verb:
    """As `data_options`, for a verb that declares DATA itself."""
    return _with_options(_taking_spec(verb), (*_ROLE_OPTIONS, *_READING_OPTIONS))


def reading_options(verb: Verb) -> Verb:
    """As `table_options`, with only the options that say how the file is read."""
    return _with_options(_taking_spec(verb), _READING_OPTIONS)


def _with_options(verb: Verb, options: tuple[Callable[[Verb], Verb], ...]) -> Verb:
    return functools.reduce(lambda wrapped, option: option(wrapped), reversed(options), verb)


def _taking_spec(verb: Verb) -> Verb:
    @functools.wraps(verb)
    def with_spec(data: str, **given: Any) -> None:
        from fsbench.data.spec import DataSpec, ReadOptions

        read = {key: given.pop(key) for key in ReadOptions.__dataclass_fields__ if key in given}
        roles = {key: given.pop(key) for key in DataSpec.__dataclass_fields__ if key in given}
        verb(spec=DataSpec(data, read=ReadOptions(**read), **roles), **given)

    return with_spec
