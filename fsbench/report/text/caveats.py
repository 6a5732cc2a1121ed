"""What a reader must know before trusting the figures."""

from collections.abc import Iterator

import numpy as np

from fsbench.report.analysis.comparison import OPTIMISTIC, Block, Comparison
from fsbench.report.analysis.fitness import proposals, searches_on
from fsbench.report.analysis.measures import POOLED_R2
from fsbench.report.analysis.scores import repeats_same_folds
from fsbench.report.text.phrases import counted, joined
from fsbench.stats.significance import LEVEL, least_p_over_runs

_EQUAL_BUDGETS = 1.02  # the largest ratio of two searches' proposals that counts as equal
_R2_DISTORTION = 0.05  # between the mean and the pooled R²
_FEW_ROWS_FOR_R2 = 20  # in a test fold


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
    if _unreliable_r2(comparison):
        pooled = "`--metric pooled_r2` or " if POOLED_R2 in comparison.measures else ""
        found[-1] += f" Compare the selectors by {pooled}`--metric rmse` there."
    if any(block.kind for block in comparison.blocks):
        found.append("Each kind of target has its own metrics, so their scores are shown apart.")
    if comparison.is_sweep:
        found.append(
            "Picking the model or k at which a selector does best is optimistic. The standing covers all."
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
    """Each split's R² is measured against its test rows' variance, so small or unlike folds distort it."""
    blocks = [block for block in comparison.featured if "r2" in block.measures]
    found = {dataset: _r2_fault(block, dataset) for block in blocks for dataset in block.datasets}
    if not (faults := [f"{dataset} ({fault})" for dataset, fault in found.items() if fault]):
        return None
    return f"R² is a mean over test folds that are too small or too unlike for it on {joined(faults, 4)}."


def _r2_fault(block: Block, dataset: str) -> str | None:
    entries = [entry for entry in block.entries_on(dataset).values() if not entry.has_one_split]
    if not entries:
        return None
    mean, pooled = np.array([[entry.mean("r2"), entry.mean(POOLED_R2)] for entry in entries]).T
    if not np.isnan(mean + pooled).any() and np.median(abs(pooled - mean)) > _R2_DISTORTION:
        best = pooled.argmax()
        return f"a mean of {mean[best]:z.2f} where the pooled R² is {pooled[best]:z.2f}"
    n_test = round(entries[0].n_test)
    return f"{counted(n_test, 'test row')} per fold" if n_test < _FEW_ROWS_FOR_R2 else None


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
