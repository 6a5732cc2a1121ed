"""`fsbench apply`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from fsbench.cli.data_options import reading_options

if TYPE_CHECKING:
    from fsbench.data.spec import DataSpec


@click.command("apply")
@click.argument("selection", type=click.Path(path_type=Path))
@click.argument("data")
@click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    help="The file to write, ending in .csv or .parquet. [default: CSV on standard output]",
)
@click.option(
    "--also",
    multiple=True,
    metavar="COLS",
    help="Further columns to write first, such as an id or the target. Separate names with commas.",
)
@reading_options
def command(
    selection: Path, spec: "DataSpec", offline: bool, out: Path | None, also: tuple[str, ...]
) -> None:
    """Write the columns of DATA that a saved SELECTION keeps.

    SELECTION is a selection.json from `fsbench select --out`. DATA needs no target. Its columns are found by
    name, and every row is written.
    """
    from fsbench.advice.deployment.apply import apply_selection
    from fsbench.data.source import Source

    click.echo(apply_selection(selection, Source(spec, offline), also, out), nl=False)
