"""The local back end."""
