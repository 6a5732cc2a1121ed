"""What the searches optimised, so that only values of one objective are ever compared."""

from typing import NamedTuple

import numpy as np

from fsbench.report.analysis.comparison import Block, Comparison
from fsbench.report.analysis.scores import Scores, size_penalty


class SearchObjective(NamedTuple):
    """The inner cross-validation score of a model, mixed with a penalty on the subset's size."""

    model: str
    penalty: float

    @property
    def title(self) -> str:
        return f"inner score of {self.model}" + (f", size penalty {self.penalty:g}" if self.penalty else "")


def searches_on(block: Block, dataset: str) -> dict[str, Scores]:
    return {s: entry for s, entry in block.entries_on(dataset).items() if any(r.trace for r in entry.results)}


def proposals(entry: Scores) -> float:
    """The mean number of subsets that a search proposed."""
    return float(np.mean([result.trace[-1][0] for result in entry.results if result.trace]))


def objectives(comparison: Comparison, block: Block) -> dict[SearchObjective, list[str]]:
    """The block's searches, by the objective that they optimised."""
    searches = {selector for dataset in block.datasets for selector in searches_on(block, dataset)}
    found: dict[SearchObjective, list[str]] = {}
    for method in comparison.design.selectors if comparison.design else []:
        if method.label in searches:
            objective = SearchObjective(method.judge or block.classifier, size_penalty(method))
            found.setdefault(objective, []).append(method.label)
    return found


def comparable_fitness(comparison: Comparison, block: Block) -> dict[SearchObjective, tuple[Block, str]]:
    """For each model that searches optimised: those searches, and a measure that is one objective for all.

    Where their size penalties differ, that measure is the inner score without any penalty.
    """
    optimised, found = objectives(comparison, block), {}
    for model in dict.fromkeys(objective.model for objective in optimised):
        own = [objective for objective in optimised if objective.model == model]
        searches = block.with_selectors([s for s in block.selectors if any(s in optimised[o] for o in own)])
        if len(own) == 1:
            found[own[0]] = searches, "fitness"
        else:
            found[SearchObjective(model, 0.0)] = searches, "inner_score"
    return found
