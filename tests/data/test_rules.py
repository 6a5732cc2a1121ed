"""Column groups, one-hot columns and a column of folds."""

import numpy as np
import pandas as pd
import pytest

from fsbench.core.rules import Rules
from fsbench.data.source import Source
from fsbench.data.sources.examples import load_example
from fsbench.data.spec import DataSpec
from fsbench.errors import InputError

TABLE = load_example(rows=300).assign(**{"mass[kg]": np.arange(300) % 7})
BUREAU = ("bureau_score", "bureau_open_accounts", "bureau_inquiries")


def read(frame=TABLE, **keys):
    return Source(DataSpec("t", target="churned", **keys), data=frame).dataset()


def test_patterns_and_names_become_groups_of_features():
    groups = {"bureau": ("Bureau_*",), "body": ("mass[kg], age",)}
    data = read(max_k=8, max_correlation=0.7, column_groups=groups)
    assert data.rules == Rules(8, 0.7, {"bureau": BUREAU, "body": ("age", "mass[kg]")})
    assert read(column_groups=groups, drop=BUREAU[:1]).rules.column_groups["bureau"] == BUREAU[1:]


@pytest.mark.parametrize(
    "groups, message",
    [
        ({"g": ("tenur_months",)}, 'matches no column. Did you mean "tenure_months"'),
        ({"g": ("churn*",)}, '"churned" has another role'),
        ({"g": ("bureau_*",), "h": ("*_score",)}, '"bureau_score" is in the column groups "g" and "h"'),
        ({"g": ()}, "lists no columns"),
        ({"age": ("plan",)}, "name of a column outside it"),
    ],
)
def test_a_group_that_cannot_be_meant_is_refused(groups, message):
    with pytest.raises(InputError, match=message):
        read(column_groups=groups)


@pytest.mark.parametrize("options", [{}, {"dtype": int}, {"drop_first": True}])
def test_one_hot_columns_are_noticed_until_they_are_a_group(options):
    flags = {f"has_{j}": np.random.default_rng(j).integers(2, size=300) for j in range(3)}
    frame = pd.get_dummies(TABLE.assign(**flags), columns=["payment_method"], **options)
    [notice] = [notice for notice in read(frame).notices if notice.kind == "one_hot"]
    assert notice.columns == tuple(frame.filter(like="payment_method"))
    assert "--column-group 'payment_method=payment_method_*'" in notice.text
    assert not read(frame, column_groups={"payment_method": ("payment_method_*",)}).warnings


def test_folds_and_positions_stay_with_their_rows_when_rows_are_left_out():
    frame = TABLE.assign(fold=np.arange(300) % 10 + 1, churned=TABLE["churned"].mask(TABLE.index % 7 == 0))
    data = read(frame, fold_column="fold")
    assert "fold" not in data.feature_names and data.n_source_rows == 300
    np.testing.assert_array_equal(data.row_ids, np.flatnonzero(frame["churned"].notna()))
    np.testing.assert_array_equal(data.fold_ids, data.row_ids % 10)


@pytest.mark.parametrize("train, test", [("Train", "Test"), (-1, 0)])
def test_training_rows_of_a_fold_column_are_never_tested(train, test):
    data = read(TABLE.assign(part=[train] * 200 + [test] * 100), fold_column="part")
    assert data.fold_ids.tolist() == [-1] * 200 + [0] * 100


def test_a_fold_column_that_cannot_split_or_that_splits_groups_is_named():
    for folds, message in ((1, "does not split"), ([None, 1, 2] * 100, "missing value in the fold column")):
        with pytest.raises(InputError, match=message):
            read(TABLE.assign(fold=folds), fold_column="fold")
    data = read(TABLE.assign(fold=np.arange(300) % 2), fold_column="fold", group="region")
    assert "puts 4 group(s) in more than one fold" in data.warnings[0]
