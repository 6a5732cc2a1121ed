"""The SQLite file that holds a study."""
