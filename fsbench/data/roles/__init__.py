"""Giving columns their roles: target, event, group, time, weight, fold or feature."""
