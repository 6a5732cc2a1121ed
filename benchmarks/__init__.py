"""Speed beside peers, and growth. Run with `make bench`."""
