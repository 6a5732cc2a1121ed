"""Tables, statistics, figures and the page, from stored results alone."""
