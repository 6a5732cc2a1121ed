"""From cells as they were typed to columns of numbers, dates and text."""
