"""The tables and texts of real studies say what was run, and agree with their own figures."""

import textwrap
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import r2_score

from fsbench.report import write
from fsbench.report.analysis.build import compare_study
from fsbench.report.analysis.csv_frames import folds_frame
from fsbench.report.analysis.view_options import Choices
from fsbench.report.figures.curves import block_charts
from fsbench.report.text.caveats import cautions
from fsbench.report.text.methods import Methods
from fsbench.report.text.verdict import verdict
from fsbench.study.config.model import load_config
from fsbench.study.run import run_study
from tests.report.made_up import table, tables_of
from tests.studies import planted, saved, written

SEARCH = {"population": 6, "iterations": 2}


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Runs a config in an empty folder, on a list of datasets or on a DataFrame with these `options`."""
    monkeypatch.chdir(tmp_path)

    def run(data, selectors, options=None, out="study", **config):
        is_frame = isinstance(data, pd.DataFrame)
        datasets = [{"path": saved(data, "t.csv"), **(options or {})}] if is_frame else data
        config = {"datasets": datasets, "selectors": selectors, "k": 2, "cv": 3} | config
        return run_study(load_config(config), Path(out), jobs=1)

    return run


def methods(study):
    return Methods(compare_study(study, Choices())).as_text()


def said(study, **choices):
    comparison = compare_study(study, Choices(**choices))
    block = comparison.blocks[0]
    return " ".join([*verdict(comparison, block, block.lead), *cautions(comparison)])


def test_searches_with_and_without_a_size_penalty_are_compared_on_one_objective(run):
    study = run(planted(), ["ga", "nsga2"], k="free", search=SEARCH | {"size_penalty": 0.01})
    folds = folds_frame(study).set_index("selector")
    penalised = folds.loc["ga"]
    inner_scores = (penalised["fitness"] - 0.01 * (1 - penalised["n_selected"] / 7)) / 0.99
    assert tables_of(study)["fitness"].records.set_index("selector")["mean"].to_dict() == pytest.approx(
        {"ga": inner_scores.mean(), "nsga2": folds.loc["nsga2", "fitness"].mean()}
    )
    comparison = compare_study(study, Choices())
    panels = block_charts(comparison, comparison.blocks[0])["convergence"].panels
    assert [[series.name for series in panel.series] for panel in panels] == [["ga"], ["nsga2"]]
    about_ga, about_nsga2 = methods(study).split("NSGA-II")
    assert "size penalty 0.01" in about_ga and "size penalty" not in about_nsga2


@pytest.mark.parametrize(
    ("options", "config", "used"),
    [({"group": "site"}, {"cv": {"leave_one_group_out": True}}, 2), ({}, {"inner_folds": 900}, 20)],
)
def test_the_inner_folds_are_those_that_were_drawn(run, options, config, used):
    frame = planted(rows=30).assign(**{"site": np.arange(30) // 10} if options else {})
    study = run(frame, ["sfs"], options, **config)
    assert f"optimised accuracy over {used} inner folds" in methods(study)
    assert any(f"so {used} are used" in warning for warning in study.design.datasets[0].warnings)


def test_each_variant_and_plug_in_is_described_by_what_it_ran_with(run):
    Path("own_search.py").write_text(
        textwrap.dedent("""
            import numpy as np
            from fsbench import Search

            class Guess(Search):
                def search(self, evaluate, rng):
                    evaluate([np.array([0, 1]), np.array([5])])
        """)
    )
    variants = {"name": "ga", "grid": {"crossover": [0.2, 0.9], "mutation": [0.1, 0.3]}}
    study = run(planted(), [variants, {"import": "own_search:Guess"}], k="free", search=SEARCH)
    parameters = tables_of(study)["parameters"].records.set_index("label")["parameters"]
    assert "k: free" in parameters["Guess"] and "classifier" not in parameters["Guess"]
    text = methods(study)
    for crossover, mutation in ((0.2, 0.1), (0.2, 0.3), (0.9, 0.1), (0.9, 0.3)):
        assert f"crossover = {crossover}, mutation = {mutation}" in text


def test_another_reports_table_joins_a_study_and_a_shared_method_is_ranked_once(run, cli):
    write.write_report(run(planted(), ["ig", "variance"], out="a"), Path("a"))
    run(planted(), ["ig", "anova"], out="b")
    assert cli("report", "b", "--scores", "a/tables/accuracy.csv").exit_code == 0
    joined, source = (table(folder, "accuracy").set_index("selector")["mean"] for folder in "ba")
    assert joined.index.tolist() == ["ig", "anova", "variance (printed)"]
    assert joined["variance (printed)"] == pytest.approx(source["variance"])


def test_three_test_rows_are_too_few_for_a_test(run):
    frame = planted(rows=60).assign(fold=[0, 1, 2] + [-1] * 57)
    study = run(frame, ["anova", {"name": "fixed", "features": ["n0", "n1"]}], cv={"column": "fold"})
    assert "Significance cannot be tested (too few rows for a test)" in said(study)
    assert tables_of(study)["within"].records[["low", "p", "better"]].isna().all(axis=None)


@pytest.mark.parametrize(
    ("options", "cv"), [({"group": "site"}, {"leave_one_group_out": True}), ({"time": "site"}, 4)]
)
def test_r2_is_pooled_where_the_folds_are_unlike(run, options, cv):
    rng, site = np.random.default_rng(0), np.arange(300) // 60
    frame = pd.DataFrame({"site": site, "altitude": 10.0 * site, "noise": rng.normal(size=300)})
    frame["y"] = frame["altitude"] + rng.normal(scale=3, size=300)
    study = run(frame, ["correlation", "variance"], options, k=1, cv=cv, models=["linear"])
    folds, tested = folds_frame(study).query("selector == 'correlation'"), frame["y"][60 * (cv == 4) :]
    expected = r2_score(tested, tested + np.sqrt((folds["rmse"] ** 2).mean()))
    assert folds["r2"].mean() < 0.1 and expected > 0.7
    assert f"the best mean pooled R² on t: {expected:.4f}" in said(study)
    assert "The main metric is pooled R²" in methods(study)
    assert "`--metric pooled_r2`" in said(study, lead="r2")


def test_r2_is_pooled_over_small_folds_and_not_over_large_ones(run):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(600, 4)), columns=list("abcy")).eval("y = a + 0.5 * y")
    for rows, lead in ((70, "pooled_r2"), (600, "r2")):
        study = run(frame[:rows], ["correlation"], cv=10, models=["linear"], out=lead)
        assert compare_study(study, Choices()).blocks[0].lead == lead


def test_a_users_loss_reaches_every_table_with_lower_as_better(run):
    Path("own_metric.py").write_text("def mistakes(y_true, y_pred):\n    return (y_true != y_pred).sum()\n")
    selectors = [{"name": "fixed", "features": ["n0", "n1"], "label": "noise"}, "anova"]
    study = run(planted(rows=150), selectors, cv=5, metric="own_metric:mistakes")
    tables, means = tables_of(study), folds_frame(study).groupby("selector")["mistakes"].mean()
    assert means["anova"] < means["noise"]
    assert tables["mistakes"].records["mark"].tolist() == ["", "+"]
    assert [cell.bold for cell in tables["mistakes"].sections[0].rows[0]] == [False, False, True]
    assert tables["summary"].records["mistakes_rank"].tolist() == [2, 1]
    assert tables["standing"].records["selector"].tolist() == ["anova", "noise"]
    within = tables["within"].records.iloc[1]
    assert within["gain"] == pytest.approx(means["noise"] - means["anova"])
    assert within["gain_low"] > 0 and within["better"] > 0.99
    assert '"anova" is significantly better than "noise"' in said(study)
    assert "computed by `own_metric:mistakes`, and lower values are better" in methods(study)


@pytest.mark.parametrize(
    ("metric", "title"),
    [("recall", "recall at threshold 0.5"), ("precision@10%", "precision in the top 10%")],
)
def test_recall_and_precision_name_their_threshold(run, metric, title):
    study = run(planted(), ["anova", "variance"], {"positive": "c1"}, metric=metric)
    assert title in tables_of(study)["summary"].sections[0].header
    assert f"mean {title} on t" in said(study) and f"The main metric is {title}." in methods(study)


def test_overlapping_test_sets_widen_the_intervals(run):
    def width(test_sets, out):
        pairs = [(np.setdiff1d(np.arange(90), rows), rows) for rows in test_sets]
        study = run(planted(), ["variance", "random"], cv=pairs, out=out)
        own = tables_of(study)["within"].records.iloc[1]
        scores = folds_frame(study).pivot_table("accuracy", "fold", "selector")
        spread = (scores["random"] - scores["variance"]).std()
        return (own["gain"] - own["gain_low"]) / spread, methods(study)

    apart, _ = width([np.arange(18 * i, 18 * i + 18) for i in range(5)], "apart")
    overlapping, text = width([np.arange(i, i + 18) for i in range(5)], "overlapping")
    assert apart == pytest.approx(2.776 * np.sqrt(1 / 5 + 18 / 72), rel=1e-3)
    assert overlapping > 4 * apart and "two test sets share 89% of their rows" in text


def test_a_survival_study_beside_a_classification_study(run):
    datasets = ["synthetic:survival?rows=120&features=8", "sklearn:iris"]
    study = run(datasets, ["cox", "anova", "ig", "all"], models=["linear"], skip_unfit=True)
    tables, text = tables_of(study), methods(study)
    means = folds_frame(study).groupby("selector")["c_index"].mean().dropna()
    assert tables["c_index"].records.set_index("selector")["mean"].to_dict() == pytest.approx(means.to_dict())
    assert set(tables["c_uno"].records["status"]) == set(tables["accuracy"].records["status"]) == {"ok"}
    assert tables["datasets"].records["events"][0] == study.design.datasets[0].n_events
    assert tables["standing"].records.set_index("selector")["datasets"].to_dict() == {
        "cox": 1,
        "anova": 2,
        "ig": 1,
        "all": 2,
    }
    for phrase in (
        "ridge-penalised Cox model",
        "anova to the martingale residuals",
        "event-stratified 3-fold",
        "We did not run cox on iris.",
        "Harrell's concordance index",
    ):
        assert phrase in text


def test_a_dry_run_says_when_there_are_too_few_datasets(cli):
    config = written({"datasets": ["sklearn:iris", "sklearn:wine"], "selectors": ["ig", "mi"]}, "c.yaml")
    assert "needs at least 6 datasets" in " ".join(cli("run", config, "--dry-run").output.split())
