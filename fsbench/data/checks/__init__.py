"""Checks for ids, leaks and duplicate rows."""
