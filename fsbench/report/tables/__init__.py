"""The report's tables, as data and as plain text."""
