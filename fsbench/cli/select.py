"""`fsbench select`."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from fsbench.cli.data_options import data_options, selection_options

if TYPE_CHECKING:
    from fsbench.advice.result import Advice
    from fsbench.data.spec import DataSpec


@click.command("select")
@data_options
@click.option(
    "--k",
    metavar="K",
    help="Exactly how many columns to keep: a count, a share such as 25%, or 3,5,10 to compare. "
    "[default: the fewest whose loss is too small to matter]",
)
@click.option(
    "--within",
    type=float,
    metavar="D",
    help="Keep the fewest columns that score within D of the best size, such as 0.01.",
)
@click.option(
    "--fdr",
    type=float,
    metavar="Q",
    help="Keep every column that is related to the target, at this estimated false discovery rate, "
    "such as 0.1.",
)
@selection_options
@click.option(
    "--folds",
    "cv",
    type=int,
    metavar="N",
    help="The number of cross-validation folds. [default: 5 with lightgbm or your own model, else 10]",
)
@click.option(
    "--method", metavar="M", help="A selector that `fsbench methods` lists, or module:name. [default: auto]"
)
@click.option("--param", multiple=True, metavar="KEY=VALUE", help="One of the method's parameters.")
@click.option(
    "--model",
    "--classifier",
    "model",
    metavar="NAME",
    help="The model that the columns are for: lightgbm, linear, forest, knn, svm, nb, lda, logistic, xgboost "
    "or catboost; or module:name for your own estimator or Pipeline. "
    "[default: lightgbm; linear on few rows or events]",
)
@click.option("--model-param", multiple=True, metavar="KEY=VALUE", help="One of the model's parameters.")
@click.option(
    "--metric",
    metavar="NAME",
    help="The score that decides the size: a name such as auc, recall@10%, g_mean or mae, a scikit-learn "
    "scoring name, or module:name. [default: one that suits the target]",
)
@click.option("--test", metavar="DATA", help="Also score the kept columns on this other table.")
@click.option(
    "--seed",
    type=click.IntRange(min=0),
    default=0,
    show_default=True,
    metavar="N",
    help="The seed of every random choice.",
)
@click.option(
    "--jobs", type=click.IntRange(min=1), metavar="N", help="Worker processes. [default: all cores]"
)
@click.option("--json", "wants_json", is_flag=True, help="Print the answer as JSON.")
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="FOLDER",
    help="A folder for the reduced table, the predictions, selection.json, the figures and a page to share.",
)
def command(
    spec: "DataSpec", offline: bool, test: str | None, wants_json: bool, out: Path | None, **asked: Any
) -> None:
    """Say which columns of DATA to keep, and how well they should predict on new rows.

    DATA is a file, or a dataset's name. Columns are chosen inside each fold of a cross-validation, so no
    score comes from the rows that ranked the columns. To try it:

    fsbench select example:churn --out kept
    """
    from fsbench.advice.advise import UnsavedAdviceError, advise
    from fsbench.advice.options import Question, as_flag
    from fsbench.advice.request import Request
    from fsbench.data.source import Source
    from fsbench.execution.local.spawn import start_server_early

    def show(advice: "Advice") -> None:
        click.echo(advice.to_json() if wants_json else str(advice))

    question = Question.read(**asked, positive=spec.positive, spell=as_flag)
    if question.jobs != 1:
        start_server_early()
    test_source = Source(replace(spec, source=test), offline) if test else None
    try:
        show(advise(Request(Source(spec, offline), question, test_source, out)))
    except UnsavedAdviceError as error:
        show(error.advice)
        raise
