"""A paper's methods section, as plain text and as LaTeX with citations."""

from collections.abc import Iterator

from fsbench.report.analysis.comparison import Comparison
from fsbench.report.analysis.measures import POOLED_R2
from fsbench.report.latex.citations import CITATION, cite, keys_for
from fsbench.report.latex.escape import prose
from fsbench.report.tables.details import repository_ids
from fsbench.report.text.method_names import departures, model_name, selector_name
from fsbench.report.text.phrases import capitalised, in_quotes, listed_in_full, printable
from fsbench.report.text.protocol import protocol
from fsbench.report.text.standing import time_note
from fsbench.report.text.targets import target_sentences
from fsbench.stats.post_hoc import TEST_TITLES
from fsbench.store.records import RELEASED_METRICS, DatasetRecord, Design, MetricRecord

# The metrics whose usual names leave their definition open.
_DEFINITIONS = {
    "f_measure": "F-measure is macro F1.",
    "auc": f"AUC is Hand and Till's{cite('auc')}.",
    "r2": "R² is computed on each test fold against that fold's own mean.",
    POOLED_R2: "Pooled R² is that of all test predictions together.",
    "c_index": f"Harrell's concordance index{cite('c_index')} counts a tie in risk as half.",
    "c_uno": (
        f"Uno's concordance index{cite('c_uno')} weights pairs by the censoring distribution of the "
        "training rows."
    ),
}


class Methods:
    """Four paragraphs: the methods, the protocol, the metrics and tests, and what reproducing them needs."""

    def __init__(self, comparison: Comparison) -> None:
        design = comparison.design
        assert design
        records = [record for record in design.datasets if not record.error]
        paragraphs = [
            [*_methods(comparison, design), *departures(design), *target_sentences(design)],
            protocol(comparison, design, records),
            [*_metrics(comparison, design), *_tests(comparison, records)],
            _provenance(design, records),
        ]
        self._paragraphs = [" ".join(sentences) for sentences in paragraphs]

    @property
    def topics(self) -> list[str]:
        """What the text cites."""
        return CITATION.findall(" ".join(self._paragraphs))

    def as_text(self) -> str:
        return "\n\n".join(printable(CITATION.sub("", paragraph)) for paragraph in self._paragraphs)

    def as_latex(self) -> str:
        return "\n\n".join(map(with_citations, self._paragraphs))


def with_citations(text: str) -> str:
    """Prose as LaTeX, with a \\cite in place of each mark that `cite` made."""
    parts = CITATION.split(text)
    parts[::2] = map(prose, parts[::2])
    parts[1::2] = (f"~\\cite{{{','.join(keys)}}}" if keys else "" for keys in map(keys_for, parts[1::2]))
    return "".join(parts)


def _methods(comparison: Comparison, design: Design) -> Iterator[str]:
    proposed: dict[str, int] = {}
    tuned = set()
    for block in comparison.blocks:
        for (_, selector), entry in block.entries.items():
            if spent := [int(result.trace[-1][0]) for result in entry.results if result.trace]:
                proposed[selector] = max(proposed.get(selector, 0), *spent)
            if entry.results[0].tuned:
                tuned.add(block.classifier)
    selectors = (selector_name(m, design, proposed.get(m.label)) for m in design.selectors)
    yield f"We compared {listed_in_full(selectors)}."
    if proposed:
        yield "An evaluation is one subset proposed by a search, whether or not it was proposed before."
    if printed := [s for s in comparison.selectors if s not in {method.label for method in design.selectors}]:
        yield f"The figures for {printable(listed_in_full(printed))} were not computed here."
    scoring = (model_name(model, design) for model in design.classifiers)
    yield f"Subsets were scored by {listed_in_full(scoring)}."
    if tuned:
        models = printable(listed_in_full(sorted(tuned)))
        yield f"The hyperparameters of {models} were tuned anew for each subset, on the training rows."


def _metrics(comparison: Comparison, design: Design) -> Iterator[str]:
    leads = dict.fromkeys(block.measures[block.lead].title for block in comparison.blocks)
    if len(leads) == 1:
        yield f"The main metric is {printable(*leads)}."
    else:
        yield f"The main metrics are {printable(listed_in_full(leads))}, according to the kind of target."
    for name in comparison.measures:
        if name in _DEFINITIONS:
            yield _DEFINITIONS[name]
        elif name in design.metrics and name not in RELEASED_METRICS:
            yield printable(_definition(design.metrics[name]))
    yield f"Stability is Nogueira's index{cite('stability')}."
    if "hypervolume" in comparison.measures:
        yield (
            "A search's Pareto front holds its subsets that are non-dominated in training. Hypervolume"
            f"{cite('hypervolume')} is measured in error and share of features, up to (1, 1), and inverted "
            "generational distance from the best Pareto front of all selectors and runs on the split."
        )
    if comparison.time_reference:
        yield printable(time_note(comparison))


def _definition(metric: MetricRecord) -> str:
    title, better = capitalised(metric.title), "higher" if metric.direction > 0 else "lower"
    if metric.source:
        return f"{title} was computed by `{metric.source}`, and {better} values are better."
    meaning = metric.meaning.partition(", for which")[0]  # the direction is stated below
    definition = f"{title} is {meaning}. " if meaning else ""
    return f"{definition}{better.capitalize()} values of {metric.title} are better."


def _tests(comparison: Comparison, records: list[DatasetRecord]) -> Iterator[str]:
    if comparison.is_sweep:
        yield "The standing is each selector's rank, averaged over subset sizes, models and datasets."
        if any(block.k and block.own_size - {comparison.control("all")} for block in comparison.blocks):
            yield "A selector with its own size is ranked against its rivals' scores at that size."
    if len(records) > 1:
        test = comparison.options.post_hoc
        diagram = "" if test == "wilcoxon" else f" The diagram of ranks uses {TEST_TITLES[test]}{cite(test)}."
        yield (
            f"Across datasets{cite('across')} we used paired t-tests, Friedman's test with Iman and "
            f"Davenport's statistic{cite('friedman')} and post-hoc tests against "
            f"{in_quotes(printable(comparison.reference))}, and Wilcoxon's signed-rank test. Intervals of "
            f"mean ranks are t-intervals over datasets.{diagram}"
        )
    entries = [entry for block in comparison.blocks for entry in block.entries.values()]
    if any(entry.test_share and not entry.has_one_split for entry in entries):
        yield (
            f"Within a dataset we used Nadeau and Bengio's corrected t-test{cite('corrected')} "
            f"and the Bayesian correlated t-test{cite('bayesian')}."
        )
    if any(block.has_runs for block in comparison.blocks):
        yield (
            "Runs were compared by Wilcoxon's rank-sum test, or by the signed-rank test against a "
            "deterministic selector; they share their splits, so this measures the searches' own randomness."
        )
    yield f"Multiple comparisons were adjusted by Holm's method{cite('holm')}, at the 5 per cent level."


def _provenance(design: Design, records: list[DatasetRecord]) -> Iterator[str]:
    identities = (f"{r.name} ({', '.join([*repository_ids(r), r.checksum[:12]])})" for r in records)
    yield f"Data, with the start of each SHA-256: {printable('; '.join(identities))}."
    yield f"Software: {', '.join(f'{name} {version}' for name, version in design.versions.items())}."
    if design.adopted_from:
        yield f"The rivals' results are those stored with fsbench for {design.adopted_from}."
    earlier = (
        pair for own in design.earlier_versions for pair in own.items() if pair not in design.versions.items()
    )
    if others := dict.fromkeys(f"{name} {version}" for name, version in earlier):
        yield f"Some results were computed with {listed_in_full(others)}."
