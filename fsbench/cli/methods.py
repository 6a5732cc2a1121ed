"""`fsbench methods`."""

import inspect
from collections.abc import Iterable
from typing import Any

import click


@click.command("methods")
@click.argument("name", required=False)
def command(name: str | None) -> None:
    """List the selectors and models, or show one's definition and parameters."""
    text = _overview() if name is None else _pages(name)
    click.echo(text.replace("−", "-"))  # which Windows' encodings lack


def _overview() -> str:
    from fsbench.models.registry import MODELS
    from fsbench.selectors import registry
    from fsbench.selectors.searches.front import FrontSearch

    families: dict[str, Iterable[Any]] = {
        "Recommended": [registry.Auto],
        "Filters": registry.FILTERS,
        "Based on boosted trees": registry.BOOSTED,
        "With error control": registry.ERROR_CONTROL,
        "Searches": [cls for cls in registry.SEARCHES if not issubclass(cls, FrontSearch)],
        "Searches for a Pareto front": [cls for cls in registry.SEARCHES if issubclass(cls, FrontSearch)],
        "Controls": registry.CONTROLS,
        "Models": MODELS.values(),
    }
    sections = {
        title: [(cls.name, "".join(_abilities(cls)), _summary(cls)) for cls in family]
        for title, family in families.items()
    }
    sections["Plug-ins"] = [(name, "", path) for name, path in registry.registered_plugins().items()]
    parts = []
    for title, rows in sections.items():
        if rows:
            lines = [f"{name:12}  {takes:5}  {text}" for name, takes, text in rows]
            parts.append("\n".join([title, *lines]))
    parts.append(
        "Targets served: c is classes, n is numbers, and t is times to an event.\n"
        "Also taken: w is row weights, and s is sparse tables (the other methods get a dense copy).\n"
        "`fsbench methods NAME` shows a definition and its parameters."
    )
    return "\n\n".join(parts)


def _pages(name: str) -> str:
    from fsbench.models.registry import MODELS
    from fsbench.names import match_name
    from fsbench.selectors import registry

    pages = []
    if model := match_name(name, MODELS):
        pages.append(_page(f"{model} (model)", MODELS[model]))
    if not model or match_name(name, registry.SELECTORS):
        selector = registry.selector_name(name)
        pages.insert(0, _page(f"{selector} (selector)", registry.find_selector(selector)))
    return "\n\n".join(pages)


def _abilities(method: Any) -> dict[str, str]:
    """What the method takes, in words, by the letter that stands for each in the overview."""
    from fsbench.core.targets import TARGETS

    takes = [TARGETS[task].description for task in method.serves]
    takes += ["weights"] * method.takes_weights + ["sparse tables"] * method.takes_sparse
    return {words[0]: words for words in takes}


def _summary(method: Any) -> str:
    return (inspect.getdoc(method) or "").partition("\n")[0]


def _page(title: str, method: Any) -> str:
    from dataclasses import is_dataclass

    from tabulate import tabulate

    from fsbench.core.capabilities import Abilities
    from fsbench.parameters import describe_parameters
    from fsbench.selectors.base import STUDY_PARAMETERS

    parts = [f"{title}: {inspect.getdoc(method) or ''}"]
    if source := getattr(method, "source", ""):
        parts.append(f"Source: {source}")
    if isinstance(method, type) and issubclass(method, Abilities):
        repeated = " `runs` repeats it." if getattr(method, "stochastic", False) else ""
        parts.append(f"It takes {', '.join(_abilities(method).values())}.{repeated}")
    described = describe_parameters(method) if isinstance(method, type) and is_dataclass(method) else []
    rows = [
        (key, {None: "null"}.get(default, str(default).lower()), meaning)
        for key, default, meaning in described
        if key == "k" or key not in STUDY_PARAMETERS
    ]
    parts.append(tabulate(rows, ["parameter", "default", "meaning"], disable_numparse=True) if rows else "")
    return "\n\n".join(filter(None, parts))
