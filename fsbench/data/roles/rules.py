"""From the rules as the user typed them to rules on a table's features."""

from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase

from fsbench.core.rules import Rules
from fsbench.data.spec import DataSpec
from fsbench.errors import InputError
from fsbench.names import match_name, quoted, suggest


def resolve_rules(spec: DataSpec, features: Sequence[str], columns: Sequence[str]) -> Rules:
    """`columns` holds all the table's names, so that a refusal can say that a column is not a feature."""
    groups: dict[str, tuple[str, ...]] = {}
    owners: dict[str, str] = {}
    for group, patterns in spec.column_groups.items():
        members = set()
        for pattern in _split(patterns, columns):
            members.update(_members(group, pattern, features, columns))
        if not members:
            raise InputError(f'The column group "{group}" lists no columns.')
        if group in features and group not in members:
            raise InputError(
                f'The column group "{group}" has the name of a column outside it. Rename the group.'
            )
        groups[group] = tuple(name for name in features if name in members)
        for name in groups[group]:
            if owners.setdefault(name, group) != group:
                raise InputError(
                    f'Column "{name}" is in the column groups "{owners[name]}" and "{group}". A column '
                    "can be in one group only, so merge the two groups or narrow their patterns."
                )
    return Rules(spec.max_k, spec.max_correlation, groups)


def _split(patterns: Iterable[str], columns: Sequence[str]) -> list[str]:
    """A comma separates patterns, unless a column has it in its name."""
    parts = (part for text in patterns for part in ([text] if text in columns else text.split(",")))
    return [part.strip() for part in parts if part.strip()]


def _members(group: str, pattern: str, features: Sequence[str], columns: Sequence[str]) -> list[str]:
    if matched := _matching(pattern, features):
        return matched
    if others := _matching(pattern, columns):
        raise InputError(
            f'In the column group "{group}", "{pattern}" matches no feature: {quoted(others)} has another '
            "role, or is left out."
        )
    raise InputError(
        f'In the column group "{group}", "{pattern}" matches no column. {suggest(pattern, features)}'
    )


def _matching(pattern: str, names: Sequence[str]) -> list[str]:
    """A name such as `mass[kg]` stands for itself. Letter case counts only if that leaves a match."""
    if name := match_name(pattern, names):
        return [name]
    return [name for name in names if fnmatchcase(name, pattern)] or [
        name for name in names if fnmatchcase(name.casefold(), pattern.casefold())
    ]
