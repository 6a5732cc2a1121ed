"""The one-column statistics and quick fits by which filters screen columns, for each kind of target."""
