"""From a checked config to datasets and keyed tasks."""
