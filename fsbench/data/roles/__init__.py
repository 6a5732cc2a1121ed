"""Giving columns their roles: target, group, time, weight or feature."""
