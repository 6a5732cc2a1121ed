"""Cross-validating a selection on one table."""
