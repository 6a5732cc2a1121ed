"""A MkDocs hook that lists every selector with its parameters.

mkdocstrings reads the source without running it, so it cannot see the parameters, which are inherited fields.
"""

import inspect

import fsbench
from fsbench.core.targets import TARGETS
from fsbench.parameters import describe_parameters
from fsbench.selectors import registry
from fsbench.selectors.base import STUDY_PARAMETERS, SizedSelector

MARKER = "<!-- every selector -->"
FAMILIES = {
    "The default": [registry.Auto],
    "Filters and embedded methods": registry.FILTERS,
    "Based on boosted trees": registry.BOOSTED,
    "With error control": registry.ERROR_CONTROL,
    "Searches": registry.SEARCHES,
    "Controls": registry.CONTROLS,
}


def on_page_markdown(markdown, **_):
    return markdown.replace(MARKER, every_selector()) if MARKER in markdown else markdown


def every_selector() -> str:
    parts = [
        "## Shared parameters",
        "These are for use in Python, since a study sets them for all its selectors. A selector that chooses "
        "its own size has only `random_state` and `task`.",
        _table(describe_parameters(SizedSelector)),
    ]
    for title, family in FAMILIES.items():
        parts += [f"## {title}", *map(_entry, family)]
    return "\n\n".join(parts)


def _entry(selector) -> str:
    takes = [TARGETS[task].description for task in selector.serves]
    takes += ["row weights"] * selector.takes_weights + ["sparse tables"] * selector.takes_sparse
    facts = [f"It takes {', '.join(takes)}."]
    if selector.__name__ in fsbench.__all__:
        facts.append(f"Its class is `fsbench.{selector.__name__}`.")
    if selector.source:
        facts.append(f"Source: {selector.source}.")
    own = [row for row in describe_parameters(selector) if row[0] not in STUDY_PARAMETERS]
    return "\n\n".join([f"### {selector.name}", inspect.getdoc(selector), " ".join(facts), _table(own)])


def _table(parameters) -> str:
    rows = [
        "| `{}` | `{!r}` | {} |".format(
            name, default, (meaning[:1].upper() + meaning[1:]).replace("|", r"\|")
        )
        for name, default, meaning in parameters
    ]
    return "\n".join(["| Parameter | Default | Meaning |", "| --- | --- | --- |", *rows]) if rows else ""
