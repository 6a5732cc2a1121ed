"""The generated example tables."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

from fsbench.data.load import load_dataset
from fsbench.data.sources.examples import EXAMPLES, load_example
from fsbench.data.spec import DataSpec


@pytest.mark.parametrize("name", EXAMPLES)
def test_an_example_is_one_clean_table_by_name_as_a_file_and_as_a_frame(cli, name):
    data = load_dataset(DataSpec(f"example:{name}"), offline=True)
    assert not data.warnings and any("generated" in notice.text for notice in data.notices)
    assert cli("datasets", "export", f"example:{name}", "--out", "t.csv").exit_code == 0
    assert (
        load_dataset(DataSpec("t.csv", target=data.target, event=data.roles.get("event"))).checksum
        == data.checksum
    )
    pd.testing.assert_frame_equal(pd.read_csv("t.csv"), load_example(name), check_dtype=False)


def test_an_export_replaces_no_other_file(cli, tmp_path):
    export = ("datasets", "export", "example:churn?rows=50", "--out", "t.csv")
    assert cli(*export).exit_code == cli(*export).exit_code == 0
    (tmp_path / "t.csv").write_text("mine")
    assert cli(*export).exit_code == 2 and (tmp_path / "t.csv").read_text() == "mine"


def test_the_columns_that_are_said_to_decide_churn_do():
    frame = load_example(rows=10_000, seed=7).drop(columns=["total_charges", "last_bill", "support_minutes"])
    X = pd.get_dummies(frame.drop(columns="churned"), prefix_sep="=", dtype=float)
    X = ((X - X.mean()) / X.std()).fillna(0)
    sizes = pd.Series(np.abs(LogisticRegression().fit(X, frame["churned"]).coef_[0]))
    strongest = sizes.groupby([name.partition("=")[0] for name in X]).max().nlargest(6)
    assert set(strongest.index) == {names[0] for names in EXAMPLES["churn"].relevant}
