"""Subset evaluation and whole searches, beside scikit-learn, scikit-survival and sklearn-genetic-opt."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import Ridge
from sklearn.metrics import r2_score
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.preprocessing import StandardScaler

from benchmarks.timing import Line, loaded, race
from fsbench import make_selector
from fsbench.models.metrics import METRICS
from fsbench.models.registry import make_model
from fsbench.selectors.inner_cv import InnerValidation, as_batch

PEERS = {"knn": KNeighborsClassifier, "lda": LinearDiscriminantAnalysis, "nb": GaussianNB}
_FOR_THE_PEER = 20  # subsets; ours gets more, in batches of a population's size


def _random_subsets(width: int, k: int, count: int) -> np.ndarray:
    rng = np.random.default_rng(0)
    return as_batch([rng.choice(width, k, replace=False) for _ in range(count)])


def _evaluation(name: str, classifier: str, k: int, n_train: int, n_test: int, target: float) -> Line:
    data = loaded(name)
    X, y, train, test = data.columns.T, data.y, np.arange(n_train), np.arange(len(data.y))[-n_test:]
    model = make_model({"name": "knn", "scale": False} if classifier == "knn" else classifier)
    inner = InnerValidation(data, [(train, test)], model, METRICS["accuracy"], 0)
    subsets = _random_subsets(X.shape[1], k, 100 if classifier == "knn" else 2000)

    def theirs() -> list[float]:
        parts = (data.columns[subset].T for subset in subsets[:_FOR_THE_PEER])
        return [
            PEERS[classifier]().fit(part[:n_train], y[train]).score(part[-n_test:], y[test]) for part in parts
        ]

    ours, peer = race(lambda: [inner.score(batch) for batch in np.split(subsets, len(subsets) // 50)], theirs)
    difference = abs(inner.score(subsets[:_FOR_THE_PEER]) - theirs()).max()
    assert difference <= (0.01 if classifier == "knn" else 0), (
        difference
    )  # scikit-learn breaks distance ties its own way
    work = f"{classifier} evaluation, {name}, {k} features, {n_train:,} + {n_test:,} rows"
    return Line(
        work,
        "scikit-learn",
        ours / len(subsets),
        peer / _FOR_THE_PEER,
        target,
        f"accuracy within {difference:.2g}",
    )


def _regression_evaluation(name: str, model: str, k: int, n_train: int, n_test: int, target: float) -> Line:
    """The peer is spared the scaling, which is done once beforehand."""
    data = loaded(name)
    train, test = np.arange(n_train), np.arange(n_train, n_train + n_test)
    scaled = StandardScaler().fit(data.columns.T[train]).transform(data.columns.T)
    X_train, X_test, y_train, y_test = scaled[train], scaled[test], data.y[train], data.y[test]
    inner = InnerValidation(data, [(train, test)], make_model(model), METRICS["r2"], 0)
    subsets = _random_subsets(data.n_features, k, 100 if model == "knn" else 1000)
    peer = KNeighborsRegressor if model == "knn" else Ridge

    def theirs() -> list[float]:
        return [
            r2_score(y_test, peer().fit(X_train[:, s], y_train).predict(X_test[:, s]))
            for s in subsets[:_FOR_THE_PEER]
        ]

    times = race(lambda: [inner.score(batch) for batch in np.split(subsets, len(subsets) // 50)], theirs)
    difference = abs(inner.score(subsets[:_FOR_THE_PEER]) - theirs()).max()
    assert difference <= (0.01 if model == "knn" else 1e-9), difference
    work = f"{model} evaluation for a numeric target, {name}, {k} features, {n_train:,} + {n_test:,} rows"
    return Line(
        work,
        "scikit-learn",
        times[0] / len(subsets),
        times[1] / _FOR_THE_PEER,
        target,
        f"R² within {difference:.1g}",
    )


def evaluations() -> Iterator[Line]:
    yield _evaluation("madelon", "knn", 5, 2000, 600, 12)
    yield _evaluation("madelon", "knn", 30, 2000, 2000, 4)
    yield _evaluation("eeg-finger", "lda", 30, 316, 100, 100)
    yield _evaluation("eeg-finger", "nb", 30, 316, 100, 100)
    yield _regression_evaluation("cpu-act", "knn", 10, 2000, 500, 10)
    yield _regression_evaluation("ailerons", "linear", 20, 2000, 500, 100)


def _cox_evaluation(k: int, n_train: int, n_test: int) -> Line:
    """One fit and Harrell's C. The peer is spared the scaling, which is done once beforehand."""
    from sksurv.linear_model import CoxPHSurvivalAnalysis

    data = loaded(f"synthetic:survival?rows={n_train + n_test}&features=100")
    train, test = np.arange(n_train), np.arange(n_train, n_train + n_test)
    X, y = StandardScaler().fit(data.columns.T[train]).transform(data.columns.T), data.outcome.for_users()
    inner = InnerValidation(data, [(train, test)], make_model("linear"), METRICS["c_index"], 0)
    subsets, n_for_peer = _random_subsets(data.n_features, k, 200), 5

    def theirs() -> list[float]:
        parts = (X[:, subset] for subset in subsets[:n_for_peer])
        return [
            CoxPHSurvivalAnalysis(1).fit(part[train], y[train]).score(part[test], y[test]) for part in parts
        ]

    ours, peer = race(lambda: [inner.score(batch) for batch in np.split(subsets, 4)], theirs)
    difference = abs(inner.score(subsets[:n_for_peer]) - theirs()).max()
    assert difference < 1e-6, difference
    work = f"Cox evaluation, synthetic:survival, {k} features, {n_train:,} + {n_test:,} rows"
    return Line(work, "scikit-survival", ours / len(subsets), peer / n_for_peer, 20, "C within 1e-6")


def cox() -> Iterator[Line]:
    yield _cox_evaluation(5, 200, 100)
    yield _cox_evaluation(10, 1000, 250)
    yield _cox_evaluation(30, 2000, 500)


def searches() -> Iterator[Line]:
    data = loaded("eeg-finger")
    X, y, subsets = np.ascontiguousarray(data.columns.T), data.y, _random_subsets(168, 30, _FOR_THE_PEER)

    def peer_scores(classifier: str, batch: np.ndarray) -> list[float]:
        return [PEERS[classifier]().fit(X[:316, s], y[:316]).score(X[316:, s], y[316:]) for s in batch]

    for classifier in ("lda", "nb"):
        for name in ("dss", "ga", "pso", "de"):
            search = make_selector(
                name, k=30, classifier=classifier, cv=[(np.arange(316), np.arange(316, 416))]
            )
            ours, theirs = race(partial(search.fit, X, y), partial(peer_scores, classifier, subsets))
            assert (
                abs(peer_scores(classifier, [search.get_support(indices=True)])[0] - search.fitness_) < 1e-9
            )
            work = f"{name} with {classifier}, eeg-finger, per distinct subset"
            yield Line(
                work, "scikit-learn", ours / search.n_evaluations_, theirs / len(subsets), 50, "same fitness"
            )


def genetic() -> Iterator[Line]:
    from sklearn_genetic import GAFeatureSelectionCV

    data = loaded("eeg-finger")
    X, y, folds = np.ascontiguousarray(data.columns.T), data.y, StratifiedKFold(5)
    # The peer proposes twice its population in a generation, so both propose 50 + 1,000 subsets.
    ours = make_selector("ga", k="free", cv=folds, population=50, iterations=20)

    def theirs() -> None:
        GAFeatureSelectionCV(
            GaussianNB(), cv=folds, population_size=50, generations=10, n_jobs=1, verbose=False
        ).fit(X, y)

    times = race(lambda: ours.fit(X, y), theirs, rounds=1)
    assert abs(cross_val_score(GaussianNB(), ours.transform(X), y, cv=folds).mean() - ours.fitness_) < 1e-9
    yield Line(
        "ga with nb, eeg-finger, 1,050 proposals, 5 folds", "sklearn-genetic-opt", *times, 50, "same fitness"
    )
