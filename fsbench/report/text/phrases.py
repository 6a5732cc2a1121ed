"""Small parts of sentences."""

from collections.abc import Iterable


def joined(names: Iterable[str], most: int = 12, last: str = "and") -> str:
    """Such as "a, b and c". A list of more than `most` names ends in "and 3 more"."""
    names = list(names)
    if len(names) > most:
        names = [*names[: most - 1], f"{len(names) - most + 1} more"]
    return f" {last} ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def listed_in_full(names: Iterable[str]) -> str:
    names = list(names)
    return joined(names, len(names))


def p_value(p: float) -> str:
    return "p < 0.0001" if p < 1e-4 else f"p = {p:.4f}" if p < 0.1 else f"p = {p:.2f}"


def counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def in_quotes(name: str) -> str:
    """Unquoted, a name such as `all` would read as a word of the sentence."""
    return f'"{name}"'


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def printable(text: str) -> str:
    if text.isprintable():
        return text
    return "".join(letter if letter.isprintable() else " " for letter in text)
