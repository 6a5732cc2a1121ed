import os
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import fsbench
from fsbench.execution.local import spawn
from fsbench.report.analysis.csv_frames import folds_frame
from fsbench.store.reading import read_study
from fsbench.study import run
from fsbench.study.planning import provenance
from tests.studies import (
    QUICK_SEARCH,
    planted,
    quick_entries,
    run_folds,
    saved,
    without_times,
    written,
)

PAPERS = ["jm_mc", "ig", "gr", "su", "cs", "oner", "relieff", "dss", "ga", "pso", "de"]
SMALL = {
    "datasets": ["sklearn:iris"],
    "selectors": ["jm_mc", "ig", "ga"],
    "k": 2,
    "cv": 3,
    "search": QUICK_SEARCH,
}


@pytest.fixture
def computed(monkeypatch):
    """The (dataset, selector) of each task that is handed to workers."""
    tasks, execute = [], run.execute

    def recording(batches, *rest):
        tasks.extend((batch.dataset, task.selector.label) for batch in batches for task in batch.tasks)
        return execute(batches, *rest)

    monkeypatch.setattr(run, "execute", recording)
    return tasks


def test_run_writes_the_documented_files_and_report_rebuilds_them(cli):
    outcome = cli("run", written(SMALL, "small.yaml"))
    assert outcome.exit_code == 0 and "jm_mc" in outcome.stdout and "\x1b" not in outcome.output
    folder = Path("results/small")
    folds = pd.read_csv(folder / "folds.csv", dtype={"k": str})
    assert len(folds) == 9 and folds.loc[folds["selector"] == "jm_mc", "k"].isna().all()
    assert folds.groupby("selector")["evaluations"].count().to_dict() == {"ga": 3, "ig": 0, "jm_mc": 0}
    for name in ("accuracy", "f_measure", "auc", "timing", "selected", "summary", "t_tests"):
        assert {path.suffix for path in (folder / "tables").glob(f"{name}.*")} == {".csv", ".md", ".tex"}
    assert cli("report", "--out", "again").exit_code == 0
    assert Path("again/folds.csv").read_bytes() == (folder / "folds.csv").read_bytes()


def test_the_python_call_returns_the_folds(tmp_path):
    folds = fsbench.run(SMALL | {"selectors": ["ig"]}, out=tmp_path)
    assert folds["accuracy"].tolist() == pytest.approx(
        pd.read_csv(tmp_path / "folds.csv")["accuracy"].tolist()
    )


def test_only_what_changed_is_recomputed(tmp_path, computed):
    path = saved(planted(), tmp_path / "mine.csv")
    config = SMALL | {"datasets": ["sklearn:iris", path]}

    def recomputed(**changes):
        computed.clear()
        config.update(changes)
        folds = run_folds(config, tmp_path)
        assert folds_frame(read_study([tmp_path])).equals(folds)
        return set(computed), folds

    assert len(recomputed()[0]) == 6
    assert recomputed()[0] == set()
    again, folds = recomputed(selectors=[{"name": "ig", "label": "gain"}, "ga"])
    assert again == set() and set(folds["selector"]) == {"gain", "ga"}
    assert recomputed(metric="kappa")[0] == {("iris", "ga"), ("mine", "ga")}
    saved(planted(seed=1), path)
    assert recomputed()[0] == {("mine", "gain"), ("mine", "ga")}
    recomputed(cv={"folds": 3, "repeats": 2})
    assert len(computed) == 2 * 2 * 3


def test_a_changed_source_recomputes_the_selectors_that_take_its_size(tmp_path, computed):
    config = SMALL | {"datasets": "sklearn:wine", "selectors": ["jm_mc"], "k": {"same_as": "jm_mc"}}
    run_folds(config, tmp_path)
    for source, expected in (("jm_mc", {"ig"}), ({"name": "jm_mc", "alpha": 30}, {"ig", "jm_mc"})):
        computed.clear()
        sizes = run_folds(config | {"selectors": ["ig", source]}, tmp_path).groupby("selector")["n_selected"]
        assert {label for _, label in computed} == expected
        assert sizes.get_group("ig").tolist() == sizes.get_group("jm_mc").tolist()


def test_workers_hash_seed_and_order_do_not_matter(tmp_path):
    config = SMALL | {"datasets": ["sklearn:wine"], "selectors": quick_entries(), "k": [2, 3]}
    expected = run_folds(config, tmp_path / "one", jobs=1)
    path = written(config | {"selectors": quick_entries()[::-1], "k": [3, 2]}, tmp_path / "c.yaml")
    code = "import sys; from tests.studies import run_folds; run_folds(*sys.argv[1:], jobs=4)"
    settings = os.environ | {"PYTHONHASHSEED": "7"}
    subprocess.run(
        [sys.executable, "-c", code, path, tmp_path], cwd=Path(__file__).parents[2], env=settings, check=True
    )
    assert without_times(folds_frame(read_study([tmp_path]))).equals(without_times(expected))


def test_workers_that_are_not_forked_give_the_same_results(tmp_path, monkeypatch):
    forked = run_folds(SMALL, tmp_path / "forked")
    monkeypatch.setattr(spawn, "FORKS", False)
    assert without_times(run_folds(SMALL, tmp_path / "fresh", jobs=1)).equals(without_times(forked))


def test_three_shards_merge_into_the_whole_run(cli):
    config = SMALL | {"k": [2, {"same_as": "jm_mc"}], "cv": 4}
    parts = [run_folds(config, f"shard{i}", shard=(i, 3)) for i in (1, 2, 3)]
    whole = run_folds(config, "whole")
    assert all(map(len, parts)) and sum(map(len, parts)) == len(whole)
    assert cli("report", "shard1", "shard2", "shard3", "--out", "merged").exit_code == 0
    assert len(pd.read_csv("merged/folds.csv")) == len(whole)
    merged = folds_frame(read_study([Path(f"shard{i}") for i in (1, 2, 3)]))
    assert without_times(merged).equals(without_times(whole))


def test_a_bad_dataset_does_not_stop_the_rest(cli):
    saved(planted().assign(label="same"), "flat.csv")
    outcome = cli(
        "run", written(SMALL | {"datasets": ["flat.csv", "vehicle", "sklearn:iris"]}, "c.yaml"), "--offline"
    )
    assert outcome.exit_code == 1 and "one class" in outcome.stderr and "FSBENCH_DATA" in outcome.stderr
    assert set(pd.read_csv("results/c/folds.csv")["dataset"]) == {"iris"}
    assert cli("run", written(SMALL | {"datasets": ["flat.csv"]}, "c.yaml")).exit_code == 2


def test_a_dry_run_counts_and_warns_but_writes_nothing(cli):
    config = SMALL | {"datasets": ["synthetic:noise?rows=30000&features=4"], "selectors": ["relieff", "ga"]}
    outcome = cli("run", written(config, "c.yaml"), "--dry-run")
    assert "6 tasks" in outcome.stdout and f"{3 * 20 * (1 + 2)} subset evaluations" in outcome.stdout
    assert '"relieff" is quadratic' in outcome.stderr and not Path("results").exists()


def test_a_dry_run_says_when_no_two_selectors_could_differ(cli):
    config = SMALL | {"datasets": ["sklearn:iris", "sklearn:wine"], "selectors": [*SMALL["selectors"], "all"]}
    assert "With 2 datasets, no two of the 4" in cli("run", written(config, "c.yaml"), "--dry-run").stdout


def test_the_papers_methods_run_on_real_data(real_data, tmp_path):
    datasets = ["vehicle", "splice", "dermatology", "mfeat-factors"]
    selectors = [*PAPERS, "random"]
    folds = run_folds(SMALL | {"datasets": datasets, "selectors": selectors, "k": "25%"}, tmp_path)
    assert set(folds["status"]) == {"ok"} and len(folds) == 4 * 12 * 3
    assert folds[folds["selector"] == "ig"].groupby("dataset")["accuracy"].mean()["splice"] > 0.93


def test_a_dry_run_forecasts_auto_and_words_outsize_configs_briefly(cli):
    def dry(**changes):
        return cli("run", written(SMALL | changes, "c.yaml"), "--dry-run")

    assert "evaluations" in dry(selectors="auto").stdout and "evaluations" not in dry(selectors="ig").stdout
    capped = dry(selectors="ig", k=list(range(1, 2001))).stderr
    assert "1,993 more values is capped" in capped and len(capped) < 500
    endless = dry(search={"iterations": 10**12})
    assert endless.exit_code == 2 and "`iterations`" in endless.stderr
    assert "may take days" in dry(search={"iterations": 10**8}).stderr
    assert "days" not in dry(search={"iterations": 10**12, "evaluations": 100}).stderr


def test_resuming_keeps_the_versions_that_made_the_results(tmp_path, monkeypatch):
    def versions_after(selectors):
        run_folds(SMALL | {"selectors": selectors}, tmp_path)
        stored = read_study([tmp_path]).design
        return [each["numpy"] for each in (*stored.earlier_versions, stored.versions)]

    first = versions_after(["ig"])
    monkeypatch.setattr(provenance, "version", lambda _: "99")
    assert versions_after(["ig"]) == first
    assert versions_after(["ig", "su"]) == versions_after(["ig", "su", "gr"]) == [*first, "99"]


def test_a_run_never_replaces_the_users_files(cli):
    Path("own").mkdir()
    before = Path(saved(planted(), "own/folds.csv")).read_bytes()
    config = written(SMALL | {"datasets": "folds.csv"}, "own/c.yaml")
    outcome = cli("run", config, "--out", "own")
    assert outcome.exit_code == 2 and "the input own/folds.csv" in outcome.stderr
    with pytest.raises(fsbench.InputError, match="the input"):
        fsbench.run(config, "own", jobs=1, offline=True)
    assert Path("own/folds.csv").read_bytes() == before and not Path("own/results.sqlite").exists()


def test_a_script_with_no_main_guard_that_has_run_openmp(tmp_path):
    (tmp_path / "script.py").write_text(
        "import lightgbm, numpy as np\n"
        "from fsbench.study.config.model import load_config\n"
        "from fsbench.study.run import Path, run_study\n"
        "def gains(X, y):\n"
        "    model = lightgbm.LGBMClassifier(n_estimators=2, n_jobs=2, verbose=-1)\n"
        "    return model.fit(X, y).feature_importances_\n"
        "gains(np.random.rand(2000, 4), np.arange(2000) % 2)\n"
        "given = {'datasets': 'sklearn:iris', 'selectors': {'import': '__main__:gains'}, 'cv': 2}\n"
        "study = run_study(load_config(given), Path('out'), jobs=1)\n"
        "print([result.error for result in study.results.values()])\n"
    )
    settings = {key: value for key, value in os.environ.items() if key != "OMP_NUM_THREADS"}
    printed = subprocess.check_output([sys.executable, "script.py"], cwd=tmp_path, env=settings, text=True)
    assert printed == "[None, None]\n"


def test_the_early_server_holds_none_of_its_callers_pipes():
    code = """
import subprocess, sys
from fsbench.execution.local.spawn import start_server_early
reader = subprocess.Popen([sys.executable, "-c", "import sys; sys.stdin.read()"], stdin=subprocess.PIPE)
start_server_early()
reader.stdin.close()
reader.wait(20)
"""
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_a_metric_for_each_kind_of_target_serves_a_study_of_one_kind(tmp_path):
    config = {"datasets": ["sklearn:diabetes"], "selectors": ["all"], "models": ["linear"], "cv": 2}
    assert run_folds(config | {"metric": ["auc", "r2"]}, tmp_path)["r2"].min() > 0.3
