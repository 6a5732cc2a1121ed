"""`fsbench check`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from fsbench.cli.data_options import reading_options
from fsbench.errors import FsbenchError, InputError

if TYPE_CHECKING:
    from fsbench.data.spec import DataSpec


@click.command("check")
@click.argument("selection", type=click.Path(path_type=Path))
@click.argument("data")
@click.option("--target", metavar="COL", help="The target, if its name has changed since the selection.")
@click.option(
    "--model",
    metavar="NAME",
    help="The model to score with: a name, or module:name. A model of your own must be given again, because "
    "code that SELECTION names is never run. [default: the selection's]",
)
@click.option("--model-param", multiple=True, metavar="KEY=VALUE", help="One of the model's parameters.")
@click.option(
    "--metric", metavar="NAME", help="The metric: a name, or module:name. [default: the selection's]"
)
@click.option(
    "--jobs", type=click.IntRange(min=1), metavar="N", help="Worker processes. [default: all cores]"
)
@click.option("--json", "wants_json", is_flag=True, help="Print JSON.")
@reading_options
def command(selection: Path, spec: "DataSpec", offline: bool, wants_json: bool, **scoring: Any) -> None:
    """Say whether a saved SELECTION still holds on DATA.

    It names the kept columns that are absent, have shifted, or have new levels or more missing values. If
    DATA has the target, it also checks that the kept columns still predict about as well as all the columns.

    The exit status is 0 if the selection holds, 1 if it does not, and 2 if it could not be checked.
    """
    from fsbench.advice.deployment.check import check_selection
    from fsbench.advice.deployment.columns import with_missing_texts
    from fsbench.advice.deployment.record import read_selection_file
    from fsbench.advice.deployment.score import ScoreOptions
    from fsbench.advice.options import as_flag
    from fsbench.data.source import Source

    saved = read_selection_file(selection)
    source = with_missing_texts(Source(spec, offline), saved.missing_texts)
    try:
        result = check_selection(saved, source, ScoreOptions(as_flag, **scoring))
    except FsbenchError as error:  # a failed download or model must not look like drift to a scheduled job
        raise InputError(str(error)) from None
    click.echo(result.to_json() if wants_json else str(result))
    click.get_current_context().exit(0 if result.holds else 1)
