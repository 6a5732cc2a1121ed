"""The settings that all tasks of a run share. Light to import, since a config is checked against them."""

from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import Field


@dataclass(frozen=True)
class Settings:
    """Each field is the config key of that name."""

    seed: Annotated[int, Field(ge=0)] = 0
    inner_folds: Annotated[int, Field(ge=2)] = 5
    selection_sees: Literal["train", "all"] = "train"
    categorical_as: Literal["levels", "codes"] = "levels"
    timeout: Annotated[float | None, Field(gt=0, lt=1e9, description="a number of seconds above 0")] = None
    runs: Annotated[int, Field(ge=1)] = 1
