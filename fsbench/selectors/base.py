"""The base of every selector."""

from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal, TypeVar, dataclass_transform

from pydantic import Field

from fsbench.core.capabilities import Abilities
from fsbench.core.dataset import Dataset
from fsbench.errors import InputError
from fsbench.models.base import Model
from fsbench.selectors.problem import Problem, Selection
from fsbench.selectors.sizes import Size

T = TypeVar("T", bound=type)

# A study sets these for all its selectors alike.
STUDY_PARAMETERS = ("random_state", "k", "classifier", "cv", "metric", "task")


@dataclass_transform(kw_only_default=True, eq_default=False)
def parameters(cls: T) -> T:
    """Make a class's annotated fields its scikit-learn parameters."""
    dataclass(kw_only=True, eq=False, repr=False)(cls)
    return cls


class _ForScikitLearn:
    """A class attribute that gives the class as a scikit-learn estimator, importing scikit-learn only then.

    Inheriting from BaseEstimator outright would be simpler, but every command would pay for the import:
    `fsbench rank` would take 1.8 s and 217 MB instead of 0.8 s and 133 MB, and `fsbench methods` 1.6 s
    instead of 0.4 s. Stored pickles also name `GA.for_scikit_learn`.
    """

    def __get__(self, _: object, cls: type) -> Any:
        from fsbench.selectors.estimator import estimator_class

        return estimator_class(cls)


@parameters
class BaseSelector(Abilities):
    """Subclass this directly for a method that sizes its own subset."""

    name: ClassVar[str] = ""
    source: ClassVar[str] = ""  # a short citation
    revision: ClassVar[int] = 1  # raise it when results change, so that stored ones are recomputed
    follows_k: ClassVar[bool] = False  # whether a study's k applies
    wraps_model: ClassVar[bool] = False
    stochastic: ClassVar[bool] = False  # whether `runs` repeats it
    may_keep_nothing: ClassVar[bool] = False  # whether an empty subset is an answer, not a failure
    obeys_rules: ClassVar[bool] = True  # only the control that keeps every column does not
    for_scikit_learn = _ForScikitLearn()  # this class as an estimator, which is what users get

    random_state: Annotated[Any, Field(description="seed of every random choice")] = 0
    task: Annotated[
        Literal["classification", "regression", "survival"] | None,
        Field(description="what y holds; none goes by its values"),
    ] = None

    def _select(self, problem: Problem, k: int | None) -> Selection:
        """Choose k features, or with None as many as are best."""
        raise NotImplementedError

    def _revision_with(self, model: Model, data: Dataset) -> int:
        """As `revision`, for results that change with some models or targets only."""
        return 1

    def _revision_on(self, data: Dataset) -> int:
        """As `revision`, for results that changed on some tables only."""
        return self.revision

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        # Pickles of the first release, which had no `task`, name the plain class but must still transform.
        if "task" not in state:
            self.__class__ = self.for_scikit_learn

    if TYPE_CHECKING:  # the public names are estimators, which a type checker cannot see

        def __getattr__(self, name: str) -> Any: ...


@parameters
class SizedSelector(BaseSelector):
    """A selector that is told how many columns to keep, or finds out with a classifier."""

    follows_k: ClassVar[bool] = True
    takes_free: ClassVar[bool] = False  # whether `k: free` is allowed

    k: Annotated[Any, Field(description="a count, a share such as 25%, auto, or for some searches free")] = (
        "25%"
    )
    classifier: Annotated[Any, Field(description="scores subsets: as in a config, or an estimator")] = None
    cv: Annotated[Any, Field(description="inner folds, or a scikit-learn splitter")] = 5
    metric: Annotated[
        Any, Field(description="what the inner folds measure: a name, a scorer or a function")
    ] = None

    def check_size(self, size: Size) -> None:
        if size.text == "free" and not self.takes_free:
            raise InputError(f'"{self.name}" needs a size. Give it a k of its own: a count, a share or auto.')
