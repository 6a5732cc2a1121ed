"""The user's rules on subsets, checked against pandas' and SciPy's own measures of association."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from fsbench.core.association import Associations
from fsbench.core.constraints import Constraints
from fsbench.core.fold import Fold
from fsbench.core.rules import Rules
from fsbench.errors import InputError
from fsbench.models.registry import make_model
from fsbench.selectors.choose import choose
from fsbench.selectors.problem import Problem
from fsbench.selectors.registry import SELECTORS
from tests.studies import NAMES, quick_parameters
from tests.tables import as_dataset

NOMINAL, GROUP = (6, 7), ("3", "8")
TRAIN, TEST = np.arange(90), np.arange(90, 120)


def table(seed, **fields):
    """Columns 0 to 2 are near copies, 4 follows 3, and the nominal 6 and 7 follow 5."""
    rng = np.random.default_rng(seed)
    y = np.arange(120) % 2
    X = rng.normal(size=(120, 9)) + y[:, None] * rng.uniform(0.8, 1.6, 9)
    X[:, [1, 2, 4]] = X[:, [0, 0, 3]] + 0.2 * rng.normal(size=(120, 3))
    X[:, 6], X[:, 7] = np.digitize(X[:, 5], [0, 1]), np.digitize(X[:, 5], [0.2])
    X[rng.random(120) < 0.1, 2] = np.nan
    return as_dataset(X, y, nominal=NOMINAL, **fields)


def association(rows, first, second):
    pair = pd.DataFrame({"a": rows.columns[first], "b": rows.columns[second]}).dropna()
    if first in NOMINAL and second in NOMINAL:
        return stats.contingency.association(pd.crosstab(pair.a, pair.b).to_numpy())
    if first in NOMINAL or second in NOMINAL:
        levels, values = (pair.a, pair.b) if first in NOMINAL else (pair.b, pair.a)
        return np.sqrt(values.groupby(levels).transform("mean").var() / values.var())
    return abs(pair.a.corr(pair.b, method="spearman"))


def assert_within_rules(rows, features):
    kept, grouped = set(features.tolist()), set(map(int, GROUP))
    assert set(rows.always_keep) <= kept and len(kept) == len(features)
    assert kept >= grouped or not kept & grouped
    assert len(kept - grouped) + (kept >= grouped) <= rows.rules.max_k
    for pair in combinations(kept, 2):
        assert set(pair) == grouped or association(rows, *pair) <= rows.rules.max_correlation


def test_associations_are_spearmans_rho_the_correlation_ratio_and_cramers_v():
    rows = table(0)
    for first in range(9):
        others = np.delete(np.arange(9), first)
        expected = [association(rows, first, second) for second in others]
        np.testing.assert_allclose(Associations(rows).between(first, others), expected, atol=1e-12)


@pytest.mark.parametrize("name", sorted(set(NAMES) - {"all"}))
def test_no_selector_breaks_a_rule_and_test_rows_change_no_subset(name):
    seed = NAMES.index(name)
    data = table(seed, rules=Rules(3, 0.7, {"pair": GROUP}), always_keep=(1,) if seed % 3 == 0 else ())
    altered = replace(data, columns=data.columns.copy())
    altered.columns[:, TEST] = altered.columns[:, TEST[::-1]]
    altered.columns[:6, TEST] = np.random.default_rng(0).normal(size=(6, 30)) * 50
    parameters = {"features": "5"} if name == "fixed" else quick_parameters(name)
    selector = SELECTORS[name](**parameters)
    for k in (2, 8, None) if selector.follows_k else (None,):
        found = [
            choose(selector, Problem(Fold.cut(rows, (TRAIN, TEST)), (0,), make_model("nb"), inner=2), k)
            for rows in ((data, altered) if k != 8 else (data,))
        ]
        for subset in (found[0].features, *(subset for subset, _ in found[0].by_size)):
            assert_within_rules(data.take(TRAIN), subset)
        assert found[0].features.tolist() == found[-1].features.tolist()
        if k == 2:
            assert len(set(found[0].features) - {8, *data.always_keep}) == 2


def test_a_cut_passes_over_near_copies_and_names_the_column_that_each_gave_way_to():
    constraints = Constraints(table(0, rules=Rules(None, 0.7, {"pair": GROUP})))
    cut = constraints.explained_cut(np.array([1, 0, 8, 4, 2, 5, 3]), 3)
    assert cut.features.tolist() == [1, 8, 3, 5]
    assert [conflict[:2] for conflict in cut.conflicts] == [(0, 1), (4, 3), (2, 1)]


@pytest.mark.parametrize(
    ("rules", "always_keep", "k", "cause"),
    [
        (Rules(max_correlation=0.7), (0, 1), None, '"0" and "1" must always be kept'),
        (Rules(max_k=2), (0, 3), None, "leaves no room"),
        (Rules(max_k=2), (), 3, "`max_k` is 2, which leaves room for 2, and k is 3"),
        (Rules(max_correlation=0.7), (), 7, "of the 7 columns asked for"),
        (Rules(column_groups={"pair": GROUP}), (3,), None, 'The group "pair" is kept or dropped whole'),
    ],
)
def test_rules_that_cannot_be_met_are_refused(rules, always_keep, k, cause):
    with pytest.raises(InputError, match=cause):
        Constraints(table(0, rules=rules, always_keep=always_keep)).check(k)


def test_a_typed_list_that_breaks_a_rule_is_refused_not_altered():
    problem = Problem.of(table(0, rules=Rules(max_correlation=0.7)))
    with pytest.raises(InputError, match='"0" and "1" are associated at'):
        choose(SELECTORS["fixed"](features=("0", "1")), problem, None)
