"""The filters on numeric targets, weighted rows and sparse tables."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.stats import f_oneway
from sklearn.ensemble import RandomForestRegressor
from sklearn.feature_selection import RFE, f_regression, r_regression
from sklearn.linear_model import Lasso, Ridge
from sklearn.metrics import mutual_info_score
from sklearn.preprocessing import scale

from fsbench.core import column_entries as entries
from fsbench.core.dataset import CLASSIFICATION, REGRESSION, Dataset
from fsbench.core.seeds import integer_seed
from fsbench.kernels.compiler import interpreting
from fsbench.models.metrics import METRICS
from fsbench.models.registry import make_model
from fsbench.selectors.choose import choose
from fsbench.selectors.filters import FILTERS
from fsbench.selectors.problem import Problem
from fsbench.selectors.registry import make_selector
from tests.tables import as_dataset, awkward_split

FITTED = ("l1", "forest", "rfe")
VARIANTS = [("mrmr", {"bins": "mdl"}), *((name, {"convention": "fselector"}) for name in ("cs", "oner"))]


def able(ability):
    names = [cls.name for cls in FILTERS if getattr(cls, ability) and CLASSIFICATION in cls.serves]
    return [(name, {}) for name in names if name not in FITTED] + VARIANTS


def chosen(name, rows, k=None, **parameters):
    return choose(make_selector(name, **parameters), Problem.of(rows), k or rows.n_features)


def priced(n=120):
    """A target that columns 0, 1 and the nominal 2 make; 3 is constant, and the rest are noise."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n, 7)) * [1, 50, 1, 0, 1, 1, 1] + [0, 1e4, 0, 0.1, 0, 0, 0]
    X[:, 2] = rng.integers(3, size=n)
    y = 2 * X[:, 0] - X[:, 1] / 25 + 4 * (X[:, 2] == 1) + rng.normal(size=n) / 2
    return as_dataset(X, y, nominal=[2], numeric=True)


def mostly_zeros(seed, numeric=False):
    """Counts, negative values, an empty column, a constant one and one without a zero."""
    rng = np.random.default_rng(seed)
    y = rng.permutation(150) % 3
    X = rng.integers(1, 4, (150, 12)) * (rng.random((150, 12)) < 0.15).astype(float)
    X[:, 0] += 3 * (y == 1) * (rng.random(150) < 0.8)
    X[:, 1] = rng.normal(size=150) * (y == 2) - 2 * (y == 0) * rng.random(150)
    X[:, 2], X[:, 3], X[:, 4], X[:, 5] = 0, 0.1, 5 + rng.random(150), -X[:, 5]
    return as_dataset(X, X[:, 0] + X[:, 1] + rng.normal(size=150) / 3 if numeric else y, numeric=numeric)


@pytest.fixture
def never_dense(monkeypatch):
    def dense(rows):
        assert not rows.is_sparse
        return rows

    monkeypatch.setattr(entries, "_CHEAP_COPY_CELLS", 0)
    monkeypatch.setattr(Dataset, "dense", dense)


def test_moment_rankers_of_a_numeric_target_match_the_libraries():
    rows, numeric = priced(), [0, 1, 4, 5, 6]
    anova, correlation, variance = (
        chosen(name, rows).scores for name in ("anova", "correlation", "variance")
    )
    X, levels = rows.columns[numeric].T, rows.columns[2].astype(int)
    np.testing.assert_allclose(anova[numeric], f_regression(X, rows.y)[0], rtol=1e-8)
    np.testing.assert_allclose(correlation[numeric], abs(r_regression(X, rows.y)), rtol=1e-8)
    np.testing.assert_allclose(variance[numeric], X.var(axis=0))
    means = np.array([rows.y[levels == level].mean() for level in range(3)])
    assert anova[2] == pytest.approx(f_oneway(*(rows.y[levels == level] for level in range(3))).statistic)
    assert correlation[2] == pytest.approx(np.corrcoef(means[levels], rows.y)[0, 1])
    assert variance[2] == pytest.approx(1 - ((np.bincount(levels) / rows.n_rows) ** 2).sum())
    assert anova[3] == correlation[3] == variance[3] == 0


def test_information_about_a_numeric_target_is_about_its_quarters():
    rows = priced(120)
    quarters = rows.y.argsort().argsort() // 30
    assert chosen("mi", rows).scores[2] * np.log(2) == pytest.approx(
        mutual_info_score(rows.columns[2], quarters)
    )


def test_a_target_that_is_nearly_always_zero_still_has_two_bins():
    X = np.random.default_rng(0).normal(size=(200, 4))
    assert chosen("mi", as_dataset(X, np.maximum(X[:, 2] - 1.8, 0), numeric=True)).features[0] == 2


def test_lasso_and_elimination_match_scikit_learn():
    rows = priced().with_features(np.array([0, 1, 4, 5, 6]))
    X, y = scale(rows.columns.T), scale(rows.y)
    lasso = Lasso(1 / (2 * 0.1 * rows.n_rows)).fit(X, y)
    np.testing.assert_allclose(np.maximum(chosen("l1", rows).scores, 0), abs(lasso.coef_), atol=1e-9)
    ranking = RFE(Ridge(0.5), n_features_to_select=1).fit(X, y).ranking_
    assert chosen("rfe", rows).features.tolist() == ranking.argsort().tolist()


@pytest.mark.parametrize(("convention", "share"), [("r", 1 / 3), ("sklearn", 1.0)])
def test_forest_is_scikit_learns_under_either_convention(convention, share):
    X = np.random.default_rng(0).normal(size=(80, 6))
    rows = as_dataset(X, X[:, 0] + X[:, 1] ** 2, numeric=True)
    seed = integer_seed(Problem.of(rows).seed, "forest")
    forest = RandomForestRegressor(5, max_features=share, random_state=seed).fit(X, rows.y)
    scores = chosen("forest", rows, trees=5, convention=convention).scores
    assert scores == pytest.approx(forest.feature_importances_, abs=0.02)


def test_mdl_bins_keep_a_skewed_column_that_equal_widths_lump_together():
    X = np.random.default_rng(0).normal(size=(300, 4))
    rows = as_dataset(np.c_[np.exp(4 * X[:, 0]), X[:, 1:]], (2 * X[:, 0] + X[:, 1] > 0).astype(int))
    assert [chosen("mrmr", rows, 1, bins=bins).features[0] for bins in (10, "mdl")] == [1, 0]


@pytest.mark.parametrize("neighbors", [1, 10, 200])
def test_rrelieff_matches_its_definition(neighbors):
    rows = priced(60)
    spans = np.where(rows.constant | (rows.n_levels > 0), 1, np.ptp(rows.columns, axis=1))
    gaps = np.minimum(abs(rows.columns.T[:, None] - rows.columns.T) / spans, 1)
    nearest = gaps.sum(axis=2).argsort(axis=1)[:, 1 : neighbors + 1]
    gaps = np.take_along_axis(gaps, nearest[:, :, None], axis=1)
    changes = abs(rows.y[nearest] - rows.y[:, None])[:, :, None] / np.ptp(rows.y)
    both = (gaps * changes).mean(axis=(0, 1))
    expected = both / changes.mean() - (gaps.mean(axis=(0, 1)) - both) / (1 - changes.mean())
    np.testing.assert_allclose(chosen("relieff", rows, neighbors=neighbors).scores, expected, atol=1e-12)


def test_rrelieff_equals_wekas():
    """The numbers are from ReliefFAttributeEval in Weka 3.6.14, with its defaults."""
    weka = [0.05191292921098259, 0.05215570189555413, 0.0019375325408531319, 0.0]
    weka += [-0.019408754552179774, -0.011685497337894757, -0.022663153314235268]
    np.testing.assert_allclose(chosen("relieff", priced(60)).scores, weka, rtol=0, atol=1e-13)


@pytest.mark.parametrize(
    "name", [cls.name for cls in FILTERS if REGRESSION in cls.serves and cls.name != "variance"]
)
def test_a_numeric_targets_causes_come_first_whatever_its_units(name):
    rows, parameters = priced(400), {"trees": 10} if name == "forest" else {}
    for unit in 1e-9, 1e9:
        order = chosen(name, replace(rows, y=rows.y * unit), **parameters).features
        assert set(order[:3]) == {0, 1, 2} and order[-1] == 3


@pytest.mark.parametrize("model, metric", [("knn", "rmse"), ("linear", "r2"), ("linear", "mae")])
def test_an_automatic_size_follows_the_metrics_direction(model, metric):
    problem = replace(Problem.of(priced(300)), model=make_model(model), metric=metric)
    found = choose(make_selector("anova"), problem, None)
    assert set(found.features[:3]) == {0, 1, 2} and found.fitness * METRICS[metric].direction > 0


@pytest.mark.parametrize("name, parameters", able("takes_weights"))
def test_integer_weights_equal_repeated_rows(name, parameters):
    tables = [awkward_split(seed)[0] for seed in range(4)]
    if REGRESSION in make_selector(name).serves:
        tables.append(priced())
    for rows in tables:
        counts = np.random.default_rng(0).integers(1, 5, rows.n_rows)
        weighted = chosen(name, replace(rows, weights=counts.astype(float)), **parameters)
        repeated = chosen(name, rows.take(np.repeat(np.arange(rows.n_rows), counts)), **parameters)
        np.testing.assert_allclose(weighted.scores, repeated.scores, rtol=1e-6, atol=1e-12)
        assert set(weighted.features) == set(repeated.features)


@pytest.mark.parametrize("name, parameters", able("takes_weights"))
def test_equal_shares_are_no_weights(name, parameters):
    rows = awkward_split(0)[0]
    shares = replace(rows, weights=np.full(rows.n_rows, 1 / rows.n_rows))
    np.testing.assert_allclose(
        chosen(name, shares, **parameters).scores, chosen(name, rows, **parameters).scores, atol=1e-9
    )


@pytest.mark.parametrize("name", FITTED)
@pytest.mark.parametrize("numeric", [False, True])
def test_fitted_rankers_follow_the_heavier_rows(name, numeric):
    X, first_half = np.random.default_rng(0).normal(size=(200, 3)), np.arange(200) < 100
    y = np.where(first_half, X[:, 0], X[:, 1])
    for best, heavy in enumerate([first_half, ~first_half]):
        rows = as_dataset(
            X, y if numeric else (y > 0).astype(int), numeric=numeric, weights=np.where(heavy, 20.0, 1)
        )
        assert chosen(name, rows, **({"trees": 10} if name == "forest" else {})).features[0] == best


@pytest.mark.parametrize("name, parameters", able("takes_sparse"))
def test_sparse_rows_score_as_dense_ones_without_a_dense_copy(name, parameters, never_dense):
    selector, tables = make_selector(name), [mostly_zeros(seed) for seed in range(3)]
    if selector.takes_weights:
        tables.append(replace(tables[0], weights=np.random.default_rng(0).uniform(0.1, 3, 150)))
    if REGRESSION in selector.serves:
        tables.append(mostly_zeros(0, numeric=True))
    for rows in tables:
        dense = chosen(name, rows, **parameters)
        sparse = chosen(name, replace(rows, columns=csr_array(rows.columns)), **parameters)
        np.testing.assert_allclose(sparse.scores, dense.scores, rtol=1e-9, atol=1e-12)
        assert sparse.features.tolist() == dense.features.tolist()


@pytest.mark.parametrize("name", FITTED)
@pytest.mark.parametrize("numeric", [False, True])
def test_fitted_rankers_need_no_dense_copy(name, numeric, never_dense):
    rows = mostly_zeros(0, numeric)
    found = chosen(
        name, replace(rows, columns=csr_array(rows.columns)), **({"trees": 10} if name == "forest" else {})
    )
    assert set(found.features[:2]) == {0, 1} and set(found.features[-2:]) == {2, 3}


def test_the_sparse_lasso_finds_the_dense_ones_coefficients(never_dense):
    rows = mostly_zeros(0, numeric=True)
    sparse = chosen("l1", replace(rows, columns=csr_array(rows.columns)))
    np.testing.assert_allclose(sparse.scores[:2], chosen("l1", rows).scores[:2], atol=0.01)


def test_a_small_sparse_table_gives_the_dense_digits():
    rows = mostly_zeros(0)
    for name in "anova", "jm_ave", "l1":
        sparse = chosen(name, replace(rows, columns=csr_array(rows.columns)))
        assert sparse.scores.tolist() == chosen(name, rows).scores.tolist()


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize(("name", "parameters"), able("takes_weights"))
def test_interpreted_kernels_score_as_the_compiled_ones(name, parameters):
    plain = awkward_split(1)[0]
    weighted = replace(plain, weights=np.random.default_rng(0).uniform(0.1, 3, plain.n_rows))
    for rows in (plain, weighted, mostly_zeros(0), priced()):
        if rows.task in make_selector(name).serves:
            compiled = chosen(name, replace(rows), **parameters)
            with interpreting():
                interpreted = chosen(name, replace(rows), **parameters)
            assert interpreted.features.tolist() == compiled.features.tolist()
            np.testing.assert_allclose(interpreted.scores, compiled.scores, rtol=1e-12, atol=1e-14)
