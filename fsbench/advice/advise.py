"""From a table and a question to the answer and its files. The command and the function both come here."""

import logging
from pathlib import Path

import numpy as np
import pandas as pd

from fsbench.advice.evaluation.cv_scores import CrossValidated
from fsbench.advice.evaluation.nested_cv import run_nested
from fsbench.advice.evaluation.setup import Setup
from fsbench.advice.evaluation.summary import summarise
from fsbench.advice.request import Request
from fsbench.advice.result import Advice
from fsbench.advice.source import Source, sampled, with_copies_grouped
from fsbench.core.dataset import Dataset
from fsbench.data.describe import overview
from fsbench.data.roles.assign import Reading
from fsbench.data.roles.companions import against_the_rest, external_rows, typed_columns
from fsbench.errors import InputError
from fsbench.outputs import Files, check_replaceable, csv_text, write_files

logger = logging.getLogger(__name__)

FILES = ("reduced.csv", "predictions.csv", "selection.json", "report.html")
FIGURES = ("figures/curve.png", "figures/curve.pdf")


def advise(request: Request) -> Advice:
    source, question, test, out = request.source, request.question, request.test, request.out
    if out:
        check_replaceable(out, FILES + FIGURES, [*source.files, *(test.files if test else [])])
    table = source.table()
    reading = source.reading(table)
    external = _test_rows(test, reading) if test else None
    if question.positive:
        reading = reading._replace(dataset=against_the_rest(reading.dataset, question.positive))
        external = external and against_the_rest(external, question.positive)
    n_rows, described = reading.dataset.n_rows, overview(reading.dataset)
    if source.spec.max_rows is None:
        reading = sampled(reading, question)
    if reading.dataset.n_rows < n_rows:
        described.append(reading.dataset.notices[-1].text)
    trial = run_nested(Setup.of(with_copies_grouped(reading.dataset), question))
    found = summarise(trial, n_rows, described, external)
    positions = dict(zip(reading.dataset.feature_names, reading.columns.tolist(), strict=True))
    predictions = _predictions(trial.selected, reading.rows)
    advice = Advice(found, predictions, [positions[name] for name in found.features])
    if out:
        _write(advice, typed_columns(table, {*advice.features, *reading.roles.values()}), out)
    return advice


def _test_rows(test: Source, reading: Reading) -> Dataset:
    table = test.table()
    try:
        return external_rows(table, reading.dataset, reading.roles.get("weight"))
    except InputError as error:
        raise InputError(f"{test.spec.source}: {error}") from None


def _predictions(scores: CrossValidated, positions: np.ndarray) -> pd.DataFrame:
    """`positions` holds each row's place in the source."""
    classes = list(scores.truth.classes)
    frame = pd.DataFrame(
        {
            "row": positions[np.concatenate(scores.rows)] + 1,
            "fold": np.repeat(np.arange(len(scores.rows)), list(map(len, scores.rows))),
        }
    )
    for name, values in (("true", scores.truth.y), ("predicted", scores.predicted)):
        frame[name] = pd.Categorical.from_codes(values, pd.Index(classes)) if classes else values
    shares = pd.DataFrame(scores.probabilities, columns=[f"p_{label}" for label in classes])
    return frame.join(shares).sort_values("row", ignore_index=True)


def _write(advice: Advice, reduced: pd.DataFrame, out: Path) -> None:
    from fsbench.advice.render.page import curve_chart
    from fsbench.report.files import chart_files

    files: Files = {
        "reduced.csv": csv_text(reduced),
        "predictions.csv": csv_text(advice.predictions),
        "selection.json": advice.to_json(),
        **chart_files(curve_chart(advice.record)),
    }
    write_files(out, files | {"report.html": advice._page(files)})
    logger.info("Wrote %s and the curve in %s.", ", ".join(FILES), out)
