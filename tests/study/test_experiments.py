"""Runs, judges, grids and fronts."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from fsbench import InputError
from fsbench.core.splits import Splitter
from fsbench.report.analysis.csv_frames import folds_frame, fronts_frame
from fsbench.store.reading import read_study
from fsbench.study.config.model import load_config
from fsbench.study.run import run_study
from tests.studies import TIMES, planted, saved
from tests.tables import labelled

# Each call leaves a line: its start, a draw, and the fitness of all columns.
LOGGING_SEARCH = """
import json, pathlib
import fsbench

class Logged(fsbench.Search):
    flavour: int = 0

    def search(self, evaluate, start, rng):
        objective = evaluate(start[0] | True).item()
        with pathlib.Path(__file__).with_name("calls").open("a") as calls:
            print(json.dumps([start.tolist(), rng.random(), objective]), file=calls)
        evaluate(start)
"""
LOGGED = {"import": "logged:Logged"}


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("logged.py").write_text(LOGGING_SEARCH)
    base = {"datasets": saved(planted(noise=10), "t.csv"), "k": "free", "cv": {"test_fraction": 0.3}}
    base["search"] = {"population": 8, "iterations": 4}

    def run_config(out="out", shard=(1, 1), **config):
        Path("calls").write_text("")
        return run_study(load_config(base | config), Path(out), jobs=1, shard=shard)

    return run_config


def calls():
    return [json.loads(line) for line in Path("calls").read_text().splitlines()]


def test_runs_share_their_start_and_objective_and_only_new_ones_are_computed(run):
    selectors = [LOGGED, LOGGED | {"flavour": 1, "label": "other"}, {"name": "ig", "k": 2}]
    single = run(selectors=selectors)
    first_calls = calls()
    several = run(selectors=selectors, runs=3)
    assert len(calls()) == 2 * 2
    assert single.results.items() <= several.results.items()
    starts, draws, objectives = zip(*first_calls, *calls(), strict=True)
    assert starts[::2] == starts[1::2] and len({str(start) for start in starts}) == 3
    assert len(set(draws)) == 3 and len(set(objectives)) == 1
    runs = folds_frame(several).groupby("selector")["run"].agg(list).to_dict()
    assert runs == {"Logged": [0, 1, 2], "other": [0, 1, 2], "ig": [0]}


def test_a_selector_sized_by_a_search_follows_each_of_its_runs(run):
    study = run(selectors=[{"name": "ga", "k": "free"}, "ig"], k={"same_as": "ga"}, runs=4)
    sizes = folds_frame(study).pivot(index="run", columns="selector", values="n_selected")
    assert sizes["ig"].tolist() == sizes["ga"].tolist() and sizes["ga"].nunique() > 1


def test_a_judged_selection_is_made_once_even_for_a_model_added_later(run):
    alone = folds_frame(run("alone", selectors=[LOGGED], models="knn"))
    run(selectors=[LOGGED], judge="knn", models=["nb", "knn"])
    assert len(calls()) == 1
    study = run(selectors=[LOGGED], judge="knn", models=["nb", "knn", "lda"])
    assert calls() == [] and study.design.selectors[0].judge == "knn"
    folds = folds_frame(study)
    assert set(folds["features"]) == set(alone["features"]) and set(folds["fitness"]) == set(alone["fitness"])
    afresh = run("afresh", selectors=[LOGGED | {"judge": "knn"}], judge="nb", models=["nb", "knn", "lda"])
    assert folds_frame(afresh).drop(columns=TIMES).equals(folds.drop(columns=TIMES))
    assert fronts_frame(afresh).equals(fronts_frame(study))


def test_a_grid_equals_its_entries_spelt_out(run):
    grid = {"name": "ga", "grid": {"Population": [4, 6], "k": [2, "free"]}}
    study = run(selectors=[grid])
    spelt = [
        {"name": "ga", "population": n, "k": k, "label": f"{n} {k}"} for n in (4, 6) for k in (2, "free")
    ]
    assert list(run(selectors=spelt).results.values()) == list(study.results.values())
    record = study.design.selectors[1]
    assert (record.label, record.grid_of) == ("ga (population 4, k free)", "ga")
    assert record.grid_point == {"population": 4, "k": "free"}


def test_shards_give_the_whole_and_keep_their_tasks_when_runs_rise(run):
    config = {"selectors": [LOGGED | {"grid": {"flavour": [1, 2]}}, "ga"], "cv": 2, "judge": "lda"}
    for runs, expected in ((2, 8), (3, 4)):
        count = 0
        for shard in (1, 2, 3):
            run(f"shard{shard}", (shard, 3), runs=runs, **config)
            count += len(calls())
        assert count == expected
    whole, merged = run(runs=3, **config), read_study([Path(f"shard{shard}") for shard in (1, 2, 3)])
    assert folds_frame(merged).drop(columns=TIMES).equals(folds_frame(whole).drop(columns=TIMES))
    assert fronts_frame(merged).equals(fronts_frame(whole))


def area_by_columns(errors, sizes, width):
    """For each count of columns, how far below 1 the least error at that size or under lies."""
    best = [min([1, *(e for e, s in zip(errors, sizes, strict=True) if s <= size)]) for size in range(width)]
    return sum(1 - error for error in best) / width


def test_a_front_its_test_errors_and_its_hypervolume(run):
    frame = planted(noise=11).drop(columns="strong")
    search = {"population": 20, "iterations": 10, "size_penalty": 0.1}
    study = run(datasets=saved(frame, "hard.csv"), selectors=["ga"], models="knn", runs=3, search=search)
    assert len(fronts_frame(study)) > 3
    train, test = Splitter(test_fraction=0.3).splits(labelled(np.arange(90) % 2), 0, 0)[0]
    for row in folds_frame(study).itertuples():
        front = fronts_frame(study).query(f"run == {row.run}")
        assert (np.diff(front["n_selected"]) > 0).all() and (np.diff(front["train_error"]) < 0).all()
        for point in front.itertuples():
            X, y = frame[json.loads(point.features)].to_numpy(), frame["label"].to_numpy(str)
            model = make_pipeline(StandardScaler(), KNeighborsClassifier(5)).fit(X[train], y[train])
            assert point.test_error == pytest.approx(1 - model.score(X[test], y[test]))
        assert row.hypervolume == pytest.approx(area_by_columns(front["test_error"], front["n_selected"], 12))


@pytest.mark.parametrize("metric", ["accuracy", "auc"])
def test_the_selected_subset_has_one_score_in_the_folds_and_in_its_front(run, metric):
    frame = planted(rows=200).drop(columns="strong").assign(kind=list("abcde") * 40)
    frame.loc[::9, "weak"] = None
    models = ["nb", "knn", "lda", "linear", "lightgbm", {"name": "forest", "trees": 3}]
    data = {"path": saved(frame, "mixed.csv"), "target": "label", "always_keep": "kind"}
    study = run(datasets=data, selectors="nsga2", judge="nb", models=models, metric=metric)
    both = folds_frame(study).merge(fronts_frame(study), on=["classifier", "features"])
    assert len(both) == len(models) < len(fronts_frame(study))
    np.testing.assert_allclose(both["test_error"], 1 - both[metric], atol=1e-9)


def test_changing_test_rows_changes_no_fronts_subsets(run):
    _, test = Splitter(test_fraction=0.3).splits(labelled(np.arange(90) % 2), 0, 0)[0]
    changed = pd.read_csv("t.csv")
    changed.iloc[test, :-1] = np.random.default_rng(0).normal(size=(len(test), 12)) * 100
    study = run(selectors=["ga", "sfs"], datasets=["t.csv", saved(changed, "changed.csv")], runs=2)
    before, after = (part.reset_index() for _, part in fronts_frame(study).groupby("dataset"))
    assert before[["features", "train_error"]].equals(after[["features", "train_error"]])
    assert not before["test_error"].equals(after["test_error"])


def test_a_loss_becomes_an_error_relative_to_having_no_feature(run):
    frame = planted().drop(columns="label").assign(price=lambda f: 1000 * (f["strong"] + f["weak"] / 2))
    study = run(datasets=saved(frame, "prices.csv"), selectors="sfs", metric="rmse", cv={"train_rows": 60})
    row, front = folds_frame(study).iloc[0], fronts_frame(study)
    assert front["test_error"].iloc[-1] == pytest.approx(row["rmse"] / frame["price"][:60].std(ddof=0))
    assert row["hypervolume"] == pytest.approx(area_by_columns(front["test_error"], front["n_selected"], 7))
    assert row["hypervolume"] > 0.5


@pytest.mark.parametrize(
    ("config", "expected"),
    [
        ({"selectors": {"name": "ga", "grid": {"populaton": [2]}}}, r'grid.populaton\[0\]:\n.*"population"'),
        ({"selectors": {"name": "ga", "grid": {"population": []}}}, "a value or more"),
        ({"selectors": {"name": "ga", "grid": {"population": [4, 4]}}}, "listed twice"),
        ({"selectors": {"name": "ga", "k": 2, "grid": {"k": [4]}}}, "both in the grid and beside it"),
        ({"selectors": {"name": "ga", "grid": dict.fromkeys("abcdef", range(99))}}, "the limit is 1,000"),
        ({"selectors": {"name": "all", "judge": "nb"}}, "takes no judge"),
        ({"selectors": "ga", "judge": "kn"}, 'judge:\n.*"knn"'),
        ({"selectors": "ga", "runs": 0}, "1 or more"),
        ({"selectors": "ga", "runs": 10**12}, "the limit is 1,000,000"),
        ({"selectors": "ga", "models": "nb", "classifiers": "nb"}, "mean the same"),
        ({"selectors": "ga", "metric": ["auc", "mcc"]}, "the same kind of target"),
    ],
)
def test_refusals(run, config, expected):
    with pytest.raises(InputError, match=expected):
        run(**config)
