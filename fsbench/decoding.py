"""Bytes as text."""

from bs4.dammit import UnicodeDammit


def decode(raw: bytes, encoding: str | None = None) -> str:
    """By `encoding`, a byte-order mark, UTF-8 or cp1252, in that order. Guessers misread short files."""
    return (
        UnicodeDammit(raw, [encoding] if encoding else [], user_encodings=["utf-8", "cp1252"]).unicode_markup
        or ""
    )
