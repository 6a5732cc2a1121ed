"""The report's charts and figures."""
