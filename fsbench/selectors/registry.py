"""Selectors by name: the built-in ones, and those that installed packages register."""

from importlib.metadata import entry_points
from typing import Any

from fsbench.errors import InputError
from fsbench.names import match_name, suggest
from fsbench.selectors.auto import Auto
from fsbench.selectors.base import BaseSelector
from fsbench.selectors.boosted import BOOSTED
from fsbench.selectors.controls import AllFeatures, FixedFeatures, RandomFeatures
from fsbench.selectors.error_control import ERROR_CONTROL
from fsbench.selectors.filters import FILTERS
from fsbench.selectors.plugins import as_selector
from fsbench.selectors.searches import SEARCHES

CONTROLS: tuple[type[BaseSelector], ...] = (AllFeatures, RandomFeatures, FixedFeatures)
SELECTORS: dict[str, type[BaseSelector]] = {Auto.name: Auto}
SELECTORS |= {cls.name: cls for cls in (*FILTERS, *BOOSTED, *ERROR_CONTROL, *SEARCHES, *CONTROLS)}


def registered_plugins() -> dict[str, str]:
    """Names and `module:object` paths from the `fsbench.selectors` entry points."""
    return {point.name: point.value for point in entry_points(group="fsbench.selectors")}


def selector_name(typed: str) -> str:
    """The built-in or registered name that `typed` means."""
    if name := match_name(typed, SELECTORS) or match_name(typed, registered_plugins()):
        return name
    raise InputError(f'There is no selector "{typed}". {suggest(typed, [*SELECTORS, *registered_plugins()])}')


def find_selector(name: str) -> Any:
    return SELECTORS.get(name) or entry_points(group="fsbench.selectors")[name].load()


def make_selector(name: str, **params: Any) -> BaseSelector:
    """A scikit-learn selector, by the name that a config would use.

    Parameters
    ----------
    name : str
        One of the selectors that `fsbench methods` lists.
    **params
        The selector's parameters, which `fsbench methods NAME` explains. `model` is another name for
        `classifier`. Selectors that size their own subset, such as `jm_mc` and `all`, ignore `k`.

    Returns
    -------
    transformer
        An unfitted scikit-learn transformer, with `fit`, `transform` and `get_support`.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> X, y = load_iris(return_X_y=True)
    >>> make_selector("anova", k=2).fit(X, y).get_support(indices=True)
    array([2, 3])
    """
    if "model" in params:
        params["classifier"] = params.pop("model")
    name = selector_name(name)
    found = find_selector(name)
    if isinstance(found, type) and issubclass(found, BaseSelector) and "k" not in found.__dataclass_fields__:
        params.pop("k", None)
    selector = as_selector(found, name, params)
    kind = selector.for_scikit_learn
    return selector if type(selector) is kind else kind(**selector.get_params(deep=False))
