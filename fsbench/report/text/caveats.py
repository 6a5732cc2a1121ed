"""What a reader must know before trusting the figures."""

from collections.abc import Iterator

import numpy as np

from fsbench.report.analysis.comparison import Block, Comparison
from fsbench.report.analysis.scores import repeats_same_folds
from fsbench.report.tables.details import proposals, searches_on
from fsbench.report.text.phrases import joined
from fsbench.stats.significance import LEVEL, least_p_over_runs

_EQUAL_BUDGETS = 1.02  # the most that two searches' proposals may differ by


def cautions(comparison: Comparison) -> list[str]:
    found, records = [], comparison.records.values()
    if comparison.optimistic:
        found.append("These figures are optimistic: selection saw the test rows (`selection_sees: all`).")
    if absent := [record.name for record in records if record.error]:
        found.append(f"Missing, and left out of every mean and test: {joined(absent, 40)}.")
    if any(block.kind for block in comparison.blocks):
        found.append("Classes and quantities have unlike metrics, so they are compared apart.")
    if len({(block.classifier, block.k) for block in comparison.blocks}) > len(
        {b.kind for b in comparison.blocks}
    ):
        found.append("Each model and k is judged apart. Picking the best of them afterwards is optimistic.")
    if same := [r.name for r in records if repeats_same_folds(r) and r.cv.get("repeats", 1) > 1]:
        found.append(
            f"On {joined(same)} every repeat has the same folds, and changes only the seed. "
            "Repeats are averaged there, and do not count as further splits."
        )
    budgets = next(filter(None, map(_unequal_budgets, comparison.blocks)), None)
    runs = next(
        filter(None, (_too_few_runs(block, comparison.reference) for block in comparison.blocks)), None
    )
    return [*found, *filter(None, [budgets, runs]), *comparison.remarks]


def _too_few_runs(block: Block, reference: str) -> str | None:
    """Where even the clearest difference could not be significant, a ≈ says nothing."""
    for dataset in block.datasets if block.has_runs else []:
        runs = {selector: entry.n_runs for selector, entry in block.entries_on(dataset).items()}
        theirs = runs.pop(reference, 0)
        least = {s: least_p_over_runs(own, theirs) for s, own in runs.items() if theirs and own * theirs > 1}
        if hopeless := [selector for selector, p in least.items() if p * len(least) >= LEVEL]:
            return (
                f"The runs are few for Holm's adjustment: even a clear difference between {reference} and "
                f"{joined(hopeless, 6, 'or')} may be marked ≈. Raise `runs`."
            )
    return None


def _unequal_budgets(block: Block) -> str | None:
    spent = [{s: proposals(e) for s, e in searches_on(block, dataset).items()} for dataset in block.datasets]
    unequal = [own for own in spent if own and max(own.values()) > _EQUAL_BUDGETS * min(own.values())]
    if not unequal:
        return None
    alike: dict[int, list[str]] = {}
    for selector in block.selectors:
        if counts := [own[selector] for own in unequal if selector in own]:
            alike.setdefault(round(np.mean(counts)), []).append(selector)
    figures = "; ".join(f"{count:,} for {joined(names, 6)}" for count, names in sorted(alike.items()))
    return (
        f"The searches had unequal budgets, so a lead may come from effort alone. Mean subsets proposed per "
        f"search ({block.title}): {figures}."
    )


def data_cautions(comparison: Comparison) -> Iterator[str]:
    """The datasets' own warnings; many are summed up in one."""
    found = [(name, text) for name, record in comparison.records.items() for text in record.warnings]
    if len(found) <= 3:
        yield from (f"{name}: {text}" for name, text in found)
    else:
        names = joined(dict.fromkeys(name for name, _ in found), 6)
        yield (
            f"There are warnings about {names}. Read them in the table Datasets, under Methods: "
            "an id, a leak or repeated data would inflate the scores."
        )
