"""What `selection.json` holds for `apply` and `check`, and how a file of any release is read.

The file holds no row of the user's table, and nothing in it is ever imported or run.
"""

import json
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, Field, FiniteFloat, NonNegativeInt, ValidationError, model_validator

from fsbench.advice.request import Request
from fsbench.core.dataset import Dataset
from fsbench.data.checks.profiles import profile_columns
from fsbench.decoding import decode
from fsbench.errors import InputError
from fsbench.execution.recipes import ModelRecipe, Recipe

# Raise this only when an older fsbench would misread the file. The first two releases wrote no version.
FORMAT_VERSION = 1

_MOST_BYTES = 200_000_000
_Scalar = bool | int | float | str | None


class SavedMethod(BaseModel):
    """The model or the metric that the columns were selected for."""

    name: str
    built_in: bool
    parameters: dict[str, _Scalar] = {}

    @property
    def is_safe_to_build(self) -> bool:
        """Whether it can be had without importing the user's code, whatever the file claims."""
        return self.built_in and ":" not in self.name


class _Profile(BaseModel):
    rows: Annotated[int, Field(gt=0)]
    missing: NonNegativeInt


class _NumericProfile(_Profile):
    edges: list[FiniteFloat]
    counts: list[NonNegativeInt]
    mode_bin: NonNegativeInt | None

    @model_validator(mode="after")
    def _has_a_count_per_bin(self) -> Self:
        if len(self.counts) != len(self.edges) + 1 or (self.mode_bin or 0) >= len(self.counts):
            raise ValueError("its counts do not match its bins")
        return self


class _CategoricalProfile(_Profile):
    levels: dict[str, NonNegativeInt]
    other: NonNegativeInt
    expected_other: NonNegativeInt


class Deployment(BaseModel):
    """The file's `deployment` key: how the table was read and judged, and how its kept columns looked."""

    positions: list[NonNegativeInt]  # of the kept columns, for arrays, which have no names
    roles: dict[Literal["target", "event", "group", "time", "weight"], str]  # the column in each
    positive: str | None
    categorical: list[str]
    missing: list[str]  # the further cell texts that meant a missing value
    model: SavedMethod
    metric: SavedMethod
    seed: NonNegativeInt
    profiles: dict[str, _NumericProfile | _CategoricalProfile]


class SavedScores(BaseModel):
    estimate: float | None = None
    all_features: float | None = None
    chance: float | None = None
    gain_interval: tuple[float, float] | None = None


class _Named(BaseModel):
    name: str


class _Positive(BaseModel):
    label: str = Field(alias="class")


class SelectionFile(SavedScores):
    """The keys of `selection.json` that `apply` and `check` read. Only `features` is needed."""

    features: list[str]
    found: bool = True
    target: str | None = None
    task: Literal["classification", "regression", "survival"] = "classification"
    rows: int = 0
    rows_used: int | None = None
    n_features: int | None = None
    classifier: str | None = None
    metric: str | None = None
    lead_metric: str | None = None
    metrics: dict[str, SavedScores] = {}
    dropped: list[_Named] | None = None
    positive: _Positive | None = None
    deployment: Deployment | None = None

    @property
    def positive_value(self) -> str | None:
        """The class that was told from the others, or the value that meant the event."""
        if self.deployment:
            return self.deployment.positive
        return self.positive.label if self.positive else None

    @property
    def missing_texts(self) -> list[str]:
        return self.deployment.missing if self.deployment else []

    def scores_in(self, metric: str) -> SavedScores:
        """The scores when the columns were selected. They are all None in a metric that was not recorded."""
        return self.metrics.get(metric, self if metric == self.metric else SavedScores())


def deployment_record(
    dataset: Dataset,
    features: list[str],
    positions: list[int],
    request: Request,
    model: ModelRecipe,
    metric: Recipe,
) -> dict[str, Any]:
    """The keys that `select` adds to its JSON. `metric` is the one that people are shown."""
    spec = request.source.spec
    deployment = Deployment.model_validate(
        {
            "positions": positions,
            "roles": {role: name for role, name in dataset.roles.items() if role != "fold"},
            "positive": spec.positive,
            "categorical": [
                name for name, count in zip(dataset.feature_names, dataset.n_levels, strict=True) if count
            ],
            "missing": spec.read.missing,
            "model": _saved(model),
            "metric": _saved(metric),
            "seed": request.question.seed,
            "profiles": profile_columns(dataset, features),
        }
    )
    return {"format_version": FORMAT_VERSION, "deployment": deployment.model_dump()}


def _saved(recipe: Recipe) -> SavedMethod:
    are_plain = all(isinstance(value, _Scalar) for value in recipe.parameters.values())
    if recipe.plugin is None and are_plain:
        return SavedMethod(name=recipe.name, built_in=True, parameters=recipe.parameters)
    return SavedMethod(name=recipe.name, built_in=False)


def read_selection_file(path: Path) -> SelectionFile:
    """Read and validate a `selection.json`, given its path or its folder's."""
    path = path.expanduser() / "selection.json" if path.expanduser().is_dir() else path.expanduser()
    remedy = "Give the selection.json that `fsbench select --out` wrote."
    try:
        if path.stat().st_size > _MOST_BYTES:
            raise InputError(f"{path} is too large to be a selection. {remedy}")
        content = json.loads(decode(path.read_bytes()))
    except OSError as error:
        raise InputError(f"{path} cannot be read ({error.strerror}). {remedy}") from None
    except (json.JSONDecodeError, UnicodeError, RecursionError) as error:
        raise InputError(f"{path} is not a JSON file ({error}). {remedy}") from None
    if not isinstance(content, dict) or "features" not in content:
        raise InputError(f'{path} has no list of "features". {remedy}')
    if (version := content.get("format_version", FORMAT_VERSION)) != FORMAT_VERSION:
        raise InputError(
            f"{path} has format version {version!r}, and this fsbench reads version {FORMAT_VERSION}. "
            "Upgrade fsbench."
        )
    try:
        return SelectionFile.model_validate(content)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(key for key in map(str, first["loc"]) if "_NumericProfile" not in key)
        raise InputError(f'{path} is damaged at "{place}": {first["msg"]}. {remedy}') from None
