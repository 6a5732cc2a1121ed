"""What fsbench must know of composite estimators: their column lists, their last step and their tuning."""

import inspect
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from fsbench.errors import InputError
from fsbench.names import suggest


def parts_of(estimator: Any) -> Iterator[Any]:
    """The estimator and every estimator inside it."""
    yield estimator
    for part in _direct_parts(estimator):
        yield from parts_of(part)


def _direct_parts(estimator: Any) -> list[Any]:
    settings = estimator.get_params(deep=False).values() if hasattr(estimator, "get_params") else []
    listed = [item for value in settings if isinstance(value, list) for item in value]
    named = [item[1] for item in listed if isinstance(item, tuple) and len(item) > 1]
    return [part for part in (*settings, *named) if hasattr(part, "fit") and not isinstance(part, type)]


def input_transformers(estimator: Any) -> list[Any]:
    """The ColumnTransformers that receive the table's own columns. Later ones name derived columns."""
    from sklearn.compose import ColumnTransformer

    if isinstance(estimator, ColumnTransformer):
        return [estimator]
    found = [input_transformers(part) for part in _direct_parts(estimator)]
    if hasattr(estimator, "steps"):
        return next(filter(None, found), [])
    return [transformer for each in found for transformer in each]


def _listed_names(columns: Any) -> list[str] | None:
    """The names in a ColumnTransformer's entry, or None if a function picks the columns."""
    if callable(columns):
        return None
    names: list[Any] = [columns] if isinstance(columns, str | int | slice) else list(columns)
    if not all(isinstance(name, str) for name in names):
        raise InputError(
            "The model's ColumnTransformer picks columns by position, and positions change from one subset "
            "to the next. List the columns by name, or use sklearn.compose.make_column_selector."
        )
    return names


def check_named_columns(estimator: Any, names: Sequence[str]) -> None:
    for transformer in input_transformers(estimator):
        for label, step, columns in transformer.transformers:
            absent = [name for name in _listed_names(columns) or () if name not in names]
            if absent and step != "drop":
                raise InputError(
                    f'The model\'s step "{label}" names the column "{absent[0]}", which is not among the '
                    f"table's features. {suggest(absent[0], names)}"
                )


def unread_columns(estimator: Any, names: Sequence[str]) -> list[str]:
    """The columns that an opening ColumnTransformer is certain to drop."""
    from sklearn.compose import ColumnTransformer

    if hasattr(estimator, "steps"):
        return unread_columns(estimator.steps[0][1], names)
    if not isinstance(estimator, ColumnTransformer):
        wrapped = getattr(estimator, "estimator", None)
        return [] if wrapped is None else unread_columns(wrapped, names)
    read, listed = set[str](), set[str]()
    for _, step, columns in estimator.transformers:
        if (own := _listed_names(columns)) is None:
            return []
        listed.update(own)
        read.update(() if step == "drop" else own)
    drops_the_rest = estimator.remainder == "drop"
    return [name for name in names if name not in read and (drops_the_rest or name in listed)]


def narrow_to(estimator: Any, frame: Any) -> bool:
    """Remove the columns that `frame` lacks from the estimator's lists, in place.

    Returns whether the estimator is left with a column to read.
    """
    transformers, reads_a_column = input_transformers(estimator), False
    for transformer in transformers:
        entries, claimed = [], set()
        for label, step, columns in transformer.transformers:
            names = _listed_names(columns)
            present = list(columns(frame)) if names is None else [name for name in names if name in frame]
            if names is not None and (not present or not isinstance(columns, str)):
                columns = present
            entries.append((label, step, columns))
            claimed.update(present)
            reads_a_column |= bool(present) and step != "drop"
        transformer.transformers = entries
        reads_a_column |= transformer.remainder != "drop" and bool(set(frame.columns) - claimed)
    return reads_a_column or not transformers


def selects_categories(estimator: Any) -> bool:
    """Whether a column selector asks for the dtype "category" alone, and so would overlook plain text."""
    entries = (entry for each in input_transformers(estimator) for entry in each.transformers)
    asked = [str(getattr(columns, "dtype_include", "")) for _, _, columns in entries]
    return any("category" in text for text in asked) and not any("object" in text for text in asked)


def names_classes(estimator: Any) -> bool:
    """Whether a setting may refer to a class by its label, as `class_weight={"bad": 5}` does."""
    return any(
        isinstance(getattr(part, "class_weight", None), dict)
        or callable(getattr(part, "scoring", None))
        or getattr(part, "pos_label", None) is not None
        or "class_weight" in str(getattr(part, "param_grid", ""))
        for part in parts_of(estimator)
    )


def weights_keyword(estimator: Any) -> str | None:
    """The argument of `fit` by which row weights reach the last step, or None if they cannot."""
    parameters = inspect.signature(estimator.fit).parameters.values()
    if any(each.name == "sample_weight" for each in parameters):
        return "sample_weight"
    if hasattr(estimator, "steps"):
        label, last = estimator.steps[-1]
        return (inner := weights_keyword(last)) and f"{label}__{inner}"
    wrapped = getattr(estimator, "estimator", None) or getattr(estimator, "regressor", None)
    if hasattr(wrapped, "fit") and any(each.kind is each.VAR_KEYWORD for each in parameters):
        return weights_keyword(wrapped)
    return None


def tuned_parameters(fitted: Any) -> dict[str, Any]:
    """What a search such as GridSearchCV chose, as plain JSON."""
    chosen: dict[str, Any] = {}
    for part in [fitted, *(step for _, step in getattr(fitted, "steps", ()))]:
        chosen |= getattr(part, "best_params_", {})
        if hasattr(part, "best_threshold_"):
            chosen["threshold"] = part.best_threshold_
    return {key: _plain(value) for key, value in chosen.items()}


def _plain(value: Any) -> Any:
    value = value.item() if isinstance(value, np.generic) else value
    return value if value is None or isinstance(value, bool | int | float | str) else repr(value)
