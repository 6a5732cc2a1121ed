"""The description of a dataset: where it is, how to read it, and the roles of its columns."""

import re
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from fsbench.errors import InputError

_AMOUNT = re.compile(r"(?P<count>\d{1,9})|(?P<number>\d{0,9}[.,]?\d{1,20}) ?(?P<percent>%)?")


class AbsentSheetError(InputError):
    """The workbook has no sheet of the name that `ReadOptions.sheet` gives."""


@dataclass(frozen=True)
class ReadOptions:
    """Overrides for how a file is read. None leaves the choice to the reader."""

    sheet: str | None = None
    separator: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    header: Annotated[int, Field(ge=0)] | None = None  # its row, counted from 1; 0 for a file without one
    missing: tuple[str, ...] = ()  # further cell texts that mean "missing"
    format: str | None = None  # where the file's name does not say
    transpose: bool = False  # whether the file has a row per feature


@dataclass(frozen=True)
class Decoys:
    """Generated columns to add. Each kind takes a count, or a share of the real columns such as 50%."""

    noise: str = "0"
    shuffled: str = "0"
    blurred: str = "0"

    def __post_init__(self) -> None:
        self.counts(1)

    def counts(self, n_real: int) -> dict[str, int]:
        """How many of each kind to add to `n_real` columns. A share above 0 gives at least one."""
        counts = {}
        for kind, typed in asdict(self).items():
            amount = _AMOUNT.fullmatch(str(typed).strip())
            if amount is None:
                raise InputError(f'`{kind}` takes a count or a share, such as 10 or 50%; not "{typed}".')
            if amount["count"]:
                counts[kind] = int(amount["count"])
                continue
            share = float(amount["number"].replace(",", ".")) / (100 if amount["percent"] else 1)
            counts[kind] = max(round(share * n_real), 1) if share else 0
        return counts


@dataclass(frozen=True)
class DataSpec:
    """A dataset as the user names it."""

    source: str  # a catalogue name, a path, or openml:, uci:, sklearn:, synthetic: or example: and a name
    name: str | None = None
    target: str | None = None
    drop: tuple[str, ...] = ()
    categorical: tuple[str, ...] = ()
    group: str | None = None
    always_keep: tuple[str, ...] = ()
    # None leaves it to the target's values
    task: Literal["classification", "regression", "survival"] | None = None
    time: str | None = None
    weight: str | None = None
    labels: str | None = None  # a file that holds the target, by sample name
    relabel: dict[str, str] = field(default_factory=dict)
    decoys: Decoys = Decoys()
    max_rows: Annotated[int, Field(ge=2)] | None = None
    read: ReadOptions = ReadOptions()
    folder: Path = Path()  # where a relative path starts
    event: str | None = None  # makes the task survival, and the target the follow-up time
    # The value of `event` that means the event, or the class to tell from the rest
    positive: str | None = None
    fold_column: str | None = None
    max_k: Annotated[int, Field(ge=1)] | None = None
    max_correlation: (
        Annotated[float, Field(gt=0, le=1, description="a correlation above 0, such as 0.7")] | None
    ) = None
    column_groups: dict[str, tuple[str, ...]] = field(default_factory=dict)  # of names or shell globs
