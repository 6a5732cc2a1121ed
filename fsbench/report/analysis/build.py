"""From stored results, printed scores or both, and the reader's choices, to a Comparison."""

from dataclasses import replace

from fsbench.errors import InputError
from fsbench.names import fold_name, match_name, suggest
from fsbench.report.analysis.blocks import KEYS, Row, applies, score_blocks, score_columns, study_blocks
from fsbench.report.analysis.comparison import Block, Comparison
from fsbench.report.analysis.measures import MEASURES
from fsbench.report.analysis.scores import Printed
from fsbench.report.analysis.view_options import PRINTED, Choices, Naming, find_name, no_such
from fsbench.report.text.phrases import joined
from fsbench.report_options import ReportOptions
from fsbench.store.records import Design, MethodRecord, Study

_CONTROLS = ("all", "random")
_OUR_METRIC = {"seconds": "total_seconds"}


def compare_study(study: Study, choices: Choices, rivals: list[Row] | None = None) -> Comparison:
    """`rivals` are printed scores, which join the study's selectors under marked names."""
    design = study.design
    published, remarks = _published(design)
    rivals, about_rivals = _rivals(rivals, design) if rivals else ([], [])
    methods = design.selectors + [MethodRecord(name, "") for name in _distinct(rivals, "method")]
    options = ReportOptions(**(design.report | choices.options))
    naming = Naming(
        methods, [r.name for r in design.datasets], [m.label for m in design.classifiers], choices
    )
    naming.apply(options)
    shown = naming.shown_study(Study(replace(design, published=published), study.results))
    selectors = list(naming.selectors.values())
    blocks = study_blocks(shown, selectors)
    for row in naming.shown_rows(rivals):
        places = [block for block in blocks if applies(row, block)]
        for block in places:
            block.printed[row["dataset"], row["method"]] = Printed(row)
        if not places:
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
        remarks=list(dict.fromkeys(remarks + about_rivals + naming.remarks)),
        design=shown.design,
    )
    return _as_chosen(comparison, choices)


def compare_scores(name: str, rows: list[Row], choices: Choices) -> Comparison:
    methods = [MethodRecord(method, "") for method in _distinct(rows, "method")]
    options = ReportOptions(**choices.options)
    naming = Naming(methods, _distinct(rows, "dataset"), _distinct(rows, "classifier"), choices)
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
        if taken := [name for name in own if name not in MEASURES and name not in directions]:
            comparison.remarks.append(f"{word} is taken as better for {joined(taken)}.")
    return _as_chosen(comparison, choices)


def _distinct(rows: list[Row], key: str) -> list[str]:
    return list(dict.fromkeys(row[key] for row in rows if row.get(key)))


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


def _as_chosen(comparison: Comparison, choices: Choices) -> Comparison:
    known = list(dict.fromkeys(name for block in comparison.blocks for name in block.measures))
    lead = choices.lead and match_name(choices.lead, known)
    if choices.lead is not None and not lead:
        raise InputError(no_such(choices.lead, known))
    for block in comparison.blocks:
        _style(block, lead, comparison.options)
    return replace(comparison, margin=comparison.margin if choices.margin is None else choices.margin)


def _style(block: Block, lead: str | None, options: ReportOptions) -> None:
    block.measures = {name: measure.styled(options) for name, measure in block.measures.items()}
    if lead in block.measures:
        block.lead = lead


def _matched(rows: list[Row], key: str, known: list[str]) -> tuple[list[Row], list[str]]:
    """The rows under the study's own spelling, and the names that it does not have."""
    ours = {name: match_name(name, known) for name in _distinct(rows, key)}
    kept = [row | {key: ours.get(row.get(key, ""))} for row in rows if ours.get(row.get(key, ""), True)]
    return kept, [name for name, own in ours.items() if own is None]


def _in_our_terms(rows: list[Row], design: Design, source: str) -> tuple[list[Row], list[str]]:
    """Printed rows with the study's names for metrics, datasets and models, and remarks on the rest."""
    columns = {key: _our_column(key) for key in dict.fromkeys(key for row in rows for key in row)}
    rows = [{own: row.get(key) for key, own in columns.items() if own} for row in rows]
    rows, models = _matched(rows, "classifier", [method.label for method in design.classifiers])
    rows, _ = _matched(rows, "dataset", [record.name for record in design.datasets])
    unknown = {"columns": [key for key, own in columns.items() if not own], "models": models}
    return rows, [
        f"The study has nothing like these {kind} of {source}, which are left out: {joined(names)}."
        for kind, names in unknown.items()
        if names
    ]


def _our_column(key: str) -> str | None:
    if key in KEYS:
        return key
    stem = key.removesuffix("_sd")
    metric = _OUR_METRIC.get(stem) or match_name(stem, MEASURES)
    return metric and metric + key.removeprefix(stem)


def _published(design: Design) -> tuple[list[Row], list[str]]:
    rows, remarks = _in_our_terms(design.published, design, "`published`")
    if design.published and not rows:
        remarks.append("No row of `published` names a dataset of the study, so none is shown.")
    rows, strangers = _matched(rows, "method", [method.label for method in design.selectors])
    if strangers:
        remarks.append(
            f"No selector's label matches {joined(strangers, 40)} in `published`. To show their numbers "
            "beside the study's, give the file to `fsbench report DIR --scores`."
        )
    return rows, remarks


def _rivals(printed: list[Row], design: Design) -> tuple[list[Row], list[str]]:
    rows, remarks = _in_our_terms(printed, design, "the printed scores")
    names = [record.name for record in design.datasets]
    if not rows:
        raise InputError(
            "No row of the scores names a dataset and model of the study. "
            f'The first names "{printed[0]["dataset"]}". {suggest(printed[0]["dataset"], names)}'
        )
    if not (metrics := score_columns(rows)):
        raise InputError(
            f"The scores have none of the study's metrics. {suggest(score_columns(printed)[0], MEASURES)}"
        )
    for metric in (metric for metric in metrics if metric in MEASURES):
        if (most := max(row[metric] or 0 for row in rows)) > MEASURES[metric].bounds[1]:
            raise InputError(
                f"The scores give {most:g} for `{metric}`. Write it as a share, not in per cent."
            )
    if strangers := [name for name in _distinct(printed, "dataset") if not match_name(name, names)]:
        remarks.append(f"The study lacks these datasets of the printed scores: {joined(strangers)}.")
    remarks.append(
        f"Selectors marked{PRINTED} were not run here. Their numbers come from other splits and machines, "
        "so they join only the means, ranks and tests across datasets, which are rough for them."
    )
    return [row | {"method": row["method"] + PRINTED} for row in rows], remarks
