"""The answer as sentences, terminal text and a page."""
