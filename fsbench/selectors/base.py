"""The base of every selector."""

from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, TypeVar, dataclass_transform

from pydantic import Field
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin

from fsbench.selectors.problem import Problem, Selection

T = TypeVar("T", bound=type)


@dataclass_transform(kw_only_default=True, eq_default=False)
def parameters(cls: T) -> T:
    """Make a class's annotated fields its scikit-learn parameters."""
    return dataclass(kw_only=True, eq=False, repr=False)(cls)


@parameters
class Selector(SelectorMixin, BaseEstimator):
    """Subclass this directly for a method that sizes its own subset."""

    name: ClassVar[str] = ""
    source: ClassVar[str] = ""  # a short citation
    revision: ClassVar[int] = 1  # raise it when results change, so that stored ones are recomputed

    random_state: Annotated[Any, Field(description="seed of every random choice")] = 0

    def _select(self, problem: Problem, k: int | None) -> Selection:
        raise NotImplementedError
