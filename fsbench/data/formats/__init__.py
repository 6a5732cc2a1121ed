"""A reader for each file format and for tables in memory."""
