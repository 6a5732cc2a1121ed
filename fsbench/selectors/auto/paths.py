"""The orders in which columns are offered. Each path ranks the columns from training rows alone."""

from collections.abc import Callable
from dataclasses import replace
from math import ceil, log

import numpy as np

from fsbench.core.dataset import Dataset
from fsbench.core.encoding import MOST_INDICATORS
from fsbench.core.fold import Fold
from fsbench.core.seeds import integer_seed
from fsbench.core.splits import Split, Splitter
from fsbench.errors import InputError
from fsbench.models.additive import AdditiveScorer
from fsbench.models.base import Model
from fsbench.models.boosting import LightGBM
from fsbench.models.lasso import lasso_path
from fsbench.models.linear import Linear
from fsbench.selectors.auto.row_budget import row_sample
from fsbench.selectors.boosted.base import constant_to_trees
from fsbench.selectors.problem import Problem
from fsbench.selectors.ranker import tie_order
from fsbench.selectors.univariate_tests import independence_p_values

ELIMINATION, LASSO = "elimination", "lasso"
FULL_ELIMINATION = "full elimination"  # with the model itself, instead of its quick form

OnProgress = Callable[[float], None]  # takes the share of a step's work that is done

_VALIDATION_SHARE = 0.25
_VALIDATION_OUTPUTS, _MOST_REPEATS = 600, 3  # a short table is split several times at each step
_MOST_LASSO_COLUMNS = 200
_FEW_COLUMNS = 40  # from here down, the steps of elimination are smaller
_CELLS_PER_STEP = 4_000_000


def path_names(model: Model, data: Dataset) -> tuple[str, ...]:
    """The paths worth scoring for a model.

    With more columns than rows, a linear model fits any target, so its own elimination says little. With
    fewer, boosted trees rank the columns better for themselves than the lasso does.
    """
    is_wide = data.n_features > data.n_rows
    if isinstance(model, LightGBM) and not is_wide:
        return (ELIMINATION,)
    return (LASSO,) if isinstance(model, Linear) and is_wide else (ELIMINATION, LASSO)


def rank_columns(problem: Problem, paths: tuple[str, ...], progress: OnProgress) -> dict[str, np.ndarray]:
    """Each path's order of the candidates, best first.

    A model that cannot split its predictions into contributions has quick boosted trees eliminate for it.
    """
    assert problem.model is not None
    orders = {LASSO: lasso_order(problem)} if LASSO in paths else {}
    for path in {ELIMINATION, FULL_ELIMINATION}.intersection(paths):
        model = problem.model if problem.model.additive else LightGBM()
        start = _univariate_order(problem) if isinstance(model, LightGBM) else orders[LASSO]
        orders[path] = elimination_order(problem, model, start, progress, is_quick=path == ELIMINATION)
    return {path: orders[path] for path in paths}


def lasso_order(problem: Problem) -> np.ndarray:
    """The candidates by their share of the absolute standardised coefficients, summed along the lasso path.

    Each fit counts in proportion to its penalty. Otherwise the end of the path, which overfits, would decide.
    A nominal column is scaled as in the group lasso, or many levels of noise would add up to a high rank.
    """
    rows = problem.imputed_rows
    fits = list(lasso_path(rows, most=min(_MOST_LASSO_COLUMNS, rows.n_rows)))
    freedom = np.clip(rows.n_levels - 1, 1, MOST_INDICATORS)
    weighted_shares = [fit.penalty * fit.sizes / (fit.sizes.sum() or 1) for fit in fits]
    areas = np.sum(weighted_shares, axis=0) / np.sqrt(freedom)
    return np.lexsort((tie_order(problem, "seeded"), -fits[-1].gradients, -areas, rows.constant))


def _univariate_order(problem: Problem) -> np.ndarray:
    p_values = independence_p_values(problem.native_rows)
    return np.lexsort((tie_order(problem, "seeded"), p_values, constant_to_trees(problem)))


def elimination_order(
    problem: Problem, model: Model, start: np.ndarray, progress: OnProgress, is_quick: bool
) -> np.ndarray:
    """The candidates in reverse order of removal by recursive elimination.

    Each step fits the model on three quarters of the rows and removes the columns that matter least to its
    loss on the other quarter. Importance on the fitted rows would favour columns with many distinct values.
    `start` breaks ties, and says which columns of a very wide table take part.
    """
    rows, random = problem.training.train, problem.random("elimination")
    if rows.n_rows > model.reach[1]:
        rows = rows.take(np.flatnonzero(row_sample(rows, model.reach[1], random)))
    order, importances = start.copy(), np.zeros(len(start))
    size = first_size = min(int((~constant_to_trees(problem)).sum()), model.reach[0])
    n_outputs = rows.n_classes if rows.n_classes > 2 else 1  # each multiplies the cost of a fit
    repeats = np.clip(
        int(_VALIDATION_OUTPUTS / (_VALIDATION_SHARE * rows.n_rows * n_outputs)), 1, _MOST_REPEATS
    )
    model = quick_model(model, rows.n_rows) if is_quick else model
    seed = integer_seed(problem.seed, "classifier")
    while size > 1:
        left = order[:size].copy()
        # The columns that are always kept go first, so that trees prefer them to their copies.
        narrow = rows.with_features(np.r_[rows.kept, rows.candidates[left]])
        for _ in range(repeats):
            scorer = model.scorer(model.view(Fold.cut(narrow, _validation_split(narrow, random))), seed)
            assert isinstance(scorer, AdditiveScorer)
            importances[left] += _importances(scorer)[len(rows.kept) :]
        order[:size] = left[np.argsort(-importances[left], kind="stable")]
        importances /= 2  # earlier steps still count, which steadies the order
        size = min(ceil(size * (0.5 if size > _FEW_COLUMNS else 0.7)), size - 1)
        progress(1 - log(size) / log(first_size))
    return order


def quick_model(model: Model, n_rows: int) -> Model:
    """The model in a form that is cheap enough to refit at every step."""
    quick = model.for_search(n_rows)
    if isinstance(quick, LightGBM):
        return replace(quick, trees=25, learning_rate=0.25, leaves=min(quick.leaves, 24), bins=31)
    return quick


def _validation_split(rows: Dataset, random: np.random.Generator) -> Split:
    """Whole groups or the latest rows are held out, unless the rows are of one group or one time."""
    splitter = Splitter(test_fraction=_VALIDATION_SHARE)
    try:
        split = splitter.drawn(rows, random)[0]
    except InputError:
        split = (np.arange(0), np.arange(0))
    if min(map(len, split)):
        return split
    return splitter.drawn(replace(rows, groups=None, time=None), random)[0]


def _importances(scorer: AdditiveScorer) -> np.ndarray:
    """Per column, the rise in held-out loss when its contribution is taken out, plus one standard error.

    The standard error gives the benefit of the doubt to a column that these rows cannot assess.
    """
    margins, contributions = scorer.explain(np.arange(scorer.test.n_features))
    losses, shares = scorer.losses(margins), scorer.test.row_weights / scorer.test.row_weights.sum()
    step, importances = max(_CELLS_PER_STEP // margins.size, 1), []
    for start in range(0, len(contributions), step):
        rises = (scorer.losses(margins - contributions[start : start + step]) - losses) * shares
        importances.append(rises.sum(axis=1) + rises.std(axis=1) * np.sqrt(len(shares)))
    return np.concatenate(importances)
