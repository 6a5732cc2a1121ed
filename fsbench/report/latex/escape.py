"""Text as LaTeX sets it: escaped, and with about how wide it will be."""

import re
from functools import cache, lru_cache

from pylatexenc.latexencode import unicode_to_latex

# The letters that pdflatex can set with no further package.
_SETTABLE = re.compile("(?![«»ÐÞðþĄąĐđĘęĮįŉŊŋŲų])[ -ž\u0391-\u03ce–—’“”…−≤≥≈€]")
# pylatexenc leaves these as they are, or takes them from a font that many systems have only as a bitmap.
_OWN = {"`": "'", "|": r"\textbar{}", "[": "{[}", "]": "{]}", "*": "{*}", "×": r"$\times$", "²": "$^2$"}
# In points, of Computer Modern at \footnotesize, which is wider than Times.
_WIDTHS = dict.fromkeys(" .,:;'!|()[]iljft-", 2.8) | dict.fromkeys("mwMW%±+−=≈<>@&#", 6.8)
_CAPITAL, _OTHER = 6.2, 4.25


@cache
def _letter(letter: str) -> str:
    if not letter.isprintable():
        return " "
    if not _SETTABLE.match(letter):
        return f"(U+{ord(letter):04X})"
    return _OWN.get(letter) or unicode_to_latex(letter, unknown_char_warning=False)


@lru_cache(2**14)
def escape(text: str) -> str:
    return "".join(map(_letter, text)).replace("--", "-{}-")


def spelt(text: str) -> str:
    """With a code in place of each letter that cannot be set, so that its length is known."""
    if text.isascii() and text.isprintable():
        return text
    return "".join(code if (code := _letter(letter))[:1] in "( " else letter for letter in text)


@lru_cache(2**14)
def width(text: str) -> float:
    return sum(_WIDTHS.get(letter, _CAPITAL if letter.isupper() else _OTHER) for letter in text)


def prose(text: str) -> str:
    """Running text, in which a line may end inside a long name."""
    pieces = re.sub(r"\S{10}(?=\S{10})", "\\g<0>\n", spelt(text)).split("\n")
    return r"\allowbreak{}".join(map(escape, pieces))
