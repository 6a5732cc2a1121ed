"""Reading a time-to-event target, and noticing one that was not declared."""

import numpy as np
import pandas as pd
import pytest

from fsbench.data.describe import target_line
from fsbench.data.load import load_dataset
from fsbench.data.source import Source
from fsbench.data.spec import DataSpec, Decoys
from fsbench.errors import InputError

RANDOM = np.random.default_rng(0)
SEEN = RANDOM.random(120) < 0.4
TABLE = pd.DataFrame(
    {"a": RANDOM.normal(size=120), "b": RANDOM.normal(size=120), "days": RANDOM.gamma(2, 200, 120).round()}
).assign(status=SEEN.astype(int))


def read(frame, **roles):
    return Source(DataSpec("t", **{"target": "days", "event": "status"} | roles), data=frame).dataset()


def coded(event, censored):
    return TABLE.assign(status=np.where(SEEN, event, censored))


def columns_of(dataset, kind):
    return [notice.columns for notice in dataset.notices if notice.kind == kind]


@pytest.mark.parametrize(
    "event, censored",
    [
        *[(1, 0), (1.0, 0.0), (2, 1), (True, False), ("TRUE", "FALSE"), ("Yes", "No"), ("Dead", "Alive")],
        *[("1:DECEASED", "0:LIVING"), ("relapse", "censored")],
    ],
)
def test_the_usual_codings_of_an_event_give_one_dataset(load, event, censored):
    data = load(coded(event, censored).to_csv(index=False), target="days", event="status")
    assert (data.task, data.feature_names, data.warnings) == ("survival", ("a", "b"), [])
    np.testing.assert_array_equal(data.events, SEEN)
    assert data.checksum == read(TABLE).checksum == read(coded(event, censored)).checksum
    assert f"in {SEEN.sum()} rows" in target_line(data)


def test_other_codings_need_the_positive_value():
    with pytest.raises(InputError, match=r'holds "left", "stayed"\..*`positive`'):
        read(coded("left", "stayed"))
    np.testing.assert_array_equal(read(coded("left", "stayed"), positive="Left").events, SEEN)
    np.testing.assert_array_equal(read(TABLE, positive="0").events, ~SEEN)
    with pytest.raises(InputError, match='has no value "7"'):
        read(TABLE, positive="7")


def test_competing_causes_count_as_censored_and_the_output_says_so():
    causes = TABLE.assign(status=np.arange(120) % 3)
    with pytest.raises(InputError, match="`positive`"):
        read(causes)
    data = read(causes, positive="2")
    np.testing.assert_array_equal(data.events, causes["status"] == 2)
    assert '"0", "1" all count as censored' in target_line(data)
    np.testing.assert_array_equal(read(causes, positive="1,2").events, causes["status"] > 0)


def test_a_column_called_censored_gets_a_warning_until_the_event_is_named():
    frame = TABLE.rename(columns={"status": "censored"})
    assert "marks censored rows" in read(frame, event="censored").warnings[0]
    assert not read(frame, event="censored", positive="1").warnings


@pytest.mark.parametrize(
    "changes, roles, message",
    [
        ({"days": np.r_[5, -3, TABLE["days"][2:]]}, {}, r"negative in 1 row\(s\), first in row 2"),
        ({"status": 0}, {}, "no events"),
        ({"status": np.arange(120) < 3}, {}, "only 3 event"),
        ({"days": 30, "status": 1}, {}, "no two rows"),
        ({"days": "2020-01-05"}, {}, "holds dates"),
        ({}, {"target": "status", "event": "days"}, "swapped"),
        ({}, {"target": None, "time": "days"}, "follow-up times as the `target`"),
        ({}, {"event": None, "task": "survival"}, "needs `event`"),
        ({}, {"task": "regression"}, "not regression"),
        ({}, {"drop": ("status",)}, "is the event"),
    ],
)
def test_an_outcome_that_cannot_be_used_is_refused_with_its_cause(changes, roles, message):
    with pytest.raises(InputError, match=message):
        read(TABLE.assign(**changes), **roles)


def test_rows_without_a_time_or_an_event_are_left_out_and_counted():
    data = read(
        TABLE.assign(days=TABLE["days"].mask(TABLE.index < 2), status=TABLE["status"].mask(TABLE.index == 5))
    )
    assert data.row_ids.tolist() == [2, 3, 4, *range(6, 120)] and len(data.warnings) == 2


def test_a_structured_array_and_durations_give_the_same_dataset():
    y = np.array(list(zip(SEEN, TABLE["days"], strict=True)), [("Status", bool), ("Survival_in_days", float)])
    assert Source(DataSpec("t"), data=TABLE[["a", "b"]], target=y).dataset().checksum == read(TABLE).checksum
    assert read(TABLE.assign(days=pd.to_timedelta(TABLE["days"], "D"))).checksum == read(TABLE).checksum


def test_a_sample_keeps_the_share_of_events_and_decoys_keep_the_outcome():
    data = read(TABLE, max_rows=60, decoys=Decoys(noise="2"))
    assert abs(data.events.sum() - SEEN.sum() / 2) <= 0.5 and data.n_features == 4


@pytest.mark.parametrize(
    "time, event",
    [("time", "status"), ("dtime", "death"), ("OS_MONTHS", "OS_STATUS"), ("duration", "observed")],
)
def test_a_censored_table_without_its_event_gets_a_warning_both_ways(time, event):
    frame = TABLE.rename(columns={"days": time, "status": event})
    for target, suspect in ((time, event), (event, time)):
        data = read(frame, target=target, event=None)
        assert (columns_of(data, "censored"), columns_of(data, "leak")) == ([(time, event)], [(suspect,)])
        assert f"--target {time} --event {event}" in data.warnings[0]


def test_follow_up_that_ends_with_the_study_is_noticed_whatever_its_name():
    frame = TABLE[["a", "b"]].assign(week=np.where(SEEN, np.arange(120) % 51, 52), arrest=SEEN)
    for target in ("week", "arrest"):
        assert columns_of(read(frame, target=target, event=None), "censored") == [("week", "arrest")]


@pytest.mark.parametrize(
    "time, event", [("Time", "Class"), ("duration", "status"), ("days_since_login", "death")]
)
def test_an_ordinary_table_does_not_look_censored(time, event):
    frame = TABLE.rename(columns={"days": time, "status": event})
    assert not read(frame, target=event, event=None).warnings + read(frame, target=time, event=None).warnings


def test_columns_that_give_a_survival_outcome_away_are_suspects():
    frame = TABLE.assign(
        cause=np.where(SEEN, "heart", None),
        years=TABLE["days"] / 365,
        until_relapse=np.where(np.arange(120) % 2, TABLE["days"], TABLE["days"] / 3),
    )
    assert sorted(columns_of(read(frame), "leak")) == [("cause",), ("until_relapse",), ("years",)]


def test_the_synthetic_table_has_its_true_columns_and_its_share_of_censoring():
    data = load_dataset(DataSpec("synthetic:survival?rows=2000&censored=70"))
    assert data.events.mean() == pytest.approx(0.3, abs=0.001) and not data.warnings
    strength = abs(data.columns @ data.outcome.martingale_residuals())
    assert {(data.feature_names[j],) for j in np.argsort(-strength)[:5]} == set(data.relevant)
    assert load_dataset(DataSpec("synthetic:survival?informative=0&censored=0")).events.all()


def test_roles_may_come_as_values_apart_from_the_table():
    frame = TABLE.assign(site=np.arange(120) % 6, w=np.arange(120) % 3 + 1)
    values = {"event": SEEN, "group": frame["site"], "weight": frame["w"].tolist()}
    apart = Source(DataSpec("t", target="days"), data=TABLE[["a", "b", "days"]], role_values=values)
    assert apart.dataset().checksum == read(frame, group="site", weight="w").checksum


def test_another_endpoint_is_a_suspect_when_the_event_is_the_target():
    frame = TABLE.rename(columns={"days": "dtime", "status": "death"})
    frame = frame.assign(rtime=frame["dtime"] / 2, recur=np.arange(120) % 2)
    assert sorted(columns_of(read(frame, target="death", event=None), "leak")) == [
        ("dtime",),
        ("recur",),
        ("rtime",),
    ]
