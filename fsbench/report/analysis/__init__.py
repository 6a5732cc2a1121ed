"""From stored results to the comparisons that tables, figures and text present."""
