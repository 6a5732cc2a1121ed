"""A paragraph for a paper's methods section, as plain text and as LaTeX with citations."""

import re
from collections.abc import Iterator

from fsbench.report.analysis.blocks import lead_metric
from fsbench.report.analysis.comparison import Comparison
from fsbench.report.analysis.measures import MEASURES
from fsbench.report.latex.citations import MODEL_TITLES, SELECTOR_TITLES, keys_for
from fsbench.report.latex.escape import prose
from fsbench.report.tables.details import package_of, repository_ids
from fsbench.report.text.phrases import counted, joined, printable
from fsbench.store.records import DatasetRecord, Design, MethodRecord

_ALL = 10**6  # no list here is cut short
# A citation's place in the text. Users' names are made printable, so none can hold these marks.
_CITATION = re.compile("\x02(.*?)\x03")


class Methods:
    def __init__(self, comparison: Comparison) -> None:
        design = comparison.design
        assert design
        records = [record for record in design.datasets if not record.error]
        self._text = " ".join(
            [
                *_methods(comparison, design),
                *_sizes(comparison),
                *_protocol(comparison, design, records),
                *_metrics(comparison, records),
                *_tests(comparison, records),
                *_provenance(design, records),
            ]
        )

    @property
    def topics(self) -> list[str]:
        """What is cited."""
        return _CITATION.findall(self._text)

    def as_text(self) -> str:
        return printable(_CITATION.sub("", self._text))

    def as_latex(self) -> str:
        parts = _CITATION.split(self._text)
        parts[::2] = map(prose, parts[::2])
        parts[1::2] = (f"~\\cite{{{','.join(keys)}}}" if keys else "" for keys in map(keys_for, parts[1::2]))
        return "".join(parts)


def _cite(topic: str) -> str:
    return f"\x02{printable(topic)}\x03"


def _named(method: MethodRecord, titles: dict[str, str], topic: str, details: list[str]) -> str:
    title = titles.get(method.name)
    if title is None:
        source = [method.name] if method.name != method.label else []
        title, details = method.label, [*source, *filter(None, [package_of(method)]), *details]
    elif method.label.casefold() != title.casefold():
        details = [method.label, *details]
    brackets = f" ({'; '.join(details)})" if details else ""
    return printable(title) + _cite(topic) + printable(brackets)


def _methods(comparison: Comparison, design: Design) -> Iterator[str]:
    most: dict[str, int] = {}
    for block in comparison.blocks:
        for (_, selector), entry in block.entries.items():
            if spent := [int(result.trace[-1][0]) for result in entry.results if result.trace]:
                most[selector] = max(most.get(selector, 0), *spent)
    selectors = [
        _named(m, SELECTOR_TITLES, m.name, _settings(m, most.get(m.label))) for m in design.selectors
    ]
    yield f"We compared {joined(selectors, _ALL)}."
    models = []
    for model in design.classifiers:
        details = [f"k = {model.parameters['neighbors']}"] if "neighbors" in model.parameters else []
        models.append(_named(model, MODEL_TITLES, f"model:{model.name}", details))
    yield f"Subsets were scored by {joined(models, _ALL)}."
    if most:
        yield "An evaluation is one subset proposed by a search, whether or not it was proposed before."
    if printed := [s for s in comparison.selectors if s not in {method.label for method in design.selectors}]:
        yield f"The figures for {printable(joined(printed, _ALL))} were not computed here."


def _settings(method: MethodRecord, proposals: int | None) -> list[str]:
    own, search = method.parameters, []
    if "population" in own:
        search.append(f"population {own['population']}")
    if isinstance(own.get("iterations"), int):
        search.append(
            ("at most " if own.get("evaluations") else "") + counted(own["iterations"], "iteration")
        )
    if isinstance(budget := proposals or own.get("evaluations"), int):
        search.append(f"up to {counted(budget, 'evaluation')}")
    if own.get("size_penalty"):
        search.append(f"size penalty {own['size_penalty']}")
    if method.judge:
        search.append(f"optimising {method.judge}")
    size = [_size(str(own["k"]))] if own.get("k") is not None else []
    return [", ".join(size + search)] if size or search else []


def _size(k: str) -> str:
    if k.startswith("same_as:"):
        return f"as many features as {k.removeprefix('same_as:')} kept on the same split"
    return {"auto": "k chosen on the inner folds", "free": "any number of features"}.get(k, f"k = {k}")


def _sizes(comparison: Comparison) -> Iterator[str]:
    by_dataset: dict[str, dict[str, None]] = {}
    for block in comparison.blocks:
        for dataset, k in block.own_k.items():
            if k and not comparison.records[dataset].error:
                by_dataset.setdefault(dataset, {})[_size(k)] = None
    groups: dict[str, list[str]] = {}
    for dataset, sizes in by_dataset.items():
        groups.setdefault(joined(sizes, _ALL), []).append(dataset)
    if groups:
        yield f"Selectors that take a subset size k were run with {_by_group(groups)}."


def _by_group(groups: dict[str, list[str]]) -> str:
    """What held for all datasets, or else for which."""
    parts = (
        list(groups)
        if len(groups) == 1
        else [f"{what} on {joined(own, _ALL)}" for what, own in groups.items()]
    )
    return printable("; ".join(parts))


def _protocol(comparison: Comparison, design: Design, records: list[DatasetRecord]) -> Iterator[str]:
    settings, groups = design.settings, dict[str, list[str]]()
    for record in records:
        groups.setdefault(_splits(record), []).append(record.name)
    yield (
        f"We used {counted(len(records), 'dataset')} and {_by_group(groups) or 'no splits'}, "
        f"with the same splits for every selector (seed {settings['seed']})."
    )
    if (runs := max((e.n_runs for b in comparison.blocks for e in b.entries.values()), default=1)) > 1:
        yield f"Each stochastic selector was run {runs} times on every split."
    if comparison.optimistic:
        yield "Selection saw all rows, test rows included, so the scores are optimistic."
    else:
        yield "Imputation, scaling, binning and selection were fitted on each split's training rows alone."
    optimised = dict.fromkeys(MEASURES[lead_metric(design, record.task)].title for record in records)
    inner = f"{settings['inner_folds']} inner folds and {joined(optimised, last='or')}"
    yield f"Any search or choice of size used {inner}."
    if settings["categorical_as"] == "codes":
        yield "Categorical features were coded as numbers."
    for sentence, concerned in (
        ("Rows were weighted, in fitting and in scoring, on", [r.name for r in records if r.weighted]),
        ("Some named features were kept in every subset on", [r.name for r in records if r.always_keep]),
        ("Decoy features were added to", [f"{r.name} ({len(r.decoys)})" for r in records if r.decoys]),
    ):
        if concerned:
            yield f"{sentence} {printable(joined(concerned, _ALL))}."


def _splits(record: DatasetRecord) -> str:
    cv = record.cv
    stratified = "stratified " if record.classes else ""
    if "train_rows" in cv:
        first = "earliest" if record.timed else "first"
        kind = f"a fixed split that trains on the {first} {cv['train_rows']} rows"
    elif "folds" in cv and record.timed:
        kind = f"forward validation over {cv['folds']} periods, each tested after training on its past"
    elif "folds" in cv:
        kind = f"{stratified}{cv['folds']}-fold cross-validation"
    elif "test_fraction" in cv:
        share = f"{100 * cv['test_fraction']:g} per cent"
        kind = f"a hold-out of the latest {share}" if record.timed else f"a {stratified}hold-out of {share}"
    else:
        kind = "leave-one-group-out cross-validation"
    if record.grouped:
        kind += " with groups kept whole"
    return kind if cv["repeats"] == 1 else f"{cv['repeats']} repeats of {kind}"


def _metrics(comparison: Comparison, records: list[DatasetRecord]) -> Iterator[str]:
    if any(record.classes for record in records):
        yield f"F-measure is macro F1, and AUC is Hand and Till's{_cite('auc')}."
    names = {method.name for method in comparison.design.selectors} if comparison.design else set()
    if "relieff" in names and not all(record.classes for record in records):
        yield f"For a quantity, ReliefF takes its regression form{_cite('rrelieff')}."
    yield f"Stability is Nogueira's index{_cite('stability')}."
    if "hypervolume" in comparison.measures:
        yield (
            f"A search's front holds its subsets that are non-dominated in training. Hypervolume"
            f"{_cite('hypervolume')} is measured in error and share of features, up to (1, 1), and inverted "
            "generational distance from the best front of all selectors and runs on the split."
        )


def _tests(comparison: Comparison, records: list[DatasetRecord]) -> Iterator[str]:
    if len(records) > 1:
        yield (
            f"Across datasets{_cite('across')} we used paired t-tests, Friedman's test with Iman and "
            f"Davenport's statistic{_cite('friedman')} and post-hoc tests against "
            f"{printable(comparison.reference)}, and Wilcoxon's signed-rank test."
        )
    entries = [entry for block in comparison.blocks for entry in block.entries.values()]
    if any(entry.test_share and not entry.has_one_split for entry in entries):
        yield (
            f"Within a dataset we used Nadeau and Bengio's corrected t-test{_cite('corrected')} "
            f"and the Bayesian correlated t-test{_cite('bayesian')}."
        )
    if any(block.has_runs for block in comparison.blocks):
        yield (
            "Runs were compared by Wilcoxon's rank-sum test, or by the signed-rank test against a "
            "deterministic selector; they share their splits, so this measures the searches' own randomness."
        )
    yield f"Multiple comparisons were adjusted by Holm's method{_cite('holm')}, at the 5 per cent level."


def _provenance(design: Design, records: list[DatasetRecord]) -> Iterator[str]:
    identities = (f"{r.name} ({', '.join([*repository_ids(r), r.checksum[:12]])})" for r in records)
    yield f"Data, with the start of each SHA-256: {printable('; '.join(identities))}."
    yield f"Software: {', '.join(f'{name} {version}' for name, version in design.versions.items())}."
    earlier = (
        pair for own in design.earlier_versions for pair in own.items() if pair not in design.versions.items()
    )
    if others := dict.fromkeys(f"{name} {version}" for name, version in earlier):
        yield f"Some results were computed with {joined(others, _ALL)}."
