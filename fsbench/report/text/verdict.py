"""The answer in plain sentences, claiming no more than the tests support."""

import math
from collections import Counter
from collections.abc import Iterator

from fsbench.report.analysis.comparison import Block, Comparison
from fsbench.report.analysis.pairwise import Contrast, across_datasets, over_runs, within_dataset
from fsbench.report.tables.scores import RUNS_NOTE, best_of
from fsbench.report.tables.subsets import decoy_records
from fsbench.report.tables.table import gap_note
from fsbench.report.text.phrases import counted, joined
from fsbench.stats.significance import LEVEL, friedman

_CONTROLS = {"all": "keeping all features", "random": "a random subset"}


def verdict(comparison: Comparison, block: Block, metric: str) -> list[str]:
    scores, measure = block.pooled(metric)
    if not len(scores):
        return [
            f"No dataset has {measure.title} for every selector, so nothing can be compared.",
            *_gaps(block),
        ]
    means = scores.mean()
    # Keeping everything selects nothing, so it is the yardstick and no contender.
    contenders = [s for s in means.index if comparison.controls.get(s) != "all"] or list(means.index)
    is_best = best_of(means[contenders].tolist(), measure.direction)
    leaders = [selector for selector, leads in zip(contenders, is_best, strict=True) if leads]
    best, yardstick = leaders[0], comparison.control("all")
    place = f"on {scores.index[0]}" if len(scores) == 1 else f"over {len(scores)} datasets"
    figure = f"mean {measure.title} {place}: {measure.in_prose(means[best])}"
    if len(means) == 1:
        return [f"{_quoted(best)} has no rival here. Its {figure}.", *_gaps(block)]
    if yardstick in means.index and yardstick not in leaders:
        figure += f", against {measure.in_prose(means[yardstick])} with all features"
    return [
        f"{joined(map(_quoted, leaders))} {'has' if len(leaders) == 1 else 'share'} the best {figure}.",
        *_significance(comparison, block, metric, best),
        *_over_runs(comparison, block, metric, best),
        *_cost(comparison, block, metric, best),
        *_decoys(block, best),
        *_gaps(block),
    ]


def _gaps(block: Block) -> list[str]:
    lacking = dict.fromkeys(selector for _, selector in block.gaps)
    gaps = [f"{selector} ({gap_note(block, selector)})" for selector in lacking]
    return [f"Incomplete: {joined(gaps)}."] if gaps else []


def _significance(comparison: Comparison, block: Block, metric: str, best: str) -> Iterator[str]:
    scores = block.complete(metric)
    if len(scores) == 1 and (scores.index[0], best) in block.entries:
        contrasts, test = within_dataset(block, scores.index[0], metric, None), "corrected t-test"
    else:
        contrasts, test = across_datasets(block, metric), "Wilcoxon test"
    n_tests = sum(contrast.adjusted is not None for contrast in contrasts)
    reasons = {contrast.outcome.reason for contrast in contrasts} or {"printed scores have no splits"}
    if reasons == {"identical"}:
        yield "The scores are identical."
        return
    if not n_tests:
        yield f"Significance cannot be tested ({', '.join(sorted(reasons))})."
        return
    if scores.shape[1] > 2 and (p := friedman(scores.to_numpy())[0].p) is not None:
        finding = "differ" if p < LEVEL else "do not differ significantly"
        yield f"Taken together, the selectors' ranks {finding} (Friedman's test, {_p_value(p)})."
    # The least p of n datasets is 2 / 2^n, and Holm multiplies it by the number of tests.
    needed = math.floor(math.log2(n_tests / LEVEL)) + 2
    if 1 < len(scores) < needed:
        yield (
            f"Telling which pairs differ across datasets would take {needed} of them "
            f"({test} with Holm's adjustment for {counted(n_tests, 'pair')})."
        )
        yield from _dataset_by_dataset(comparison, block, metric, best)
    else:
        yield _against_the_rest(best, contrasts, test)
        yield from _against_controls(comparison, block, contrasts)


def _p_value(p: float) -> str:
    return "p < 0.0001" if p < 1e-4 else f"p = {p:.4f}" if p < 0.1 else f"p = {p:.2f}"


def _beaten(contrasts: list[Contrast]) -> set[tuple[str, str]]:
    """(winner, loser), where the test and the means agree on which is which."""
    clear = [c for c in contrasts if c.significant and c.lean * c.gains.mean() > 0]
    return {(c.first, c.second) if c.lean > 0 else (c.second, c.first) for c in clear}


def _against_the_rest(best: str, contrasts: list[Contrast], test: str) -> str:
    others = [c.second if c.first == best else c.first for c in contrasts if best in c[:2]]
    beaten, method = _beaten(contrasts), f"({test} with Holm's adjustment, 5% level)"
    below, level = [s for s in others if (best, s) in beaten], [s for s in others if (best, s) not in beaten]
    if not below:
        return f"{_quoted(best)} is not significantly better than any other selector {method}."
    if not level:
        return f"{_quoted(best)} is significantly better than every other selector {method}."
    return (
        f"{_quoted(best)} is significantly better than {joined(below)}, "
        f"but not than {joined(level, last='or')} {method}."
    )


def _against_controls(comparison: Comparison, block: Block, contrasts: list[Contrast]) -> Iterator[str]:
    beaten, tested = _beaten(contrasts), {selector for contrast in contrasts for selector in contrast[:2]}
    selectors = [s for s in block.selectors if s not in comparison.controls]
    for name, meaning in _CONTROLS.items():
        if (control := comparison.control(name)) in tested:
            winners = joined(_quoted(s) for s in selectors if (s, control) in beaten) or "No selector"
            losers = joined(s for s in selectors if (control, s) in beaten)
            worse = f"; {losers} did significantly worse" if losers else ""
            yield f"{winners} did significantly better than {meaning}{worse}."
        elif comparison.design and control is None and not comparison.options.only:
            yield f"Add the selector `{name}` to compare with {meaning}."


def _dataset_by_dataset(comparison: Comparison, block: Block, metric: str, best: str) -> Iterator[str]:
    other = comparison.control("all") or comparison.reference
    families = (within_dataset(block, dataset, metric, other) for dataset in block.complete(metric).index)
    marks = Counter(c.mark for family in families for c in family if c.first == best and c.mark)
    if marks:
        rival = _CONTROLS["all"] if other == comparison.control("all") else other
        yield (
            f"Within each dataset (corrected t-test), {_quoted(best)} is significantly better than {rival} "
            f"on {marks['+']} of {marks.total()}, and worse on {marks['−']}."
        )


def _over_runs(comparison: Comparison, block: Block, metric: str, best: str) -> Iterator[str]:
    if not block.has_runs or metric not in (block.lead, "hypervolume"):
        return
    reference = comparison.reference
    tests = [test for dataset in block.datasets for test in over_runs(block, dataset, metric, reference)]
    if best == reference:
        marks, subject = Counter(test.mark for test in tests), "the other selectors are"
    else:
        marks, subject = Counter(test.mark for test in tests if test.first == best), f"{_quoted(best)} is"
    if total := marks.total() - marks[""]:
        yield (
            f"Over runs, {subject} better than {reference} in {marks['+']} of {counted(total, 'comparison')} "
            f"and worse in {marks['−']} (Wilcoxon test per dataset). {RUNS_NOTE}"
        )


def _cost(comparison: Comparison, block: Block, metric: str, best: str) -> Iterator[str]:
    scores, clock = block.complete(metric), comparison.time_metric
    if clock and clock != metric:
        times = block.means(clock).loc[scores.index, scores.columns].mean().dropna()
        unit = " s per split" if comparison.design else f" ({block.measures[clock].title})"
        if best in times:
            ends = (f"{times[selector]:.3g} ({selector})" for selector in (times.idxmin(), times.idxmax()))
            yield f"{_quoted(best)} took {times[best]:.3g}{unit}; the range is {' to '.join(ends)}."


def _decoys(block: Block, best: str) -> Iterator[str]:
    if fooled := [record["fooled"] for record in decoy_records(block) if record["selector"] == best]:
        yield f"{_quoted(best)} kept a decoy in {sum(fooled) / len(fooled):.0%} of its subsets."


def _quoted(selector: str) -> str:
    """A name such as `all` would read as a word at the start of a sentence."""
    return f'"{selector}"'
