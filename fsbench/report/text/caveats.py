"""What a reader must know before trusting the figures."""

from collections.abc import Iterator

import numpy as np

from fsbench.report.analysis.comparison import OPTIMISTIC, Block, Comparison
from fsbench.report.analysis.fitness import proposals, searches_on
from fsbench.report.analysis.measures import POOLED_R2
from fsbench.report.analysis.r2_pooling import r2_faults
from fsbench.report.analysis.scores import repeats_same_folds
from fsbench.report.text.phrases import joined
from fsbench.stats.significance import LEVEL, least_p_over_runs

_EQUAL_BUDGETS = 1.02  # the largest ratio of two searches' proposals that counts as equal


def limitations(comparison: Comparison) -> list[str]:
    """The caveats that a paper should state, without advice on how to run fsbench."""
    found = [f"These figures are {OPTIMISTIC}."] if comparison.optimistic else []
    if absent := [record.name for record in comparison.records.values() if record.error]:
        found.append(f"Missing, and left out of every mean and test: {joined(absent, 40)}.")
    budgets = next(filter(None, map(_unequal_budgets, comparison.blocks)), None)
    return [*found, *filter(None, [budgets, _unreliable_r2(comparison)])]


def cautions(comparison: Comparison) -> list[str]:
    """The limitations, and what else the person who ran the study should know."""
    found, records = limitations(comparison), comparison.records.values()
    if _unreliable_r2(comparison) and any(block.lead == "r2" for block in comparison.blocks):
        pooled = "`--metric pooled_r2` or " if POOLED_R2 in comparison.measures else ""
        found[-1] += f" Compare the selectors by {pooled}`--metric rmse` there."
    if any(block.kind for block in comparison.blocks):
        found.append("Each kind of target has its own metrics, so their scores are shown apart.")
    if comparison.is_sweep:
        found.append(
            "Picking the model or k at which a selector does best is optimistic. The standing averages over "
            "all of them."
        )
    if same := [r.name for r in records if repeats_same_folds(r) and r.cv.get("repeats", 1) > 1]:
        found.append(
            f"On {joined(same)} every repeat has the same folds, and changes only the seed. "
            "Repeats are averaged there, and do not count as further splits."
        )
    runs = next(
        filter(None, (_too_few_runs(block, comparison.reference) for block in comparison.blocks)), None
    )
    return [*found, *filter(None, [runs]), *comparison.remarks]


def _unreliable_r2(comparison: Comparison) -> str | None:
    """Said only where R², in either form, is the metric that the selectors are ranked by."""
    blocks = [block for block in comparison.blocks if block.lead in ("r2", POOLED_R2)]
    if not (faults := [f"{dataset} ({fault})" for dataset, fault in r2_faults(blocks).items()]):
        return None
    opening = "R² is a mean over test folds that"
    if blocks[0].lead == POOLED_R2:
        opening = "R² is pooled over all test predictions, because the test folds"
    return f"{opening} are too small or too unlike for a mean on {joined(faults, 4)}."


def _too_few_runs(block: Block, reference: str) -> str | None:
    """Where even the clearest difference could not be significant, the mark ≈ says nothing."""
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
        "The searches had unequal budgets, so a lead may come from the larger budget alone. Mean subsets "
        f"proposed per search ({block.title}): {figures}."
    )


def data_cautions(comparison: Comparison) -> Iterator[str]:
    """The datasets' own warnings. More than three are summed up in one sentence."""
    found = [(name, text) for name, record in comparison.records.items() for text in record.warnings]
    if len(found) <= 3:
        yield from (f"{name}: {text}" for name, text in found)
    else:
        names = joined(dict.fromkeys(name for name, _ in found), 6)
        yield (
            f"There are warnings about {names}. Read them in the table Datasets, under Methods: "
            "an id, a leak or repeated data would inflate the scores."
        )
