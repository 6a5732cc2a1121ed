import json
import sys
import textwrap
import types
from pathlib import Path

import pandas as pd
import pytest
import sklearn

from fsbench import InputError, make_selector
from fsbench.store.reading import read_study
from tests.studies import planted, run_folds, saved, written


@pytest.fixture
def study(tmp_path):
    def run(selectors, files=(), **config):
        for name, source in dict(files).items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_text(textwrap.dedent(source))
        data = saved(planted(), tmp_path / "t.csv")
        path = written(
            {"datasets": [data], "selectors": selectors, "k": 2, "cv": 3} | config, tmp_path / "c.yaml"
        )
        return run_folds(path, tmp_path / "out").set_index("selector")

    return run


def subsets(folds, label):
    return {tuple(json.loads(features)) for features in folds.loc[label, "features"]}


def test_scikit_learn_functions_selectors_and_classifiers(study):
    imports = [{"import": f"sklearn.feature_selection:{name}"} for name in ("f_classif", "SelectKBest")]
    imports.append({"import": "sklearn.feature_selection:SelectFpr", "alpha": 1e-3})
    folds = study(imports, classifiers=[{"import": "sklearn.tree:DecisionTreeClassifier", "max_depth": 1}])
    assert all(
        subsets(folds, label) == {("strong", "weak")} for label in ("f_classif", "SelectKBest", "SelectFpr")
    )
    assert folds["k"].groupby("selector").first().to_dict() == {
        "f_classif": "2",
        "SelectKBest": "2",
        "SelectFpr": "",
    }
    assert folds["accuracy"].min() > 0.75


def test_editing_a_plugin_or_what_it_imports_reruns_its_tasks_alone(study):
    files = {
        "selectors.py": "from kit.sign import SIGN\ndef score(X, y): return SIGN * X[y == 1].mean(axis=0)",
        "kit/__init__.py": "",
        "kit/sign.py": "SIGN = +1",
    }
    selectors = [{"import": "selectors:score"}, "ig"]
    first = study(selectors, files)
    assert study(selectors).equals(first)
    edited = study(selectors, {"kit/sign.py": "SIGN = -1"})
    assert subsets(first, "score") == {("strong", "weak")} != subsets(edited, "score")
    assert edited.loc["ig"].equals(first.loc["ig"])


def test_a_plugin_cannot_spoil_other_results_and_its_global_randomness_is_seeded(study, tmp_path):
    source = (
        "import numpy as np\ndef wipe(X, y):\n  X[:] = 0\n  y[:] = 0\n  return np.random.rand(X.shape[1])"
    )
    first = study([{"import": "mine:wipe"}, "ig"], {"mine.py": source})
    assert subsets(first, "ig") == {("strong", "weak")}
    (tmp_path / "out/results.sqlite").unlink()
    assert study([{"import": "mine:wipe"}]).loc["wipe", "features"].equals(first.loc["wipe", "features"])


FAULTY = """
    import os, time
    import numpy as np
    from fsbench import Search

    def raises(X, y):
        if not os.path.exists(os.path.join(os.path.dirname(__file__), "mended")):
            raise KeyError("oops")
        return X.var(axis=0)
    def spins(X, y):
        while True: pass
    def sleeps(X, y): time.sleep(600)
    def dies(X, y): os._exit(3)
    def short(X, y): return [1.0]
    class Nothing:
        def fit(self, X, y): self.width = X.shape[1]
        def get_support(self): return np.zeros(self.width, bool)
    class AnySize(Search):
        def search(self, evaluate, start, rng): evaluate(~start)
"""


def test_faulty_plugins_fail_alone_and_are_retried(study, tmp_path):
    reasons = {
        "raises": "KeyError: 'oops' (in faulty, line 8)",
        "spins": "timeout of 2 seconds",
        "sleeps": "timeout of 2 seconds",
        "dies": "process died",
        "short": "must return 7 scores",
        "Nothing": "kept no feature",
        "AnySize": "`k: free`",
    }
    selectors = [{"import": f"faulty:{name}"} for name in reasons]
    follower = {"name": "su", "k": {"same_as": "Nothing"}}
    folds = study([*selectors, follower, "ig"], {"faulty.py": FAULTY}, timeout=2, cv=2)
    for label, reason in (reasons | {"su": '"Nothing", which failed'}).items():
        assert set(folds.loc[label, "status"]) == {"failed"}
        assert all(reason in error for error in folds.loc[label, "error"])
    assert set(folds.loc["ig", "status"]) == {"ok"}
    (tmp_path / "mended").touch()
    assert set(study(selectors[:1], cv=2)["status"]) == {"ok"}


def test_a_failed_task_gives_status_1_and_shows_in_the_tables(cli):
    Path("faulty.py").write_text(textwrap.dedent(FAULTY))
    config = {"datasets": ["sklearn:iris"], "selectors": ["ig", {"import": "faulty:raises"}], "cv": 3}
    outcome = cli("run", written(config, "c.yaml"))
    assert outcome.exit_code == 1 and "KeyError" in outcome.stderr and "Traceback" not in outcome.output
    assert pd.read_csv("results/c/folds.csv")["status"].value_counts().to_dict() == {"ok": 3, "failed": 3}
    for name in ("accuracy", "f_measure", "auc", "timing", "selected", "summary"):
        assert "failed" in Path(f"results/c/tables/{name}.md").read_text()


def test_an_entry_point_registers_a_name(study, tmp_path, monkeypatch):
    site = tmp_path / "site"
    (site / "kit-1.0.dist-info").mkdir(parents=True)
    (site / "kit-1.0.dist-info/METADATA").write_text("Name: kit\nVersion: 1.0\n")
    (site / "kit-1.0.dist-info/entry_points.txt").write_text(
        "[fsbench.selectors]\nspread = installed_kit:spread\n"
    )
    (site / "installed_kit.py").write_text("def spread(X, y): return X.std(axis=0)")
    monkeypatch.syspath_prepend(site)
    assert subsets(study(["Spread"], k=1), "spread") == {("strong",)}
    frame = planted()
    fitted = make_selector("spread", k=1).fit(frame.iloc[:, :-1], frame["label"])
    assert fitted.get_feature_names_out().tolist() == ["strong"]


STAND_INS = """
    import numpy as np
    from sklearn.base import BaseEstimator, clone

    def distances(X, y):
        return abs(X[y == 1].mean(axis=0) - X[y == 0].mean(axis=0))

    class LikeBoruta(BaseEstimator):
        def __init__(self, estimator, alpha=0.05, random_state=None):
            self.estimator, self.alpha, self.random_state = estimator, alpha, random_state
        def fit(self, X, y):
            assert self.random_state == 7 and self.estimator.random_state is not None
            self.support_ = clone(self.estimator).fit(X, y).coef_ > 0.03
            self.ranking_ = np.where(self.support_, 1, 2)

    class LikeMlxtend:
        def __init__(self, score, k_features=1, cv=5):
            self.score, self.k_features, self.cv = score, k_features, cv
        def fit(self, X, y):
            assert self.cv == 0
            self.k_feature_idx_ = tuple(np.argsort(-self.score(X, y))[: self.k_features])

    class Ranks:
        def fit(self, X, y): self.ranking_ = np.argsort(np.argsort(-distances(X, y))) + 1
    class Scores:
        def fit(self, X, y): self.scores_ = distances(X, y)
    class Importances:
        max_features = "sqrt"
        def fit(self, X, y): self._distances = distances(X, y)
        @property
        def feature_importances_(self): return self._distances
"""


def test_other_peoples_estimators_run_from_an_entry_alone(study, tmp_path):
    lasso = {"import": "sklearn.linear_model:Lasso", "alpha": 0.04}
    selectors = [
        {"import": "theirs:LikeBoruta", "estimator": lasso, "random_state": 7},
        {"import": "theirs:LikeMlxtend", "score": {"import": "theirs:distances"}, "cv": 0},
        *({"import": f"theirs:{name}"} for name in ("Ranks", "Scores", "Importances")),
    ]
    folds = study(selectors, {"theirs.py": STAND_INS})
    assert set(folds["status"]) == {"ok"} and set(folds["features"]) == {'["strong", "weak"]'}
    assert folds.loc[folds["k"] == ""].index.unique().tolist() == ["LikeBoruta"]
    recorded = read_study([tmp_path / "out"]).design.selectors[0].plugin
    assert recorded["defaults"]["alpha"] == 0.05 and recorded["defaults"]["estimator"]["max_iter"] == 1000
    assert recorded["imports"][lasso["import"]] == {"package": "scikit-learn", "version": sklearn.__version__}


def test_select_from_model_keeps_k(study):
    inner = {"import": "sklearn.linear_model:LogisticRegression"}
    folds = study([{"import": "sklearn.feature_selection:SelectFromModel", "estimator": inner}], k=5)
    assert set(folds["n_selected"]) == {5}


BROKEN = """
    import fsbench
    class OwnFit(fsbench.Search):
        def fit(self, X, y): self.prior = X.var(axis=0); return super().fit(X, y)
        def search(self, evaluate, start, rng): evaluate(start)
    class Misspelt(fsbench.Search):
        def serach(self, evaluate, start, rng): evaluate(start)
    class Idle:
        def fit(self, X, y): pass
    class Wraps:
        def __init__(self, estimator): self.scores_ = None
        def fit(self, X, y): pass
"""


@pytest.mark.parametrize(
    ("entry", "expected"),
    [
        ({"import": "broken:OwnFit"}, "overrides `fit`"),
        ({"import": "broken:Misspelt"}, "needs a method `search"),
        ({"import": "broken:Idle"}, "is no selector"),
        ({"import": "broken:Wraps"}, "missing a required argument: 'estimator'"),
        (
            {"import": "broken:Wraps", "estimator": {"import": "sklearn.svm:SVC", "kernal": 1}},
            "estimator.kernal",
        ),
        ({"import": "sklearn.feature_selection:SelectKBest"}, '"SelectKBest" needs classes'),
    ],
)
def test_a_dry_run_refuses_a_broken_plugin(cli, entry, expected):
    Path("broken.py").write_text(textwrap.dedent(BROKEN))
    data = {"path": saved(planted().drop(columns="label"), "t.csv"), "task": "regression"}
    outcome = cli("run", written({"datasets": data, "selectors": entry}, "c.yaml"), "--dry-run")
    assert outcome.exit_code == 2 and expected in outcome.stderr


def test_plugins_of_one_name_in_one_package_keep_apart(study):
    files = {
        "pkg/__init__.py": "from . import a, b",
        "pkg/a.py": "def score(X, y): return X[y == 1].mean(axis=0)",
        "pkg/b.py": "def score(X, y): return -X[y == 1].mean(axis=0)",
    }
    folds = study([{"import": f"pkg.{name}:score", "label": name} for name in "ab"], files)
    assert subsets(folds, "a") == {("strong", "weak")} != subsets(folds, "b")


def test_a_plugin_may_use_joblib(study):
    source = """
        from joblib import Parallel, delayed
        def mean(column): return column.mean()
        def score(X, y): return Parallel(2, backend="loky")(delayed(mean)(c) for c in X[y == 1].T)
    """
    assert subsets(study([{"import": "pooled:score"}], {"pooled.py": source}), "score") == {
        ("strong", "weak")
    }


def test_code_that_has_no_file_travels_and_is_rerun_when_edited(study, monkeypatch):
    monkeypatch.setitem(sys.modules, "notebook", module := types.ModuleType("notebook"))
    found = []
    for sign in (1, -1):
        exec(f"SIGN = {sign}\ndef score(X, y): return SIGN * X[y == 1].mean(axis=0)", vars(module))
        found.append(subsets(study([{"import": "notebook:score"}]), "score"))
    assert found[0] == {("strong", "weak")} != found[1]


def test_a_plugin_says_what_it_takes(study, tmp_path):
    source = """
        def plain(X, y): return X.std(axis=0)
        def weighted(X, y, sample_weight=None):
            assert set(sample_weight) == {1, 2}
            return X.std(axis=0)
        weighted.stochastic = False
    """
    data = {
        "path": saved(planted().assign(w=[1, 1, 2] * 30), tmp_path / "w.csv"),
        "weight": "w",
        "target": "label",
    }
    with pytest.raises(InputError, match='"plain" cannot honour row weights'):
        study([{"import": "able:plain"}], {"able.py": source}, datasets=data)
    assert study([{"import": "able:weighted"}], datasets=data, runs=2)["status"].tolist() == ["ok"] * 3
    assert len(study([{"import": "able:plain"}], runs=2)) == 6
