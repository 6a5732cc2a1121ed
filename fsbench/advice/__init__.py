"""Answers about one table: how its columns rank, and which to keep."""
