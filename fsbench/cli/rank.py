"""`fsbench rank`."""

import logging
from typing import TYPE_CHECKING

import click

from fsbench.cli.data_options import data_options

if TYPE_CHECKING:
    from fsbench.data.spec import DataSpec

logger = logging.getLogger(__name__)


@click.command("rank")
@data_options
@click.option(
    "--method", required=True, metavar="M", help="A filter that `fsbench methods` lists, or module:function."
)
@click.option("--param", "params", multiple=True, metavar="KEY=VALUE", help="One of the method's parameters.")
@click.option(
    "--seed",
    type=click.IntRange(min=0),
    default=0,
    show_default=True,
    metavar="N",
    help="The seed of every random choice.",
)
def command(spec: "DataSpec", offline: bool, method: str, params: tuple[str, ...], seed: int) -> None:
    """Score every column of DATA, and print CSV, best first.

    The scores use all rows, so they say nothing of accuracy on new data: `fsbench select` does.
    """
    from fsbench.advice.ranking import rank_columns
    from fsbench.data.describe import target_line
    from fsbench.data.load import load_dataset
    from fsbench.execution.resolve import selector_recipe, typed_parameters
    from fsbench.outputs import csv_text

    recipe = selector_recipe(method, typed_parameters(params, method), folder=spec.folder)
    dataset = load_dataset(spec, offline)
    logger.info("%s", target_line(dataset))
    for warning in dataset.warnings:
        logger.warning("%s", warning)
    click.echo(csv_text(rank_columns(dataset, recipe, seed)), nl=False)
