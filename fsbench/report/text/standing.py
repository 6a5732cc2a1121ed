"""The standing over a whole study, in sentences."""

from collections.abc import Iterator

from fsbench.report.analysis.comparison import Comparison
from fsbench.report.analysis.measures import RANK
from fsbench.report.analysis.pairwise import beaten
from fsbench.report.analysis.standing import Standing, StandingRow
from fsbench.report.text.phrases import counted, in_quotes, joined
from fsbench.report.text.verdict import against_the_rest, datasets_won, have_or_share, pairs_need
from fsbench.stats.post_hoc import datasets_for_wilcoxon


def extent(standing: Standing) -> str:
    """Such as "25 datasets, 6 sizes and 2 models"."""
    blocks = standing.comparison.blocks
    counts = {"size": len({block.k for block in blocks}), "model": len({b.classifier for b in blocks})}
    varied = (counted(count, noun) for noun, count in counts.items() if count > 1)
    return joined([counted(len(standing.datasets), "dataset"), *varied])


def time_note(comparison: Comparison) -> str:
    return f"Times are multiples of {comparison.time_reference}'s mean selection time on the same dataset."


def standing_verdict(standing: Standing) -> list[str]:
    ranked = [row for row in standing.rows if row.mean_rank is not None]
    if len(ranked) < 2:
        return ["Fewer than two selectors have results at every size and model, so there is no standing."]
    best, second = ranked[:2]
    leaders = [row.selector for row in ranked if RANK.text(row.mean_rank) == RANK.text(best.mean_rank)]
    interval = ""
    if best.rank_low is not None and len(leaders) == 1:
        interval = f" (95% interval {RANK.text(best.rank_low)} to {RANK.text(best.rank_high)})"
    opening = (
        f"Over {extent(standing)}, {have_or_share(leaders)} "
        f"the best mean rank of {len(ranked)} selectors, {RANK.text(best.mean_rank)}{interval}."
    )
    if len(leaders) == 1:
        opening += f" The runner-up is {in_quotes(second.selector)}, at {RANK.text(second.mean_rank)}."
    return [
        opening,
        *_head_to_head(standing, best, second),
        *_significance(standing, ranked),
        *_score(standing, best),
    ]


def _head_to_head(standing: Standing, best: StandingRow, second: StandingRow) -> Iterator[str]:
    first, other = (standing.selectors.index(row.selector) for row in (best, second))
    yield from datasets_won(best.selector, second.selector, standing.wins[:, first, other] - 0.5)


def _significance(standing: Standing, ranked: list[StandingRow]) -> Iterator[str]:
    n_tests = sum(contrast.adjusted is not None for contrast in standing.contrasts)
    if len(standing.datasets) < 2:
        yield "One dataset is too few to test that lead."
    elif not n_tests:
        yield "On every dataset, each selector wins as often as it loses."
    elif len(standing.datasets) < datasets_for_wilcoxon(n_tests):
        yield pairs_need(len(standing.datasets), n_tests)
    else:
        order = [row.selector for row in ranked]
        yield from against_the_rest(order, beaten(standing.contrasts), "Wilcoxon's test")


def _score(standing: Standing, best: StandingRow) -> Iterator[str]:
    figures = []
    for name, measure in standing.measures.items():
        if name in best.scores:
            figures.append(f"a mean {measure.title} of {measure.in_prose(best.scores[name])}")
            if standing.baseline and name in standing.baseline.scores:
                figures[-1] += f" (all features: {measure.in_prose(standing.baseline.scores[name])})"
    size = "" if best.size is None else f", with {best.size:.1f} features on average"
    yield f"{in_quotes(best.selector)} reaches {joined(figures)}{size}."
    if best.outside_sweep:
        yield (
            "It chose its own subset size, mostly outside the sizes at which its rivals were run, so its "
            "rank rests on rough estimates of their scores at that size."
        )
    elif best.own_size:
        yield "It chose its own subset size, and was compared with its rivals at that size."


def stability_and_time(standing: Standing) -> list[str]:
    """How the best-ranked selector compares with the most stable selector and with the quickest."""
    comparison, sentences = standing.comparison, []
    rows = [r for r in standing.rows if r.mean_rank is not None and r.selector not in comparison.controls]
    if len(stable := {row.selector: row.stability for row in rows if row.stability is not None}) > 1:
        most = max(stable, key=lambda selector: stable[selector])
        sentences.append(_beside_the_best("most stable", most, stable, "{:.2f}"))
    if len(times := {row.selector: row.seconds for row in rows if row.seconds is not None}) > 1:
        unit = " s" if comparison.design and not comparison.time_reference else ""
        quickest = min(times, key=lambda selector: times[selector])
        sentences.append(_beside_the_best("quickest", quickest, times, "{:.3g}" + unit))
    return sentences


def _beside_the_best(quality: str, selector: str, values: dict[str, float], form: str) -> str:
    """`values` are in the order of the standing."""
    best, opening = next(iter(values)), f"The {quality} selector is {in_quotes(selector)}"
    beside = "" if best == selector else f", against {form.format(values[best])} for {in_quotes(best)}"
    return f"{opening}, at {form.format(values[selector])}{beside}."
