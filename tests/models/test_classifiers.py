import hashlib
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import CategoricalNB, GaussianNB
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from fsbench import kernels
from fsbench.models import bayes, lda
from fsbench.models.base import toggled_subsets
from fsbench.models.registry import MODELS, make_model
from fsbench.selectors.inner_cv import as_batch
from tests.tables import as_dataset, awkward_split, imputed_split, random_subsets, smooth_split

FAST = ["nb", "nb_e1071", "knn", "lda"]


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("nb", GaussianNB(var_smoothing=0)),
        ("lda", LinearDiscriminantAnalysis(solver="lsqr")),
        ({"name": "knn", "scale": False}, KNeighborsClassifier()),
        ({"name": "knn", "neighbors": 20}, make_pipeline(StandardScaler(), KNeighborsClassifier(20))),
        ("svm", make_pipeline(StandardScaler(), SVC())),
        ("logistic", make_pipeline(StandardScaler(), LogisticRegression(max_iter=500))),
    ],
)
@pytest.mark.parametrize("seed", range(3))
def test_predictions_equal_scikit_learns(ours, theirs, seed):
    train, test = smooth_split(seed)
    scorer, subsets = make_model(ours).prepare(train, test, 0), random_subsets(seed, 9, count=5)
    for subset, predicted in zip(subsets, scorer.predict(as_batch(subsets)), strict=True):
        theirs.fit(train.columns[subset].T, train.y)
        assert predicted.tolist() == theirs.predict(test.columns[subset].T).tolist()
        if hasattr(theirs, "predict_proba"):
            assert scorer.fit_predict(subset)[1] == pytest.approx(
                theirs.predict_proba(test.columns[subset].T), abs=1e-6
            )


def test_nominal_naive_bayes_equals_scikit_learns():
    rng = np.random.default_rng(0)
    X, y = rng.integers(4, size=(200, 5)), rng.integers(3, size=200)
    train, test = imputed_split(as_dataset(X, y, nominal=range(5)), 150)
    _, ours = make_model("nb").prepare(train, test, 0).fit_predict(np.arange(5))
    assert ours == pytest.approx(CategoricalNB().fit(X[:150], y[:150]).predict_proba(X[150:]), abs=1e-9)


@pytest.mark.parametrize("name", FAST)
@pytest.mark.parametrize("seed", range(15))
def test_batches_predict_what_the_classifier_does(name, seed):
    train, test = awkward_split(seed)
    classifier, subsets = make_model(name), random_subsets(seed, 9)
    scorer, batch = classifier.prepare(train, test, 0), as_batch(subsets)
    for subset, predicted, own in zip(
        subsets, scorer.predict(batch), scorer.true_class_probability(batch), strict=True
    ):
        alone = classifier.prepare(train.with_features(subset), test.with_features(subset), 0)
        labels, probabilities = alone.fit_predict(np.arange(len(subset)))
        assert predicted.tolist() == labels.tolist()
        assert own == pytest.approx(probabilities[np.arange(test.n_rows), test.y], abs=1e-5)


@pytest.mark.parametrize("name", FAST)
@pytest.mark.parametrize("base", [[], [1, 4], [0, 2, 3, 6, 8]])
def test_toggles_equal_whole_subsets(name, base):
    scorer = make_model(name).prepare(*awkward_split(1), 0)
    base, toggles = np.array(base, np.int32), np.arange(9)
    whole = toggled_subsets(base, toggles)
    assert (scorer.predict_toggled(base, toggles) == scorer.predict(whole)).all()
    assert scorer.true_class_probability_toggled(base, toggles) == pytest.approx(
        scorer.true_class_probability(whole)
    )


@pytest.mark.parametrize("name", ["nb", "lda"])
@pytest.mark.parametrize("seed", range(5))
def test_integer_weights_equal_repeated_rows(name, seed):
    train, test = awkward_split(seed)
    train, test = (part.with_features(np.array([0, 1, 2, 5, 6, 7, 8])) for part in (train, test))
    counts = np.random.default_rng(seed).integers(1, 5, train.n_rows)
    weighted = make_model(name).prepare(replace(train, weights=counts.astype(float)), test, 0)
    repeated = make_model(name).prepare(train.take(np.repeat(np.arange(train.n_rows), counts)), test, 0)
    batch = as_batch(random_subsets(seed, 7))
    assert weighted.true_class_probability(batch) == pytest.approx(
        repeated.true_class_probability(batch), abs=1e-5
    )
    assert weighted.fit_predict(np.arange(7))[1] == pytest.approx(
        repeated.fit_predict(np.arange(7))[1], abs=1e-5
    )


def test_naive_bayes_with_fractional_weights_equals_scikit_learns():
    train, test = smooth_split(0)
    weights = np.random.default_rng(0).random(train.n_rows) / 1000
    ours = make_model("nb").prepare(replace(train, weights=weights), test, 0).fit_predict(np.arange(9))[1]
    peer = GaussianNB(var_smoothing=0).fit(train.columns.T, train.y, weights)
    assert ours == pytest.approx(peer.predict_proba(test.columns.T), abs=1e-9)


def plain_neighbours(train, test, subset, neighbors):
    distances = np.zeros((test.n_rows, train.n_rows))
    for j in sorted(subset, key=lambda j: train.n_levels[j] > 0):
        differences = train.columns[j] - test.columns[j][:, None]
        distances += differences != 0 if train.n_levels[j] else differences**2
    nearest = np.argsort(distances, axis=1, kind="stable")[:, :neighbors]
    if not train.classes:
        return pytest.approx(train.y[nearest].mean(axis=1).tolist(), abs=1e-12)
    return [np.bincount(train.y[row]).argmax() for row in nearest]


@pytest.mark.parametrize("neighbors", [1, 4, 17])
@pytest.mark.parametrize("seed", range(10))
def test_neighbours_equal_a_plain_twin_despite_ties_and_offsets(neighbors, seed):
    train, test = awkward_split(seed)
    train.columns[1, :3], test.columns[1, 0] = [1e25, -3e7, 1e25], 1e25
    scorer = make_model({"name": "knn", "neighbors": neighbors, "scale": False}).prepare(train, test, 0)
    subsets = random_subsets(seed, 9)
    assert scorer.predict(as_batch(subsets)).tolist() == [
        plain_neighbours(train, test, s, neighbors) for s in subsets
    ]


@pytest.mark.parametrize("related", [False, True])
@pytest.mark.parametrize("seed", range(12))
def test_neighbours_equal_a_plain_twin_on_large_subsets(seed, related):
    """Several slices, features common to the batch, near ties that float32 cannot see, and far rows."""
    rng = np.random.default_rng(seed)
    n, width = rng.integers(20, 120), rng.integers(60, 700)
    X = rng.integers(2, size=(12, width))[rng.integers(12, size=n)] ^ (rng.random((n, width)) < 0.02)
    X = X + (np.arange(width) % 3 == 1) * rng.normal(size=X.shape) * [0, 1e-7, 1][seed % 3]
    X[[0, 1, -1], 1] = 1e25 if seed > 8 else 0
    numeric = seed % 2 == 1
    y = rng.normal(size=n) if numeric else np.arange(n) % 7
    train, test = imputed_split(as_dataset(X, y, range(0, width, 3), numeric), n * 2 // 3)
    masks = rng.random((6, width)) < 0.6
    if related:
        masks = np.r_[masks[:1] | (rng.random((5, width)) < 0.1), masks[:1]]
    subsets = [np.flatnonzero(mask) for mask in masks]
    scorer = make_model({"name": "knn", "scale": False}).prepare(train, test, 0)
    assert scorer.predict(as_batch(subsets)).tolist() == [
        plain_neighbours(train, test, s, 5) for s in subsets
    ]


@pytest.mark.parametrize("seed", range(8))
def test_neighbours_equal_a_plain_twin_in_tight_clusters_far_from_the_centre(seed):
    rng = np.random.default_rng(seed)
    X = 100 * rng.integers(2, size=(300, 1)) + rng.normal(size=(300, 20)) * 10.0**-seed
    X[:, 0] = rng.random(300) < 0.1
    train, test = imputed_split(as_dataset(X, rng.normal(size=300), [0], numeric=True), 270)
    scorer, subsets = (
        make_model({"name": "knn", "scale": False}).prepare(train, test, 0),
        random_subsets(seed, 20),
    )
    assert scorer.predict(as_batch(subsets)).tolist() == [
        plain_neighbours(train, test, s, 5) for s in subsets
    ]


def test_neighbours_predict_numbers_as_scikit_learn_does():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(150, 4)) * [1, 10, 100, 0.1]
    y = X[:, 0] + rng.normal(size=150)
    scorer = make_model("knn").prepare(*imputed_split(as_dataset(X, y, numeric=True), 100), 0)
    peer = make_pipeline(StandardScaler(), KNeighborsRegressor()).fit(X[:100], y[:100])
    predicted, probabilities = scorer.fit_predict(np.arange(4))
    assert predicted == pytest.approx(peer.predict(X[100:])) and probabilities.shape == (50, 0)


@pytest.mark.parametrize("name", ["nb", "lda", "knn"])
def test_units_do_not_matter(name):
    train, test = smooth_split(0)
    before = make_model(name).prepare(train, test, 0).fit_predict(np.arange(9))[1]
    for part in (train, test):
        part.columns[:2] *= [[1e-9], [1e9]]
    assert make_model(name).prepare(train, test, 0).fit_predict(np.arange(9))[1] == pytest.approx(
        before, abs=1e-7
    )


@pytest.mark.parametrize(
    ("name", "module", "limit"),
    [
        ("nb", bayes, "_LARGEST_TABLE"),
        ("lda", lda, "_WIDEST_KEPT_COVARIANCE"),
        ("lda", lda, "_WIDEST_COMPILED_SUBSET"),
    ],
)
def test_the_paths_for_large_tables_agree(monkeypatch, name, module, limit):
    def answers():
        scorer = make_model(name).prepare(*smooth_split(2), 0)
        toggled = scorer.predict_toggled(np.array([2, 5], np.int32), np.arange(9))
        return scorer.predict(as_batch(random_subsets(0, 9))).tolist(), toggled.tolist()

    usual = answers()
    monkeypatch.setattr(module, limit, 1)
    assert answers() == usual


def test_lda_with_more_columns_than_rows_agrees_with_its_kernel():
    scorer = make_model("lda").prepare(*smooth_split(0, n=45, width=60), 0)
    assert (
        scorer.predict(as_batch([np.arange(60)]))[0].tolist() == scorer.fit_predict(np.arange(60))[0].tolist()
    )


@pytest.mark.parametrize("name", MODELS)
def test_a_class_without_training_rows_is_never_predicted(name):
    y = np.r_[np.arange(30) % 2 * 2, 1, 1]
    train, test = imputed_split(as_dataset(np.random.default_rng(0).normal(size=(32, 2)), y), 26)
    predicted, probabilities = make_model(name).prepare(train, test, 0).fit_predict(np.arange(2))
    assert 1 not in predicted and not probabilities[:, 1].any()
    assert probabilities.sum(axis=1) == pytest.approx(1)


def test_kernel_files_quote_the_checksum_of_the_lanes_they_use():
    folder = Path(kernels.__file__).parent
    checksum = hashlib.sha256((folder / "simd.py").read_text().encode()).hexdigest()[:8]
    users = [path for path in folder.glob("*.py") if "kernels.simd" in path.read_text()]
    assert users and all(f"# simd.py {checksum}" in path.read_text() for path in users), checksum
