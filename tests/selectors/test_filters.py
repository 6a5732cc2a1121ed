"""The compiled filters against plain twins and scikit-learn, on small awkward tables."""

import hashlib
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import chi2_contingency, entropy, pearsonr
from sklearn.feature_selection import f_classif
from sklearn.metrics import mutual_info_score

from fsbench import kernels, make_selector
from fsbench.core import stopwatch
from fsbench.data.load import load_dataset
from fsbench.data.spec import DataSpec
from fsbench.kernels.information import entropies, information_with
from fsbench.kernels.moments import class_moments
from fsbench.selectors.filters.binning import Bins, Labels, supervised_bins
from fsbench.selectors.problem import Problem
from tests.studies import planted
from tests.tables import as_dataset, awkward_split, smooth_split

SEEDS = range(8)


def scores(name, rows, **parameters):
    return make_selector(name, **parameters)._score(Problem.of(rows))


def plain_cuts(x, y, count_rows):
    def measure(labels):
        return entropy(np.bincount(labels), base=2), len(set(labels))

    values = np.unique(x)
    cuts = (values[1:] + values[:-1]) / 2
    costs = [sum(part.mean() * measure(y[part])[0] for part in (x < cut, x > cut)) for cut in cuts]
    if not costs:
        return []
    cut = cuts[np.round(costs, 10).argmin()]
    (whole, k), (low, k1), (high, k2) = measure(y), measure(y[x < cut]), measure(y[x > cut])
    price = (
        np.log2(len(x) - 1 if count_rows else len(cuts))
        + np.log2(3**k - 2)
        - k * whole
        + k1 * low
        + k2 * high
    )
    if whole - min(costs) <= max(price / len(x), 1e-10):
        return []
    return [
        *plain_cuts(x[x < cut], y[x < cut], count_rows),
        cut,
        *plain_cuts(x[x > cut], y[x > cut], count_rows),
    ]


def plain_relieff(rows, neighbors):
    spans = np.where((rows.n_levels > 0) | rows.constant, 1, np.ptp(rows.columns, axis=1))
    X, y = (rows.columns.T - rows.columns.min(axis=1)) / spans, rows.y
    weights, shares = np.zeros(rows.n_features), np.bincount(y) / len(y)
    for i in range(len(y)):
        differences = np.minimum(abs(X - X[i]), 1)
        for label in np.unique(y):
            others = [j for j in np.flatnonzero(y == label) if j != i]
            slots = others[:neighbors]
            for j in others[neighbors:]:
                worst = np.argmax([sum(differences[slot]) for slot in slots])
                slots[worst] = j if sum(differences[j]) < sum(differences[slots[worst]]) else slots[worst]
            if slots:
                weights += differences[slots].mean(axis=0) * (
                    -1 if label == y[i] else shares[label] / (1 - shares[y[i]])
                )
    return weights / len(y)


@pytest.mark.parametrize("count_rows", [False, True])
@pytest.mark.parametrize("seed", SEEDS)
def test_mdl_bins_match_a_plain_recursion(seed, count_rows):
    rows = awkward_split(seed)[0]
    codes = supervised_bins(rows, count_rows).codes
    for j in np.flatnonzero(rows.n_levels == 0):
        assert (
            codes[j] == np.searchsorted(plain_cuts(rows.columns[j], rows.y, count_rows), rows.columns[j])
        ).all()


@pytest.mark.parametrize("seed, neighbors", [(0, 10), (1, 1), (2, 20), (3, 10)])
@pytest.mark.parametrize("tied", [False, True])
def test_relieff_matches_a_plain_scan(seed, neighbors, tied):
    rows = awkward_split(seed)[0]
    rows = rows.with_features(np.array([6, 7])) if tied else rows
    np.testing.assert_allclose(
        scores("relieff", rows, neighbors=neighbors), plain_relieff(rows, neighbors), atol=1e-12
    )


@pytest.mark.parametrize("seed", SEEDS)
def test_information_and_chi_square_match_the_libraries(seed):
    rng, n_bins = np.random.default_rng(seed), np.array([2, 3, 9, 70])
    codes, y = rng.integers(n_bins[:, None], size=(4, 60)).astype(np.int32), rng.permutation(60) % 4
    ours = information_with(codes, n_bins, y.astype(np.int32), 4) * np.log(2)
    np.testing.assert_allclose(ours, [mutual_info_score(column, y) for column in codes], atol=1e-12)
    tables = [[np.bincount(y[column == code], minlength=4) for code in set(column)] for column in codes]
    theirs = [chi2_contingency(table, correction=False).statistic for table in tables]
    found = Bins(codes, n_bins, np.zeros(4, np.int64), None).tables(Labels(y, 4))
    np.testing.assert_allclose(found.chi_square, theirs)
    assert found.bins_used.tolist() == [len(table) for table in tables]
    assert found.in_majority.tolist() == [np.max(table, axis=1).sum() for table in tables]
    for ours in found.entropy, entropies(codes, n_bins):
        np.testing.assert_allclose(ours, [entropy(np.bincount(column), base=2) for column in codes])


@pytest.mark.parametrize("codes", [[0, 2, 1, 1], [2, 1, 0, 0]])
def test_chi_square_ignores_what_levels_are_called(codes):
    rows = as_dataset(np.array(codes * 10)[:, None], [0, 0, 1, 1] * 10, nominal=[0])
    assert scores("cs", rows) == pytest.approx([40])


def test_one_rule_on_the_temperatures_of_witten_and_franks_weather_table():
    degrees = np.array([64, 65, 68, 69, 70, 71, 72, 72, 75, 75, 80, 81, 83, 85])[:, None]
    rows = as_dataset(degrees, [0, 1, 0, 0, 0, 1, 1, 0, 0, 0, 1, 0, 0, 1])
    assert scores("oner", rows, bucket=3) == pytest.approx([100 * 9 / 14])
    assert scores("oner", rows, bucket=1) == pytest.approx([100 * 13 / 14])


def plain_one_rule(x, y, least):
    hits, bucket = 0, np.zeros(y.max() + 1)
    for value in np.unique(x):
        group = np.bincount(y[x == value], minlength=len(bucket))
        if bucket.max() >= least and group.argmax() != bucket.argmax():
            hits, bucket = hits + bucket.max(), np.zeros(len(bucket))
        bucket += group
    return hits + bucket.max()


@pytest.mark.parametrize("seed", SEEDS)
def test_one_rule_matches_a_plain_scan(seed):
    rows = awkward_split(seed)[0]
    rows, least = rows.with_features(np.flatnonzero(rows.n_levels == 0)), 1 + seed
    expected = [100 * plain_one_rule(column, rows.y, least) / rows.n_rows for column in rows.columns]
    assert scores("oner", rows, bucket=least) == pytest.approx(expected)


@pytest.mark.parametrize("seed", SEEDS)
def test_class_moments_match_numpy(seed):
    rows = awkward_split(seed)[0]
    y = np.where(np.arange(rows.n_rows) % 5 == 1, -1, rows.y)
    means, squares = class_moments(rows.columns, y, 5)
    for c in range(4):
        part = rows.columns[:, y == c]
        np.testing.assert_allclose(means[:, c], part.mean(axis=1), rtol=1e-13, atol=1e-13)
        np.testing.assert_allclose(squares[:, c], part.var(axis=1) * part.shape[1], atol=1e-12)
    assert not squares[2].any() and not means[:, 4].any()


@pytest.mark.parametrize("name", ["mrmr", "jmi", "cmim"])
def test_each_k_is_billed_for_its_own_picks(name, monkeypatch):
    """The clock advances by one for each pass over the columns."""
    passes, measure = [], Bins.information_with
    monkeypatch.setattr(Bins, "information_with", lambda *given: passes.append(1) or measure(*given))
    monkeypatch.setattr(stopwatch, "perf_counter", lambda: len(passes))

    def billed(problem, k):
        with stopwatch.Stopwatch() as watch:
            features = make_selector(name)._select(problem, k).features
        return watch.seconds, features.tolist()

    alone = {k: billed(Problem.of(smooth_split(0)[0]), k) for k in (2, 8)}
    assert 0 < alone[2][0] < alone[8][0]
    for sizes in (8, 2), (2, 8):
        passes.clear()
        problem = Problem.of(smooth_split(0)[0])
        assert {k: billed(problem, k) for k in sizes} == alone
        assert len(passes) == alone[8][0]


def test_moment_rankers_match_the_libraries():
    rows = smooth_split(0, n_classes=2)[0]
    np.testing.assert_allclose(scores("anova", rows), f_classif(rows.columns.T, rows.y)[0])
    np.testing.assert_allclose(
        scores("correlation", rows), [abs(pearsonr(c, rows.y)[0]) for c in rows.columns]
    )
    np.testing.assert_allclose(scores("variance", rows), rows.columns.var(axis=1))


def test_jm_mc_follows_algorithm_2():
    rows = smooth_split(1, width=20)[0]
    expected = set()
    for a, b in (0, 1), (0, 2), (1, 2):
        (u1, v1), (u2, v2) = (
            (part.mean(axis=1), part.var(axis=1, ddof=1))
            for part in (rows.columns[:, rows.y == c] for c in (a, b))
        )
        jm = 2 * (
            1 - np.exp(-((u1 - u2) ** 2) / (4 * (v1 + v2)) - 0.5 * np.log((v1 + v2) / 2 / np.sqrt(v1 * v2)))
        )
        expected |= set(np.argsort(-jm)[: 2 if jm.max() > 1 else 4 if jm.max() > 0.5 else 6])
    assert set(make_selector("jm_mc", trials=0)._select(Problem.of(rows), None).features) == expected


@pytest.mark.parametrize("name", ["fcbf", "mrmr", "cmim"])
def test_a_copy_of_a_chosen_column_is_passed_over(name):
    frame = planted(rows=400)
    X = frame.drop(columns="label").assign(twin=frame["strong"])
    chosen = set(make_selector(name, k=2).fit(X, frame["label"]).get_feature_names_out())
    assert len(chosen & {"strong", "twin"}) == 1


@pytest.mark.parametrize("source", ["xor", "parity", "madelon?informative=3&features=40"])
def test_auto_finds_columns_that_work_only_together(source):
    data = load_dataset(DataSpec(f"synthetic:{source}"))
    support = make_selector("auto", classifier="knn").fit(data.columns.T, data.y).get_support()
    chosen = set(np.array(data.feature_names)[support])
    assert all(chosen & set(copies) for copies in data.relevant) and not any(
        "noise" in name for name in chosen
    )


@pytest.mark.parametrize("seed", range(6))
def test_every_axis_of_a_generated_madelon_matters(seed):
    data = load_dataset(DataSpec(f"synthetic:madelon?informative=2&features=8&seed={seed}"))
    assert make_selector("correlation").fit(data.columns.T, data.y).scores_.max() < 0.2


def test_auto_seldom_keeps_a_lucky_noise_column():
    kept = []
    for seed in range(8):
        X = np.random.default_rng(seed).normal(size=(300, 41))
        kept.append(make_selector("auto").fit(X[:, 1:], X[:, :3].sum(axis=1) > 0).get_support())
    assert np.all(kept, axis=0)[:2].all() and np.sum(kept, axis=0)[2:].sum() <= 2 * 8


def test_auto_keeps_few_columns_of_a_wide_table_with_a_sparse_signal():
    frame = planted(rows=80, noise=400)
    chosen = make_selector("auto").fit(frame.drop(columns="label"), frame["label"]).get_feature_names_out()
    assert "strong" in chosen and len(chosen) <= 12


def test_kernels_quote_the_checksum_of_the_lanes_they_were_written_for():
    folder = Path(kernels.__file__).parent
    quote = f"# simd.py {hashlib.sha256((folder / 'simd.py').read_text().encode()).hexdigest()[:8]}"
    users = [text for path in folder.glob("*.py") if "kernels.simd import" in (text := path.read_text())]
    assert users and all(quote in text for text in users)
