"""A time-to-event target: the follow-up times, and which rows saw the event."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from fsbench.core.dataset import Notice
from fsbench.data.limits import MAX_MAGNITUDE
from fsbench.data.parsing.dates import DATE
from fsbench.data.parsing.raw_table import RawTable
from fsbench.data.roles.target import find_class
from fsbench.errors import InputError
from fsbench.names import fold_name, match_name, quoted

FEWEST_EVENTS = 5
_FEW_EVENTS = 30
_MOST_STATES = 20
# Labels whose meaning needs no `positive`, in the form that `_word` gives them
_EVENT_WORDS = {
    "1",
    "true",
    "t",
    "yes",
    "y",
    "event",
    "observed",
    "dead",
    "died",
    "death",
    "deceased",
    "failed",
}
_CENSORED_WORDS = {"0", "false", "f", "no", "n", "noevent", "censored", "censor", "alive", "living"}
# In a column with such a name, 1 may well mean that the event was not seen.
_REVERSED_NAME = re.compile(r"(?i)cens|cnsr|alive|surviv(ed|or)")


def read_events(table: RawTable, j: int, positive: str | None) -> tuple[tuple[str, ...], list[Notice]]:
    """The labels in column j that mean the event, and notices on how they were chosen."""
    name = table.names[j]
    table.make_nominal(j)
    labels = [table.levels[j][int(code)] for code in np.unique(table.values[j]) if not np.isnan(code)]
    if not labels:
        raise InputError(f'The event column "{name}" is empty.')
    if len(labels) > _MOST_STATES:
        raise InputError(
            f'The event column "{name}" has {len(labels):,} distinct values, but should say whether the '
            "event was seen, as 0 and 1 do. The follow-up time is the `target`; are the two swapped?"
        )
    if positive is not None:
        typed = [positive] if match_name(positive, labels) else positive.split(",")
        events = tuple(dict.fromkeys(find_class(text, labels, name, "value") for text in typed))
    else:
        events = _usual_event_labels(name, labels)
    others, notices = [label for label in labels if label not in events], []
    if len(others) > 1:
        text = (
            f'In "{name}", {quoted(others, _MOST_STATES)} all count as censored. If some are competing '
            f"events, the results describe the cause-specific hazard of {quoted(events)}."
        )
        notices.append(Notice("note", text, (name,)))
    elif positive is None and others and _REVERSED_NAME.search(name) and _word(events[0])[0] in "12ty":
        text = (
            f'In "{name}", {quoted(events)} is read as the event, though the name suggests that it marks '
            f"censored rows. If so, set `positive` to {quoted(others)}; if not, set it to {quoted(events)}."
        )
        notices.append(Notice("warning", text, (name,)))
    return events, notices


def _word(label: str) -> str:
    """The label without its case or a leading code, as in cBioPortal's 1:DECEASED."""
    return fold_name(re.sub(r"^\d:", "", label))


def _usual_event_labels(name: str, labels: Sequence[str]) -> tuple[str, ...]:
    if set(labels) == {"1", "2"}:  # R's coding
        return ("2",)
    events = tuple(label for label in labels if _word(label) in _EVENT_WORDS)
    censored = [label for label in labels if _word(label) in _CENSORED_WORDS]
    if len(events) + len(censored) == len(labels):
        return events
    if len(labels) == 2 and len(censored) == 1 and _word(censored[0]) in ("censored", "censor", "noevent"):
        return tuple(label for label in labels if label not in censored)
    raise InputError(
        f'The event column "{name}" holds {quoted(labels, _MOST_STATES)}. Name the value that means the '
        "event with `positive` (--positive on the command line). Every other value then counts as censored."
    )


def event_flags(table: RawTable, j: int, event_labels: Sequence[str]) -> np.ndarray:
    """For every row, whether column j holds one of the labels."""
    return table.by_level(j, np.isin(table.levels[j], event_labels).astype(float)) == 1


def read_follow_up(table: RawTable, j: int) -> None:
    """Leave column j numeric, or refuse it as a follow-up time."""
    name = table.names[j]
    if not table.make_numeric(j) and not _as_days(table, j):
        is_date = DATE.fullmatch(table.levels[j][0])
        raise InputError(
            f'With `event`, the target is the follow-up time, but "{name}" holds '
            + (
                "dates. Subtract each row's start date, so that it holds a number of days."
                if is_date
                else f"text ({quoted(table.levels[j], 3)}). Name the column of times as the `target`."
            )
        )
    times = table.values[j]
    if len(wrong := np.flatnonzero((times < 0) | (times > MAX_MAGNITUDE))):
        raise InputError(
            f'The follow-up time "{name}" is {"negative" if times[wrong[0]] < 0 else "infinite"} in '
            f"{len(wrong):,} row(s), first in {table.place(wrong[0])} ({times[wrong[0]]:g}). A time is "
            "counted from the start of follow-up to the event or to censoring. Correct or remove those rows."
        )


def _as_days(table: RawTable, j: int) -> bool:
    """Read durations such as "12 days", which is how R and pandas write a difference of dates."""
    days = (pd.to_timedelta(list(table.levels[j]), errors="coerce") / pd.Timedelta(days=1)).to_numpy(float)
    if np.isnan(days).any():
        return False
    table.values[j] = table.by_level(j, days)
    del table.levels[j]
    table.choices.append(f'"{table.names[j]}" in days')
    return True


def check_outcomes(times: np.ndarray, events: np.ndarray, target: str, event: str) -> list[Notice]:
    """Refuse outcomes that cannot be cross-validated, and warn of those that barely can."""
    count = int(events.sum())
    if not count:
        raise InputError(
            f'"{event}" marks no events: all {len(events):,} rows are censored, so there is nothing to '
            "learn. If another value means the event, name it with `positive`."
        )
    if count < FEWEST_EVENTS:
        raise InputError(
            f'"{event}" marks only {count} event(s) in {len(events):,} rows, which is too few events to '
            f"cross-validate. At least {FEWEST_EVENTS} are needed."
        )
    if times[events].min() == times.max() and events[times == times.max()].all():
        raise InputError(
            f'Every event in "{event}" is at the last follow-up time, {times.max():g}, so no two rows can be '
            f'put in order. Is "{target}" the follow-up time?'
        )
    if count >= _FEW_EVENTS:
        return []
    text = (
        f'"{event}" marks only {count} events. The precision of a survival analysis depends on its events, '
        "not its rows, so scores and subsets will be unstable."
    )
    return [Notice("warning", text)]
