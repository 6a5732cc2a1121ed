import json
from pathlib import Path

import numpy as np
import pytest

import fsbench
from tests.deployment.conftest import KEPT, loans, select_kept


def problems_of(result):
    return [(problem.column, problem.kind) for problem in result.problems]


def test_exit_status_and_json(cli, selection):
    loans(seed=1).to_csv("same.csv", index=False)
    loans(seed=1).drop(columns="town").to_csv("short.csv", index=False)
    same, short = (cli("check", selection, name, "--json") for name in ("same.csv", "short.csv"))
    report = json.loads(same.stdout)
    assert (same.exit_code, report["holds"], report["problems"]) == (0, True, [])
    assert report["score"]["model"] == "linear" and abs(report["score"]["loss"]) < 0.02
    report = json.loads(short.stdout)
    assert (short.exit_code, report["holds"], report["score"]) == (1, False, None)
    assert [(problem["column"], problem["kind"]) for problem in report["problems"]] == [("town", "absent")]
    assert 'absent: The kept column "town"' in cli("check", selection, "short.csv").stdout
    for words in (["nowhere.csv"], ["same.csv", "--target", "nothing"], ["same.csv", "--model", "nothing"]):
        assert cli("check", selection, *words).exit_code == 2


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({"income": lambda table: table["income"] * 12}, [("income", "shift")]),
        ({"town": lambda table: table["town"].str.upper()}, [("town", "new_levels")]),
        ({"town": lambda table: table["town"].replace("east", "west")}, [("town", "new_levels")]),
        ({"town": "north"}, [("town", "shift")]),
        ({"income": np.nan}, [("income", "missing")]),
        ({"income": lambda table: table["income"].mask(table.index % 3 == 0, -999)}, [("income", "missing")]),
        ({"age": "not kept, so of no concern"}, []),
    ],
)
def test_a_changed_column_is_named_without_a_target(selection, change, expected):
    result = fsbench.load(selection).check(loans(seed=1).drop(columns="outcome").assign(**change))
    assert problems_of(result)[:1] == expected and result.holds == bool(result) == (not expected)
    assert {column for column, _ in problems_of(result)} == {column for column, _ in expected}
    assert result.score is None and 'no target column "outcome"' in result.notes[-1]


def test_an_array_is_refused_where_the_columns_have_names(selection):
    with pytest.raises(fsbench.InputError, match="Give a DataFrame"):
        fsbench.load(selection).check(np.zeros((50, 6)))


def test_a_tiny_batch_is_not_passed_off_as_evidence(selection):
    saved = fsbench.load(selection)
    assert "With only 3 rows" in str(saved.check(loans(3, seed=1)[KEPT]))
    assert "With only" not in str(saved.check(loans(seed=1)[KEPT]))


@pytest.mark.parametrize("kind", ["classes", "numbers", "survival"])
def test_the_score_fails_when_a_dropped_column_takes_over(tmp_path, kind):
    options = {"event": "seen"} if kind == "survival" else {}
    saved = fsbench.load(select_kept(loans(kind=kind), tmp_path / "selection.json", **options))
    # `secret` and the new copy of it would beat any list, were they counted among all the columns.
    same = loans(seed=1, kind=kind).assign(newer=lambda table: table["secret"])
    assert problems_of(saved.check(same, jobs=1)) == []
    moved = saved.check(loans(seed=1, driver="debt", kind=kind), jobs=1)
    assert problems_of(moved) == [(None, "score")] and moved.score.loss > 0.1


def test_the_score_fails_when_no_column_predicts_any_longer(selection):
    later, saved = loans(seed=1), fsbench.load(selection)
    shuffled = np.random.default_rng(0).permutation(later.pop("outcome"))
    (problem,) = saved.check(later, shuffled, jobs=1).problems
    assert problem.kind == "score" and "lead on guessing" in problem.message


def test_a_loss_that_was_accepted_at_selection_is_no_problem(tmp_path):
    path = select_kept(loans(), tmp_path / "selection.json", param={"features": ["town"]})
    result = fsbench.load(path).check(loans(seed=1), jobs=1)
    assert result.holds and result.score.loss_interval[0] > 0.05


@pytest.mark.parametrize(
    ("later", "reason"),
    [
        (loans(seed=1).assign(outcome=None), "no labels"),
        (loans(seed=1).assign(outcome="good"), "one class"),
        (loans(seed=1)[[*KEPT, "outcome"]], "no other columns"),
    ],
)
def test_a_score_that_cannot_be_checked_is_explained(selection, later, reason):
    result = fsbench.load(selection).check(later, jobs=1)
    assert result.holds and result.score is None and reason in result.notes[-1]


PLUGIN = """
from pathlib import Path
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

Path("was-imported").touch()

def model():
    text = make_column_selector(dtype_exclude="number")
    return make_pipeline(
        make_column_transformer((OneHotEncoder(), text), remainder=StandardScaler()), LogisticRegression()
    )
"""


@pytest.mark.parametrize("claims_built_in", [False, True])
def test_code_that_the_file_names_runs_only_when_it_is_asked_for(cli, selection, claims_built_in):
    module = f"own_model_{claims_built_in}"
    Path(f"{module}.py").write_text(PLUGIN)
    content, method = json.loads(selection.read_text()), {"name": f"{module}:model"}
    content["deployment"] |= dict.fromkeys(("model", "metric"), method | {"built_in": claims_built_in})
    Path("selection.json").write_text(json.dumps(content))
    loans(200, seed=1).to_csv("later.csv", index=False)
    words = ("check", "selection.json", "later.csv", "--json", "--jobs", 1)

    report = json.loads(cli(*words).stdout)
    assert not Path("was-imported").exists() and report["holds"]
    assert "--model" in " ".join(report["notes"]) and "--metric" in " ".join(report["notes"])
    report = json.loads(cli(*words, "--model", f"{module}:model").stdout)
    assert Path("was-imported").exists() and report["holds"] and report["score"]["model"] == "model"


def test_a_model_of_the_users_own_is_recorded_by_name_only(tmp_path):
    from sklearn.tree import DecisionTreeClassifier

    path = select_kept(loans(200), tmp_path / "selection.json", model=DecisionTreeClassifier(max_depth=2))
    model = json.loads(path.read_text())["deployment"]["model"]
    assert "DecisionTreeClassifier" in model["name"] and not model["built_in"] and not model["parameters"]
