import io
import json
from pathlib import Path

import numpy as np
import pandas as pd
import polars
import pyarrow
import pytest

import fsbench
from tests.deployment.conftest import KEPT, loans

RELEASED = Path(__file__).with_name("released")
RELEASED_TABLE = Path(__file__).parents[1] / "released" / "table.csv"


def test_apply_writes_the_kept_columns_of_a_file_with_no_target(cli, selection):
    later = loans(50, seed=1).drop(columns="outcome")
    later.iloc[:, ::-1].rename(columns=str.upper).to_csv("later.csv", sep=";", index=False)
    for _ in range(2):  # a scheduled job replaces its own output
        assert cli("apply", selection, "later.csv", "--out", "out.csv").exit_code == 0
    assert pd.read_csv("out.csv").equals(later[KEPT])
    assert cli("apply", selection, "later.csv", "--out", "out.parquet", "--also", "id,age").exit_code == 0
    assert pd.read_parquet("out.parquet").equals(later[["id", "age", *KEPT]])
    assert pd.read_csv(io.StringIO(cli("apply", selection, "later.csv").stdout)).equals(later[KEPT])


def test_apply_refuses_without_writing(cli, selection):
    loans(20).drop(columns="town").to_csv("short.csv", index=False)
    loans(20).to_csv("whole.csv", index=False)
    Path("mine.csv").write_text("my own work")
    for words, message in [
        (["short.csv", "--out", "out.csv"], 'lacks the kept column(s) "town"'),
        (["whole.csv", "--out", "whole.csv"], "would replace the input"),
        (["whole.csv", "--out", "mine.csv"], "did not write"),
        (["whole.csv", "--out", "out.xlsx"], "neither a .csv nor a .parquet"),
        (["whole.csv", "--out", "out.csv", "--also", "dept"], 'Did you mean "debt"?'),
    ]:
        outcome = cli("apply", selection, *words)
        assert outcome.exit_code == 2 and message in outcome.stderr
    assert not list(Path().glob("out.*")) and Path("mine.csv").read_text() == "my own work"
    assert len(pd.read_csv("whole.csv").columns) == 7


def test_transform_takes_paths_frames_and_arrays(selection, tmp_path):
    saved, later = fsbench.load(selection.parent), loans(30, seed=1)
    assert saved.features == KEPT and saved.transform(later).equals(later[KEPT])
    assert saved.transform(polars.from_pandas(later)).columns == KEPT
    assert saved.transform(pyarrow.table(later)).column_names == KEPT
    assert np.array_equal(saved.transform(later.to_numpy()), later[KEPT].to_numpy())
    with pytest.raises(fsbench.InputError, match="at least 5 columns"):
        saved.transform(np.zeros((3, 2)))

    later.loc[0, "income"] = np.nan  # the selection was told that -999 means missing
    later.to_csv(tmp_path / "later.csv", index=False, sep=";", decimal=",", na_rep="-999")
    assert saved.transform(tmp_path / "later.csv").equals(later[KEPT])


def test_the_file_holds_no_row_and_does_not_grow_with_the_table(selection):
    text, frame = selection.read_text(), loans()
    profile = json.loads(text)["deployment"]["profiles"]["income"]
    assert json.loads(text)["format_version"] == 1 and "customer-" not in text
    assert len(profile["edges"]) < 15 and sum(profile["counts"]) == len(frame)
    assert not set(profile["edges"]) & set(frame["income"])


@pytest.mark.parametrize(("release", "kept"), [("d08c029", ["x1", "colour"]), ("92b365c", ["colour", "x4"])])
def test_files_written_by_the_earlier_releases_are_applied_and_checked(cli, release, kept):
    path, table = RELEASED / f"{release}.json", pd.read_csv(RELEASED_TABLE).drop(columns="patient")
    assert "format_version" not in path.read_text()
    assert cli("apply", path, RELEASED_TABLE, "--out", "out.csv").exit_code == 0
    assert pd.read_csv("out.csv").equals(table[kept])
    result = fsbench.load(path).check(table, jobs=1)
    assert result.holds and result.score.estimate > 0.6 and "drift was not checked" in result.notes[0]
    assert [(p.column, p.kind) for p in fsbench.load(path).check(table.drop(columns="colour")).problems] == [
        ("colour", "absent")
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "cannot be read"),
        ("a,b\n1,2\n", "is not a JSON file"),
        ("[1]", 'no list of "features"'),
        ('{"features": "income"}', 'damaged at "features"'),
        ('{"features": ["income"], "format_version": 2}', "Upgrade fsbench"),
        ('{"features": ["income"], "deployment": {}}', 'damaged at "deployment.positions"'),
    ],
)
@pytest.mark.parametrize("verb", ["apply", "check"])
def test_a_bad_selection_file_is_named(cli, verb, content, message):
    if content:
        Path("bad.json").write_text(content)
    outcome = cli(verb, "bad.json", "example:churn")
    assert outcome.exit_code == 2 and "bad.json" in outcome.stderr and message in outcome.stderr


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_selection_that_windows_saved_is_read(tmp_path, encoding):
    (tmp_path / "selection.json").write_text('{"features": ["größe"]}', encoding=encoding)
    assert fsbench.load(tmp_path).features == ["größe"]
