"""Bytes as text."""

import charset_normalizer


def decode(raw: bytes, encoding: str | None = None) -> str | None:
    """None if the bytes are not text."""
    allowed = [encoding] if encoding else ["utf_8", "cp1252", "utf_16"]
    best = charset_normalizer.from_bytes(raw, cp_isolation=allowed, threshold=1.0 if encoding else 0.2).best()
    return None if best is None else str(best)
