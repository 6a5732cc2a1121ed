"""Datasets: the catalogue, downloads, file readers and the cache."""
