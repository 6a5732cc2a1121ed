"""A study's page, in the order of the reader's questions."""

from typing import TYPE_CHECKING

from fsbench.outputs import Files
from fsbench.report.analysis.comparison import Block, Comparison
from fsbench.report.analysis.measures import FRONT_METRICS
from fsbench.report.analysis.standing import Standing
from fsbench.report.figures.chart import Chart
from fsbench.report.html.by_metric import MetricViews, switched_metrics
from fsbench.report.html.page import Answer, Downloads, Folded, Glossary, Live, Part, Passage, page_html
from fsbench.report.html.study_data import study_data
from fsbench.report.tables.scores import file_name
from fsbench.report.tables.table import Table
from fsbench.report.text.caveats import cautions, data_cautions
from fsbench.report.text.standing import standing_verdict
from fsbench.report.text.verdict import verdict

if TYPE_CHECKING:
    from fsbench.report.figures.registry import Drawn

_LIVE = {
    "scores": (
        "Mean scores",
        "The best is at the top. A dashed line marks all features, a bar is a 95% interval, and † marks a "
        "selector that chose its own subset size.",
    ),
    "critical_difference": ("Critical differences", "Mean ranks over the datasets."),
    "heat_map": ("Scores per dataset", "Darker cells are farther from the dataset's best."),
    "size": ("Score against size", "Points further left keep fewer features."),
    "time": ("Score against time", "Points further left are quicker."),
    "against_k": (
        "Score against k",
        "A dashed line is a selector that k does not apply to. Picking the best k from these curves is "
        "optimistic.",
    ),
    "stability": ("Score against stability", "Points further right are more stable."),
}
_TERMS = {
    "Split": "One division into training and test rows. Selection is repeated on each split.",
    "95% interval": (
        "The confidence interval of a mean over splits, with Nadeau and Bengio's correction, since splits "
        "share rows. For a mean rank it is a t-interval over datasets."
    ),
    "Stability": (
        "How alike a selector's subsets are across splits: 1 if always the same, 0 if no more alike than "
        "random subsets. Splits share most of their training rows, so a selector repeats even its chance "
        "findings: on pure noise, 10-fold cross-validation gives about 0.47. Compare selectors with each "
        "other, not with 0."
    ),
}
_SEARCH_TERMS = {
    "Subsets proposed": "What a budget counts, repeats included. The parameter `evaluations` caps it.",
    "Distinct subsets": "How many of the proposed subsets differed: the column `evaluations` of folds.csv.",
    "Fitness": "What a search maximised on the training rows. It is not an estimate for new rows.",
    "Band": "The shading around a curve: from the 25th to the 75th percentile, over all splits and runs.",
}
_FRONT_TERMS = {
    "Pareto front": (
        "The subsets that no other subset beats in both size and training error. Test rows play no part in "
        "choosing them."
    ),
    "Error": "1 minus the optimised score. A loss is divided by the loss of predicting with no feature.",
}
_RUN_TERMS = {"Run": "A repetition of a stochastic selector on the same split, from another seed."}


def study_page(
    standing: Standing,
    tables: dict[str, Table],
    charts: dict[Block, dict[str, Chart]],
    figures: list["Drawn"],
    files: Files,
) -> str:
    comparison, views = standing.comparison, MetricViews(standing)
    items = _Items(comparison, views.tables(tables), views.charts(charts), figures)
    metrics = (metric for block in comparison.blocks for metric in switched_metrics(comparison, block))
    scores = [file_name(comparison, metric) for metric in dict.fromkeys(metrics)]
    foremost = [f"runs_{name}" if f"runs_{name}" in tables else name for name in scores]
    parts = [
        Part(
            "Who wins, and is it significant?",
            [
                *_verdicts(comparison, views),
                *items.open(*(["standing"] if comparison.is_sweep else []), "summary"),
                *items.live("scores", "critical_difference"),
                *items.folded("standing", "friedman", "post_hoc", "pairwise", "t_tests"),
                *views.remarks(),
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
                *items.folded("runs_fitness", "fitness", "tuned"),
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
    return page_html(comparison.name, parts, warnings, files, study_data(comparison, views.standings))


def _verdicts(comparison: Comparison, views: MetricViews) -> list[Answer]:
    overall = [
        Answer("Over the whole study", standing_verdict(standing), views.scope(metric))
        for metric, standing in views.standings.items()
        if comparison.is_sweep
    ]
    return overall + [
        Answer(block.title, verdict(comparison, block, metric), comparison.scope(block, metric))
        for block in comparison.blocks
        for metric in switched_metrics(comparison, block)
    ]


class _Items:
    """Hands out each table once, and only the tables and charts that the study has."""

    def __init__(
        self,
        comparison: Comparison,
        tables: dict[str, Table],
        charts: dict[str, list[Chart]],
        figures: list["Drawn"],
    ) -> None:
        self._comparison, self._charts, self._figures = comparison, charts, figures
        self._tables = {name: table for name, table in tables.items() if table.sections}

    def open(self, *names: str) -> list[Table]:
        return [self._tables.pop(name) for name in names if name in self._tables]

    def folded(self, *names: str) -> list[Folded]:
        return list(map(Folded, self.open(*names)))

    def rest(self) -> list[Folded]:
        return self.folded(*self._tables)

    def charts(self, *kinds: str) -> list[Chart]:
        return [chart for kind in kinds for chart in self._charts.get(kind, [])]

    def live(self, *kinds: str) -> list[Live]:
        shown = [kind for kind in kinds if self._comparison.design or kind != "stability"]
        return [Live(kind, *_LIVE[kind], self._files_of(kind)) for kind in shown]

    def _files_of(self, kind: str) -> list[tuple[str, dict[str, str]]]:
        figures = (figure for figure in self._figures if figure.kind == kind)
        return [(own.name, self._comparison.scope(own.blocks, own.blocks[0].lead)) for own in figures]


def _methods(comparison: Comparison) -> list[Passage | Glossary]:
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
    return [Passage("Methods", ["methods.txt", "methods.tex"]), Glossary("Terms", terms), references]
