"""From rows as they were read to rows fit for use, learning from the training rows alone."""

from dataclasses import dataclass, replace

import numpy as np

from fsbench.prepare.rows import Rows

Levels = tuple[tuple[str, ...] | None, ...]


@dataclass(frozen=True, eq=False)
class RawRows:
    """Rows that may still hold NaN. `numbers` maps a nominal feature to the number for each of its levels."""

    rows: Rows
    numbers: dict[int, np.ndarray]

    @classmethod
    def build(
        cls,
        columns: np.ndarray,
        y: np.ndarray,
        levels: Levels,
        groups: np.ndarray | None = None,
        categorical_as: str = "levels",
    ) -> "RawRows":
        n_levels = np.array([0 if names is None else max(len(names), 1) for names in levels], np.int64)
        as_codes = categorical_as == "codes"
        numbers = {j: _level_numbers(names) for j, names in enumerate(levels) if names and as_codes}
        return cls(Rows(columns, y, int(y.max()) + 1, n_levels, groups), numbers)

    def take(self, positions: np.ndarray) -> "RawRows":
        return replace(self, rows=self.rows.take(positions))

    def whole(self) -> Rows:
        """Every row, as training rows."""
        if not self.rows.n_levels.any() and not np.isnan(self.rows.columns).any():
            return replace(self.rows)
        return self.split(np.arange(self.rows.n_rows), np.arange(0))[0]

    def split(self, train_positions: np.ndarray, test_positions: np.ndarray) -> tuple[Rows, Rows]:
        """Training and test rows, with gaps filled by the training mean or mode.

        A level that the training rows lack counts as missing, so the test rows leave no mark on the coding.
        """
        train, test = self.rows.take(train_positions), self.rows.take(test_positions)
        n_levels = self.rows.n_levels.copy()
        gapped = np.isnan(train.columns).any(axis=1) | np.isnan(test.columns).any(axis=1)
        for j in np.flatnonzero(gapped & (n_levels == 0)):
            _fill_with_mean(train.columns[j], test.columns[j])
        for j in np.flatnonzero(n_levels):
            n_levels[j] = _recode(train.columns[j], test.columns[j], n_levels[j], self.numbers.get(int(j)))
        return replace(train, n_levels=n_levels), replace(test, n_levels=n_levels)


def _fill_with_mean(train: np.ndarray, test: np.ndarray) -> None:
    known = train[~np.isnan(train)]
    # Clipping keeps a constant column constant, whatever the mean's rounding.
    mean = np.clip(known.mean(), known.min(), known.max()) if len(known) else 0.0
    train[np.isnan(train)] = mean
    test[np.isnan(test)] = mean


def _recode(train: np.ndarray, test: np.ndarray, declared: int, numbers: np.ndarray | None) -> int:
    """Recode one nominal feature in place, and return its new count of levels."""
    train_codes, test_codes = (np.where(np.isnan(part), declared, part).astype(int) for part in (train, test))
    counts = np.bincount(train_codes, minlength=declared + 1)[:declared]
    seen = counts > 0
    mode = counts.argmax()
    if numbers is None:
        dense = np.maximum(np.cumsum(seen) - 1, 0)
        values = np.where(seen, dense, dense[mode])
    else:
        values = numbers
    values = np.append(values, values[mode])
    train[:], test[:] = values[train_codes], values[test_codes]
    return max(int(seen.sum()), 1) if numbers is None else 0


def _level_numbers(names: tuple[str, ...]) -> np.ndarray:
    """The labels if all are numbers, else their positions from 1, as R's conversion gives."""
    positions = np.arange(1.0, len(names) + 1)
    try:
        labels = np.array([float(name) for name in names])
    except ValueError:
        return positions
    return labels if np.isfinite(labels).all() else positions
