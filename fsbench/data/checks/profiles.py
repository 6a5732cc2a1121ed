"""A small summary of each column, and the test of whether a later table still matches it.

A difference is reported when it is both large and statistically significant. Size alone would flag every
small sample, and significance alone every large one.

A profile holds no row of the table: bin edges lie between the observed values, and rare levels are counted
but not named.
"""

import math
from collections.abc import Iterable, Mapping
from typing import Any, Literal, NamedTuple

import numpy as np

from fsbench.core.dataset import Dataset
from fsbench.names import composed, quoted

FALSE_ALARM_RATE = 0.01  # for a whole table, however many of its columns are compared
LARGE_PSI = 0.2  # the population stability index that is customarily called a significant change
_LARGE_SHARE_LOST = 0.05  # of the values that a column should hold
_LARGE_SHARE_NEW = 0.01  # of the rows, with levels that the profile does not name
_TESTS_PER_COLUMN = 3
_MOST_BINS, _ROWS_PER_BIN = 10, 10
_MOST_LEVELS, _ROWS_PER_LEVEL = 100, 5

Profile = dict[str, Any]


class Difference(NamedTuple):
    """One way in which a column of a later table differs from its profile."""

    column: str
    kind: Literal["absent", "shift", "new_levels", "missing"]
    text: str
    psi: float | None = None  # of a shift, less what sampling noise alone would give


def profile_columns(dataset: Dataset, names: Iterable[str] | None = None) -> dict[str, Profile]:
    """Summarise the named features, or all of them, as plain values that can be saved as JSON."""
    positions = {name: j for j, name in enumerate(dataset.feature_names)}
    return {
        name: profile_of(dense_column(dataset, positions[name]), dataset.levels[positions[name]])
        for name in (positions if names is None else names)
    }


def dense_column(dataset: Dataset, j: int) -> np.ndarray:
    return dataset.columns[[j]].toarray()[0] if dataset.is_sparse else dataset.columns[j]


def profile_of(column: np.ndarray, levels: tuple[str, ...] | None) -> Profile:
    known = column[~np.isnan(column)]
    summary = _numeric_profile(known) if levels is None else _categorical_profile(known, levels)
    return {"rows": len(column), "missing": len(column) - len(known), **summary}


def _numeric_profile(known: np.ndarray) -> Profile:
    """Counts in bins: the deciles, and an empty bin beyond each end of the range."""
    values, counts = np.unique(known, return_counts=True)
    if not len(values):
        return {"edges": [], "counts": [0], "mode_bin": None}
    cuts, mode = _quantile_cuts(counts), int(counts.argmax())
    # A column that is mostly zeros can be rescaled without moving most rows, so its other values get
    # deciles of their own.
    has_dominant_value = counts[mode] > len(known) / 2
    if has_dominant_value:
        cuts |= {mode - 1, mode} | _quantile_cuts(np.where(np.arange(len(counts)) == mode, 0, counts))
    margin = (values[-1] - values[0]) or abs(values[0]) or 1.0
    edges = [
        _round_number_between(values[0] - margin / 5, values[0]),
        *(_round_number_between(values[i], values[i + 1]) for i in sorted(cuts) if 0 <= i < len(values) - 1),
        _round_number_between(values[-1], values[-1] + margin / 5),
    ]
    return {
        "edges": edges,
        "counts": _bin_counts(known, edges).tolist(),
        "mode_bin": int(np.searchsorted(edges, values[mode])) if has_dominant_value else None,
    }


def _quantile_cuts(counts: np.ndarray) -> set[int]:
    """The positions of the distinct values after which a bin ends."""
    total = int(counts.sum())
    n_bins = min(max(total // _ROWS_PER_BIN, 2), _MOST_BINS)
    return set(np.searchsorted(counts.cumsum(), np.arange(1, n_bins) * total / n_bins).tolist())


def _round_number_between(low: float, high: float) -> float:
    """A short number near the middle, so that no rounding of a value moves it into another bin."""
    low, high = float(low), float(high)
    if not high - low > 1e-300:
        return low
    return round((low + high) / 2, 1 - math.floor(math.log10(high - low)))


def _bin_counts(known: np.ndarray, edges: list[float]) -> np.ndarray:
    return np.bincount(np.searchsorted(edges, known), minlength=len(edges) + 1)


def _categorical_profile(known: np.ndarray, levels: tuple[str, ...]) -> Profile:
    counts = np.bincount(known.astype(np.int64), minlength=len(levels))
    fewest = _ROWS_PER_LEVEL
    if len(counts) > _MOST_LEVELS:
        fewest = max(fewest, np.sort(counts)[-_MOST_LEVELS - 1] + 1)
    return {
        "levels": {level: int(count) for level, count in zip(levels, counts, strict=True) if count >= fewest},
        "other": int(counts[counts < fewest].sum()),
        # A new sample holds more rare and unseen levels than this one did. By the Good-Turing estimate, the
        # excess is the number of rows in the levels that were only just common enough to be named.
        "expected_other": int(counts[counts <= fewest].sum()),
    }


def compare_columns(profiles: Mapping[str, Profile], later: Dataset) -> list[Difference]:
    """How the features of `later` differ from their profiles. A feature without a profile is skipped."""
    alpha = FALSE_ALARM_RATE / max(len(profiles), 1)
    return [
        difference
        for j, name in enumerate(later.feature_names)
        if name in profiles
        for difference in compare_column(name, profiles[name], dense_column(later, j), later.levels[j], alpha)
    ]


def compare_column(
    name: str,
    profile: Profile,
    column: np.ndarray,
    levels: tuple[str, ...] | None,
    alpha: float,
    large_psi: float = LARGE_PSI,
) -> list[Difference]:
    """`alpha` is the chance that an unchanged column is reported."""
    alpha, known = alpha / _TESTS_PER_COLUMN, column[~np.isnan(column)]
    found = [_more_missing(name, profile, len(column), len(known), alpha)]
    if len(known) and profile["missing"] < profile["rows"]:
        if levels is None:
            found.append(_numeric_shift(name, profile, known, alpha, large_psi))
        else:
            sizes = np.bincount(known.astype(np.int64), minlength=len(levels)).tolist()
            counts = {level: size for level, size in zip(levels, sizes, strict=True) if size}
            found.append(_new_levels(name, profile, counts, alpha))
            found.append(_level_shift(name, profile, counts, alpha, large_psi))
    return [difference for difference in found if difference]


def _more_missing(name: str, profile: Profile, rows: int, known: int, alpha: float) -> Difference | None:
    before, now = profile["missing"] / profile["rows"], 1 - known / rows
    if now - before <= _LARGE_SHARE_LOST * (1 - before):
        return None
    if chance_of_excess(rows - known, rows, profile["missing"], profile["rows"]) > alpha:
        return None
    text = (
        f'"{name}" is missing in {percent(now)} of the rows, against {percent(before)} in the training table.'
    )
    return Difference(name, "missing", text)


def _numeric_shift(
    name: str, profile: Profile, known: np.ndarray, alpha: float, large_psi: float
) -> Difference | None:
    edges, mode = profile["edges"], profile["mode_bin"]
    before, now = np.array(profile["counts"]), _bin_counts(known, edges)
    psi, subject = _significant_psi(before, now, alpha, large_psi), "its values"
    if psi is None and mode is not None:
        before[mode] = now[mode] = 0
        psi, subject = _significant_psi(before, now, alpha, large_psi), "its values other than the commonest"
    if psi is None:
        return None
    shares = np.array([before.cumsum() / before.sum(), now.cumsum() / now.sum()])[:, :-1]
    widest = int(abs(shares[0] - shares[1]).argmax())
    side = "below" if shares[1, widest] > shares[0, widest] else "above"
    share_before, share_now = shares[:, widest] if side == "below" else 1 - shares[:, widest]
    text = (
        f'"{name}" has shifted (PSI {psi:.2f}): {percent(share_now)} of {subject} are {side} '
        f"{edges[widest]:,.12g}, against {percent(share_before)} in the training table."
    )
    if now[0] + now[-1] > now.sum() / 4:
        text += " Many lie outside the training range. Is the unit the same?"
    return Difference(name, "shift", text, psi)


def _new_levels(name: str, profile: Profile, counts: dict[str, int], alpha: float) -> Difference | None:
    named, rows, rows_before = profile["levels"], sum(counts.values()), profile["rows"] - profile["missing"]
    others = sorted(counts.keys() - named.keys(), key=lambda level: (-counts[level], level))
    n_other, expected = sum(counts[level] for level in others), profile["expected_other"]
    by_letters = {_letters(level): level for level in named}
    respelt = {level: by_letters[_letters(level)] for level in others if _letters(level) in by_letters}
    n_respelt = sum(counts[level] for level in respelt)
    # The training table may hold the other spelling too, among the rare levels that are not named.
    if respelt and (
        not profile["other"]
        or all(usual not in counts for usual in respelt.values())
        or chance_of_excess(n_respelt, rows, expected, rows_before) <= alpha
    ):
        level, usual = next(iter(respelt.items()))
        text = (
            f'"{name}" spells {len(respelt):,} level(s) differently, in {n_respelt:,} of {rows:,} rows: '
            f'"{level}" where the training table has "{usual}". A model takes them for new levels.'
        )
        return Difference(name, "new_levels", text)
    if n_other / rows - expected / rows_before < _LARGE_SHARE_NEW:
        return None
    # Whole levels fall on either side of the limit for being named, which makes `expected` vary more than a
    # count of independent rows does.
    inflation = _ROWS_PER_LEVEL if expected > profile["other"] > 0 else 1
    sizes = (round(size / inflation) for size in (n_other, rows, expected, rows_before))
    if chance_of_excess(*sizes) > alpha:
        return None
    kind = "new or formerly rare" if profile["other"] else "new"
    text = f'"{name}" has {kind} levels in {n_other:,} of {rows:,} rows: {quoted(others)}.'
    return Difference(name, "new_levels", text)


def _letters(level: str) -> str:
    return "".join(composed(level).casefold().replace("_", " ").split())


def _level_shift(
    name: str, profile: Profile, counts: dict[str, int], alpha: float, large_psi: float
) -> Difference | None:
    """Compare the shares of the common levels. A level that was only just named has an overstated share."""
    common = [level for level, count in profile["levels"].items() if count >= 2 * _ROWS_PER_LEVEL]
    before = np.array([profile["levels"][level] for level in common])
    now = np.array([counts.get(level, 0) for level in common])
    if (psi := _significant_psi(before, now, alpha, large_psi)) is None:
        return None
    shares_now, shares_before = now / sum(counts.values()), before / (profile["rows"] - profile["missing"])
    moved = int(abs(shares_now - shares_before).argmax())
    share_now, share_before = shares_now[moved], shares_before[moved]
    text = (
        f'"{name}" has shifted (PSI {psi:.2f}): {percent(share_now)} of its values are "{common[moved]}", '
        f"against {percent(share_before)} in the training table."
    )
    return Difference(name, "shift", text, psi)


def _significant_psi(before: np.ndarray, now: np.ndarray, alpha: float, large_psi: float) -> float | None:
    """The population stability index of two histograms, if it is large and a G-test is significant."""
    from scipy.special import chdtrc, xlogy

    counts = np.array([before, now], float)[:, before + now > 0]
    totals, freedom = counts.sum(axis=1, keepdims=True), counts.shape[1] - 1
    if freedom < 1 or not totals.all():
        return None
    shares = (counts + 0.5) / (totals + 0.5 * counts.shape[1])
    # Two samples of one population have an expected PSI of (bins - 1) (1/n + 1/m).
    psi = float((shares[1] - shares[0]) @ np.log(shares[1] / shares[0]) - freedom * (1 / totals).sum())
    if psi < large_psi:
        return None
    expected = totals * counts.sum(axis=0) / totals.sum()
    return psi if chdtrc(freedom, 2 * xlogy(counts, counts / expected).sum()) <= alpha else None


def chance_of_excess(count: int, rows: int, count_before: int, rows_before: int) -> float:
    """The one-sided p-value of Fisher's exact test that a share has grown."""
    from scipy.stats import hypergeom

    return float(hypergeom.sf(count - 1, rows + rows_before, count + count_before, rows)) if count else 1.0


def percent(share: float) -> str:
    return f"{share:.1%}" if 0 < share < 0.1 or 0.99 < share < 1 else f"{share:.0%}"
