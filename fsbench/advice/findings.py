"""What `select` found, as typed records. The JSON, the terminal text and the page are rendered from these."""

from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any

from fsbench.models.survival.hazard_ratios import HazardRatio
from fsbench.models.survival.kaplan_meier import SurvivalCurve

Interval = tuple[float, float] | None  # 95%; None where there are too few rows or folds

# Why a column was dropped
REDUNDANT, ADDS_LITTLE, NO_SIGNAL, UNEXAMINED = "redundant", "adds little", "no signal", "not examined"


class AgainstAll(Enum):
    """How the recommended list compares with all the columns."""

    THE_SAME_COLUMNS = auto()
    BETTER = auto()
    AS_GOOD = auto()
    WORSE = auto()
    UNCLEAR = auto()
    TOO_FEW_ROWS = auto()


@dataclass(frozen=True)
class Score:
    """A cross-validated score, and the range in which a new batch of rows should score."""

    estimate: float | None
    interval: Interval = None


@dataclass(frozen=True)
class MetricScores:
    """The recommended list, all the columns and chance, in one metric and on the same held-out rows."""

    name: str
    title: str
    meaning: str
    direction: int  # -1 where less is better
    estimate: float | None
    all_features: float | None
    chance: float | None
    interval: Interval = None
    gain_interval: Interval = None  # of the estimate minus the score with all the columns
    pooled: bool = False  # computed once over all the held-out rows, and not as a mean over folds

    @property
    def beats_chance(self) -> bool:
        return self.direction * ((self.estimate or 0) - (self.chance or 0)) > 1e-12


@dataclass(frozen=True)
class Subset:
    """A list of columns and its score: a point of the curve, or an alternative to the recommended list."""

    features: list[str]
    score: Score  # in `Findings.metric`
    lead: Score  # in `Findings.lead`
    loss: float | None = None  # in `Findings.lead`, against all the columns; positive is worse
    loss_interval: Interval = None
    in_practice: str = ""  # a sentence in the table's own terms, such as how many of a class are found
    in_practice_figure: str = ""  # that sentence's figure alone, for comparing two lists

    @property
    def size(self) -> int:
        return len(self.features)


@dataclass(frozen=True)
class Substitute:
    """A column that could do the job of a kept column."""

    name: str
    cost: float | None  # the score lost by the exchange, in `Findings.lead`; None if it was not measured
    is_kept: bool = False


@dataclass(frozen=True)
class KeptColumn:
    name: str
    score: float | None  # the selector's own, of the kind `Findings.score_kind`
    chosen_in_folds: int
    always_keep: bool
    worth: float | None  # the score lost when the model is refitted without the column, in `Findings.lead`
    worth_interval: Interval = None
    substitutes: list[Substitute] = field(default_factory=list)
    q: float | None = None
    note: str = ""  # why the worth is negative, if it is


@dataclass(frozen=True)
class CoveringPair:
    """Two kept columns that cover for each other: dropping both costs much more than their worths suggest."""

    columns: tuple[str, str]
    worth: float
    worth_interval: Interval


@dataclass(frozen=True)
class KeptGroup:
    """One of the user's column groups that the list holds, and the score lost without the whole group."""

    name: str
    worth: float
    worth_interval: Interval


@dataclass(frozen=True)
class DroppedColumn:
    name: str
    reason: str
    redundant_with: list[str]
    q: float | None = None


@dataclass(frozen=True)
class Suspect:
    column: str
    kind: str  # "leak" or "id"


@dataclass(frozen=True)
class WithoutSuspects:
    """The result of the whole procedure when the suspected leaks and ids are left out."""

    subset: Subset
    all_features: float | None  # in `Findings.metric`


@dataclass(frozen=True)
class PositiveClass:
    label: str
    recall: float | None
    precision: float | None
    specificity: float | None


@dataclass(frozen=True)
class ExternalScores:
    """Scores on the test table. Those with all the columns are None if that table lacks some."""

    rows: int
    estimate: float | None
    all_features: float | None
    lead_estimate: float | None
    lead_all_features: float | None
    warnings: list[str] = field(default_factory=list)  # how that table differs from the training table


@dataclass(frozen=True)
class Displacement:
    """A column that a rule kept out of the list."""

    column: str
    gave_way_to: str | None  # the kept column that it is too strongly associated with
    association: float | None = None


@dataclass(frozen=True)
class RuleCost:
    """What one of the user's rules cost, against the same procedure without that rule."""

    rule: str  # "max_k", "max_correlation" or "column_groups"
    setting: Any
    cost: float | None  # in `Findings.lead`; positive is worse
    cost_interval: Interval
    features_without: list[str]
    displaced: list[Displacement] = field(default_factory=list)


@dataclass(frozen=True)
class Findings:
    """Everything that `select` found."""

    # The table
    name: str
    overview: list[str]  # how it was read, in sentences
    target: str
    task: str
    rows: int
    rows_used: int
    n_features: int
    warnings: list[str]
    # The procedure
    method: str
    model: str
    folds: int
    score_kind: str
    # The answer
    found: bool
    all_show_signal: bool
    standing: AgainstAll
    recommended: Subset
    metric: MetricScores  # the metric of the JSON's `estimate`
    lead: MetricScores  # the metric that people are shown
    metrics: dict[str, MetricScores]
    p: float | None
    curve: list[Subset]  # by ascending size, up to all the columns
    columns: list[KeptColumn]
    dropped: list[DroppedColumn]
    suspects: list[Suspect]
    cautious: Subset | None = None  # the shortest list with no measurable loss; it may be the recommended one
    margin: float | None = None  # the largest loss that is too small to matter, in `lead`
    optimism: float = 0.0  # taken off the recommended list's score in `lead`, for picking it from the curve
    pairs: list[CoveringPair] = field(default_factory=list)
    groups: list[KeptGroup] = field(default_factory=list)
    rules: list[RuleCost] = field(default_factory=list)
    is_typed_list: bool = False  # the user named the columns, so no fold chose anything
    fdr: float | None = None
    has_q_values: bool = False
    within: float | None = None
    k: list[int] = field(default_factory=list)  # the sizes that the user asked for
    missed_signal: list[str] = field(default_factory=list)  # columns whose signal the model missed
    linear_shows_signal: bool = False  # whether a linear model predicts, though the model does not
    model_settings: dict[str, Any] = field(default_factory=dict)  # those that are not the model's defaults
    model_parameters: dict[str, Any] = field(default_factory=dict)  # those that a tuned model chose
    without_suspects: WithoutSuspects | None = None
    positive: PositiveClass | None = None
    test: ExternalScores | None = None
    hazard_ratios: list[HazardRatio] = field(default_factory=list)
    hazard_ratios_note: str = ""
    risk_groups: list[SurvivalCurve] = field(default_factory=list)

    @property
    def features(self) -> list[str]:
        return self.recommended.features
