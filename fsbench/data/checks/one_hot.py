"""Indicator columns that were one categorical column before the table was exported."""

import re
import shlex
from fnmatch import fnmatchcase

import numpy as np

from fsbench.core.dataset import Dataset, Notice
from fsbench.names import quoted

_SEPARATOR = re.compile(r"[_=.: ]+")
_MOST_NOTICES = 5
# Columns that never hold 1 together are one-hot only if independent columns would do so this often.
_EXPECTED_OVERLAPS = 5


def one_hot_notices(dataset: Dataset) -> list[Notice]:
    """A notice of kind "one_hot" for each set of 0/1 columns that share a prefix and exclude each other."""
    if dataset.is_sparse:
        return []
    by_prefix: dict[str, list[int]] = {}
    for j, name in enumerate(dataset.feature_names):
        if (ends := [found.end() for found in _SEPARATOR.finditer(name, 1)]) and _is_indicator(dataset, j):
            for end in ends:
                by_prefix.setdefault(name[:end], []).append(j)
    taken = {name for members in dataset.rules.column_groups.values() for name in members}
    found = []
    for prefix in sorted(by_prefix, key=len):
        names = [dataset.feature_names[j] for j in by_prefix[prefix]]
        if len(names) > 1 and taken.isdisjoint(names) and _exclusive(dataset.columns[by_prefix[prefix]]):
            taken.update(names)
            prefixes = (names[0][: separator.end()] for separator in _SEPARATOR.finditer(names[0], 1))
            longest = max((other for other in prefixes if by_prefix[other] == by_prefix[prefix]), key=len)
            found.append((by_prefix[prefix][0], longest, names))
    notices = [_notice(prefix, names, dataset) for _, prefix, names in sorted(found)]
    if rest := notices[_MOST_NOTICES:]:
        columns = tuple(name for notice in rest for name in notice.columns)
        firsts = quoted([notice.columns[0] for notice in rest])
        text = f"{len(rest):,} more set(s) of columns look one-hot encoded: those that begin with {firsts}."
        notices[_MOST_NOTICES:] = [Notice("one_hot", text, columns)]
    return notices


def _is_indicator(dataset: Dataset, j: int) -> bool:
    if (levels := dataset.levels[j]) is not None:
        return tuple(level.lower() for level in levels) in (("0", "1"), ("false", "true"))
    column = dataset.columns[j]
    return column[0] in (0, 1) and column.max() == 1 and bool(((column == 0) | (column == 1)).all())


def _exclusive(block: np.ndarray) -> bool:
    if not block.sum(axis=0).max() <= 1:
        return False
    counts = block.sum(axis=1)
    return bool((counts.sum() ** 2 - counts @ counts) / 2 / block.shape[1] >= _EXPECTED_OVERLAPS)


def _notice(prefix: str, names: list[str], dataset: Dataset) -> Notice:
    matched = [name for name in dataset.feature_names if fnmatchcase(name, f"{prefix}*")]
    pattern = f"{prefix}*" if matched == names else ",".join(names)
    group = prefix.rstrip("_=.: ").replace("=", "_")
    if group in dataset.feature_names:
        group += "_levels"
    text = (
        f"{quoted(names, 3)} look like one categorical column that was one-hot encoded. To keep or drop them "
        f"together, list them under `column_groups`: --column-group {shlex.quote(f'{group}={pattern}')}."
    )
    return Notice("one_hot", text, tuple(names))
