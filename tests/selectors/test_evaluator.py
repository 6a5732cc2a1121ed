from types import SimpleNamespace

import numpy as np
import pytest
from sklearn.feature_selection import f_classif
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.naive_bayes import GaussianNB

from fsbench import DSS, GA, InputError, make_selector
from fsbench.core.fold import Fold
from fsbench.models.registry import make_model
from fsbench.selectors.choose import choose
from fsbench.selectors.filters import FILTERS
from fsbench.selectors.problem import Problem
from fsbench.selectors.searches.evaluator import BudgetSpent, Evaluator
from tests.selectors.test_searches import table
from tests.tables import as_dataset

X, Y = table()
SPLITS = list(StratifiedKFold(3).split(X, Y))


def posed():
    return Problem(Fold.untested(as_dataset(X, Y)), model=make_model("nb"), inner=SPLITS)


def test_the_best_of_each_size_is_kept_before_the_penalty():
    seen = []

    class Watched(GA):
        def search(self, evaluate, start, rng):
            seen.extend(start)
            evaluate(start)

    found = choose(Watched(population=20, size_penalty=0.5), posed(), None)
    plain = {}
    for mask in seen:
        accuracy = (cross_val_predict(GaussianNB(), X[:, mask], Y, cv=SPLITS) == Y).mean()
        plain.setdefault(mask.sum(), {})[tuple(np.flatnonzero(mask))] = accuracy
    assert [len(subset) for subset, _ in found.by_size] == sorted(plain)
    for subset, score in found.by_size:
        assert score == pytest.approx(plain[len(subset)][tuple(subset)])
        assert score == pytest.approx(max(plain[len(subset)].values()))


def test_a_search_sees_the_training_rows_and_cannot_change_them():
    evaluate = Evaluator(posed(), None)
    assert (evaluate.X == X).all() and (evaluate.y == Y).all()
    for array in (evaluate.X, evaluate.y, evaluate.binned()):
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 0
    evaluate.scores("anova")[:] = 0
    assert evaluate.scores("ANOVA") == pytest.approx(f_classif(X, Y)[0])
    with pytest.raises(InputError, match='Did you mean "relieff"'):
        evaluate.scores("relief")


def test_every_filter_gives_scores_that_favour_the_planted_columns():
    evaluate = Evaluator(posed(), None)
    for name in (kind.name for kind in FILTERS if "classification" in kind.serves):
        scores = evaluate.scores(name)
        assert scores.shape == (8,) and np.isfinite(scores).all() and scores.argmax() < 3, name
    picks = make_selector("jmi", k=3).fit(X, Y).get_support(indices=True)
    assert sorted(np.argsort(-evaluate.scores("jmi"))[:3]) == picks.tolist()


def test_screening_is_charged_but_gives_no_answer():
    evaluate, masks = Evaluator(posed(), None, budget=4), np.eye(8, dtype=bool)
    evaluate(masks[7])
    probabilities = cross_val_predict(GaussianNB(), X[:, :1], Y, cv=SPLITS, method="predict_proba")
    expected = [probabilities[np.arange(len(Y)), Y].mean(), -np.inf]
    assert evaluate.screen([masks[0], np.zeros(8)]) == pytest.approx(expected)
    assert evaluate.progress == 0.75
    with pytest.raises(BudgetSpent):
        evaluate.screen(masks)
    found = evaluate._selection()
    assert ([subset.tolist() for subset, _ in found.by_size], found.evaluations) == ([[7]], 3)


def test_dss_needs_only_the_public_interface():
    class PublicPart(SimpleNamespace):
        def __call__(self, masks):
            return self.call(masks)

    class Outsider(DSS):
        def search(self, evaluate, start, rng):
            public = {name: getattr(evaluate, name) for name in dir(evaluate) if not name.startswith("_")}
            super().search(PublicPart(call=evaluate, **public), start, rng)

    ours, theirs = (choose(kind(population=6, iterations=5), posed(), 3) for kind in (DSS, Outsider))
    assert (ours.trace, ours.evaluations) == (theirs.trace, theirs.evaluations)
