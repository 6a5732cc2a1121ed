"""Runs, Pareto fronts, regression, time and decoys, each against an independent calculation."""

from dataclasses import replace

import moocore
import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests

from fsbench.report.analysis.build import compare_study
from fsbench.report.analysis.csv_frames import folds_frame, fronts_frame
from fsbench.report.analysis.front_quality import attainment
from fsbench.report.analysis.view_options import Choices
from fsbench.report.figures.curves import block_charts
from fsbench.report.text.caveats import cautions
from fsbench.report.text.methods import Methods
from fsbench.report.text.verdict import verdict
from fsbench.store.records import MethodRecord
from tests.report.made_up import dataset, made_up, tables_of

SEARCHES = ["ga", "pso", "de"]


def headline(study):
    comparison = compare_study(study, Choices())
    return " ".join(verdict(comparison, comparison.blocks[0], comparison.blocks[0].lead))


def records(study, name, *index):
    return tables_of(study)[name].records.set_index(list(index)).sort_index()


def test_the_headline_names_the_best_selector_and_agrees_with_friedman():
    text = headline(made_up(list("abcde"), ["ig", "mi", "su", "all"]))
    assert text.startswith('"su" has the best mean accuracy over 5 datasets: 0.6')
    assert "with all features" in text and "ranks differ (Friedman's test, p = 0.00" in text
    assert "for 6 pairs needs at least 8" in text
    assert '"su" is significantly better than "mi" (Wilcoxon' in headline(
        made_up(list("abcdefgh"), ["ig", "mi", "su", "all"])
    )


def test_runs_are_compared_by_wilcoxon_and_holm():
    study = made_up(
        [dataset(name, folds=1) for name in "ab"], [*SEARCHES, "ig"], SEARCHES, runs=12, step=0.008
    )
    runs = folds_frame(study).query("dataset == 'b'").groupby("selector")["accuracy"]
    ga, pso, de, ig = (runs.get_group(name).to_numpy() for name in [*SEARCHES, "ig"])
    p = [
        stats.mannwhitneyu(pso, ga).pvalue,
        stats.mannwhitneyu(de, ga).pvalue,
        stats.wilcoxon(ig - ga).pvalue,
    ]
    ours = records(study, "runs_accuracy", "dataset", "selector").loc["b"].loc[["pso", "de", "ig"]]
    adjusted = multipletests(p, method="holm")[1]
    assert ours["p_holm"].tolist() == pytest.approx(adjusted)
    assert ours["mark"].tolist() == ["+" if own < 0.05 else "≈" for own in adjusted] and "+" in set(
        ours["mark"]
    )
    assert ours.loc["de", ["mean", "sd", "runs"]].tolist() == pytest.approx([de.mean(), de.std(ddof=1), 12])
    section = tables_of(study)["runs_accuracy"].sections[0]
    assert [section.footer[-1][j].text for j in (0, 3)] == ["+/≈/−", "2/0/0"]
    assert "say nothing of other data" in headline(study)
    assert records(study, "within", "dataset")["p"].isna().all()


@pytest.mark.parametrize("copies", [{"runs": 4}, {"repeats": 4}])
def test_runs_and_repeats_of_the_same_folds_are_no_further_splits(copies):
    timed = "repeats" in copies
    record = dataset("a", folds=4, timed=timed, repeats=copies.get("repeats", 1))
    study = made_up([record], ["ga", "pso"], SEARCHES, runs=copies.get("runs", 1))
    means = folds_frame(study).pivot_table("accuracy", "fold", "selector")
    gains, share = means["pso"] - means["ga"], 20 / 50 if timed else 20 / 80
    ours = records(study, "within", "selector").loc["pso"]
    assert ours["splits"] == 4
    assert ours["t"] == pytest.approx(gains.mean() / np.sqrt(gains.var() * (1 / 4 + share)))


def test_too_few_runs_and_unequal_budgets_are_said():
    def said(populations, runs):
        methods = [
            MethodRecord(name, name, {"population": n}) for name, n in zip(SEARCHES, populations, strict=True)
        ]
        return " ".join(cautions(compare_study(made_up(["a"], methods, SEARCHES, runs), Choices())))

    assert said([10, 10, 10], runs=10) == ""
    assert "unequal budgets" in said([10, 50, 10], runs=10) and "30 for ga and de; 150" in said(
        [10, 50, 10], 10
    )
    assert "Raise `runs`" in said([10, 10, 10], runs=3)


def test_the_post_hoc_test_is_demsars():
    study = made_up(list("abcdef"), ["ig", "mi", "su", "cs"], step=0.004)
    ranks = (
        folds_frame(study).pivot_table("accuracy", "dataset", "selector").rank(axis=1, ascending=False).mean()
    )
    z = (ranks["ig"] - ranks.drop("ig")) / np.sqrt(4 * 5 / (6 * 6))
    ours = records(study, "post_hoc", "metric", "selector").loc["accuracy"]
    assert ours["z"].to_dict() == pytest.approx(z.to_dict())
    assert ours["p_holm"].tolist() == pytest.approx(
        multipletests(2 * stats.norm.sf(abs(z)), method="holm")[1]
    )


def test_hypervolume_and_igd_follow_from_fronts_csv():
    study = made_up([dataset("a", folds=1)], ["ga", "pso", "ig"], SEARCHES, runs=3)
    fronts = fronts_frame(study).assign(share=lambda frame: frame["n_selected"] / 8)

    def best(points):
        return [p for p in points if not any((q <= p).all() and (q < p).any() for q in points)]

    def distance(front, column):
        own, pooled = (best(np.unique(rows[[column, "share"]], axis=0)) for rows in (front, fronts))
        return np.mean([min(np.hypot(*(p - q)) for q in own) for p in pooled])

    runs = [front for _, front in fronts.query("selector == 'pso'").groupby("run")]
    expected = {
        "train_hypervolume": [(1 - own["train_error"]) @ np.diff([*own["share"], 1]) for own in runs],
        "train_igd": [distance(own, "train_error") for own in runs],
        "igd": [distance(own, "test_error") for own in runs],
    }
    for name, values in expected.items():
        ours = records(study, f"runs_{name}", "selector")
        assert ours.index.tolist() == ["ga", "pso"]
        assert ours.loc["pso", ["mean", "sd"]].tolist() == pytest.approx(
            [np.mean(values), np.std(values, ddof=1)]
        )


@pytest.mark.parametrize("seed", range(3))
def test_attainment_is_the_empirical_attainment_functions(seed):
    rng = np.random.default_rng(seed)
    fronts = [np.c_[rng.random(4), rng.integers(1, 12, 4)] for _ in range(7)]
    sizes, levels = attainment(fronts, [0.25, 0.5, 0.75])
    surfaces = moocore.eaf(np.concatenate(fronts), np.repeat(np.arange(7), 4), percentiles=[25, 50, 75])
    for percentile, ours in zip([25, 50, 75], levels, strict=True):
        corners = surfaces[surfaces[:, 2] == percentile]
        assert ours.tolist() == [corners[corners[:, 1] <= size, 0].min(initial=np.inf) for size in sizes]


def test_a_grid_gets_a_line_per_setting_of_the_other_parameter():
    points = [{"population": n, "mutation": m} for n in (20, 10) for m in (0.1, 0.2)]
    study = made_up(
        ["a"], [MethodRecord(str(point), "ga", grid_of="ga", grid_point=point) for point in points]
    )
    comparison = compare_study(study, Choices())
    line = block_charts(comparison, comparison.blocks[0])["sensitivity"].panels[0].series[1]
    means = folds_frame(study).groupby("selector")["accuracy"].mean()
    assert (line.name, line.x) == ("mutation 0.2", (10, 20))
    assert line.y == pytest.approx([means[str(points[3])], means[str(points[1])]])


def test_classification_and_regression_are_kept_apart_and_units_are_not_pooled():
    numeric = [dataset(name, task="regression", metric="rmse") for name in ("p", "price")]
    study = made_up(["iris", *numeric], ["anova", "mi"])
    tables = tables_of(study)
    assert (
        set(tables["accuracy"].records["dataset"]) == set(tables["confusion"].records["dataset"]) == {"iris"}
    )
    assert set(tables["rmse"].records["dataset"]) == {"p", "price"}
    errors = folds_frame(study).pivot_table("rmse", "dataset", "selector")
    summary = records(study, "summary", "target", "selector").loc["quantities"]
    assert summary["rmse_relative"].to_dict() == pytest.approx(
        errors.div(errors.mean(axis=1), axis=0).mean().to_dict()
    )
    assert summary["rmse_rank"].to_dict() == {"anova": 2, "mi": 1}
    assert tables["summary"].sections[1].header[1] == "relative RMSE"


def test_decoys_are_counted_and_an_empty_subset_is_a_subset():
    study = made_up([dataset("a", decoys=["f0", "f1"], folds=10)], ["ig", "ipss"])
    study.results.update(
        {cell: replace(own, features=[]) for cell, own in study.results.items() if "ipss" in cell}
    )
    counts = folds_frame(study).query("selector == 'ig'")["decoys_selected"]
    ours = records(study, "decoys", "selector")[["fooled", "decoys_kept", "decoy_share", "chance"]]
    assert ours.loc["ig"].tolist() == pytest.approx(
        [(counts > 0).mean(), counts.mean(), counts.mean() / 3, 0.25]
    )
    assert ours.loc["ipss", "fooled"] == 0 and tables_of(study)["agreement"].records["jaccard"].tolist() == [
        0
    ]


def test_the_methods_text_gives_sizes_and_budgets():
    search = MethodRecord("ga", "ga", {"population": 40, "iterations": 2})
    methods = Methods(
        compare_study(made_up(["a"], ["jm_mc", search], ["ga"], runs=2, sizes=["2", "4"]), Choices())
    )
    text = methods.as_text()
    assert "population 40, 2 iterations, up to 120 evaluations" in text and "k = 2 and 4" in text
    assert "run 2 times on every split" in text and "(s)" not in text
    assert r"Jeffries-Matusita method~\cite{sen2022} (jm\_mc)" in methods.as_latex()


def test_a_study_of_survival_alone_names_the_cox_forms_at_once():
    study = made_up([dataset("a", task="survival")], ["l1", "cox"], models=["linear"])
    text = Methods(compare_study(study, Choices())).as_text()
    assert text.startswith("We compared the Cox lasso (l1)") and "by a ridge-penalised Cox model" in text


def test_every_built_in_method_has_a_name_for_papers():
    from fsbench.models.registry import MODELS
    from fsbench.report.latex.citations import MODEL_TITLES, SELECTOR_TITLES
    from fsbench.selectors.registry import SELECTORS

    assert set(SELECTORS) <= set(SELECTOR_TITLES) and set(MODELS) <= set(MODEL_TITLES)
