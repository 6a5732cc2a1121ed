"""Signs that two columns are a follow-up time and its event flag.

Values alone seldom tell a follow-up time from any other positive column, so most of the evidence is in the
names. Each name gets a strength, and the two strengths must add up to enough: `time` beside `status` does,
and `duration` beside `status` does not.
"""

import re
import shlex
from functools import lru_cache

import numpy as np

from fsbench.core.dataset import Dataset, Notice
from fsbench.data.checks.leaks import leak_notice

_ENOUGH = 3
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_ENDPOINTS = "os|pfs|dfs|rfs|efs|dss|dmfs|pfi|dfi"  # overall survival, progression-free survival and so on
_SURE_EVENT = re.compile(
    r"events?|observed|death|dead|died|deceased|mortality|vital|cens|censor(ed|ing)?|cnsr|fu?stat|"
    r"relapsed?|recur(rence|red)?|progression|progressed|fail(ed|ure)?"
)
_POSSIBLE_EVENT = re.compile(
    rf"(.* )?(status|outcome|delta|alive|survived|churn(ed)?|default(ed)?)( .*)?|[de]|{_ENDPOINTS}"
)
_SURE_TIME = re.compile(
    rf"(fu|surv|survival|event|{_ENDPOINTS}) ?(time|days|weeks|months|years)\b.*|.*follow ?up.*|lenfol|tte|"
    r"(time|days|weeks|months|years) (to|until) .+"
)
_LIKELY_TIME = re.compile(rf"[a-z]?time|survival|stop|t|{_ENDPOINTS}")
_POSSIBLE_TIME = re.compile(r"duration|lifetime|days|weeks|months|years|hours")
_FILLER = re.compile(r"in|of|overall|free|total|last|num|obs")


@lru_cache(maxsize=4096)
def _words(name: str) -> tuple[str, ...]:
    return tuple(word.lower() for word in _WORD.findall(name))


def _is_numbered_letter(name: str) -> bool:
    """`T` and `E` are a common pair of names, but `T3` and `E12` are merely numbered columns."""
    return len(name) > 1 and sum(map(len, _words(name))) == 1


def _event_strength(name: str) -> int:
    words = _words(name)
    if any(map(_SURE_EVENT.fullmatch, words)):
        return 2
    return int(bool(_POSSIBLE_EVENT.fullmatch(" ".join(words))) and not _is_numbered_letter(name))


def _time_strength(name: str) -> int:
    """`support_minutes` and `days_since_login` have none, since they say what else was timed."""
    if _SURE_TIME.fullmatch(" ".join(_words(name))):
        return 3
    words = [word for word in _words(name) if not (_FILLER.fullmatch(word) or _SURE_EVENT.fullmatch(word))]
    strengths = [
        2 if _LIKELY_TIME.fullmatch(word) else int(bool(_POSSIBLE_TIME.fullmatch(word))) for word in words
    ]
    return max(strengths) if strengths and all(strengths) and not _is_numbered_letter(name) else 0


def _could_be_times(values: np.ndarray) -> bool:
    known = values[~np.isnan(values)]
    return len(known) > len(values) / 2 and known.min() >= 0 and len(np.unique(known)) >= 8


def _could_be_events(values: np.ndarray) -> bool:
    """Two states, or a few more where there are competing causes."""
    known = values[~np.isnan(values)]
    return len(known) > len(values) / 2 and 2 <= len(np.unique(known)) <= 4 and not (known % 1).any()


def _censored_at_the_end(times: np.ndarray, states: np.ndarray) -> bool:
    """Whether the rows of one state, and hardly any others, share the last time, as when a study ends."""
    last = times == np.nanmax(times)
    if not 20 <= last.sum() <= len(last) - 20:
        return False
    censored = states == np.median(states[last])
    return bool((censored != last).sum() <= 0.05 * min(last.sum(), (~last).sum()))


def _affinity(time: str, event: str) -> int:
    """How well two names go together, as `dtime` does with `death`, and `os_months` with `os_status`."""
    shared = set(_words(time)) & set(_words(event))
    return 2 * len(shared) + (time[1:].lower() == "time" and time[0].lower() == event[:1].lower())


def censoring_notices(dataset: Dataset) -> list[Notice]:
    """Notices of the kinds "censored" (an outcome that was read without its partner) and "leak"."""
    if dataset.is_sparse:
        return []
    if dataset.events is not None:
        return _other_endpoints(dataset)
    y = dataset.y.astype(float)
    if dataset.classes:
        return _target_is_the_event(dataset, y) if _could_be_events(y) else []
    return _target_is_the_time(dataset) if _could_be_times(y) else []


def _target_is_the_event(dataset: Dataset, states: np.ndarray) -> list[Notice]:
    event, needed = dataset.target, _ENOUGH - _event_strength(dataset.target)
    times = [
        name
        for name, levels, column in zip(dataset.feature_names, dataset.levels, dataset.columns, strict=True)
        if levels is None
        and (
            _time_strength(name) >= needed
            or (not np.isnan(column[0]) and _censored_at_the_end(column, states))
        )
        and _could_be_times(column)
    ]
    if not times:
        return []
    time = max(times, key=lambda name: (_affinity(name, event), _time_strength(name)))
    harm = "Read as classes, a row that was followed only briefly counts as one that never had the event."
    reason = "it looks like a follow-up time, which ends when the event happens"
    other_flags = _other_event_flags(dataset) if len(times) > 1 else []
    return [_censored(time, event, harm), *(leak_notice([name], reason) for name in times), *other_flags]


def _target_is_the_time(dataset: Dataset) -> list[Notice]:
    time, needed = dataset.target, max(_ENOUGH - _time_strength(dataset.target), 1)
    events = [
        name
        for name, column in zip(dataset.feature_names, dataset.columns, strict=True)
        if (_event_strength(name) >= needed or _censored_at_the_end(dataset.y, column))
        and _could_be_events(column)
    ]
    if not events:
        return []
    event = max(events, key=lambda name: (_affinity(time, name), _event_strength(name)))
    harm = "Read as a plain number, the time of a censored row counts as if the event had happened then."
    reason = "it looks like an event flag, which is known only when follow-up ends"
    strongest = [name for name in events if name == event or _event_strength(name) == 2]
    return [_censored(time, event, harm), *(leak_notice([name], reason) for name in strongest)]


def _other_endpoints(dataset: Dataset) -> list[Notice]:
    """A second outcome, such as relapse beside death, whose follow-up mostly ends on the same day."""
    distinct = len(np.unique(dataset.y))
    notices = []
    for name, levels, column in zip(dataset.feature_names, dataset.levels, dataset.columns, strict=True):
        same = column == dataset.y
        if levels is None and same.mean() >= 0.25 and len(np.unique(column[same])) >= max(10, distinct / 5):
            reason = f"it equals the follow-up time in {same.mean():.0%} of the rows, like a second endpoint"
            notices.append(leak_notice([name], reason))
    return notices + _other_event_flags(dataset) if notices else []


def _other_event_flags(dataset: Dataset) -> list[Notice]:
    notices = []
    for name, column in zip(dataset.feature_names, dataset.columns, strict=True):
        is_named_so = _event_strength(name) == 2 or re.match(rf"({_ENDPOINTS})\b", " ".join(_words(name)))
        if is_named_so and _could_be_events(column):
            notices.append(leak_notice([name], "it looks like the event flag of another endpoint"))
    return notices


def _censored(time: str, event: str, harm: str) -> Notice:
    text = (
        f'The table looks censored: "{time}" looks like a follow-up time, and "{event}" like its event flag. '
        f"{harm} For a survival analysis, use --target {shlex.quote(time)} --event {shlex.quote(event)}."
    )
    return Notice("censored", text, (time, event))
