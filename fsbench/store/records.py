"""What the store holds. Every field is plain JSON."""

import math
from dataclasses import dataclass, field
from typing import Any, NamedTuple


class Cell(NamedTuple):
    """Where a result stands in a study. `k` is empty for a selector that is compared at every k."""

    dataset: str
    selector: str
    classifier: str
    k: str
    repeat: int
    fold: int
    run: int = 0  # counts a stochastic selector's runs on the split


@dataclass(frozen=True)
class Result:
    """One selector and classifier on one split. With an `error`, the rest is empty."""

    key: str
    error: str | None = None
    features: list[int] = field(default_factory=list)  # ascending positions in the dataset's feature names
    confusion: list[list[float]] = field(default_factory=list)  # [true class][predicted class], weighted
    # The standard metrics of the target's kind, and where they apply auc_labels, decoys_selected and
    # hypervolume. An undefined value is None. A result of an earlier release lacks the newer metrics.
    metrics: dict[str, float | None] = field(default_factory=dict)
    n_train: int = 0
    select_seconds: float = 0.0
    total_seconds: float = 0.0
    fitness: float | None = None
    evaluations: int | None = None  # distinct subsets
    trace: list[list[float]] = field(default_factory=list)  # per iteration: [proposals so far, best fitness]
    # A search's subsets that are non-dominated in training, by size: `features`, `train_error`, `test_error`
    front: list[dict[str, Any]] = field(default_factory=list)
    # Results of store formats 1 and 2 lack the rest.
    n_test: int = 0
    inner_score: float | None = None  # `fitness` without its size penalty
    tuned: dict[str, Any] = field(default_factory=dict)  # the parameters that a tuned model chose
    selection: str = ""  # the hash of all that determines the subset, whatever then scores it
    unscored: dict[str, Any] = field(default_factory=dict)  # where only the scoring failed: the result so far

    def selection_alone(self) -> "Result | None":
        """A result from which another model or metric can take the subset, if this result has one."""
        if self.error is None:
            return self
        return Result(**self.unscored) if self.unscored else None


# The columns of folds.csv and the measures of a report that are no metric's, and that no metric may be named.
RESULT_COLUMNS = (
    *Cell._fields,
    *(
        "status",
        "error",
        "n_selected",
        "features",
        "select_seconds",
        "total_seconds",
        "fitness",
        "evaluations",
    ),
    *("tuned", "auc_labels", "decoys_selected", "hypervolume", "train_hypervolume", "igd", "train_igd"),
)


@dataclass(frozen=True)
class MetricRecord:
    """What a report needs to know of a metric."""

    name: str
    title: str
    direction: int = 1  # -1 where less is better
    bounds: tuple[float, float] = (0.0, 1.0)
    meaning: str = ""
    in_target_units: bool = False  # so that the values on two datasets cannot be averaged
    source: str = ""  # the import path of a user's metric


# Store formats 1 and 2 did not describe their metrics, which were these.
RELEASED_METRICS = {
    record.name: record
    for record in (
        MetricRecord("accuracy", "accuracy"),
        MetricRecord("balanced_accuracy", "balanced accuracy"),
        MetricRecord("f_measure", "F-measure"),
        MetricRecord("kappa", "kappa", bounds=(-1.0, 1.0)),
        MetricRecord("mcc", "MCC", bounds=(-1.0, 1.0)),
        MetricRecord("auc", "AUC"),
        MetricRecord("average_precision", "average precision"),
        MetricRecord("log_loss", "log loss", -1, (0.0, math.inf)),
        MetricRecord("brier", "Brier score", -1, (0.0, 2.0)),
        MetricRecord("r2", "R²", bounds=(-math.inf, 1.0)),
        MetricRecord("rmse", "RMSE", -1, (0.0, math.inf), in_target_units=True),
        MetricRecord("mae", "MAE", -1, (0.0, math.inf), in_target_units=True),
    )
}


@dataclass(frozen=True)
class DatasetRecord:
    """A dataset as a report needs it. A dataset that failed to load has an `error`, and no cells."""

    name: str
    error: str | None = None
    checksum: str = ""
    n_rows: int = 0
    feature_names: list[str] = field(default_factory=list)
    classes: list[str] = field(default_factory=list)
    target: str = ""
    always_keep: list[int] = field(default_factory=list)
    relevant: list[list[str]] = field(default_factory=list)
    origin: dict[str, str] = field(default_factory=dict)
    # `repeats`, and one of `folds`, `test_fraction`, `leave_one_group_out` and `train_rows`; or, beside
    # `folds`, where the user's splits came from: `column`, `import` with its `description`, or `pairs`
    cv: dict[str, Any] = field(default_factory=dict)
    grouped: bool = False
    warnings: list[str] = field(default_factory=list)
    task: str = "classification"
    metric: str | None = None  # what searches optimised on it; None for the settings' `metric`
    timed: bool = False
    weighted: bool = False
    decoys: list[str] = field(default_factory=list)  # among `feature_names`
    # Store formats 1 and 2 lack the rest.
    metrics: list[str] = field(default_factory=list)  # those measured on it
    inner_folds: list[int] = field(default_factory=list)  # each count that was really used, ascending
    test_rows: list[int] = field(default_factory=list)  # the size of each test set of the first repeat
    test_overlap: float = 0.0  # of the user's own splits; see `stats.splits.mean_overlap`
    same_folds: bool = False  # whether every repeat has the same splits
    target_variance: float | None = None  # of a numeric target
    rules: dict[str, Any] = field(default_factory=dict)  # `max_k`, `max_correlation`, `column_groups`
    event: str = ""  # the event column of a survival target
    n_events: int | None = None


@dataclass(frozen=True)
class MethodRecord:
    """A selector or classifier: its label, its registered name or import path, and resolved parameters."""

    label: str
    name: str
    parameters: dict[str, Any] = field(default_factory=dict)
    judge: str | None = None  # the label of the model that a search optimised, if not the one that scores it
    judge_parameters: dict[str, Any] = field(default_factory=dict)
    grid_of: str | None = None  # the label of the entry whose `grid` made it
    grid_point: dict[str, Any] = field(default_factory=dict)
    # `package`, `version`, resolved `defaults` and nested `imports`. Earlier releases did not record them.
    plugin: dict[str, Any] = field(default_factory=dict, compare=False)
    # Store formats 1 and 2 lack the rest.
    resolved: dict[str, Any] = field(default_factory=dict, compare=False)  # all that it ran with
    changed: dict[str, Any] = field(default_factory=dict, compare=False)  # those that are not the defaults
    sizes: list[str] = field(default_factory=list, compare=False)  # the values of k that it ran at
    size_penalty: float | None = field(default=None, compare=False)  # that its `fitness` includes


@dataclass(frozen=True)
class Design:
    """The resolved config of a study."""

    name: str
    # seed, metric, inner_folds, selection_sees, categorical_as, reference (a label), timeout; later also runs
    settings: dict[str, Any]
    datasets: list[DatasetRecord]
    selectors: list[MethodRecord]
    classifiers: list[MethodRecord]
    versions: dict[str, str]
    # Printed results: `dataset`, `method`, and a number or None per metric
    published: list[dict[str, Any]] = field(default_factory=list)
    report: dict[str, Any] = field(default_factory=dict)  # the fields of ReportOptions that the config set
    # The versions of the runs before, which made some of the results, where they differ from `versions`
    earlier_versions: list[dict[str, str]] = field(default_factory=list)
    metrics: dict[str, MetricRecord] = field(default_factory=RELEASED_METRICS.copy)
    files: dict[str, str] = field(default_factory=dict)  # the checksums of those in the `reproduce` folder
    adopted_from: str = ""  # names the suite whose stored results the study took for its rivals


@dataclass(frozen=True)
class Study:
    """A design and its cells in the config's order. A cell that has not been run yet holds None."""

    design: Design
    results: dict[Cell, Result | None]
