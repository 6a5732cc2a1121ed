"""Shadow columns and half-samples that respect how rows depend on each other.

A shadow is a column whose values are taken from other rows, so that it is unrelated to the target. It must
be as likely to fit the target by chance as a real, unrelated column is. Two series that both drift slowly
often look related, so the shadow of a series must drift as slowly, and that of a group must stay a group.
"""

from dataclasses import replace

import numpy as np

from fsbench.core.dataset import Dataset
from fsbench.core.splits import Split, Splitter

_TIME_BLOCKS = 16
# A shadow runs through time a little more slowly than its column. It so falls out of step with any cycle,
# where a mere shift of the weekday would predict as well as the weekday itself.
_SPEEDS = (0.8, 0.95)
_LEAST_SHIFT = 0.1  # as a share of the period covered


def donor_rows(rows: Dataset, random: np.random.Generator) -> np.ndarray:
    """For each row, the row from which a shadow takes its value."""
    if rows.time is not None:
        return _shifted_in_time(rows.time, rows.groups, random)
    if rows.groups is None:
        return random.permutation(rows.n_rows)
    group = _codes(rows.groups)
    return _any_member(group, random.permutation(group.max() + 1)[group], random)


def halves(rows: Dataset, random: np.random.Generator) -> Split:
    """Two complementary halves. Groups stay whole, and under time order so do blocks of successive times."""
    if rows.time is not None:
        blocks = ((_places(_codes(rows.time)) + random.random()) % 1 * _TIME_BLOCKS).astype(np.int64)
        rows = replace(rows, time=None, groups=blocks)
    return Splitter(test_fraction=0.5).drawn(rows, random)[0]


def _shifted_in_time(time: np.ndarray, groups: np.ndarray | None, random: np.random.Generator) -> np.ndarray:
    """A circular shift of the times. Groups, in the order of their mean times, are shifted likewise."""
    speed = random.uniform(*_SPEEDS)
    shift = random.uniform(_LEAST_SHIFT + 1 - speed, 1 - _LEAST_SHIFT)

    def shifted(places: np.ndarray, count: np.ndarray | int) -> np.ndarray:
        return ((speed * places + shift) % 1 * count).astype(np.int64)

    moment = _codes(time)
    group = np.zeros(len(time), np.int64) if groups is None else _codes(groups)
    mean_moments = np.bincount(group, moment) / np.bincount(group)
    group = np.argsort(np.lexsort((random.random(len(mean_moments)), mean_moments)))[group]
    donor = shifted(_places(group), len(mean_moments))
    # A cell holds the rows of one group at one time. Cells are numbered by group, and then by time.
    cells, cell = np.unique(group * (moment.max() + 1) + moment, return_inverse=True)
    lengths = np.bincount(cells // (moment.max() + 1))
    starts = lengths.cumsum() - lengths
    places = (cell - starts[group] + 0.5) / lengths[group]
    return _any_member(cell, starts[donor] + shifted(places, lengths[donor]), random)


def _any_member(group: np.ndarray, wanted: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """A random row from each of the `wanted` groups."""
    sizes = np.bincount(group)
    return np.argsort(group, kind="stable")[(sizes.cumsum() - sizes)[wanted] + random.integers(sizes[wanted])]


def _codes(values: np.ndarray) -> np.ndarray:
    return np.unique(values, return_inverse=True)[1]


def _places(codes: np.ndarray) -> np.ndarray:
    """Each code's position on a scale from 0 to 1."""
    return (codes + 0.5) / (codes.max() + 1)
