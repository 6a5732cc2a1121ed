"""How a report is set for a paper: a config's `report:` section, and the flags of `fsbench report`."""

from dataclasses import dataclass, field
from typing import Annotated, Literal

from pydantic import Field


@dataclass(frozen=True)
class ReportOptions:
    columns: Literal[1, 2] | None = None  # page columns that a table spans; by default as many as it needs
    digits: Annotated[int, Field(ge=0, le=10)] | None = None  # decimal places of a score
    percent: bool = False
    rename: dict[str, str] = field(default_factory=dict)  # display names of selectors, datasets and models
    order: tuple[str, ...] = ()  # these selectors and datasets come first
    only: tuple[str, ...] = ()
    box_plots: bool = False
    k: int | float | str | None = None  # the subset size that the paper shows; by default the middle size
    model: str | None = None  # the model that the paper shows; by default the first
    post_hoc: Literal["wilcoxon", "nemenyi", "bonferroni_dunn"] = "wilcoxon"  # of the rank diagram
    time_reference: str | None = None  # times are shown as multiples of this selector's selection time
