"""The tables made from confusion matrices, for the results that have them."""

from collections.abc import Iterator
from itertools import chain

import numpy as np

from fsbench.report.analysis.comparison import Block, Comparison, Pair
from fsbench.report.analysis.measures import show
from fsbench.report.analysis.scores import Scores
from fsbench.report.tables.table import Record, Section, Shown, Table, by_block

_MOST_MATRICES = 16
_MOST_CLASSES_SHOWN = 30
_Matrices = dict[Pair, tuple[list[str], np.ndarray]]


def class_tables(comparison: Comparison) -> Iterator[Table]:
    summed = {block: _summed(block) for block in comparison.blocks}
    remark = ""
    if any(block.has_runs for block in comparison.blocks):
        remark += " Runs are averaged."
    if any(record.weighted for record in comparison.records.values()):
        remark += " A weighted row counts as its weight."
    note = f"From the confusion matrix summed over splits. An empty cell is undefined.{remark}"
    yield by_block(comparison, "per_class", "Results per class", note, lambda b: _per_class(summed[b]), 3)
    note = f"Rows are true classes and columns predicted ones, summed over splits.{remark} The CSV has all."
    table = by_block(comparison, "confusion", "Confusion matrices", note, lambda b: _counts(summed[b]), 4)
    table.sections = list(_matrices(comparison, summed)) or table.sections
    yield table


def _summed(block: Block) -> _Matrices:
    found = {}
    for pair, entry in block.entries.items():
        if entry.results[0].confusion:
            matrix = _total(entry) / entry.n_runs
            found[pair] = entry.record.classes, matrix if (matrix % 1).any() else matrix.astype(int)
    return found


def _total(entry: Scores) -> np.ndarray:
    size, rows = len(entry.record.classes), chain.from_iterable(result.confusion for result in entry.results)
    return np.fromiter(chain.from_iterable(rows), float).reshape(-1, size, size).sum(axis=0)


def _per_class(matrices: _Matrices) -> Iterator[Record]:
    for (dataset, selector), (classes, matrix) in matrices.items():
        total = matrix.sum().item()
        counts = (own.tolist() for own in (matrix.diagonal(), matrix.sum(axis=1), matrix.sum(axis=0)))
        for label, hits, actual, called in zip(classes, *counts, strict=True):
            ratios = {
                "precision": (hits, called),
                "recall": (hits, actual),
                "specificity": (total - actual - called + hits, total - actual),
                "f1": (2 * hits, actual + called),
            }
            place = {"dataset": dataset, "selector": selector, "class": label, "tested": actual}
            yield place | {key: top / bottom if bottom else None for key, (top, bottom) in ratios.items()}


def _counts(matrices: _Matrices) -> Iterator[Record]:
    for (dataset, selector), (classes, matrix) in matrices.items():
        for i, j in np.argwhere(matrix).tolist():
            place = {"dataset": dataset, "selector": selector, "true": classes[i], "predicted": classes[j]}
            yield place | {"count": matrix.item(i, j)}


def _matrices(comparison: Comparison, summed: dict[Block, _Matrices]) -> Iterator[Section]:
    cells = [(block, *pair) for block, matrices in summed.items() for pair in matrices]
    if len(cells) > _MOST_MATRICES:
        cells = [cell for cell in cells if cell[2] == comparison.reference][:_MOST_MATRICES]
    for block, dataset, selector in cells:
        classes, matrix = summed[block][dataset, selector]
        if len(classes) <= _MOST_CLASSES_SHOWN:
            lines = zip(classes, matrix.tolist(), strict=True)
            rows = [[Shown(label), *(Shown(show(count)) for count in line)] for label, line in lines]
            scope = comparison.scope(block) | {"dataset": dataset, "selector": selector}
            yield Section(
                f"{dataset}, {selector}, {block.title}", ["true class", *classes], rows, scope=scope
            )
