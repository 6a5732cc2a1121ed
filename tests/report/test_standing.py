"""The standing over a sweep, against plain calculations from the per-split results."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from fsbench.report.analysis.build import compare_study
from fsbench.report.analysis.csv_frames import folds_frame
from fsbench.report.analysis.standing import standing_of, study_standing
from fsbench.report.analysis.view_options import Choices
from fsbench.report.text.standing import standing_verdict
from fsbench.store.records import Result
from tests.report.made_up import dataset, made_up, tables_of

SELECTORS = ["ig", "mi", "su", "all"]


def sweep(n_datasets=8, step=0.005):
    datasets = [dataset(f"d{i}", width=20, folds=3, decoys=["f0", "f1"]) for i in range(n_datasets)]
    return made_up(datasets, SELECTORS, sizes=["2", "8"], models=["nb", "knn"], step=step)


def rows_of(study):
    return {row.selector: row for row in study_standing(study).rows}


def test_the_rank_and_its_interval_follow_from_the_folds():
    study = sweep()
    folds = folds_frame(study).query("selector != 'all'")
    ranks = folds.pivot_table("accuracy", ["dataset", "classifier", "k"], "selector").rank(
        axis=1, ascending=False
    )
    per_dataset, means = ranks.groupby("dataset").mean(), folds.groupby("selector").mean(numeric_only=True)
    rows = rows_of(study)
    assert list(rows) == list(per_dataset.mean().sort_values().index)
    for selector, row in rows.items():
        assert row.mean_rank == pytest.approx(per_dataset[selector].mean())
        ends = stats.ttest_1samp(per_dataset[selector], 0).confidence_interval()
        assert (row.rank_low, row.rank_high) == pytest.approx(np.clip(ends, 1, 3))
        assert (row.score, row.size, row.decoys) == pytest.approx(
            tuple(means.loc[selector, ["accuracy", "n_selected", "decoys_selected"]])
        )


def test_a_selector_with_its_own_size_meets_its_rivals_at_that_size():
    """The rivals score 0.6 with 2 features and 0.8 with 8, so 0.7 with 4."""

    def rank(size, score):
        study = sweep(2)
        for cell, result in study.results.items():
            own = score if cell.selector == "su" else {"2": 0.6, "8": 0.8, "": 0.9}[cell.k]
            study.results[cell] = replace(result, metrics={"accuracy": own})
        for cell in [cell for cell in study.results if cell.selector == "su"]:
            study.results[cell._replace(k="")] = replace(study.results.pop(cell), features=list(range(size)))
        return rows_of(study)["su"]

    assert [rank(4, score).mean_rank for score in (0.71, 0.7, 0.69)] == [1, 2, 3]
    assert rank(2, 0.61).mean_rank == 1  # although its rivals' mean over the sweep is higher
    large = rank(16, 0.81)  # although no rival scores as much anywhere in the sweep
    assert large.mean_rank == 3 and large.outside_sweep


def test_a_selector_that_cannot_take_a_dataset_costs_the_others_nothing():
    study, whole = sweep(step=0.1), rows_of(sweep(step=0.1))
    for cell in [cell for cell in study.results if cell[:2] == ("d0", "mi")]:
        del study.results[cell]
    rows = rows_of(study)
    assert [(row.mean_rank, row.datasets, row.note) for row in rows.values()] == [
        (1, 8, ""),
        (2, 7, ""),
        (3, 8, ""),
    ]
    assert tables_of(study)["summary"].records["note"][1] == "not run on 1 dataset"
    assert rows["su"].score == pytest.approx(whole["su"].score)


def test_a_failure_removes_its_dataset_for_all_and_is_named():
    study = sweep()
    study.results[next(cell for cell in study.results if cell.selector == "mi")] = Result("key", "It broke.")
    rows = rows_of(study)
    assert {row.datasets for row in rows.values()} == {7} and rows["mi"].note == "incomplete on 1"


def test_times_can_be_multiples_of_a_reference():
    study = sweep(2)
    for cell, result in study.results.items():
        seconds = (1 + SELECTORS.index(cell.selector)) * (100 if cell.dataset == "d0" else 1)
        study.results[cell] = replace(result, select_seconds=seconds)
    standing = standing_of(compare_study(study, Choices(options={"time_reference": "mi"})))
    assert {row.selector: row.seconds for row in standing.rows} == {"ig": 0.5, "mi": 1, "su": 1.5}


@pytest.mark.parametrize(
    ("n_datasets", "step", "finding"),
    [
        (8, 0.1, '"su" is significantly better than "mi"'),
        (8, 0.0, "is not significantly better than"),
        (4, 0.1, "No lead can be significant across 4 datasets"),
    ],
)
def test_the_verdict_says_whether_the_winner_beats_the_runner_up(n_datasets, step, finding):
    assert finding in " ".join(standing_verdict(study_standing(sweep(n_datasets, step))))
