"""Signals that LightGBM's defaults hide, and weights whose unit must not matter."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array

import fsbench
from fsbench.core.fold import Fold
from fsbench.core.splits import Splitter
from fsbench.core.weights import are_counts, without_unit
from fsbench.data.load import load_dataset
from fsbench.data.spec import DataSpec
from fsbench.models.registry import make_model
from fsbench.models.score import score
from fsbench.selectors.choose import choose
from fsbench.selectors.problem import Problem
from fsbench.selectors.registry import SELECTORS
from tests.tables import as_dataset

QUICK = {"name": "lightgbm", "trees": 30, "learning_rate": 0.2}


def with_noise(column, y, **options):
    noise = np.random.default_rng(7).normal(size=(len(y), 4))
    return as_dataset(np.c_[column, noise], y, **options)


def frauds(rare=1.0, common=(0.0,), **options):
    """600 rows with 30 frauds. The first column has its rare value on 22 rows, of which 20 are frauds."""
    column = np.random.default_rng(0).choice(common, 600)
    column[10:32] = rare
    return with_noise(column, (np.arange(600) < 30).astype(int), **options)


def towns(n_rows, n_towns):
    """The first column explains 90% of the target."""
    rng = np.random.default_rng(0)
    town, effects = rng.permutation(n_rows) % n_towns, rng.normal(size=n_towns)
    y = 3 * effects[town] / effects.std() + rng.normal(size=n_rows)
    return with_noise(town, y, nominal=[0], numeric=True)


def line(n_rows=300, offset=0.0, unit=1.0):
    x, noise = np.random.default_rng(0).normal(size=(2, n_rows))
    return with_noise(x, offset + unit * (10.6 * x + 2.7 * noise), numeric=True)


def oversampled_frauds():
    """A third of the rows are frauds of little weight, so a flag on 150 rows counts as 11 rows."""
    y = (np.arange(600) < 200).astype(int)
    return with_noise(np.arange(600) < 150, y, weights=without_unit(np.where(y, 1.0, 19.5)))


def cross_validated(model, data, n_features=1):
    splits, metric = Splitter(folds=5).splits(data, 0, 0), "auc" if data.classes else "r2"
    scores = [
        score(make_model(model), Fold.cut(data, split), np.arange(n_features), (0,)) for split in splits
    ]
    return np.mean([each.metrics[metric] for each in scores])


# Each table, and the score to reach. None stands for that of ridge regression.
HIDDEN = {
    "a rare flag": (frauds, 0.83),
    "a rare zero": (lambda: frauds(0.0, [1.0]), 0.83),
    "a rare top grade": (lambda: frauds(2.0, [0.0, 1.0]), 0.8),
    "a rare blank": (lambda: frauds(np.nan), 0.83),
    "a rare level": (lambda: frauds(nominal=[0]), 0.83),
    "light rows": (oversampled_frauds, 0.87),
    "6 towns": (lambda: towns(180, 6), None),
    "5 towns that cannot be halved": (lambda: towns(280, 5), None),
    "100 towns": (lambda: towns(600, 100), None),
    "45 rows": (lambda: line(45), 0.6),
}


@pytest.mark.parametrize("case", HIDDEN)
def test_a_signal_under_the_default_limits_is_learnt(case):
    data, expected = HIDDEN[case][0](), HIDDEN[case][1]
    assert cross_validated(QUICK, data) >= (expected or cross_validated("linear", data) - 0.01)
    assert make_model("lightgbm").revision_on(data) == 2


@pytest.mark.parametrize("chosen", [{"adaptive": False}, {"leaf_rows": 21}])
def test_limits_that_the_user_chose_are_kept(chosen):
    assert cross_validated(QUICK | chosen, frauds()) < 0.6
    assert make_model(QUICK | chosen).revision_on(frauds()) == 1


@pytest.mark.parametrize("seed", range(5))
def test_rare_flags_and_levels_of_noise_change_nothing(seed):
    rng = np.random.default_rng(seed)
    X = np.c_[rng.integers([6, 100, 300], size=(600, 3)), rng.random((600, 40)) < 0.015, rng.normal(size=600)]
    for y in ((X[:, -1] > 1.7).astype(int), np.exp(1.5 * X[:, -1])):
        data = as_dataset(X, y, nominal=[0, 1, 2], numeric=y.dtype == float)
        assert make_model("lightgbm").revision_on(data) == 1


def test_a_sparse_table_and_the_search_model_see_a_rare_flag():
    dense = frauds()
    assert cross_validated(QUICK, replace(dense, columns=csr_array(dense.columns))) >= 0.83
    assert cross_validated(make_model("lightgbm").for_search(480), dense) >= 0.83
    assert cross_validated(make_model("lightgbm").for_search(480), towns(600, 100)) >= 0.8


@pytest.mark.parametrize("name", ["gain", "shap", "permutation", "rfecv", "boruta"])
def test_the_boosted_selectors_put_a_hidden_column_first(name):
    selector = SELECTORS[name](trees=8, **({"rounds": 12} if name == "boruta" else {}))
    for data in (towns(180, 6), towns(600, 100), frauds(np.nan)):
        assert choose(selector, Problem.of(data), 1).features[0] == 0
        assert selector._revision_on(data) == 2
    assert selector._revision_on(line()) == selector.revision


@pytest.mark.parametrize(("offset", "unit"), [(1.7e9, 1), (-1e12, 1), (0, 1e-25), (0, 1e40)])
def test_the_targets_offset_and_unit_do_not_matter(offset, unit):
    plain, moved = line(), line(offset=offset, unit=unit)
    assert cross_validated(QUICK, moved) == pytest.approx(cross_validated(QUICK, plain), abs=1e-3)
    assert [make_model("lightgbm").revision_on(data) for data in (plain, moved)] == [1, 2]


@pytest.mark.parametrize("unit", [1e-6, 1 / 140, 7, 1e9])
def test_weights_lose_their_unit_and_counts_stay_counts(unit):
    counts, exposures = np.arange(140.0) % 3 + 1, np.random.default_rng(0).uniform(0.1, 9, 140)
    assert np.array_equal(without_unit(unit * counts), counts) and are_counts(counts)
    assert np.array_equal(without_unit(np.full(140, unit)), np.ones(140))
    relative = without_unit(unit * exposures)
    assert relative == pytest.approx(exposures / exposures.mean()) and not are_counts(relative)
    assert without_unit(relative) is relative
    assert without_unit(unit * np.array([1e-6, 1, 1])).max() == pytest.approx(1.5)


def test_a_table_is_read_alike_whatever_the_unit_of_its_weights(tmp_path):
    rng = np.random.default_rng(0)
    a, b, noise = rng.normal(size=(3, 140))
    weights, scores = rng.uniform(0.5, 2, 140), []
    for unit in (1, 1 / weights.sum(), 1e-6, 1e6):
        table = pd.DataFrame({"a": a, "b": b, "w": unit * weights, "y": 2 * a + b + 0.5 * noise})
        table.to_csv(tmp_path / "table.csv", index=False)
        data = load_dataset(DataSpec(str(tmp_path / "table.csv"), target="y", weight="w"))
        scores.append([cross_validated(model, data, 2) for model in ("linear", "svm", QUICK)])
    assert np.ptp(scores, axis=0).max() < 1e-4 and scores[0][0] > 0.93 and min(scores[0]) > 0.75


@pytest.mark.parametrize(("largest", "warnings"), [(10, 0), (1e6, 1)])
def test_weights_that_a_few_rows_dominate_are_warned_of(tmp_path, largest, warnings):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(140, 2)), columns=["a", "y"])
    table.assign(w=[largest, *[1] * 139]).to_csv(tmp_path / "table.csv", index=False)
    data = load_dataset(DataSpec(str(tmp_path / "table.csv"), target="y", weight="w"))
    assert sum("the 140 rows count as about 1." in text for text in data.warnings) == warnings


def selected(data, **options):
    """What `select` answers with its default method and model."""
    frame = pd.DataFrame(data.columns.T).add_prefix("x").assign(y=data.y)
    if data.n_levels[0]:
        frame["x0"] = "level " + frame["x0"].astype(str)
    return fsbench.select(frame, "y", jobs=1, **options)


@pytest.mark.parametrize(
    ("table", "metric", "expected"),
    [
        (frauds, "auc", 0.83),
        (lambda: towns(180, 6), "r2", 0.89),
        (lambda: towns(600, 100), "r2", 0.87),
        (lambda: line(600, offset=1.7e9), "r2", 0.92),
    ],
    ids=["a rare flag", "6 towns", "100 towns", "an offset"],
)
def test_select_finds_the_hidden_column(table, metric, expected):
    advice = selected(table(), metric=metric)
    assert advice.features == ["x0"] and advice.estimate == pytest.approx(expected, abs=0.03)


@pytest.mark.parametrize(("model", "unit", "least"), [(None, 1 / 140, 0.93), ("lightgbm", 1e-6, 0.75)])
def test_select_ignores_the_unit_of_the_weights(model, unit, least):
    rng = np.random.default_rng(0)
    a, b, c, noise = rng.normal(size=(4, 140))
    frame = pd.DataFrame({"a": a, "b": b, "c": c, "y": 2 * a + b + 0.5 * noise})
    frame["w"] = unit * rng.uniform(0.5, 1.5, 140)
    advice = fsbench.select(frame, "y", weight="w", model=model, jobs=1)
    assert advice.features == ["a", "b"] and advice.estimate > least
