"""Classifiers, metrics and the fast subset scorers."""
