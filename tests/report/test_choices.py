"""Choosing, renaming, joining and merging stored results."""

from dataclasses import replace
from pathlib import Path

import pytest

from fsbench.errors import InputError
from fsbench.report import write
from fsbench.report.analysis.build import compare_study
from fsbench.report.analysis.measures import foreign_measure
from fsbench.report.analysis.view_options import Choices
from fsbench.store.database import Store
from fsbench.store.reading import read_study
from fsbench.store.records import MethodRecord, Result, Study
from tests.report.made_up import dataset, made_up, table, tables_of

STUDY = made_up(["iris", "wine"], ["ig", "mi", MethodRecord("ga (p=1, q=2)", "ga", grid_of="ga"), "all"])


def stored(study, folder):
    Path(folder).mkdir()
    with Store(Path(folder)) as store:
        store.write_design(study.design, {cell: str(cell) for cell in study.results})
        store.add(replace(result, key=str(cell)) for cell, result in study.results.items())
    return Path(folder)


def test_flags_choose_order_rename_and_format(cli):
    stored(STUDY, "s")
    flags = ["--only", "ga,all", "--only", "MI", "--rename", "ga (p=1, q=2)=GA", "--rename", "wine=Wine"]
    assert cli("report", "s", *flags, "--order", "GA,wine", "--percent", "--digits", 1).exit_code == 0
    scores = table("s", "accuracy").set_index(["dataset", "selector"])["mean"]
    assert scores.index.tolist() == [(d, s) for d in ("Wine", "iris") for s in ("GA", "mi", "all")]
    assert f"| Wine | {100 * scores['Wine', 'GA']:.1f} ± " in Path("s/tables/accuracy.md").read_text()
    assert table("s", "summary")["accuracy_rank"].sum() == 1 + 2 + 3  # among these three alone
    assert "\niris,ig," in Path("s/folds.csv").read_text()


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--only", "igg"], 'no "igg". Did you mean "ig"?'),
        (["--rename", "ig"], "OLD=NEW"),
        (["--rename", "x=y"], 'no "x"'),
        (["--rename", "ig=mi"], 'two are called "mi"'),
        (["--rename", "ig="], "is empty"),
        (["--only", "mi", "--reference", "ig"], 'no "ig"'),
    ],
)
def test_a_bad_choice_is_refused(cli, flags, message):
    outcome = cli("report", stored(STUDY, "s"), *flags)
    assert outcome.exit_code == 2 and message in outcome.stderr and not Path("s/report.html").exists()


def test_the_configs_section_applies_and_a_wrong_name_in_it_is_remarked_on():
    study = Study(
        replace(STUDY.design, report={"rename": {"ig": "IG", "nope": "x"}, "digits": 2}), STUDY.results
    )
    comparison = compare_study(study, Choices(options={"digits": 3}))
    assert comparison.reference == "IG" and 'no "nope"' in comparison.remarks[0]
    assert comparison.measures["accuracy"].text(0.5) == "0.500"


def test_printed_scores_join_stored_results_and_are_marked(cli):
    Path("p.csv").write_text(
        "dataset,method,Accuracy,wit\nIris,Rival,0.99,1\nwine,Rival,0.97,1\nzoo,Rival,0.5,1\n"
    )
    outcome = cli("report", stored(STUDY, "s"), "--scores", "p.csv", "--reference", "rival")
    said = " ".join(outcome.stdout.split())
    assert '"Rival (printed)" has the best mean accuracy over 2 datasets: 0.9800' in said
    assert "were not run here" in said and "zoo" in said and "wit" in said
    assert table("s", "t_tests").query("metric == 'accuracy'")["n"].tolist() == [2] * 4
    Path("p.csv").write_text("dataset,method,accuracy\niris,Rival,99\n")
    assert "not in per cent" in cli("report", "s", "--scores", "p.csv").stderr


def test_a_published_method_that_matches_no_selector_is_named():
    rows = [{"dataset": "iris", "method": name, "accuracy": 0.9} for name in ("IG", "Mystery")]
    study = Study(replace(STUDY.design, published=rows), STUDY.results)
    assert "matches Mystery in `published`" in compare_study(study, Choices()).remarks[0]
    renamed = tables_of(study, renames=["ig=Gain"])["published_summary"].records
    assert renamed[["selector", "printed"]].to_numpy().tolist() == [["Gain", 0.9]]


def test_directions_are_declared_or_asked_for(cli):
    lower, higher = ["brier", "mape", "fdr", "error_rate", "time_(s)"], ["sentiment_f1", "r2", "f1_macro"]
    assert [foreign_measure(name, {}).direction for name in lower + higher] == [-1] * 5 + [1] * 3
    for name in ("accuracy_drop", "neg_log_loss", "time_to_accuracy", "1_auc"):
        with pytest.raises(InputError, match="--higher"):
            foreign_measure(name, {})
    Path("p.csv").write_text("dataset,method,wit\nd,a,1\nd,b,2\n")
    assert "`--lower wit`" in cli("report", "--scores", "p.csv").stderr
    for flag, best in (("--lower", "a"), ("--higher", "b")):
        assert f'"{best}" has the best' in cli("report", "--scores", "p.csv", flag, "wit").stdout


@pytest.mark.parametrize(
    ("subject", "settings", "fields"),
    [
        ("`metric`", {"metric": "auc"}, {}),
        ("`metric`", {}, {"metric": "auc"}),
        ("`inner_folds`", {"inner_folds": 3}, {}),
        ("`always_keep`", {}, {"always_keep": [0]}),
    ],
)
def test_folders_of_different_experiments_do_not_merge(tmp_path, subject, settings, fields):
    first, alike = stored(STUDY, tmp_path / "a"), stored(made_up(["iris"], ["su"]), tmp_path / "b")
    assert len(read_study([first, alike]).design.selectors) == 5
    other = made_up([dataset("iris", **fields)], ["su"])
    other.design.settings.update(settings)
    with pytest.raises(InputError, match=subject):
        read_study([first, stored(other, tmp_path / "c")])


@pytest.mark.parametrize("lack", [None, Result("key", "It broke.")])
@pytest.mark.parametrize("lacking", [{"ga"}, {"ga", "ig", "all"}, {"wine"}])
def test_a_study_with_missing_results_is_reported(tmp_path, lack, lacking):
    study = made_up(["iris", "wine"], ["ga", "ig", "all"], ["ga"], runs=2, report={"box_plots": True})
    study.results.update({cell: lack for cell in study.results if lacking & set(cell) and cell.fold == 1})
    said = " ".join(write.write_report(study, tmp_path).split())
    status = "failed" if lack else "not run"
    assert f"Incomplete: ga ({status} on" in said
    assert table(tmp_path, "accuracy")["status"].str.startswith(status).any()
