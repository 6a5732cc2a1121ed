"""Selectors that score columns without the classifier under test."""
