"""The user's rules on which subsets may be kept. `constraints.py` applies them to training rows."""

from dataclasses import asdict, dataclass, field
from typing import Any


@dataclass(frozen=True)
class Rules:
    max_k: int | None = None  # a group counts once, and the columns that are always kept count too
    max_correlation: float | None = None  # between any two kept columns that are not in one group
    # Each group's feature names. A group is kept or dropped whole, and no feature is in two groups.
    column_groups: dict[str, tuple[str, ...]] = field(default_factory=dict)

    def __bool__(self) -> bool:
        return bool(self.as_dict())

    def as_dict(self) -> dict[str, Any]:
        """The rules that are set, for a result's key and for records."""
        return {key: value for key, value in asdict(self).items() if value not in (None, {})}
