"""A study's page, in the order of the reader's questions."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from fsbench.outputs import Files
from fsbench.report.analysis.comparison import Block, Comparison
from fsbench.report.analysis.measures import FRONT_METRICS
from fsbench.report.analysis.pairwise import score_interval
from fsbench.report.figures.chart import Chart
from fsbench.report.html.data import rounded
from fsbench.report.html.page import Answer, Downloads, Folded, Live, Part, Passage, Picture, Terms, page_html
from fsbench.report.tables.scores import file_name
from fsbench.report.tables.subsets import stabilities
from fsbench.report.tables.table import Table
from fsbench.report.text.caveats import cautions, data_cautions
from fsbench.report.text.verdict import verdict

if TYPE_CHECKING:
    from fsbench.report.figures.registry import Drawn

_LIVE = {
    "scores": (
        "Mean scores",
        "Best at the top. Any dashed line marks all features, and any bar a 95% interval.",
    ),
    "heat_map": ("Scores per dataset", "Darker is farther from the dataset's best."),
    "size": ("Score against size", "Left keeps fewer features."),
    "time": ("Score against time", "Left is quicker."),
    "against_k": ("Score against k", "Picking the best k from these curves is optimistic."),
    "stability": ("Score against stability", "Right is more stable."),
}
_TERMS = {
    "Split": "One division into training and test rows. Selection is repeated on each.",
    "95% interval": "Of a mean over splits, widened after Nadeau and Bengio, since splits share rows.",
    "Stability": (
        "How alike a selector's subsets are across splits: 1 if always the same, 0 if no more alike than "
        "random subsets. Splits share most of their training rows, so a selector repeats even its chance "
        "findings: on pure noise, 10-fold cross-validation gives about 0.47. Compare selectors with each "
        "other, not with 0."
    ),
}
_SEARCH_TERMS = {
    "Subsets proposed": "What a budget counts, repeats included. The parameter `evaluations` caps it.",
    "Distinct subsets": "How many of those differed. It is the column `evaluations` of folds.csv.",
    "Fitness": "What a search maximised on the training rows. It is no estimate for new rows.",
    "Band": "The shading around a curve: from the 25th to the 75th percentile, over all splits and runs.",
}
_FRONT_TERMS = {
    "Front": "The subsets that no other beats in both size and training error. Test rows never choose them.",
    "Error": "1 minus the optimised score. A loss is divided by that of predicting with no feature.",
}
_RUN_TERMS = {"Run": "One more search on the same split, from another seed."}


def study_page(
    comparison: Comparison,
    tables: list[Table],
    charts: dict[Block, dict[str, Chart]],
    figures: list["Drawn"],
    files: Files,
) -> str:
    items = _Items(comparison, tables, charts, figures)
    verdicts = [
        Answer(block.title, verdict(comparison, block, metric), comparison.scope(block, metric))
        for block in comparison.blocks
        for metric in _switched(comparison, block)
    ]
    scores = [file_name(comparison, m) for block in comparison.blocks for m in _switched(comparison, block)]
    names = {table.name for table in tables if table.sections}
    foremost = [f"runs_{name}" if f"runs_{name}" in names else name for name in scores]
    parts = [
        Part(
            "Who wins, and is it significant?",
            [
                *verdicts,
                *items.open("summary"),
                *items.live("scores"),
                *items.pictures("critical_difference"),
                *items.folded("friedman", "post_hoc", "pairwise", "t_tests"),
            ],
            "Who wins",
        ),
        Part(
            "On which datasets?",
            [
                *items.open(*foremost),
                *items.live("heat_map"),
                *items.charts("box_plots"),
                *items.folded(*scores, "within", "published_summary", "published", "per_class", "confusion"),
            ],
            "Datasets",
        ),
        Part(
            "At what size and cost?",
            [
                *items.live("size", "time", "against_k"),
                *items.folded("runs_selected", "selected", "timing", "selection_time", "best_k"),
            ],
            "Size and cost",
        ),
        Part(
            "How did the searches and their parameters do?",
            [
                *items.charts("attainment_train", "attainment_test", "convergence", "sensitivity", "sweep"),
                *items.folded("fitness"),
            ],
            "Searches",
        ),
        Part(
            "Which features?",
            [
                *items.open("frequencies", "decoys"),
                *items.live("stability"),
                *items.folded("stability", "agreement", "recovery", "decoys_selected"),
            ],
            "Features",
        ),
        Part("How was it done?", [*_methods(comparison), *items.rest()], "Methods"),
        Part("What can I download?", [Downloads()], "Downloads"),
    ]
    warnings = [*cautions(comparison), *data_cautions(comparison)]
    return page_html(comparison.name, parts, warnings, files, _study_data(comparison))


def _switched(comparison: Comparison, block: Block) -> list[str]:
    """The metrics that the page's switch offers. Costs have a part of their own."""
    own = [name for name, measure in block.measures.items() if measure.is_score or not comparison.design]
    return list(dict.fromkeys([block.lead, *own]))


class _Items:
    """Hands out each table once, and only what the study has."""

    def __init__(
        self,
        comparison: Comparison,
        tables: list[Table],
        charts: dict[Block, dict[str, Chart]],
        figures: list["Drawn"],
    ) -> None:
        self._comparison, self._charts, self._figures = comparison, charts, figures
        self._tables = {table.name: table for table in tables if table.sections}

    def open(self, *names: str) -> list[Table]:
        return [self._tables.pop(name) for name in names if name in self._tables]

    def folded(self, *names: str) -> list[Folded]:
        return list(map(Folded, self.open(*names)))

    def rest(self) -> list[Folded]:
        return self.folded(*self._tables)

    def charts(self, *kinds: str) -> list[Chart]:
        return [own[kind] for kind in kinds for own in self._charts.values() if kind in own]

    def live(self, *kinds: str) -> list[Live]:
        shown = [kind for kind in kinds if self._comparison.design or kind != "stability"]
        return [
            Live(kind, *_LIVE[kind], [(own.name, scope) for own, scope in self._drawn(kind)])
            for kind in shown
        ]

    def pictures(self, kind: str) -> list[Picture]:
        return [Picture(own.name, own.title, own.caption, scope) for own, scope in self._drawn(kind)]

    def _drawn(self, kind: str) -> Iterator[tuple["Drawn", dict[str, str]]]:
        for figure in (figure for figure in self._figures if figure.kind == kind):
            yield from ((figure, self._comparison.scope(block, block.lead)) for block in figure.blocks)


def _methods(comparison: Comparison) -> list[Passage | Terms]:
    references = Passage("BibTeX", ["references.bib"], is_code=True)
    if not comparison.design:
        return [references]
    terms = dict(_TERMS)
    entries = [entry for block in comparison.blocks for entry in block.entries.values()]
    if any(entry.n_runs > 1 for entry in entries):
        terms |= _RUN_TERMS
    if any(entry.results[0].trace for entry in entries):
        terms |= _SEARCH_TERMS
    if any(metric in comparison.measures for metric in FRONT_METRICS):
        terms |= _FRONT_TERMS
    return [Passage("Methods", ["methods.txt", "methods.tex"]), Terms("Terms", terms), references]


def _study_data(comparison: Comparison) -> dict[str, Any]:
    """Each block's means by dataset and selector, from which the page draws whatever is filtered."""
    datasets = list(dict.fromkeys(dataset for block in comparison.blocks for dataset in block.datasets))
    return {
        "selectors": comparison.selectors,
        "datasets": datasets,
        "yardstick": comparison.control("all"),
        "time": comparison.time_metric,
        "measures": {
            name: {"label": m.label, "direction": m.direction, "relative": m.in_target_units}
            for name, m in comparison.measures.items()
        },
        "blocks": [_block_data(comparison, block) for block in comparison.blocks],
    }


def _block_data(comparison: Comparison, block: Block) -> dict[str, Any]:
    grids = {name: block.means(name) * measure.scale for name, measure in block.measures.items()}
    if comparison.design:
        grids["stability"] = stabilities(block)
    metrics, intervals = _switched(comparison, block), {}
    for metric in metrics:
        if len(datasets := block.complete(metric).index) == 1:
            found = (score_interval(block, datasets[0], selector, metric) for selector in block.selectors)
            scale = block.measures[metric].scale
            intervals[metric] = [ends and rounded(end * scale for end in ends) for ends in found]
    return {
        "kind": block.kind,
        "model": block.classifier,
        "k": block.k,
        "metrics": metrics,
        "datasets": block.datasets,
        "means": {name: list(map(rounded, grid.to_numpy().tolist())) for name, grid in grids.items()},
        "intervals": intervals,
    }
