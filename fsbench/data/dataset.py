"""What is asked of the data layer, and what it gives back."""

import hashlib
import json
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np


@dataclass(frozen=True)
class ReadOptions:
    """Overrides for how a file is read. None leaves the choice to the reader."""

    sheet: str | None = None
    separator: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    header: int | None = None  # the header's row, counted from 1; 0 for a file without one
    missing: tuple[str, ...] = ()  # further cell texts that mean "missing"


@dataclass(frozen=True)
class DataSpec:
    """A dataset as the user names it."""

    source: str  # a catalogue name, a path, or openml:, uci:, sklearn: or synthetic: and a name
    name: str | None = None
    target: str | None = None
    drop: tuple[str, ...] = ()
    categorical: tuple[str, ...] = ()
    group: str | None = None
    always_keep: tuple[str, ...] = ()
    read: ReadOptions = ReadOptions()
    folder: Path = Path()  # where a relative path starts


@dataclass(frozen=True, eq=False)
class Dataset:
    """A labelled table. Unlabelled rows are gone; nothing is imputed yet."""

    name: str
    columns: np.ndarray  # float64, C order, (features, rows); NaN is missing; nominal values are level codes
    y: np.ndarray  # int64 codes into `classes`, each of which occurs
    feature_names: tuple[str, ...]
    levels: tuple[tuple[str, ...] | None, ...]  # None for a numeric feature
    classes: tuple[str, ...]
    target: str
    groups: np.ndarray | None = None  # int64 codes
    always_keep: tuple[int, ...] = ()  # positions in `feature_names`
    relevant: tuple[tuple[str, ...], ...] = ()  # synthetic data: each true feature, with its redundant copies
    origin: dict[str, str] = field(default_factory=dict)  # `source`, and ids, `url` and `credit` if known
    notes: tuple[str, ...] = ()  # how the file was read, and which target was taken
    warnings: tuple[str, ...] = ()  # suspected ids and leaks, dropped rows and columns

    @cached_property
    def checksum(self) -> str:
        """SHA-256 of the content, however the file spelt it."""
        digest = hashlib.sha256(json.dumps([self.feature_names, self.levels, self.classes]).encode())
        for array in (self.columns, self.y, self.groups):
            if array is not None:
                digest.update(np.ascontiguousarray(array).data)
        return digest.hexdigest()
