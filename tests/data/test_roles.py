"""The keys that say what a table's columns are for."""

import numpy as np
import pandas as pd
import polars as pl
import pytest

from fsbench.data.describe import target_line
from fsbench.data.formats.in_memory import read_in_memory
from fsbench.data.load import load_dataset
from fsbench.data.roles.target import find_class
from fsbench.data.source import Source
from fsbench.data.sources.catalogue import catalogue
from fsbench.data.spec import DataSpec, Decoys
from fsbench.errors import InputError
from fsbench.study.config.model import load_config
from tests.studies import planted, saved

RANDOM = np.random.default_rng(0)


def table(y, **columns):
    noise = np.random.default_rng(1).normal(size=len(y))
    return pd.DataFrame({"x": noise, **columns, "y": y}).to_csv(index=False)


TARGETS = {
    "fractions": (RANDOM.normal(size=50), "regression"),
    "a price": (RANDOM.integers(50, 500, 2000) * 1000, "regression"),
    "a price in few rows": (np.arange(15) * 700, "regression"),
    "a count": (RANDOM.poisson(RANDOM.gamma(2, 3, 3000)), "regression"),
    "an age": (RANDOM.integers(18, 80, 3000), "regression"),
    "a rating": (RANDOM.integers(1, 11, 300), "classification"),
    "half steps": (RANDOM.integers(8, size=100) / 2, "classification"),
    "numbered letters": (np.arange(520) % 26 + 1, "classification"),
}


@pytest.mark.parametrize("name", TARGETS)
def test_the_task_follows_from_the_values_and_is_told(load, name):
    y, task = TARGETS[name]
    data = load(table(y))
    assert data.task == task and f"The task is {task}. No `target` was named" in target_line(data)
    numeric, classes = (load(table(y), task=task) for task in ("regression", "classification"))
    assert np.array_equal(numeric.y, y) and numeric.y.dtype == float and not numeric.classes
    assert classes.n_classes == len(set(y))


@pytest.mark.parametrize(
    "y, keys, cause",
    [
        ([2.5] * 9, {}, "constant"),
        ([2.5] * 9, {"task": "regression"}, "constant"),
        (list("pqpq"), {"task": "regression"}, "holds text"),
        ([1, 2, 1e200], {"task": "regression"}, "past the limit"),
        (list("pqpq"), {"relabel": {"r": "p"}}, 'relabel.*no class "r"'),
        (list("pqpq"), {"target": "y", "weight": "y"}, "cannot also be the weight"),
    ],
)
def test_a_target_that_cannot_serve_is_refused(load, y, keys, cause):
    with pytest.raises(InputError, match=cause):
        load(table(y), **keys)


def test_relabel_gives_the_clean_file(load):
    merged = load(table([3.0, 1.0, 2.0, -1.0]), relabel={"1.0": "low", "2": "low", "3": "high", "-1": ""})
    assert merged.checksum == load(table(["high", "low", "low", None])).checksum
    with pytest.raises(InputError, match="no class"):
        find_class("-1", ("0", "1"), "y")


DAYS = pd.Series(pd.Timestamp("2023-11-20") + pd.to_timedelta(RANDOM.integers(90, size=40), "D"))
SPELLINGS = [
    *("%Y-%m-%d", "%Y/%m/%d", "%Y%m%d", "%d.%m.%Y", "%d/%m/%y", "%m/%d/%Y", "%d-%b-%y"),
    *("%B %d, %Y", "%a, %d %b %Y", "%m/%d/%y 3:00 PM", "%Y-%m-%dT08:00:00+02:00", "%s"),
]


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_dates_in_any_spelling_give_one_order(load, spelling):
    data = load(table(list("pq") * 20, day=[day.strftime(spelling) for day in DAYS]), time="day")
    assert data.feature_names == ("x",) and np.array_equal(data.time, DAYS.rank(method="dense") - 1)


@pytest.mark.parametrize(
    "times",
    [
        ["Dec-23", "Jan-24", "Feb-24"],
        ["12/2023", "01/2024", "02/2024"],
        ["Q4 2023", "2024-Q1", "2024Q2"],
        ["2023-W52", "2024-W01", "2024-W10"],
        ["9:30", "10:15", "1:00 PM"],
        ["01/12/2023", "01/01/2024", "01/02/2024"],
        ["2024-03-01 10:00+09:00", "2024-03-01 03:00Z", "2024-02-29 23:00-05:00"],
    ],
)
def test_periods_and_clock_times(load, times):
    assert load(table(list("pqp"), when=times), time="when").time.tolist() == [0, 1, 2]


@pytest.mark.parametrize(
    "times, cause",
    [
        (["01/02/2024", "02/01/2024", "03/01/2024"], '"01/02/2024" are ambiguous.*YYYY-MM-DD'),
        (["13/02/2024", "02/13/2024", "14/02/2024"], '"02/13/2024" in row 3'),
        (["2024-01-01", "soon", "2024-01-03"], '"soon" in row 3'),
        (["March 5", "March 6", "May 1"], "no date"),
        (["2024-01-01", None, "2024-01-03"], "missing value.*first in row 3"),
        (["23-12-28", "24-01-02", "23-11-29"], "ambiguous: the day or the year"),
        ([5, 5, 5], "one time only"),
    ],
)
def test_unclear_times_are_named(load, times, cause):
    with pytest.raises(InputError, match=cause):
        load(table(list("pqp"), when=times), time="when")


def test_a_date_column_without_time_gets_a_hint(load):
    assert "`time`" in load(table(list("pq") * 20, day=DAYS)).warnings[0]


def test_rows_of_no_weight_are_left_out_and_counted(load):
    data = load(table(list("pqrpq"), w=[1, 2.5, 0, 0, 3]), weight="w")
    assert ((data.weights / data.weights[0]).round(9).tolist(), data.classes, data.feature_names) == (
        [1, 2.5, 3],
        ("p", "q"),
        ("x",),
    )
    assert "2 row(s) have a weight of 0" in data.warnings[0]


@pytest.mark.parametrize(
    "last, cause", [(-1, "-1 in row 4.*negative"), (None, "missing value.*first in row 4"), ("a", '"a"')]
)
def test_a_weight_that_is_none_is_refused(load, last, cause):
    with pytest.raises(InputError, match=cause):
        load(table(list("pqp"), w=[1, 2, last]), weight="w")


def test_a_sample_keeps_the_order_and_the_shares_of_classes(load):
    text = table(np.arange(1000) % 50 == 7, position=np.arange(1000))
    data = load(text, max_rows=100)
    assert np.bincount(data.y).tolist() == [98, 2] and (np.diff(data.columns[1]) > 0).all()
    assert data.columns[1, -1] > 900 and load(text, max_rows=100).checksum == data.checksum
    assert load(text, max_rows=5000).checksum == load(text).checksum


def test_decoys_are_what_their_names_say(load):
    y = np.arange(600) % 2
    text = table(
        y, copy=y + RANDOM.normal(0, 0.01, 600), id=np.arange(600), site=RANDOM.choice(list("uvw"), 600)
    )
    plain, data = load(text), load(text, decoys=Decoys(noise="50%", shuffled="4", blurred="1.0"))
    assert data.feature_names == plain.feature_names + data.decoys and len(data.decoys) == 10
    assert data.warnings == plain.warnings and np.array_equal(data.columns[:4], plain.columns)
    for name, levels, column in zip(data.decoys, data.levels[4:], data.columns[4:], strict=True):
        if "blurred" not in name:
            assert abs(np.corrcoef(column, y)[0, 1]) < 0.15
        if "noise" not in name:
            j = plain.feature_names.index(name.split(":")[2])
            assert levels == plain.levels[j]
            if "shuffled" in name:
                assert sorted(column) == sorted(plain.columns[j])
            else:
                assert 0.4 < np.corrcoef(column, plain.columns[j])[0, 1] < 0.8


def test_decoys_past_reason_are_refused(load):
    with pytest.raises(InputError, match="count or a share"):
        Decoys(noise="-1")
    with pytest.raises(InputError, match=r"decoys.*limit"):
        load(table(list("pq")), decoys=Decoys(noise="999999999"))


def test_a_frame_is_read_as_its_file_is(load):
    frame = planted(rows=40, noise=1).assign(day=DAYS, w=np.arange(40), code=[f"A{i}" for i in range(40)])
    frame["site"] = ["u", "v", None, "?"] * 10
    keys = {"time": "day", "weight": "w"}
    expected = load(frame.to_csv(index=False), target="label", **keys)
    as_text = frame.astype(str).where(frame.notna())  # pandas 2 would spell a gap "None"
    for form in (frame, as_text, frame.set_index("day"), pl.from_pandas(frame)):
        assert (
            read_in_memory(form, DataSpec("t", target="label", **keys)).dataset.checksum == expected.checksum
        )
    reading = read_in_memory(frame.drop(columns="label"), DataSpec("t", **keys), frame["label"].tolist())
    assert reading.dataset.checksum == expected.checksum and reading.rows.tolist() == list(range(1, 40))


@pytest.mark.parametrize("name, explained", [("friedman1", 0.7), ("linear", 0.8), ("noise-quantity", 0)])
def test_the_true_columns_of_a_synthetic_numeric_target_explain_it(name, explained):
    data = load_dataset(DataSpec(f"synthetic:{name}?rows=4000&features=12"))
    true = np.isin(data.feature_names, [copies[0] for copies in data.relevant])
    for columns, share in ((data.columns[true], explained), (data.columns[~true], 0)):
        design = np.vstack([columns, np.ones(4000)]).T
        residuals = data.y - design @ np.linalg.lstsq(design, data.y)[0]
        assert 1 - residuals.var() / data.y.var() == pytest.approx(share, abs=0.04)


@pytest.mark.parametrize("name, task", [("wine", "classification"), ("diabetes", "regression")])
def test_bundled_tables_are_laid_out_as_kernels_need(name, task):
    data = load_dataset(DataSpec(f"sklearn:{name}"))
    assert data.task == task and data.columns.flags.c_contiguous


def test_a_callers_array_is_left_as_it_is():
    X = np.array([[0.5, 7, 20], [1.5, 9, 10], [2.5, 7, 20]])
    data = read_in_memory(X, DataSpec("X", categorical=("x1",))).dataset
    assert data.classes == ("10", "20") and X[:, 1:].tolist() == [[7, 20], [9, 10], [7, 20]]


def test_a_catalogue_entry_brings_its_task_group_and_time(real_data):
    pol, musk, bikes = (load_dataset(DataSpec(name)) for name in ("pol", "musk1", "bike-sharing"))
    assert (pol.task, musk.groups.max() + 1, bikes.time.max() + 1) == ("regression", 92, 731)
    assert (np.diff(bikes.time) >= 0).all() and bikes.n_features == int(catalogue()["bike-sharing"].features)
    by_row = load_dataset(DataSpec("musk1", drop=("molecule_name",)))
    assert by_row.groups is None and by_row.feature_names == musk.feature_names


def test_init_writes_the_options_and_methods_that_suit_regression(cli):
    saved(planted().assign(w=np.arange(90) + 1), "t.csv")
    assert cli("init", "t.csv", "--target", "strong", "--weight", "w", "--separator", ",").exit_code == 0
    spec = load_config("config.yaml").datasets[0].spec
    assert (spec.target, spec.weight, spec.read.separator) == ("strong", "w", ",")
    assert cli("run", "config.yaml", "--dry-run").exit_code == 0


def test_a_lazy_frame_is_collected_and_several_targets_are_refused_as_such():
    polars = pytest.importorskip("polars")
    frame = polars.DataFrame({"a": [1.0, 2, 3, 4], "b": [0, 1, 1, 0], "y": list("pqpq")})
    assert Source(DataSpec("t"), data=frame.lazy()).dataset().feature_names == ("a", "b")
    for target in (["b", "y"], frame.select("a", "b")):
        with pytest.raises(InputError, match="one target at a time"):
            Source(DataSpec("t"), data=frame, target=target).dataset()


def test_targets_that_are_separated_by_a_comma_are_refused_as_several(load):
    with pytest.raises(InputError, match="one target at a time"):
        load("a,b,c\n1,2,3\n4,5,7\n", target="b, c")
