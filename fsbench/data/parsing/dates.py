"""Putting dates in order, in the formats that spreadsheets write."""

import re
import warnings
from collections.abc import Sequence

import numpy as np
import pandas as pd

from fsbench.errors import InputError

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
DATE = re.compile(
    rf"(?i)(\w{{3,9}},? )?(\d{{4}}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d\d(\d\d)?|\d{{4}}-\d\d"
    rf"|\d\d?(st|nd|rd|th|\.)?[- ]?{_MONTH}[-, ]*\d{{2,4}}|{_MONTH} (\d\d?(st|nd|rd|th)?,? )?\d{{4}}"
    r"|\d\d?:\d\d(:\d\d)?)([T ,]+\d\d?:\d\d.*)?"
)
_NUMERIC_DATE = re.compile(r"(?:[^\W\d]{2,10}\.?,? )?(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)((?:[T ,].*)?)")
# Spellings that pandas lacks or misreads, and what it is given instead
_REWRITTEN = (
    (re.compile(rf"(?i)({_MONTH})[-' ]+(\d\d)"), r"1 \1 \2"),
    (re.compile(r"(?i)Q([1-4])[-/ ]*(\d{4})"), r"\2Q\1"),
    (re.compile(r"(?i)(\d{4})[-/ ]*Q([1-4])"), r"\1Q\2"),
    (re.compile(r"(\d{4})年(\d\d?)月(\d\d?)日(.*)"), r"\1-\2-\3 \4"),
    (re.compile(r"(\d\d?:\d\d(:\d\d(\.\d+)?)?( ?[AaPp][Mm])?)"), r"2000-01-01 \1"),
)
_WEEK = re.compile(r"(?i)(\d{4})-?W(\d\d?)")
_FIELDS = {"day": (4, 3, 1), "month": (4, 1, 3), "year": (1, 3, 4)}  # the groups of year, month and day


def date_order(texts: Sequence[str]) -> tuple[np.ndarray, str | None]:
    """Each date's rank, NaN if it is none; and, for dates such as 1/2/24, which field was read first."""
    numeric = [_NUMERIC_DATE.fullmatch(text) for text in texts]
    matches = [found for found in numeric if found]
    if not matches:
        return _ranks(_timestamps([_rewritten(text) for text in texts])), None
    readings = {}
    for first in _possible_firsts(matches):
        iso = [
            _iso(found, first) if found else _rewritten(text)
            for text, found in zip(texts, numeric, strict=True)
        ]
        readings[first] = _timestamps(iso)
    best = _best_readings(readings)
    ranks = {first: _ranks(readings[first]) for first in best}
    for other in best[1:]:
        if not np.isnan(ranks[other]).any() and (ranks[best[0]] != ranks[other]).any():
            example = next((found[0] for found in matches if int(found[1]) != int(found[3])), matches[0][0])
            raise InputError(
                f'Dates such as "{example}" are ambiguous: the {best[0]} or the {other} could come first, '
                "and that changes the order of the rows. Write them as YYYY-MM-DD."
            )
    return ranks[best[0]], best[0] if len(best) == 1 else None


def _possible_firsts(matches: list[re.Match[str]]) -> list[str]:
    short = all(len(found[1]) == len(found[4]) == 2 for found in matches)
    return ["day", "month", "year"] if short else ["day", "month"]


def _best_readings(readings: dict[str, pd.Series]) -> list[str]:
    """The field orders that parse most dates. The rare order year-first must also give the shortest span."""
    fewest = min(timestamps.isna().sum() for timestamps in readings.values())
    spans = {first: m.max() - m.min() for first, m in readings.items() if m.isna().sum() == fewest}
    others = [span for first, span in spans.items() if first != "year"]
    if others and "year" in spans and not spans["year"] < min(others):
        del spans["year"]
    return list(spans)


def _iso(found: re.Match[str], first: str) -> str:
    year, month, day = (int(found[group]) for group in _FIELDS[first])
    if month > 12:
        return ""  # pandas would swap it with the day
    if year < 100:
        year += 2000 if year < 69 else 1900  # the POSIX convention
    return f"{year}-{month:02}-{day:02} {found[5].lstrip('T ,')}".strip()


def _rewritten(text: str) -> str:
    for pattern, template in _REWRITTEN:
        if found := pattern.fullmatch(text):
            return found.expand(template).strip()
    if week := _WEEK.fullmatch(text):
        return str(pd.to_datetime(f"{week[1]} {week[2]} 1", format="%G %V %u", errors="coerce"))
    return text if re.search(r"\d{4}|\d\D+\d\d", text) else ""  # without a year, there is no order


def _timestamps(texts: list[str]) -> pd.Series:
    with warnings.catch_warnings(action="ignore"):  # of zone names that pandas does not know
        timestamps = pd.to_datetime(pd.Series(texts, dtype=object), format="mixed", utc=True, errors="coerce")
    return timestamps.where(timestamps.dt.year > 1)  # pandas puts a date without a year in the year 1


def _ranks(timestamps: pd.Series) -> np.ndarray:
    return timestamps.rank(method="dense").to_numpy(float)
