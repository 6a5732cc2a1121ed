"""Which subsets are allowed on some training rows, and how a ranking is cut to an allowed subset."""

from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from fsbench.core.association import Associations
from fsbench.core.dataset import Dataset
from fsbench.errors import InputError
from fsbench.names import quoted


class Conflict(NamedTuple):
    """Two columns that `max_correlation` keeps apart, as positions in the whole table."""

    dropped: int
    kept: int
    association: float


class Cut(NamedTuple):
    features: np.ndarray  # candidates, in the ranking's order
    conflicts: list[Conflict]  # the columns that were passed over, and the columns that they gave way to


class Constraints:
    """`always_keep` and the user's rules, on the rows that selection may see.

    Selectors choose among the *candidates*, which are the features that are not always kept, and count
    positions among them. Subsets here are such positions, unless a method says otherwise. A subset's *size*
    counts each group of columns once.
    """

    def __init__(self, rows: Dataset) -> None:
        self._rows, self.rules = rows, rows.rules
        self.kept, self.candidates = rows.kept, rows.candidates
        self.associations = Associations(rows)

    def placed(self, features: np.ndarray) -> np.ndarray:
        """A subset as positions in the whole table, after the features that are always kept."""
        return np.concatenate([self.kept, self.candidates[features]])

    def spread(self, values: np.ndarray) -> np.ndarray:
        """A value per feature of the whole table, from a value per candidate. Kept features have NaN."""
        per_feature = np.full(self._rows.n_features, np.nan)
        per_feature[self.candidates] = values
        return per_feature

    @property
    def candidates_then_kept(self) -> np.ndarray:
        """The order of the table's features in which `with_kept` counts them."""
        return np.r_[self.candidates, self.kept]

    def with_kept(self, subsets: np.ndarray) -> np.ndarray:
        """A batch of subsets, each padded with -1, with the kept features added to each."""
        if not len(self.kept):
            return subsets
        offsets = np.arange(len(self.kept))
        widened = np.pad(subsets, [(0, 0), (0, len(offsets))], constant_values=-1)
        ends = (subsets >= 0).sum(axis=1, keepdims=True)
        np.put_along_axis(widened, ends + offsets, len(self.candidates) + offsets[None], axis=1)
        return widened

    @cached_property
    def units(self) -> np.ndarray:
        """A number per candidate, which is the same for the columns of one group."""
        return self._table_units[self.candidates]

    @cached_property
    def largest_size(self) -> int:
        """The most candidates that `max_k` allows, or else all of them."""
        available = len(np.unique(self.units))
        if self.rules.max_k is None:
            return available
        return min(available, self.rules.max_k - len(np.unique(self._table_units[self.kept])))

    def size(self, features: np.ndarray) -> int:
        return len(np.unique(self.units[features]))

    def whole(self, features: np.ndarray) -> np.ndarray:
        """The features and the rest of their groups, ascending."""
        return np.flatnonzero(np.isin(self.units, self.units[features]))

    def allows(self, features: np.ndarray) -> bool:
        return not self.rules or set(self.cut(features).tolist()) == set(features.tolist())

    def breach(self, features: np.ndarray) -> str:
        """In words, a rule that a subset breaks."""
        names = self._rows.feature_names
        if len(absent := self.candidates[np.setdiff1d(self.whole(features), features)]):
            return f"{quoted([names[j] for j in absent])} must be kept with the rest of a column group"
        if conflicts := self.explained_cut(features).conflicts:
            dropped, kept, strength = conflicts[0]
            pair = f'"{names[kept]}" and "{names[dropped]}"'
            return f"{pair} are associated at {strength:.3f}, above `max_correlation`"
        return f"they are more than `max_k`, which is {self.rules.max_k}"

    def cut(self, order: np.ndarray, k: int | None = None) -> np.ndarray:
        """The allowed subset of size k that a ranking leads to; with no k, the longest such subset.

        A group enters whole, at the place of its best column. A column that is too closely associated with
        an earlier one is passed over, so the subset can be smaller than k. A longer cut starts with the
        shorter one.
        """
        return self.explained_cut(order, k).features if self.rules else order[:k]

    def explained_cut(self, order: np.ndarray, k: int | None = None) -> Cut:
        room = self.largest_size if k is None else min(k, self.largest_size)
        chosen: list[int] = []
        conflicts, seen = [], set()
        for feature in order.tolist():
            if room <= 0:
                break
            if (unit := self.units[feature]) in seen:
                continue
            seen.add(unit)
            members = [feature, *(other for other in self._groups.get(unit, ()) if other != feature)]
            if conflict := self._conflict(self.candidates[members], self.placed(np.array(chosen, int))):
                conflicts.append(conflict)
            else:
                chosen += members
                room -= 1
        return Cut(np.array(chosen, np.int64), conflicts)

    def repair(self, features: np.ndarray, preference: np.ndarray, k: int | None = None) -> np.ndarray:
        """An allowed subset near `features`. `preference` orders all the candidates, best first.

        The less preferred columns give way. Given k, the most preferred other columns fill the subset up.
        """
        is_member = np.zeros(len(self.candidates), bool)
        is_member[features] = True
        members = preference[is_member[preference]]
        return self.cut(members if k is None else np.r_[members, preference], k)

    def check(self, k: int | None = None) -> None:
        """Refuse rules that no subset can meet, or no subset of size k."""
        if not self.rules:
            return
        names = self._rows.feature_names
        for group, members in self.rules.column_groups.items():
            kept = [names[j] for j in self.kept if names[j] in members]
            if kept and len(kept) < len(members):
                raise InputError(
                    f'The group "{group}" is kept or dropped whole, but only {quoted(kept)} of its columns '
                    "must always be kept. Name all of them in `always_keep`, or none."
                )
        for feature in self.kept.tolist():
            others = self.kept[self._table_units[self.kept] != self._table_units[feature]]
            if conflict := self._conflict([feature], others):
                raise InputError(
                    f'"{names[feature]}" and "{names[conflict.kept]}" must always be kept, but they are '
                    f"associated at {conflict.association:.3f}, above `max_correlation` "
                    f"({self.rules.max_correlation:g}). Keep only one, or put both in a column group."
                )
        self._check_size(k)

    def _check_size(self, k: int | None) -> None:
        wanted, most = min(k or 1, len(np.unique(self.units))), self.rules.max_k
        if wanted > self.largest_size:
            asked = f"leaves room for {max(self.largest_size, 0)}, and k is {k}" if k else "leaves no room"
            counted = " The columns that are always kept count towards `max_k`." if len(self.kept) else ""
            raise InputError(f"`max_k` is {most}, which {asked}.{counted}")
        cut = self.explained_cut(np.arange(len(self.candidates)), wanted)
        if self.size(cut.features) < wanted:
            # The columns that blocked others go last, which finds a larger subset where there is a hub.
            blocked = np.bincount([c.kept for c in cut.conflicts], minlength=self._rows.n_features)
            retried = self.cut(np.argsort(blocked[self.candidates], kind="stable"), wanted)
            if (found := max(self.size(cut.features), self.size(retried))) < wanted:
                raise InputError(
                    f"`max_correlation` is {self.rules.max_correlation:g}, and under that rule only "
                    f"{found} of the {wanted} columns asked for could be kept together. "
                    "Raise `max_correlation`, or give `max_k` in place of k."
                )

    def _conflict(self, entering: Iterable[int], present: np.ndarray) -> Conflict | None:
        """Both are positions in the whole table."""
        if self.rules.max_correlation is None or not len(present):
            return None
        for feature in entering:
            strengths = self.associations.between(int(feature), present)
            if strengths.max() > self.rules.max_correlation:
                return Conflict(int(feature), int(present[strengths.argmax()]), float(strengths.max()))
        return None

    @cached_property
    def _table_units(self) -> np.ndarray:
        units = np.arange(self._rows.n_features)
        if self.rules.column_groups:
            positions = {name: j for j, name in enumerate(self._rows.feature_names)}
            for members in self.rules.column_groups.values():
                present = [positions[name] for name in members if name in positions]
                units[present] = min(present, default=0)
        return units

    @cached_property
    def _groups(self) -> dict[int, list[int]]:
        """The candidates of each unit that has several."""
        units, counts = np.unique(self.units, return_counts=True)
        return {unit: np.flatnonzero(self.units == unit).tolist() for unit in units[counts > 1].tolist()}
