"""The first of the two operations: a selector chooses features, from training rows."""

from dataclasses import replace

import numpy as np

from fsbench.selectors.base import BaseSelector
from fsbench.selectors.preference import relevance_order
from fsbench.selectors.problem import Problem, Selection


def choose(selector: BaseSelector, problem: Problem, k: int | None) -> Selection:
    """Choose k features, or with None as many as are best. The result obeys the problem's constraints.

    Features are positions in the whole table. Those always kept come first, on top of k, and score NaN.
    """
    if problem.training.train.is_sparse and not selector.takes_sparse:
        problem = replace(problem, training=problem.training.dense)
    constraints = problem.constraints
    if constraints.rules and selector.obeys_rules:
        k = k and min(k, constraints.largest_size)
        found = _within_rules(selector._select(problem, k), problem, k)
    else:
        found = selector._select(problem, k)
    return replace(
        found,
        features=constraints.placed(found.features),
        scores=None if found.scores is None else constraints.spread(found.scores),
        q_values=None if found.q_values is None else constraints.spread(found.q_values),
        by_size=[(constraints.placed(subset), value) for subset, value in found.by_size],
    )


def _within_rules(found: Selection, problem: Problem, k: int | None) -> Selection:
    """The last check, which also serves the selectors that know nothing of the rules."""
    constraints = problem.constraints
    found = replace(found, by_size=[entry for entry in found.by_size if constraints.allows(entry[0])])
    if constraints.allows(found.features):
        return found
    preference = relevance_order(problem)
    if found.scores is not None:
        preference = preference[np.argsort(-found.scores[preference], kind="stable")]
    return replace(found, features=constraints.repair(found.features, preference, k), fitness=None)
