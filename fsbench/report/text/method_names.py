"""Each selector and model as a methods section names it: its title, its citation and what it ran with."""

from collections.abc import Iterator
from typing import Any

from fsbench.report.analysis.scores import size_penalty
from fsbench.report.latex.citations import MODEL_TITLES, SELECTOR_TITLES, cite
from fsbench.report.tables.details import package_of, parameters_of, written
from fsbench.report.text.phrases import counted, joined, printable
from fsbench.report.text.targets import sole_forms
from fsbench.store.records import Design, MethodRecord

# These have phrases of their own, and are not listed again as parameters.
_PHRASED = ("k", "population", "iterations", "evaluations", "size_penalty", "neighbors", "command", "depends")
_LONGEST_VALUE = 60  # characters; the table of parameters has the whole value


def selector_name(method: MethodRecord, design: Design, proposals: int | None) -> str:
    """`proposals` is the most subsets that the selector proposed in any run, if it is a search."""
    own = parameters_of(method)
    details = [size_phrase(str(method.parameters["k"]))] if method.parameters.get("k") is not None else []
    details += [*_search_settings(method, own, proposals), *_distinguishing(method, design.selectors)]
    if command := own.get("command"):
        details.insert(
            0, f"the external program `{command if isinstance(command, str) else ' '.join(command)}`"
        )
    return _named(method, design, SELECTOR_TITLES.get(method.name), method.name, details)


def model_name(method: MethodRecord, design: Design) -> str:
    neighbours = parameters_of(method).get("neighbors")
    details = [counted(neighbours, "neighbour")] if isinstance(neighbours, int) else []
    details += _distinguishing(method, design.classifiers)
    return _named(method, design, MODEL_TITLES.get(method.name), f"model:{method.name}", details)


def size_phrase(k: str) -> str:
    if k.startswith("same_as:"):
        return f"as many features as {k.removeprefix('same_as:')} kept on the same split"
    return {"auto": "k chosen on the inner folds", "free": "any number of features"}.get(k, f"k = {k}")


def _named(method: MethodRecord, design: Design, title: str | None, topic: str, details: list[str]) -> str:
    title, topic = sole_forms(design).get(topic, (title, topic))
    notes = [", ".join(details)]
    if title is None or method.plugin:
        source = "" if method.name in (method.label, "command") else method.name
        title, topic, notes = method.label, "", [source, package_of(method), *notes]
    elif method.label.casefold() != title.casefold():
        notes.insert(0, method.label)
    brackets = f" ({'; '.join(filter(None, notes))})" if any(notes) else ""
    return printable(title) + cite(topic) + printable(brackets)


def _search_settings(method: MethodRecord, own: dict[str, Any], proposals: int | None) -> list[str]:
    settings = []
    if "population" in own:
        settings.append(f"population {own['population']}")
    if isinstance(own.get("iterations"), int):
        limit = "at most " if own.get("evaluations") else ""
        settings.append(limit + counted(own["iterations"], "iteration"))
    if isinstance(budget := proposals or own.get("evaluations"), int):
        settings.append(f"up to {counted(budget, 'evaluation')}")
    if penalty := size_penalty(method):
        settings.append(f"size penalty {penalty:g}")
    if method.judge:
        settings.append(f"optimising {method.judge}")
    return settings


def _distinguishing(method: MethodRecord, methods: list[MethodRecord]) -> list[str]:
    """The parameters that are not at their defaults, or that differ among the variants of one method."""
    own, variants = parameters_of(method), [parameters_of(m) for m in methods if m.name == method.name]
    keys = (key for key in own if key in method.changed or any(v.get(key) != own[key] for v in variants))
    values = {key: written(method.changed.get(key, own[key])) for key in keys if key not in _PHRASED}
    return [
        f"{key} = {text if len(text) <= _LONGEST_VALUE else text[:_LONGEST_VALUE] + '…'}"
        for key, text in values.items()
    ]


def departures(design: Design) -> Iterator[str]:
    """What a reader must be told of the methods that no publication describes as they ran here."""
    if any(method.name == "ipss" for method in design.selectors):
        yield (
            "The variant of integrated path stability selection differs from the published method in its "
            "exponent, the end of its threshold grid, its base learner, a screening step and added shadow "
            "features; its error rate was checked by simulation."
        )
    ensembles = {parameters_of(m).get("ensemble", "boosting") for m in design.selectors if m.name == "boruta"}
    if ensembles:
        kinds = ("a random forest" if own == "forest" else "boosted trees" for own in sorted(ensembles))
        yield f"Boruta took its importances from {joined(kinds, last='or')}, grown by LightGBM."
    if any(m.name == "lightgbm" and parameters_of(m).get("adaptive") for m in design.classifiers):
        yield (
            "LightGBM's minimum row counts were lowered in fits where they would hide a rare value or a "
            "category."
        )
