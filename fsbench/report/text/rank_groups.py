"""A critical-difference diagram in words."""

from fsbench.report.analysis.comparison import Block
from fsbench.report.analysis.rank_groups import RankGroups
from fsbench.report.text.phrases import capitalised, in_quotes, joined, p_value
from fsbench.stats.post_hoc import TEST_TITLES, too_few_datasets
from fsbench.stats.significance import LEVEL, friedman


def diagram_caption(ranked: RankGroups, block: Block, metric: str) -> str:
    test = f"{TEST_TITLES[ranked.test]}, 5% level"
    if ranked.critical is not None:
        test += f"; the critical difference is {ranked.critical:.2f}"
    others = f"from {ranked.control}" if ranked.control else "from each other"
    sentences = [
        f"Mean ranks by {block.measures[metric].title} over {ranked.n_datasets} datasets. "
        f"Selectors whose dots share a bar do not differ significantly {others} ({test}).",
        too_few_datasets(ranked.n_datasets, len(ranked.places), ranked.test),
    ]
    p = friedman(block.complete(metric).to_numpy())[0].p
    if ranked.critical is not None and p is not None and p >= LEVEL:
        sentences.append(f"This test follows Friedman's, which is not significant here ({p_value(p)}).")
    return " ".join(filter(None, sentences))


def diagram_finding(ranked: RankGroups) -> str:
    """Which selectors differ from the control or, without a control, from the best-ranked selector."""
    subject = ranked.control or ranked.places.index[0]
    alike = {subject}.union(*(group for group in ranked.groups if subject in group))
    differing = ranked.places.drop(list(alike))
    sides = {
        "above": differing.index[differing > ranked.places[subject]],
        "below": differing.index[differing < ranked.places[subject]],
    }
    found = [f"{side} {joined(names)}" for side, names in sides.items() if len(names)]
    test = capitalised(TEST_TITLES[ranked.test])
    if not found:
        return f"{test} finds no selector significantly different from {in_quotes(subject)}."
    return f"{test} ranks {in_quotes(subject)} significantly {', and '.join(found)}."
