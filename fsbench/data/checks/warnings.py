"""Warnings about what would make a score too high: ids, repeated subjects, leaks and duplicate rows."""

import re
import unicodedata
from collections.abc import Sequence

import numpy as np

from fsbench.core.dataset import Dataset, Notice
from fsbench.data.checks.censoring import censoring_notices
from fsbench.data.checks.duplicate_rows import originals
from fsbench.data.checks.leaks import leak_evidence, leak_notice
from fsbench.data.checks.one_hot import one_hot_notices
from fsbench.data.checks.profiles import dense_column
from fsbench.names import quoted

_ID_NAME = re.compile(
    r"(?i:(^|[^a-z])(id|patient|subject|participant|speaker|customer|user)(.?(id|no|nr))?$)|[a-z]I[dD]$"
)
_ROWS_LOOKED_AT = 5000
_MESSAGES = {
    "empty": "No value in {}.",
    "id": "Suspected id or row counter: {}. Few rows share a value, so it can rank first and "
    "mean nothing; leave it out with `drop`.",
    "repeats": "Suspected repeating id: {}. If its rows belong together, name it as the `group`, "
    "or scores will be too high.",
    "copies": "{:,} of the {:,} rows are copies of other rows. A model that is tested on copies of its "
    "training rows scores too high. `fsbench select` keeps them in one fold; elsewhere, remove them.",
}


def lookalikes(column: str, labels: Sequence[str]) -> list[str]:
    alike: dict[str, list[str]] = {}
    for label in labels:
        alike.setdefault(unicodedata.normalize("NFKC", label).casefold().removesuffix("."), []).append(label)
    found = [same for same in alike.values() if len(same) > 1]
    return [
        " and ".join(f'"{label}"' for label in same)
        + f' in "{column}" differ only by {_difference(same)}, and are kept apart.'
        for same in found[:3]
    ]


def _difference(labels: Sequence[str]) -> str:
    if len({" ".join(label.split()) for label in labels}) == 1:
        return "a no-break space"
    plain = all(unicodedata.is_normalized("NFKC", label) for label in labels)
    return "case or a final period" if plain else "the form of their letters"


def screen(dataset: Dataset) -> list[Notice]:
    """Every check of a single table. A column is named as a suspected leak only once."""
    notices = suspicions_of(dataset)
    leaks = {name for notice in notices if notice.kind == "leak" for name in notice.columns}
    censoring = [n for n in censoring_notices(dataset) if n.kind != "leak" or leaks.isdisjoint(n.columns)]
    return [*censoring, *notices, *one_hot_notices(dataset)]


def suspicions_of(dataset: Dataset) -> list[Notice]:
    """Notices of the kinds "empty", "id", "repeats", "leak" and "copies". Each names all its columns."""
    found: dict[str, list[str]] = {"empty": [], "id": [], "repeats": []}
    leaks: dict[str, list[str]] = {}
    sample = dataset
    if dataset.n_rows > _ROWS_LOOKED_AT:
        drawn = np.random.default_rng(0).choice(dataset.n_rows, _ROWS_LOOKED_AT, replace=False)
        sample = dataset.take(np.sort(drawn))
    for j in _columns_to_check(sample):
        name, nominal, seen = dataset.feature_names[j], dataset.levels[j] is not None, dense_column(sample, j)
        if np.isnan(seen).all() and np.isnan(dense_column(dataset, j)).all():
            found["empty"].append(name)
            continue
        may_identify = not (seen % 1 > 0).any() and len(np.unique(seen)) >= 5
        kind = _id_kind(dense_column(dataset, j), dataset, name, nominal) if may_identify else None
        if kind and not (kind == "repeats" and dataset.groups is not None):
            found[kind].append(name)
        if kind:
            # In a table sorted by the target, an id's values follow it too. So only missingness counts.
            seen = np.where(np.isnan(seen), np.nan, 0.0)
        if evidence := leak_evidence(seen, nominal, sample):
            leaks.setdefault(evidence, []).append(name)
    notices = [
        Notice(
            kind, _MESSAGES[kind].format(quoted(names, 5 if kind == "empty" else len(names))), tuple(names)
        )
        for kind, names in found.items()
        if names
    ]
    notices += [leak_notice(names, evidence) for evidence, names in leaks.items()]
    return notices + _copy_notices(dataset, found["id"])


def suspected_ids(dataset: Dataset) -> list[Notice]:
    """The notices of the kind "id" alone, which take far less time than all of the checks."""
    if dataset.is_sparse:
        return []
    whole = np.flatnonzero(~(dataset.columns[:, :100] % 1 > 0).any(axis=1))
    varied = [j for j in whole if len(np.unique(dataset.columns[j])) > dataset.n_rows / 2]
    notices = suspicions_of(dataset.with_features(np.array(varied))) if varied else []
    return [notice for notice in notices if notice.kind == "id"]


def _copy_notices(dataset: Dataset, ids: list[str]) -> list[Notice]:
    # A copy has its original's group and time, so those keep the two together.
    if dataset.groups is not None or dataset.time is not None or (first := originals(dataset, ids)) is None:
        return []
    copies = np.count_nonzero(first != np.arange(dataset.n_rows))
    return [Notice("copies", _MESSAGES["copies"].format(copies, dataset.n_rows))]


def _columns_to_check(sample: Dataset) -> Sequence[int]:
    """Every column of a dense table. A sparse column can leak only if most minority rows are non-zero."""
    if not sample.is_sparse:
        return range(sample.n_features)
    unusual = sample.n_rows - np.unique(sample.y, return_counts=True)[1].max()
    return np.flatnonzero(np.diff(sample.columns.indptr) >= 0.9 * unusual).tolist()


def _id_kind(column: np.ndarray, dataset: Dataset, name: str, nominal: bool) -> str | None:
    """Returns "id" if the column identifies rows, "repeats" if it identifies subjects, and otherwise None."""
    known = ~np.isnan(column)
    values, codes = np.unique(column[known], return_inverse=True)
    n, named = len(codes), bool(_ID_NAME.search(name))
    if len(values) < 5 or n < 10:
        return None
    counts_rows = len(values) == n and (values[-1] - values[0] < 1.2 * n or (np.diff(codes) > 0).all())
    if counts_rows or (len(values) > 0.95 * n and (nominal or named)):
        return "id"
    if named:
        return "repeats"
    if nominal and len(values) > max(n / 2, 20):
        return "id"
    if max(10, 3 * dataset.n_classes) <= len(values) <= n / 2 and (
        nominal or np.ptp(values) < 2 * len(values)
    ):
        one_target = np.empty(len(values), dataset.y.dtype)
        one_target[codes] = dataset.y[known]
        if (one_target[codes] == dataset.y[known]).all():
            return "repeats"
    return None
