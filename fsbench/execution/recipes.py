"""Selectors, models and metrics as recipes: picklable descriptions that any worker can build."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from fsbench.core.dataset import Dataset
from fsbench.errors import InputError, described
from fsbench.execution.plugins.commands import Program
from fsbench.execution.plugins.loading import Plugin
from fsbench.execution.plugins.nested_imports import built
from fsbench.models.base import Model
from fsbench.models.metrics import Metric, make_metric
from fsbench.models.registry import make_model
from fsbench.models.users.libraries import LIBRARIES, library_model
from fsbench.models.users.model import UsersModel
from fsbench.selectors.base import STUDY_PARAMETERS, BaseSelector
from fsbench.selectors.command import ExternalCommand
from fsbench.selectors.foreign import ForeignRanker
from fsbench.selectors.plugins import as_selector, configured
from fsbench.selectors.registry import SELECTORS
from fsbench.selectors.sizes import Size


@dataclass(frozen=True)
class Recipe:
    label: str
    name: str
    parameters: dict[str, Any] = field(default_factory=dict)  # with defaults, less those that the study sets
    plugin: Plugin | None = None
    revision: int = 1
    fingerprint: str = ""  # of a user's code
    unkeyed: tuple[str, ...] = ()  # newer parameters that are set to their released behaviour
    grid_of: str | None = None
    grid_point: dict[str, Any] = field(default_factory=dict)
    nested: dict[str, Plugin] = field(default_factory=dict)  # what a plug-in's parameters import

    @property
    def is_users(self) -> bool:
        """Whether the method runs code that is not fsbench's."""
        return self.plugin is not None

    @property
    def plugins(self) -> list[Plugin]:
        return [self.plugin, *self.nested.values()] if self.plugin else []

    @property
    def keyed_parameters(self) -> dict[str, Any]:
        return {key: value for key, value in self.parameters.items() if key not in self.unkeyed}

    def identity(self, revision: int | None = None) -> list[Any]:
        """Everything about the method that determines a result. The label is no part of that.

        `revision` is the method's revision on a given dataset, where that is known.
        """
        code = f"{revision or self.revision} {self.fingerprint}"
        return [None if self.plugin else self.name, self.keyed_parameters, code]


@dataclass(frozen=True)
class SelectorRecipe(Recipe):
    follows_k: bool = False
    own_k: Size | None = None
    wraps_model: bool = False
    stochastic: bool = False
    judge: "ModelRecipe | None" = None  # the model to optimise; by default the one that scores

    def sizes(self, of_study: Sequence[Size]) -> Sequence[Size | None]:
        return of_study if self.follows_k else [self.own_k]

    def consults_model(self, size: Size | None) -> bool:
        return self.wraps_model or bool(size and size.is_open)

    def revision_on(self, dataset: Dataset) -> int:
        return self.build()._revision_on(dataset)

    def build(self) -> BaseSelector:
        if self.plugin is None:
            return as_selector(SELECTORS[self.name], self.name, self.parameters)
        given = built(self.parameters, self.nested)
        selector = as_selector(self.plugin.load(), self.name, given, theirs=STUDY_PARAMETERS)
        if isinstance(selector, ForeignRanker):
            selector.origin = repr(self.identity())
        return selector


@dataclass(frozen=True)
class CommandRecipe(SelectorRecipe):
    program: Program | None = field(default=None, repr=False)

    @property
    def is_users(self) -> bool:
        return True

    def build(self) -> BaseSelector:
        assert self.program
        given = {key: value for key, value in self.parameters.items() if key in ("tasks", "ties")}
        return ExternalCommand(command=self.program.command, files=self.program.files, **given)


@dataclass(frozen=True)
class ModelRecipe(Recipe):
    def revision_on(self, dataset: Dataset) -> int:
        return self.build().revision_on(dataset)

    def build(self) -> Model:
        if self.plugin is None:
            return make_model({"name": self.name, **self.parameters})
        thing, given = self.plugin.load(), built(self.parameters, self.nested)
        if self.name in LIBRARIES:
            return library_model(self.name, given, self.label)
        is_factory = callable(thing) and not isinstance(thing, type) and not hasattr(thing, "fit")
        estimator = _made_by(thing, self.name, given) if is_factory else configured(thing, self.name, given)
        if not (hasattr(estimator, "fit") and hasattr(estimator, "predict")):
            raise InputError(f'"{self.name}" is no model: it needs fit and predict.')
        return UsersModel(estimator, self.label)


@dataclass(frozen=True)
class MetricRecipe(Recipe):
    """`label` is the metric's name in results. For a user's metric, `name` is its import path."""

    def build(self, dataset: Dataset | None = None) -> Metric:
        """Given the dataset, an unfit metric is refused, and a function is tried on it for its direction."""
        if self.plugin is None:
            return make_metric(self.name, dataset)
        return make_metric(self.plugin.load(), dataset, self.label)


def _made_by(factory: Callable[..., Any], name: str, given: dict[str, Any]) -> Any:
    try:
        return factory(**given)
    except Exception as error:
        raise InputError(f'"{name}" could not make a model: {described(error)}') from None
