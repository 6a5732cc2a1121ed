"""A suite's definition: an ordinary study config, with a version."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from fsbench.errors import InputError
from fsbench.names import match_name, suggest

_FOLDER = Path(__file__).parent
NAMES = ("quick", "jm2022", "modern", "wide")


@dataclass(frozen=True)
class Suite:
    """Any change to `study`, or to a stored result, needs a higher `version`."""

    name: str
    version: int
    description: str
    study: dict[str, Any]
    folder: Path = _FOLDER / "stored"  # of its results and board

    @classmethod
    def named(cls, typed: str) -> "Suite":
        if (name := match_name(typed, NAMES)) is None:
            raise InputError(f'There is no suite "{typed}". {suggest(typed, NAMES)}')
        return cls(name, **yaml.safe_load((_FOLDER / "manifests" / f"{name}.yaml").read_text("utf-8")))

    @property
    def title(self) -> str:
        return f"{self.name} (version {self.version})"

    @property
    def rivals(self) -> list[str]:
        return [entry if isinstance(entry, str) else entry["name"] for entry in self.study["selectors"]]

    @property
    def reference(self) -> str:
        """The selector to whose time all the others are related."""
        return self.study["report"]["time_reference"]

    def config(self, newcomers: Sequence[dict[str, Any]] = ()) -> dict[str, Any]:
        """The study, with the newcomers first, so that the report compares the others with them."""
        selectors = [*newcomers, *self.study["selectors"]]
        return self.study | {"name": f"{self.name}-v{self.version}", "selectors": selectors}
