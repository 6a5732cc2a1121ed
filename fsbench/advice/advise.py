"""From a request to the answer and its files. The command, the function and `Selector` all come here."""

import logging
from dataclasses import replace
from pathlib import Path

from fsbench.advice.deployment.record import deployment_record
from fsbench.advice.evaluation import extrapolation, importance
from fsbench.advice.evaluation.by_target import predictions_frame
from fsbench.advice.evaluation.selection import select_columns
from fsbench.advice.evaluation.setup import Setup
from fsbench.advice.evaluation.summary import summarise
from fsbench.advice.evaluation.suspects import suspects_of
from fsbench.advice.render.charts import FIGURES, answer_files
from fsbench.advice.request import Request
from fsbench.advice.result import Advice
from fsbench.advice.sampling import rows_to_use
from fsbench.core.dataset import Notice
from fsbench.data.describe import overview
from fsbench.data.source import Source
from fsbench.data.spec import ReadOptions
from fsbench.errors import WriteError
from fsbench.execution.resolve import metric_recipe, model_recipe
from fsbench.models.linear import Linear
from fsbench.outputs import Files, check_replaceable, csv_text, write_files

logger = logging.getLogger(__name__)

FILES = ("reduced.csv", "predictions.csv", "selection.json", "report.html")


class UnsavedAdviceError(WriteError):
    """The answer was worked out, but one of its files could not be written."""

    advice: Advice


def advise(request: Request) -> Advice:
    source, test, out = request.source, request.test, request.out
    if out:
        check_replaceable(out, FILES + FIGURES, [*source.files, *(test.files if test else [])])
    whole = source.dataset()
    test_rows = source.test_rows(test) if test else None
    setup = _set_up(request)
    added = [notice for notice in setup.dataset.notices if notice not in whole.notices]
    described = overview(whole) + [notice.text for notice in added if notice.kind == "note"]
    reruns = len(setup.dataset.rules.as_dict()) + bool(suspects_of(setup.dataset))
    setup.progress.total = 1 + importance.PROGRESS_SHARE + reruns
    with setup, setup.progress:
        trial = select_columns(setup)
        found = summarise(trial, whole.n_rows, described, test_rows)
        setup.progress.advance(setup.progress.total - setup.progress.done)
    positions = _positions(source, found.features)
    lead = request.question.metric or metric_recipe(setup.lead.name)
    advice = Advice(
        found,
        predictions_frame(trial.chosen.scores),
        positions,
        ReadOptions(missing=source.spec.read.missing),
        deployment_record(whole, found.features, positions, request, setup.model_recipe, lead),
    )
    if out:
        _write(advice, source, out)
    return advice


def recommend(request: Request) -> tuple[list[str], list[int]]:
    """Only the names of the columns that `advise` would keep, and their positions in the source."""
    with _set_up(request) as setup:
        trial = select_columns(setup, with_curve=False)
    names = [setup.dataset.feature_names[j] for j in importance.in_listed_order(trial)]
    return names, _positions(request.source, names)


def _set_up(request: Request) -> Setup:
    source, question = request.source, request.question
    dataset = rows_to_use(source.dataset(), question, may_sample=source.spec.max_rows is None)
    setup = Setup.of(dataset, question)
    if extrapolation.needs_linear_model(setup):
        noted = replace(dataset, notices=(*dataset.notices, Notice("note", extrapolation.NOTE)))
        setup = Setup.of(noted, replace(question, model=model_recipe(Linear.name)))
    return setup.admitted()


def _positions(source: Source, names: list[str]) -> list[int]:
    positions = {name: j for j, name in enumerate(source.column_names)}
    return [positions[name] for name in names]


def _write(advice: Advice, source: Source, out: Path) -> None:
    dataset = source.dataset()
    files: Files = {
        "reduced.csv": csv_text(source.cells({*advice.features, dataset.target, *dataset.roles.values()})),
        "predictions.csv": csv_text(advice.predictions),
        "selection.json": advice.to_json(),
        **answer_files(advice.record),
    }
    try:
        write_files(out, files | {"report.html": advice._page(files)}, outdated=FIGURES)
    except WriteError as error:
        unsaved = UnsavedAdviceError(str(error))
        unsaved.advice = advice
        raise unsaved from error
    logger.info("Wrote %s and the figures in %s.", ", ".join(FILES), out)
