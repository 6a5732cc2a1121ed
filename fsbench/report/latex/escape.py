"""Text as LaTeX sets it: escaped, and with an estimate of its width."""

import re
from functools import cache, lru_cache

from pylatexenc.latexencode import unicode_to_latex

# The letters that pdflatex can set with no further package.
_SETTABLE = re.compile("(?![«»ÐÞðþĄąĐđĘęĮįŉŊŋŲų])[ -ž\u0391-\u03ce–—’“”…−≤≥≈€†]")
# pylatexenc leaves these as they are, or takes them from a font that many systems have only as a bitmap.
_OWN = {"`": "'", "|": r"\textbar{}", "[": "{[}", "]": "{]}", "*": "{*}", "×": r"$\times$", "²": "$^2$"}
_OWN |= {"“": "{``}", "”": "{''}", "†": r"$\dagger$"}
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
    """The text with a code point in place of each letter that pdflatex cannot set."""
    if text.isascii() and text.isprintable():
        return text
    return "".join(code if (code := _letter(letter))[:1] in "( " else letter for letter in text)


@lru_cache(2**14)
def width(text: str) -> float:
    return sum(_WIDTHS.get(letter, _CAPITAL if letter.isupper() else _OTHER) for letter in text)


def prose(text: str) -> str:
    """Running text, with curly quotation marks, and `code` in typewriter type."""
    parts = re.split("`([^`]+)`", re.sub(r'"([^"]+)"', r"“\1”", text))
    return "".join(f"\\texttt{{{_breakable(p)}}}" if i % 2 else _breakable(p) for i, p in enumerate(parts))


def _breakable(text: str) -> str:
    """Escaped text, in which a line may end inside a long name."""
    pieces = re.sub(r"\S{10}(?=\S{10})", "\\g<0>\n", spelt(text)).split("\n")
    return r"\allowbreak{}".join(map(escape, pieces))
