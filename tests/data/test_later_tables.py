"""Comparing a later table, or a test table, with the training table."""

import json

import numpy as np
import pandas as pd
import pytest

from fsbench.data.checks.profiles import profile_columns
from fsbench.data.source import Source
from fsbench.data.sources.examples import load_example
from fsbench.data.spec import DataSpec, ReadOptions
from fsbench.errors import InputError

TRAIN, LATER = load_example(rows=600), load_example(rows=400, seed=5)


def source(frame, y=None, **keys):
    return Source(DataSpec("t", **{"target": "churned" if y is None else None} | keys), data=frame, target=y)


def differences(train, later):
    profiles = json.loads(json.dumps(profile_columns(source(train).dataset()), allow_nan=False))
    return {(found.column, found.kind) for found in source(later).differences(profiles)}


def held_out(later, train=TRAIN, **keys):
    return source(train, **keys).test_rows(source(later, **keys))


def warned(dataset):
    return {(notice.kind, *notice.columns) for notice in dataset.notices if notice.kind != "note"}


@pytest.mark.parametrize(
    "name, change, kind",
    [
        ("tenure_months", lambda column: column * 30, "shift"),
        ("monthly_charge", lambda column: column + 20, "shift"),
        ("roaming_days", lambda column: column * 24, "shift"),  # mostly zeros
        ("region", lambda column: column.str.upper(), "new_levels"),
        ("plan", lambda column: column.mask(column.index < 30, "family"), "new_levels"),
        ("plan", lambda column: column.mask(column.index < 250, "premium"), "shift"),
        ("age", lambda column: column.mask(column.index < 80), "missing"),
        ("device", lambda column: np.nan, "missing"),
    ],
)
def test_a_changed_column_is_named_and_no_other(name, change, kind):
    later = LATER.assign(**{name: change(LATER[name])})
    assert differences(TRAIN, later.drop(columns="churned")) == {(name, kind)}
    assert warned(held_out(later)) == {(kind, name)}


def test_new_draws_of_any_size_pass_even_with_many_rare_levels():
    def draw(rows, seed):
        towns = np.random.default_rng(seed).zipf(1.4, rows) % 150
        return load_example(rows=rows, seed=seed).assign(town=[f"town {code}" for code in towns])

    sizes = [(60, 60), (1000, 15), (80, 2000), (1000, 1000)] * 5
    alarms = [differences(draw(n, seed), draw(m, seed + 100)) for seed, (n, m) in enumerate(sizes)]
    assert sum(map(bool, alarms)) <= 1


def test_the_examples_drift_as_they_say():
    assert not differences(load_example(), load_example("churn-next-month"))
    assert differences(load_example(), load_example("churn-drifted")) == {
        *[("monthly_charge", "shift"), ("last_bill", "shift")],
        *[("contract", "new_levels"), ("days_since_login", "missing")],
    }


def test_the_psi_is_that_of_the_two_distributions():
    """Between normal distributions whose means are d standard deviations apart, it is d squared."""
    x = np.random.default_rng(0).normal(size=(2, 20_000))
    profiles = profile_columns(source(pd.DataFrame({"x": x[0], "churned": x[1] > 0})).dataset())
    [found] = source(pd.DataFrame({"x": x[1] + 0.7})).differences(profiles)
    assert found.psi == pytest.approx(0.49, rel=0.1)


def test_a_profile_holds_no_value_of_a_single_row():
    train = TRAIN.assign(
        note=["a rare disease", *["none"] * 599], x=np.random.default_rng(0).normal(size=600)
    )
    profiles = profile_columns(source(train).dataset(), ["note", "x"])
    assert "rare disease" not in json.dumps(profiles) and not set(profiles["x"]["edges"]) & set(train["x"])


def test_absent_columns_and_text_among_numbers_are_named():
    later = LATER.drop(columns="age").assign(dependents=["two", *LATER["dependents"][1:]])
    assert differences(TRAIN, later.rename(columns={"plan": "Plan"})) == {
        ("age", "absent"),
        ("dependents", "new_levels"),
    }
    with pytest.raises(InputError, match='"two" is not a number'):
        held_out(later)


@pytest.mark.parametrize("dtypes", [(int, float), (float, int), (int, str)])
def test_levels_that_are_equal_numbers_match(dtypes):
    train, later = (
        frame.assign(dependents=frame["dependents"].clip(0, 2).astype(dtype).astype("category"))
        for frame, dtype in zip((TRAIN, LATER), dtypes, strict=True)
    )
    test = held_out(later, train)
    np.testing.assert_array_equal(test.columns[3], LATER["dependents"].clip(0, 2))
    assert not test.notices


def test_spellings_that_a_program_chose_match():
    train, later = (
        frame.assign(senior=frame["age"] > 50, churned=frame["churned"] == "yes") for frame in (TRAIN, LATER)
    )
    train["region"], later["region"] = "far " + train["region"], "far " + later["region"]
    from_r = later.assign(**{name: later[name].astype(str).str.upper() for name in ("senior", "churned")})
    from_r["region"] = from_r["region"].str.replace(" ", "\N{NO-BREAK SPACE}")
    test = held_out(from_r, train)
    assert test.checksum == held_out(later, train).checksum and not test.notices


def test_a_shift_names_the_level_whose_share_moved():
    later = LATER.assign(region=LATER["region"].replace(gone := LATER["region"][0], "abroad"))
    [shift] = [notice for notice in held_out(later).notices if notice.kind == "shift"]
    assert f'0% of its values are "{gone}"' in shift.text


def test_a_few_unseen_levels_are_counted_and_read_as_missing():
    test = held_out(LATER.assign(plan=LATER["plan"].mask(LATER.index < 2, "family")))
    [note] = test.notices
    assert note.columns == ("plan",) and 'in 2 of 400 rows: "family"' in note.text
    assert np.isnan(test.columns[test.feature_names.index("plan")]).sum() == 2


def test_a_test_table_may_hold_only_some_columns():
    test = held_out(LATER[["churned", "contract", "age"]])
    np.testing.assert_array_equal(test.columns[0], LATER["age"])
    assert warned(test) == {("absent", name) for name in TRAIN if name not in ("churned", "contract", "age")}


def test_arrays_are_matched_by_position_and_only_whole():
    numbers = ["age", "tenure_months", "support_calls"]
    for train in (
        source(TRAIN[numbers], TRAIN["churned"]),
        source(TRAIN[numbers].to_numpy(), TRAIN["churned"]),
    ):
        for X in (LATER[numbers], LATER[numbers].to_numpy()):
            test = train.test_rows(source(X, LATER["churned"].to_numpy()))
            np.testing.assert_array_equal(test.columns.T, LATER[numbers])
            np.testing.assert_array_equal(test.y, LATER["churned"] == "yes")
        with pytest.raises(InputError, match="matched by position"):
            train.test_rows(source(LATER[numbers[1:]].to_numpy(), LATER["churned"]))


def test_training_rows_in_the_test_table_are_counted_but_coincidences_are_not():
    mixed = pd.concat([LATER, TRAIN[:40]], ignore_index=True)
    for columns in (list(TRAIN), ["total_charges", "last_bill", "churned"]):
        assert held_out(mixed[columns]).notices[0].text.startswith("40 of the 440 test rows")
    coarse = ["plan", "region", "support_calls", "churned"]
    assert not warned(held_out(LATER[coarse], TRAIN[coarse]))


def test_shared_groups_and_earlier_times_are_counted():
    train = TRAIN.assign(shop=np.arange(600) // 20, day=pd.date_range("2020-01-01", periods=600))
    days = pd.date_range("2021-08-23", periods=400)
    later = LATER.assign(shop=np.arange(400) // 20 + 30.0, day=days.strftime("%d/%m/%Y"))
    assert not warned(held_out(later, train, group="shop", time="day"))
    later = later.assign(shop=later["shop"] - 2, day=days - pd.Timedelta(days=10))
    early, shared = held_out(later, train, group="shop", time="day").notices
    assert "10 of the 400 test rows are not later" in early.text
    assert shared.text.startswith('2 group(s) of "shop", with 40 of the 400')


def test_an_unlike_target_is_named():
    balanced = LATER.groupby("churned").head(60)
    assert ("target",) in warned(held_out(balanced))
    assert ("target",) in warned(held_out(LATER.assign(age=LATER["age"] * 12), target="age"))
    with pytest.raises(InputError, match='lacks: "NO", "YES"'):
        held_out(LATER.assign(churned=LATER["churned"].str.upper()))


def test_a_positive_class_and_an_event_mean_the_same_in_both_tables():
    np.testing.assert_array_equal(
        held_out(LATER, target="plan", positive="basic").y, LATER["plan"] == "basic"
    )
    train, later = (load_example("relapse", rows=200, seed=seed) for seed in (0, 1))
    coded = [frame.assign(relapsed=frame["relapsed"].map({"no": 1, "yes": 2})) for frame in (train, later)]
    test = held_out(coded[1], coded[0], target="months", event="relapsed")
    np.testing.assert_array_equal(test.events, later["relapsed"] == "yes")


def test_a_later_file_gives_its_cells_as_typed_or_parsed_with_no_target(tmp_path):
    (tmp_path / "t.csv").write_text('Zip,amount,n,note\n007,"$1,200.50",1,a\n010,,2,\n')
    later = Source(DataSpec(str(tmp_path / "t.csv")))
    assert later.cells(["amount", "zip"]).to_dict("list") == {
        "zip": ["007", "010"],
        "amount": ["$1,200.50", ""],
    }
    expected = pd.DataFrame({"n": [1, 2], "amount": [1200.5, np.nan], "note": ["a", np.nan]})
    pd.testing.assert_frame_equal(later.frame(["n", "amount", "note"]), expected)
    assert later.absent(["n", "other"]) == ["other"]


def test_a_comparison_leaves_the_later_tables_dataset_alone():
    later = source(LATER)
    before = later.dataset().columns.copy()
    later.differences(profile_columns(source(TRAIN, categorical=("age",)).dataset()))
    np.testing.assert_array_equal(later.dataset().columns, before)


def test_a_test_workbook_may_call_its_sheet_otherwise(tmp_path):
    TRAIN[:60].to_excel(tmp_path / "a.xlsx", sheet_name="Q1", index=False)
    LATER[:40].to_excel(tmp_path / "b.xlsx", sheet_name="Q2", index=False)
    train, test = (
        Source(DataSpec(str(tmp_path / name), read=ReadOptions(sheet="Q1"))) for name in ("a.xlsx", "b.xlsx")
    )
    np.testing.assert_array_equal(train.test_rows(test).columns[0], LATER["age"][:40])
    with pytest.raises(InputError, match='no sheet "Q1"'):
        test.dataset()
