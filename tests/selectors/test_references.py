"""Our numbers against Weka's and R's, on the real datasets."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from fsbench.data.load import load_dataset
from fsbench.data.spec import DataSpec
from fsbench.models.metrics import split_metrics
from fsbench.models.registry import make_model
from fsbench.selectors.filters.binning import supervised_bins
from fsbench.selectors.filters.jm_distance import class_pairs, jm_distances
from fsbench.selectors.problem import Problem
from fsbench.selectors.registry import make_selector

OUR_NAME = {"chi2": "cs"}


def problems(reference, file, categorical_as="levels"):
    """Each dataset of a reference file, with its rows there."""
    expected = pd.read_csv(
        reference / file, dtype=dict.fromkeys(["class", "class_a", "class_b", "predicted"], str)
    )
    assert len(expected)
    for name, rows in expected.groupby("dataset"):
        data = load_dataset(DataSpec(name))
        yield data, Problem.of(replace(data, levels_as_numbers=categorical_as == "codes")), rows


def complete(data):
    """We impute and the references do not, so columns with missing values are not compared."""
    return [
        name
        for name, column in zip(data.feature_names, data.columns, strict=True)
        if not np.isnan(column).any()
    ]


@pytest.mark.parametrize(
    "file, convention, categorical_as",
    [
        ("weka_scores.csv", "weka", "levels"),
        ("fselector_scores.csv", "fselector", "levels"),
        ("fselector_scores_numeric.csv", "fselector", "codes"),
    ],
)
def test_filter_scores(reference, file, convention, categorical_as):
    for data, problem, rows in problems(reference, file, categorical_as):
        names = complete(data) if categorical_as == "levels" else list(data.feature_names)
        for method, expected in rows[~rows["method"].str.startswith("relief")].groupby("method"):
            selector = make_selector(OUR_NAME.get(method, method), convention=convention)
            ours = pd.Series(selector._score(problem), data.feature_names)[names]
            theirs = expected.set_index("feature")["score"][names]
            if method == "oner" and convention == "fselector" and len(names) < len(data.feature_names):
                ours, theirs = ours - ours.max(), theirs - theirs.max()  # shifted by the worst column's error
            np.testing.assert_allclose(ours, theirs, rtol=0, atol=1e-9, err_msg=f"{data.name} {method}")


def test_relieff(reference):
    for data, problem, rows in problems(reference, "weka_scores.csv"):
        theirs = rows[rows["method"] == "relieff"].set_index("feature")["score"][complete(data)]
        ours = pd.Series(make_selector("relieff")._score(problem), data.feature_names)[theirs.index]
        # Dermatology's imputed ages move the neighbours.
        assert abs(ours - theirs).max() < (3e-3 if data.name == "dermatology" else 1e-13), data.name


def test_mdl_bins(reference):
    for data, problem, rows in problems(reference, "weka_mdl_cuts.csv"):
        for row in rows[rows["feature"].isin(complete(data))].itertuples():
            j, cuts = data.feature_names.index(row.feature), str(row.cuts).split(";") if row.n_cuts else []
            codes = supervised_bins(problem.rows, count_rows=row.penalty == "rows").codes
            assert (codes[j] == np.searchsorted(np.array(cuts, float), data.columns[j])).all()


def test_jm_distances(reference):
    for data, problem, rows in problems(reference, "jm_pairs.csv", "codes"):
        ours = jm_distances(problem.rows, data.y, 0.001)
        pairs = [{data.classes[a], data.classes[b]} for a, b in zip(*class_pairs(problem.rows), strict=True)]
        for row in rows.itertuples():
            distance = ours[data.feature_names.index(row.feature), pairs.index({row.class_a, row.class_b})]
            assert distance == pytest.approx(row.jm, abs=1e-9)


def test_greedy_selections(reference):
    for data, problem, rows in problems(reference, "praznik_selections.csv"):
        for method, expected in rows.groupby("method"):
            found = make_selector(method)._select(problem, len(expected))
            assert [data.feature_names[j] for j in found.features] == expected["feature"].tolist()
            np.testing.assert_allclose(found.scores[found.features], expected["score"], rtol=0, atol=1e-9)


def test_cfs_subsets(reference):
    for data, problem, rows in problems(reference, "weka_cfs.csv"):
        for row in rows.itertuples():
            selector = make_selector("cfs", locally_predictive=str(row.locally_predictive).lower() == "true")
            found = selector._select(problem, None).features
            assert {data.feature_names[j] for j in found} == set(row.features.split(";")), data.name


@pytest.mark.parametrize("file", ["e1071_naive_bayes.csv", "e1071_naive_bayes_imputed.csv"])
def test_e1071_posteriors_and_r_metrics(reference, file):
    measures = pd.read_csv(reference / "r_metrics.csv").set_index(["dataset", "metric"])["value"]
    for data, problem, rows in problems(reference, file, "codes"):
        if len(complete(data)) < len(data.feature_names) and "imputed" not in file:
            continue
        tested = np.arange(len(data.y)) % 10 == 0
        train, test = (problem.rows.take(np.flatnonzero(part)) for part in (~tested, tested))
        scorer = make_model("nb_e1071").prepare(train, test, 0)
        predicted, ours = scorer.fit_predict(np.arange(train.n_features))
        theirs = rows.pivot(index="row", columns="class", values="posterior")[list(data.classes)]
        np.testing.assert_allclose(ours, theirs, rtol=0, atol=1e-9)
        if "imputed" not in file:
            found = split_metrics(test, predicted, ours)
            for metric, name in (
                ("accuracy", "caret_accuracy"),
                ("kappa", "caret_kappa"),
                ("auc_labels", "proc_auc_labels"),
            ):
                assert found[metric] == pytest.approx(measures[data.name, name], abs=1e-9)
