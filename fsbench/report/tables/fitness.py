"""The tables of the fitness that the searches reached."""

import math
from collections.abc import Iterator

import numpy as np

from fsbench.report.analysis.comparison import Block, Comparison
from fsbench.report.analysis.fitness import comparable_fitness, proposals, searches_on
from fsbench.report.analysis.measures import Measure
from fsbench.report.analysis.scores import Scores, sample_sd
from fsbench.report.tables.scores import matrix_section, over_runs_records, runs_note
from fsbench.report.tables.table import Record, Section, Table, listed, stacked

_TRAINING = "These are training figures, not estimates for new rows."
_UNPENALISED = (
    "The searches' size penalties differ, so each is shown by the inner score of its chosen subset, without "
    "any penalty. A penalised search gave up some of that score for a smaller subset."
)


def fitness_tables(comparison: Comparison) -> Iterator[Table]:
    """`fitness` and `runs_fitness`. Each section compares values of one objective."""
    summaries, runs, note = _Parts(), _Parts(), _TRAINING
    for block in comparison.blocks:
        for objective, (searches, metric) in comparable_fitness(comparison, block).items():
            title, place = f"{block.title}: {objective.title}", {"objective": objective.title}
            if metric != "fitness":
                note = f"{_TRAINING} {_UNPENALISED}"
            records = list(_summaries(comparison, searches, metric))
            section = listed(title, records, 2)
            summaries.add(comparison, block, section, [record | place for record in records])
            if searches.has_runs:
                measure = Measure(metric, "fitness", bounds=(-math.inf, math.inf))
                searches.measures = {metric: measure}
                reference = _reference(comparison, searches)
                rows = over_runs_records(searches, measure, reference)
                section = matrix_section(f"{title}; against {reference}", searches, measure, rows, "≈")
                runs.add(comparison, block, section, [record | place for row in rows for record in row])
    meanings = (
        '"At best" counts the runs that reached the best fitness of any run. A win is outright or shared '
        "among the selectors on one split and run."
    )
    yield summaries.table("fitness", "Fitness of the searches", f"{note} {meanings}")
    marks = runs_note(Measure("", ""), "the search that the heading names")
    yield runs.table("runs_fitness", "Fitness over runs", f"{note} {marks}")


class _Parts:
    """The sections and records of a table in which a block may have several sections."""

    def __init__(self) -> None:
        self._sections: list[Section] = []
        self._records: list[tuple[Block, list[Record]]] = []

    def add(self, comparison: Comparison, block: Block, section: Section, records: list[Record]) -> None:
        section.scope = comparison.scope(block)
        self._sections.append(section)
        self._records.append((block, records))

    def table(self, name: str, title: str, note: str) -> Table:
        return Table(name, title, note, stacked(self._records), self._sections)


def _reference(comparison: Comparison, searches: Block) -> str:
    """The study's reference may be a filter, which has no fitness."""
    return comparison.reference if comparison.reference in searches.selectors else searches.selectors[0]


def _summaries(comparison: Comparison, block: Block, metric: str) -> Iterator[Record]:
    for dataset in block.datasets:
        if not (searches := searches_on(block, dataset)):
            continue
        fitness = {selector: _values(entry, metric, comparison) for selector, entry in searches.items()}
        runs = np.arange(max(entry.n_runs for entry in searches.values()))
        aligned = np.array([own[:, runs % own.shape[1]] for own in fitness.values()])
        wins = aligned >= aligned.max(axis=0)
        for (selector, own), won in zip(fitness.items(), wins, strict=True):
            yield {
                "dataset": dataset,
                "selector": selector,
                "runs": own.size,
                "best": own.max(),
                "mean": own.mean(),
                "worst": own.min(),
                "sd": sample_sd(own.ravel()),
                "at_best": (own >= aligned.max()).sum(),
                "outright_wins": (won & (wins.sum(axis=0) == 1))[:, : own.shape[1]].sum(),
                "shared_wins": (won & (wins.sum(axis=0) > 1))[:, : own.shape[1]].sum(),
                "distinct_subsets": round(np.mean([r.evaluations or 0 for r in searches[selector].results])),
                "subsets_proposed": round(proposals(searches[selector])),
            }


def _values(entry: Scores, metric: str, comparison: Comparison) -> np.ndarray:
    """(splits, runs). When selection sees all rows, one search serves all the folds of a repeat."""
    values = entry.per_result(metric)
    return (values[:, :1] if comparison.optimistic else values).reshape(-1, entry.n_runs)
