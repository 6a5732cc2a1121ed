"""Models, metrics and summaries for right-censored survival times."""
