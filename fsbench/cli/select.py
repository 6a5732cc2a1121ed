"""`fsbench select`."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from fsbench.cli.data_options import data_options

if TYPE_CHECKING:
    from fsbench.data.spec import DataSpec


@click.command("select")
@data_options
@click.option(
    "--always-keep", multiple=True, metavar="COLS", help="Columns that every subset has, on top of k."
)
@click.option(
    "--k",
    metavar="K",
    help="How many to keep: a count, a share such as 25%, or 3,5,10 to compare. [default: auto]",
)
@click.option(
    "--within", type=float, metavar="D", help="Keep the smallest subset within D of the best score."
)
@click.option(
    "--fdr", type=float, metavar="Q", help="Keep all that matter, at this estimated false discovery rate."
)
@click.option("--method", metavar="M", help="A selector, or module:function. [default: auto]")
@click.option("--param", multiple=True, metavar="KEY=VALUE", help="One of the method's parameters.")
@click.option(
    "--model",
    "--classifier",
    "model",
    metavar="NAME",
    help="lightgbm, linear, forest, knn, svm, nb, lda or logistic. [default: lightgbm; linear on few rows]",
)
@click.option(
    "--metric",
    metavar="NAME",
    help="Such as auc, balanced_accuracy, average_precision, r2 or mae. [default: one that suits the target]",
)
@click.option("--positive", metavar="CLASS", help="Tell this class from the rest, and report its recall.")
@click.option("--test", metavar="DATA", help="Also score the columns on this other table.")
@click.option("--seed", type=click.IntRange(min=0), default=0, show_default=True)
@click.option(
    "--jobs", type=click.IntRange(min=1), metavar="N", help="Worker processes. [default: all cores]"
)
@click.option("--json", "wants_json", is_flag=True, help="Print JSON.")
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    help="Write the reduced table, predictions, the curve and a page to show here.",
)
def command(
    spec: "DataSpec",
    offline: bool,
    always_keep: tuple[str, ...],
    test: str | None,
    wants_json: bool,
    out: Path | None,
    **asked: Any,
) -> None:
    """Say which columns of DATA to keep, and how well they should do on new rows."""
    from fsbench.advice.advise import advise
    from fsbench.advice.options import Question, as_flag
    from fsbench.advice.request import Request
    from fsbench.advice.source import Source
    from fsbench.execution.local.spawn import start_server_early

    question = Question.read(**asked, spell=as_flag)
    if question.jobs != 1:
        start_server_early()
    source = Source(replace(spec, always_keep=always_keep), offline)
    test_source = Source(replace(spec, source=test), offline) if test else None
    advice = advise(Request(source, question, test_source, out))
    click.echo(advice.to_json() if wants_json else str(advice))
