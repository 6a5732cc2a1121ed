"""The result of one block in plain sentences, claiming no more than the tests support."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from fsbench.report.analysis.comparison import Block, Comparison
from fsbench.report.analysis.measures import RANK
from fsbench.report.analysis.pairwise import Contrast, across_datasets, beaten, over_runs, within_dataset
from fsbench.report.analysis.scores import known
from fsbench.report.tables.scores import RUNS_NOTE, best_of
from fsbench.report.tables.table import shortfall_note
from fsbench.report.text.phrases import counted, in_quotes, joined, p_value
from fsbench.stats.post_hoc import datasets_for_wilcoxon
from fsbench.stats.significance import LEVEL, friedman

_CONTROLS = {"all": "keeping all features", "random": "a random subset"}
_MOST_NAMED = 6  # selectors in a list within a sentence


def verdict(comparison: Comparison, block: Block, metric: str) -> list[str]:
    sentences = headline(comparison, block, metric)
    if block.complete(metric).shape[1] > 1 and (order := contenders(comparison, block, metric)):
        sentences += [
            *significance(comparison, block, metric),
            *_absent_controls(comparison),
            *_cost(comparison, block, metric, order),
            *_decoys(block, order[0]),
        ]
    return sentences + incomplete(block)


def headline(comparison: Comparison, block: Block, metric: str) -> list[str]:
    """Which selector has the best mean, and which is the runner-up."""
    scores, measure = block.pooled(metric)
    if not (order := contenders(comparison, block, metric)):
        return [f"No dataset has {measure.title} for every selector, so nothing can be compared."]
    means, baseline = scores.mean(), comparison.control("all")
    leaders = order[: sum(best_of(means[order].tolist(), measure.direction))]
    place = f"on {scores.index[0]}" if len(scores) == 1 else f"over {len(scores)} datasets"
    figure = f"mean {measure.title} {place}: {measure.in_prose(means[order[0]])}"
    if len(means) == 1:
        return [f"{in_quotes(order[0])} has no rival here. Its {figure}."]
    if baseline in means.index and baseline not in leaders:
        figure += f", against {measure.in_prose(means[baseline])} with all features"
    opening = f"{have_or_share(leaders)} the best {figure}."
    sentences = [opening]
    if len(leaders) == 1 and len(order) > 1:
        best, second = order[:2]
        sentences.append(f"The runner-up is {in_quotes(second)}, at {measure.in_prose(means[second])}.")
        sentences += datasets_won(
            best, second, measure.direction * (scores[best] - scores[second]).to_numpy()
        )
    sentences += _own_sizes(block, metric, [s for s in order[: max(len(leaders), 2)] if s != baseline])
    return [*sentences, *_best_rank(block, metric, order)]


def datasets_won(first: str, second: str, gains: np.ndarray) -> list[str]:
    """From the first selector's gain over the second on each dataset."""
    signs = np.sign(known(gains).round(12)).tolist()
    if len(signs) < 2 or not any(signs):
        return []
    return [
        f"{in_quotes(first)} is ahead of {in_quotes(second)} on {signs.count(1)} of {len(signs)} datasets, "
        f"and behind on {signs.count(-1)}."
    ]


def have_or_share(leaders: list[str]) -> str:
    return f"{joined(map(in_quotes, leaders))} {'has' if len(leaders) == 1 else 'share'}"


def significance(comparison: Comparison, block: Block, metric: str) -> list[str]:
    """Which of the best selector's leads are significant."""
    if block.complete(metric).shape[1] < 2 or not (order := contenders(comparison, block, metric)):
        return []
    return [
        *_significance(comparison, block, metric, order),
        *_over_runs(comparison, block, metric, order[0]),
    ]


def pair_tests(block: Block, metric: str) -> tuple[list[Contrast], str]:
    """The tests of all pairs that a verdict rests on, and their name: within the dataset if there is one."""
    datasets = block.complete(metric).index
    if len(datasets) == 1 and block.entries_on(datasets[0]):
        return within_dataset(block, datasets[0], metric, None), "corrected t-test"
    return across_datasets(block, metric), "Wilcoxon's test"


def contenders(comparison: Comparison, block: Block, metric: str) -> list[str]:
    """By mean score, best first. Keeping all features is the baseline, and does not compete."""
    scores, measure = block.pooled(metric)
    if not len(scores):
        return []
    order = list(scores.columns[np.argsort(-measure.direction * scores.mean().round(12), kind="stable")])
    return [selector for selector in order if comparison.controls.get(selector) != "all"] or order


def _own_sizes(block: Block, metric: str, selectors: list[str]) -> Iterator[str]:
    if not block.k or block.k in ("auto", "free") or block.k.startswith("same_as:"):
        return
    for selector in (selector for selector in selectors if selector in block.own_size):
        size = block.means("n_selected").loc[block.complete(metric).index, selector].mean()
        yield f"{in_quotes(selector)} is not held to {block.size}: it kept {size:.1f} features on average."


def _best_rank(block: Block, metric: str, order: list[str]) -> Iterator[str]:
    """A few datasets can decide a mean, so the reader is told where the ranks disagree with it."""
    places = block.mean_ranks(metric)[order]
    if places.min() < places.iloc[0] - 0.005:
        yield (
            f"By mean rank, {in_quotes(places.idxmin())} is ahead of {in_quotes(order[0])} "
            f"({RANK.text(places.min())} against {RANK.text(places.iloc[0])})."
        )


def incomplete(block: Block) -> list[str]:
    lacking = dict.fromkeys(selector for _, selector in block.shortfalls)
    notes = [f"{selector} ({shortfall_note(block, selector)})" for selector in lacking]
    return [f"Incomplete: {joined(notes)}."] if notes else []


def _significance(comparison: Comparison, block: Block, metric: str, order: list[str]) -> Iterator[str]:
    scores, (contrasts, test) = block.complete(metric), pair_tests(block, metric)
    n_tests = sum(contrast.adjusted is not None for contrast in contrasts)
    reasons = {contrast.outcome.reason for contrast in contrasts}
    if len(scores) == 1 and not (contrasts and (scores.index[0], order[0]) in block.entries):
        n_tests, reasons = 0, {"printed scores have no splits"}
    if reasons == {"identical"}:
        yield "The scores are identical."
        return
    if not n_tests:
        yield f"Significance cannot be tested ({', '.join(sorted(reasons))})."
        return
    if 1 < len(scores) < datasets_for_wilcoxon(n_tests):
        yield pairs_need(len(scores), n_tests)
        yield from _dataset_by_dataset(comparison, block, metric, order)
    else:
        winners, tested = beaten(contrasts), {selector for contrast in contrasts for selector in contrast[:2]}
        yield from against_the_rest([selector for selector in order if selector in tested], winners, test)
        yield from _against_controls(comparison, block, winners, tested)
    if scores.shape[1] > 2 and (p := friedman(scores.to_numpy())[0].p) is not None:
        finding = "differ" if p < LEVEL else "do not differ significantly"
        yield f"Taken together, the selectors' ranks {finding} (Friedman's test, {p_value(p)})."


def pairs_need(n_datasets: int, n_tests: int) -> str:
    return (
        f"No lead can be significant across {n_datasets} datasets: Wilcoxon's test with Holm's adjustment "
        f"for {counted(n_tests, 'pair')} needs at least {datasets_for_wilcoxon(n_tests)}."
    )


def against_the_rest(order: list[str], winners: set[tuple[str, str]], test: str) -> Iterator[str]:
    """Whether the first selector of `order` beats the second, and then which of the others it beats."""
    if len(order) < 2:
        return
    best, second, *others = order
    finding = "is" if (best, second) in winners else "is not"
    yield (
        f"{in_quotes(best)} {finding} significantly better than {in_quotes(second)} "
        f"({test} with Holm's adjustment, 5% level)."
    )
    below = [in_quotes(selector) for selector in others if (best, selector) in winners]
    level = [in_quotes(selector) for selector in others if (best, selector) not in winners]
    if below and not level:
        yield f"It is significantly better than {joined(below) if len(below) < 3 else 'all of the others'}."
    elif below and len(below) <= _MOST_NAMED:
        yield f"Of the other {len(others)}, it is significantly better than {joined(below)}."
    elif below:
        yield (
            f"It is significantly better than {len(below)} of the other {len(others)}, "
            f"but not than {joined(level, _MOST_NAMED, 'or')}."
        )
    elif others:
        yield "It is not significantly better than any of the others."


def _against_controls(
    comparison: Comparison, block: Block, winners: set[tuple[str, str]], tested: set[str]
) -> Iterator[str]:
    selectors = [s for s in block.selectors if s not in comparison.controls]
    for name, meaning in _CONTROLS.items():
        if (control := comparison.control(name)) in tested:
            better = joined((in_quotes(s) for s in selectors if (s, control) in winners), _MOST_NAMED)
            losers = joined((in_quotes(s) for s in selectors if (control, s) in winners), _MOST_NAMED)
            worse = f"; {losers} did significantly worse" if losers else ""
            yield f"{better or 'No selector'} did significantly better than {meaning}{worse}."


def _absent_controls(comparison: Comparison) -> Iterator[str]:
    for name, meaning in _CONTROLS.items():
        if comparison.design and comparison.control(name) is None and not comparison.options.only:
            yield f"Add the selector `{name}` to compare with {meaning}."


def _dataset_by_dataset(comparison: Comparison, block: Block, metric: str, order: list[str]) -> Iterator[str]:
    best, baseline = order[0], comparison.control("all")
    rivals = {selector: in_quotes(selector) for selector in order[1:2]}
    if baseline and baseline != best:
        rivals[baseline] = _CONTROLS["all"]
    for rival, name in rivals.items():
        families = (within_dataset(block, dataset, metric, rival) for dataset in block.complete(metric).index)
        if marks := Counter(c.mark for family in families for c in family if c.first == best and c.mark):
            yield (
                f"Within each dataset (corrected t-test), {in_quotes(best)} is significantly better than "
                f"{name} on {marks['+']} of {marks.total()}, and worse on {marks['−']}."
            )


def _over_runs(comparison: Comparison, block: Block, metric: str, best: str) -> Iterator[str]:
    if metric not in (block.lead, "hypervolume") or not block.has_runs:
        return
    reference = comparison.reference
    tests = [test for dataset in block.datasets for test in over_runs(block, dataset, metric, reference)]
    if best == reference:
        marks, subject = Counter(test.mark for test in tests), "the other selectors are"
    else:
        marks, subject = Counter(test.mark for test in tests if test.first == best), f"{in_quotes(best)} is"
    if total := marks.total() - marks[""]:
        yield (
            f"Over runs, {subject} better than {reference} in {marks['+']} of {counted(total, 'comparison')} "
            f"and worse in {marks['−']} (Wilcoxon's test per dataset). {RUNS_NOTE}"
        )


def _cost(comparison: Comparison, block: Block, metric: str, order: list[str]) -> Iterator[str]:
    clock, best = comparison.time_metric, order[0]
    if not clock or clock == metric:
        return
    times = block.means(clock).loc[block.complete(metric).index, order].mean().dropna()
    in_seconds = comparison.design and not comparison.time_reference
    unit = " s per split" if in_seconds else f" ({block.measures[clock].title})"
    if best in times:
        ends = (f"{times[selector]:.3g} ({selector})" for selector in (times.idxmin(), times.idxmax()))
        span = f"; the selectors range from {' to '.join(ends)}" if len(times) > 1 else ""
        yield f"{in_quotes(best)} took {times[best]:.3g}{unit}{span}."


def _decoys(block: Block, best: str) -> Iterator[str]:
    entries = (block.entries.get((dataset, best)) for dataset in block.datasets)
    if shares := [(entry.decoy_counts > 0).mean() for entry in entries if entry and entry.record.decoys]:
        share = sum(shares) / len(shares)
        yield f"On the datasets with decoys, {in_quotes(best)} kept a decoy in {share:.0%} of its subsets."
