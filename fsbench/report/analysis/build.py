"""From stored results, outside scores or both, and the reader's choices, to a Comparison."""

from dataclasses import replace
from statistics import fmean

from fsbench.errors import InputError
from fsbench.names import fold_name, match_name
from fsbench.report.analysis.blocks import study_blocks
from fsbench.report.analysis.comparison import Block, Comparison
from fsbench.report.analysis.measures import POOLED_R2, USUAL_MEASURES, with_relative_times
from fsbench.report.analysis.outside_scores import (
    Row,
    add_row,
    distinct,
    published_rows,
    rival_rows,
    score_blocks,
    score_columns,
)
from fsbench.report.analysis.r2_pooling import should_pool
from fsbench.report.analysis.view_options import Choices, Naming, find_name, no_such
from fsbench.report.text.phrases import joined
from fsbench.report_options import ReportOptions
from fsbench.store.records import MethodRecord, Study

_CONTROLS = ("all", "random")


def compare_study(study: Study, choices: Choices, rivals: list[Row] | None = None) -> Comparison:
    """`rivals` are outside scores, which join the study's selectors under marked names."""
    design = study.design
    published, remarks = published_rows(design)
    rivals, about_rivals = rival_rows(rivals, design) if rivals else ([], [])
    methods = design.selectors + [MethodRecord(name, "") for name in distinct(rivals, "method")]
    options = ReportOptions(**(design.report | choices.options))
    naming = Naming(
        methods, [r.name for r in design.datasets], [m.label for m in design.classifiers], choices
    )
    naming.apply(options)
    shown = naming.shown_study(Study(replace(design, published=published), study.results))
    selectors = list(naming.selectors.values())
    timed_by = naming.timed_by(options.time_reference, [method.label for method in design.selectors])
    blocks = study_blocks(shown, selectors, _time_units(study, timed_by, naming) if timed_by else None)
    time_reference = timed_by and naming.selectors.get(timed_by, timed_by)
    for block in blocks if time_reference else []:
        block.measures = with_relative_times(block.measures, time_reference or "")
    for row in naming.shown_rows(rivals):
        if not add_row(row, blocks):
            about_rivals.append(
                f"The printed scores at k = {row['k']} are left out: the study has no such k."
            )
    comparison = Comparison(
        design.name,
        blocks,
        selectors,
        _reference(choices, naming, design.settings["reference"]),
        options=options,
        controls={m.label: m.name for m in shown.design.selectors if m.name in _CONTROLS},
        remarks=remarks + about_rivals,
        design=shown.design,
        time_reference=time_reference,
    )
    return _as_chosen(comparison, choices, naming)


def _time_units(study: Study, selector: str, naming: Naming) -> dict[str, float]:
    """The selector's mean selection time on each dataset, by the dataset's display name."""
    times: dict[str, list[float]] = {}
    for cell, result in study.results.items():
        if cell.selector == selector and cell.dataset in naming.datasets and result and not result.error:
            times.setdefault(naming.datasets[cell.dataset], []).append(result.select_seconds)
    return {dataset: fmean(own) for dataset, own in times.items() if any(own)}


def compare_scores(name: str, rows: list[Row], choices: Choices) -> Comparison:
    methods = [MethodRecord(method, "") for method in distinct(rows, "method")]
    options = ReportOptions(**choices.options)
    naming = Naming(methods, distinct(rows, "dataset"), distinct(rows, "classifier"), choices)
    naming.apply(options)
    directions = {
        _column(typed, rows): direction
        for names, direction in ((choices.higher, 1), (choices.lower, -1))
        for typed in names
    }
    if not (shown := naming.shown_rows(rows)):
        raise InputError("No row of the scores has all that --only names.")
    selectors = list(naming.selectors.values())
    comparison = Comparison(
        name,
        score_blocks(shown, selectors, directions),
        selectors,
        _reference(choices, naming, selectors[0]),
        options=options,
        controls={
            new: fold_name(old) for old, new in naming.selectors.items() if fold_name(old) in _CONTROLS
        },
    )
    for word, direction in (("Higher", 1), ("Lower", -1)):
        own = [m.name for m in comparison.measures.values() if m.direction == direction]
        if taken := [name for name in own if name not in USUAL_MEASURES and name not in directions]:
            comparison.remarks.append(f"{word} is taken as better for {joined(taken)}.")
    return _as_chosen(comparison, choices, naming)


def _column(typed: str, rows: list[Row]) -> str:
    if (name := match_name(typed, score_columns(rows))) is None:
        raise InputError(no_such(typed, score_columns(rows)))
    return name


def _reference(choices: Choices, naming: Naming, default: str) -> str:
    shown = list(naming.selectors.values())
    if choices.reference is None:
        return naming.selectors.get(default, shown[0])
    if own := find_name(choices.reference, naming.selectors):
        return naming.selectors[own]
    if (label := find_name(choices.reference, shown)) is None:
        raise InputError(no_such(choices.reference, shown))
    return label


def _as_chosen(comparison: Comparison, choices: Choices, naming: Naming) -> Comparison:
    known = list(dict.fromkeys(name for block in comparison.blocks for name in block.measures))
    lead = choices.lead and match_name(choices.lead, known)
    if choices.lead is not None and not lead:
        raise InputError(no_such(choices.lead, known))
    for group in [] if choices.lead else comparison.by_target():
        for block in group if should_pool(group) else []:
            block.lead = POOLED_R2 if POOLED_R2 in block.measures else block.lead
    for block in comparison.blocks:
        block.measures = {
            name: measure.styled(comparison.options) for name, measure in block.measures.items()
        }
        if lead in block.measures:
            block.lead = lead
    featured = _featured(comparison, naming)
    return replace(
        comparison,
        margin=comparison.margin if choices.margin is None else choices.margin,
        featured=featured,
        remarks=list(dict.fromkeys(comparison.remarks + naming.remarks)),
    )


def _featured(comparison: Comparison, naming: Naming) -> list[Block]:
    """Per kind of target, the block of the chosen model and k; else of the first model and the middle k.

    The default never looks at the scores, since showing the best-looking block would be optimistic.
    """
    options, blocks = comparison.options, comparison.blocks
    model = naming.shown_model(options.model, {block.classifier for block in blocks})
    k = naming.shown_k(options.k, list(dict.fromkeys(block.k for block in blocks if block.k)))
    featured = []
    for group in comparison.by_target():
        models = [block.classifier for block in group]
        sweep = [block for block in group if block.classifier == (model if model in models else models[0])]
        featured.append(next((block for block in sweep if block.k == k), sweep[(len(sweep) - 1) // 2]))
    return featured
