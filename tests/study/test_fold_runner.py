"""The task runner as `select` uses it, and recipes made from Python objects."""

import os
import subprocess
import sys
import warnings

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from fsbench.core.splits import Splitter
from fsbench.errors import FsbenchError
from fsbench.execution.progress import ProgressBar
from fsbench.execution.resolve import metric_recipe, model_recipe, selector_recipe
from fsbench.execution.runner import ALL_ROWS, FoldRunner
from fsbench.selectors.choose import choose
from tests.tables import as_dataset


def select_and_score(context):
    warnings.warn("the same in every fold", stacklevel=1)
    context.progress(0.5)
    features = choose(context.selector, context.problem(), 1).features
    accuracy = None if context.number == ALL_ROWS else context.score(features).metrics["accuracy"]
    return features.tolist(), accuracy


def process_id(context):
    return os.getpid()


def runner(selector, jobs):
    y = np.arange(60) % 2
    X = np.random.default_rng(0).normal(size=(60, 3)) + np.outer(y, [0, 9, 0])
    recipes = selector_recipe(selector), model_recipe(LogisticRegression()), metric_recipe("accuracy")
    return FoldRunner(as_dataset(X, y), Splitter(folds=3), *recipes, jobs=jobs)


@pytest.mark.filterwarnings("default")
@pytest.mark.parametrize("jobs", [1, 2])
def test_functions_run_on_folds_with_one_bar_and_each_warning_once(jobs):
    with runner(lambda X, y: X[y == 1].mean(axis=0), jobs) as folds, ProgressBar(8) as bar:
        values = folds.map(select_and_score, [ALL_ROWS, 0, 1, 2], bar, weight=2)
        processes = {pid for _ in range(3) for pid in folds.map(process_id, [0, 1, 2])}
    assert values == [([1], None), *[([1], 1.0)] * 3] and bar.done == 8
    assert folds.warnings == ["the same in every fold"]
    assert len(processes) <= jobs and (os.getpid() in processes) == (jobs == 1)


def test_a_failure_names_the_method_and_the_users_line():
    def broken(X, y):
        raise KeyError("oops")

    with pytest.raises(FsbenchError, match=r"\"broken\".*'oops' \(in .*test_fold_runner, line \d+\)"):
        runner(broken, 2).map(select_and_score, [0, 1])


FINGERPRINTS = """
import sys
from fsbench.execution.plugins.loading import Plugin
LIMIT = int(sys.argv[1])
class Mine:
    names = {"a", "b", "c", "d"}
    def fit(self, X, y): return [x for x in X if x < LIMIT]
def unrelated(): return 1
for thing in (Mine(), unrelated, lambda: 1, lambda: 2):
    print(Plugin.of(thing).fingerprint())
"""


def test_an_objects_fingerprint_follows_its_code_and_not_the_process():
    def fingerprints(limit, hash_seed):
        environment = os.environ | {"PYTHONHASHSEED": hash_seed}
        return subprocess.check_output([sys.executable, "-c", FINGERPRINTS, limit], env=environment).split()

    first, edited = fingerprints("1", "1"), fingerprints("2", "2")
    assert first == fingerprints("1", "3") and len(set(first)) == 4
    assert first[0] != edited[0] and first[1:] == edited[1:]
