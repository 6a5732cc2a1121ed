"""The sentences of a methods section on data, splits and rules."""

from collections.abc import Callable, Iterator

from fsbench.report.analysis.blocks import lead_metric
from fsbench.report.analysis.comparison import Comparison
from fsbench.report.analysis.measures import study_measures
from fsbench.report.latex.citations import cite, dataset_topic
from fsbench.report.text.method_names import size_phrase
from fsbench.report.text.phrases import counted, joined, listed_in_full, printable
from fsbench.report.text.targets import stratification
from fsbench.store.records import DatasetRecord, Design


def protocol(comparison: Comparison, design: Design, records: list[DatasetRecord]) -> Iterator[str]:
    settings = design.settings
    names = (printable(record.name) + cite(dataset_topic(record)) for record in records)
    yield f"We used {counted(len(records), 'dataset')}: {listed_in_full(names) or 'none could be loaded'}."
    if records:
        yield f"Scores come from {_per_dataset(records, _splits)}."
        yield f"All selectors had the same splits (seed {settings['seed']})."
    yield from _left_out(comparison, design, records)
    if (runs := max((e.n_runs for b in comparison.blocks for e in b.entries.values()), default=1)) > 1:
        yield f"Each stochastic selector was run {runs} times on every split."
    if comparison.optimistic:
        yield "Selection saw all rows, test rows included, so the scores are optimistic."
    else:
        yield "Imputation, scaling, binning and selection were fitted on each split's training rows alone."
    yield from _sizes(comparison, records)
    yield from _inner_folds(comparison, design, records)
    if ruled := [record for record in records if record.rules]:
        rules = _per_dataset(ruled, _rules, name_always=len(ruled) < len(records))
        yield f"Every selector was held to these rules, measured on the training rows: {rules}."
    if settings["categorical_as"] == "codes":
        yield "Categorical features were coded as numbers."
    for sentence, concerned in (
        ("Rows were weighted, in fitting and in scoring, on", [r.name for r in records if r.weighted]),
        ("Some named features were kept in every subset on", [r.name for r in records if r.always_keep]),
        ("Decoy features were added to", [f"{r.name} ({len(r.decoys)})" for r in records if r.decoys]),
    ):
        if concerned:
            yield f"{sentence} {printable(listed_in_full(concerned))}."


def _left_out(comparison: Comparison, design: Design, records: list[DatasetRecord]) -> Iterator[str]:
    """The selectors that cannot take some datasets, or that a merged folder did not run on them."""
    planned = {pair for block in comparison.blocks for pair in (*block.entries, *block.shortfalls)}
    groups: dict[tuple[str, ...], list[str]] = {}
    for method in design.selectors:
        if datasets := tuple(r.name for r in records if (r.name, method.label) not in planned):
            groups.setdefault(datasets, []).append(method.label)
    for datasets, selectors in groups.items():
        names, places = (joined(own, len(own), "or") for own in (selectors, datasets))
        yield printable(f"We did not run {names} on {places}.")


def _per_dataset(
    records: list[DatasetRecord], describe: Callable[[DatasetRecord], str], name_always: bool = False
) -> str:
    """The description that holds for all the datasets, or else each description with its datasets."""
    groups: dict[str, list[str]] = {}
    for record in records:
        groups.setdefault(describe(record), []).append(record.name)
    if len(groups) == 1 and not name_always:
        return printable(next(iter(groups)))
    places = {what: listed_in_full(names) for what, names in groups.items()}
    commonest = max(groups, key=lambda what: len(groups[what]))
    if len(groups[commonest]) > 3 and not name_always:
        del places[commonest]
        places[commonest] = "the other datasets"
    return printable("; ".join(f"{what} on {where}" for what, where in places.items()))


def _sizes(comparison: Comparison, records: list[DatasetRecord]) -> Iterator[str]:
    sizes: dict[str, dict[str, None]] = {}
    for block in comparison.blocks:
        for dataset, k in block.own_k.items():
            if k:
                sizes.setdefault(dataset, {})[k] = None

    def describe(record: DatasetRecord) -> str:
        own = list(sizes[record.name])
        if all(k[0].isdigit() for k in own):
            return f"k = {listed_in_full(own)}"
        return listed_in_full(map(size_phrase, own))

    if sized := [record for record in records if record.name in sizes]:
        yield f"Selectors that take a subset size k were run with {_per_dataset(sized, describe)}."
    own_size = set().union(*(block.own_size for block in comparison.blocks)) - {comparison.control("all")}
    if sized and own_size:
        names = listed_in_full(selector for selector in comparison.selectors if selector in own_size)
        yield f"These values of k do not apply to {printable(names)}."
    if capped := [r.name for r in sized if any(_is_capped(k, r) for k in sizes[r.name])]:
        yield f"On {printable(listed_in_full(capped))}, k was capped at the number of features."


def _is_capped(k: str, record: DatasetRecord) -> bool:
    return k.isdigit() and int(k) > len(record.feature_names) - len(record.always_keep)


def _inner_folds(comparison: Comparison, design: Design, records: list[DatasetRecord]) -> Iterator[str]:
    """The folds that were really drawn, which a dataset with few rows or groups limits."""
    measures = study_measures(design)
    # Stores of earlier releases record neither the folds drawn nor the metrics measured.
    if not (records := [record for record in records if record.inner_folds or not record.metrics]):
        return

    def describe(record: DatasetRecord) -> str:
        counts = sorted({*record.inner_folds[:1], *record.inner_folds[-1:]})
        folds = " to ".join(map(str, counts)) or f"at most {design.settings['inner_folds']}"
        rows = "the same splits that score them" if comparison.optimistic else f"{folds} inner folds"
        return f"{measures[lead_metric(design, record)].title} over {rows}"

    yield f"Selectors that score subsets with a model optimised {_per_dataset(records, describe)}."


def _rules(record: DatasetRecord) -> str:
    rules, phrases = record.rules, []
    if "max_k" in rules:
        phrases.append(f"at most {counted(rules['max_k'], 'feature')}")
    if "max_correlation" in rules:
        phrases.append(
            f"no two features associated above {rules['max_correlation']:g} (absolute Spearman correlation, "
            "correlation ratio or Cramér's V)"
        )
    if groups := rules.get("column_groups"):
        phrases.append(f"{counted(len(groups), 'column group')}, each kept or dropped whole and counted once")
    return listed_in_full(phrases)


def _splits(record: DatasetRecord) -> str:
    kind = _given_splits(record) or _drawn_splits(record)
    return kind if record.cv["repeats"] == 1 else f"{record.cv['repeats']} repeats of {kind}"


def _given_splits(record: DatasetRecord) -> str | None:
    """The splits that the user supplied, of which fsbench cannot say that they keep groups or time order."""
    cv = record.cv
    if "column" in cv:
        return f'the {counted(cv["folds"], "fold")} given by the column "{cv["column"]}"'
    if not ("import" in cv or "pairs" in cv):
        return None
    source, count = cv.get("description") or cv.get("import"), cv.get("folds") or cv["pairs"]
    kind = f"{counted(count, 'split')} by `{source}`" if source else counted(count, "given split")
    if record.test_overlap:
        kind += f", in which two test sets share {record.test_overlap:.0%} of their rows on average"
    return kind


def _drawn_splits(record: DatasetRecord) -> str:
    cv, stratified = record.cv, stratification(record)
    if "train_rows" in cv:
        first = "earliest" if record.timed else "first"
        return f"a fixed split that trains on the {first} {cv['train_rows']} rows"
    if "folds" in cv and record.timed:
        kind = f"forward validation over {cv['folds']} periods, each tested after training on its past"
    elif "folds" in cv:
        kind = f"{stratified}{cv['folds']}-fold cross-validation"
    elif "test_fraction" in cv:
        share = f"{100 * cv['test_fraction']:g} per cent"
        kind = (
            f"one hold-out of the latest {share}" if record.timed else f"one {stratified}hold-out of {share}"
        )
    else:
        return "leave-one-group-out cross-validation"
    return f"{kind} with groups kept whole" if record.grouped else kind
