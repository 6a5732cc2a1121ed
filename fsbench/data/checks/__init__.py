"""Checks for ids, leaks, duplicate rows, censoring and one-hot columns, and for drift in a later table."""
